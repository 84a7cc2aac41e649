"""Digests of everything that can change a verdict. When in doubt, a thing is counted in."""

import os
import re
import sys
import sysconfig
from collections.abc import Iterable
from contextlib import suppress
from functools import cached_property
from hashlib import sha256
from pathlib import Path
from stat import S_ISDIR

import specgate_analyzers.mutants
from pytest_specgate import __version__
from pytest_specgate.sensor.workspace.listing import list_folder
from pytest_specgate.sensor.workspace.original import Original

_LARGEST_READ = 8 * 2**20  # a larger file is known by its size and time
_REPORTS = re.compile(
    r"(.*[/.])?validation(\.previous[.\d]*)?\.md|\.coverage(\..*)?|coverage\.xml|htmlcov/.*"
)
# Variables that name the shell, the terminal or the CI job, and differ from one run to the next.
_VOLATILE = re.compile(
    r"_|PWD|OLDPWD|SHLVL|COLUMNS|LINES|HOSTNAME|WINDOWID|INVOCATION_ID|JOURNAL_STREAM|PYTEST_CURRENT_TEST|SYSTEMD_EXEC_PID"
    r"|(TERM|ITERM|TMUX|SSH|VSCODE|XDG_SESSION|GITHUB|RUNNER|ACTIONS|CI|BUILDKITE|CIRCLE)_.*"
)
# Options that change how a run looks or how quick it is. Ours count through the settings.
_COSMETIC = re.compile(r"--spec-.*|-[qv]+|--(quiet|verbose|color=.*|tb=.*)|-n(\d+|auto)")
_INSTALLED = (".dist-info", ".egg-info", ".egg-link", ".pth")


def digest(*parts: object) -> str:
    return sha256(repr(parts).encode("utf-8", "backslashreplace")).hexdigest()[:32]


def outside_digest(paths: Iterable[str]) -> str:
    """Of the modules and data outside the project that the tests use."""
    return digest([(path, _content(Path(path))) for path in sorted(paths)])


def worth_watching(paths: Iterable[str]) -> list[str]:
    """Python's version stands for its library."""
    library = os.path.join(sysconfig.get_path("stdlib"), "")
    own = (p for p in paths if not p.startswith(library) or "-packages" in p[len(library) :])
    return sorted(set(own))


class Inputs:
    def __init__(self, original: Original, reports: Iterable[str]) -> None:
        """`reports` are the files that this run writes."""
        self._original, self._reports = original, set(reports)

    @cached_property
    def files(self) -> dict[str, str]:
        return {
            name: _content(self._original.source / name, self._original.source)
            for name, (mode, _, _) in sorted(self._original.listing.items())
            if not S_ISDIR(mode) and not self._is_report(name)
        }

    @cached_property
    def surroundings(self) -> str:
        invocation = self._original.invocation
        own_code = (Path(__file__).parents[1], Path(specgate_analyzers.mutants.__file__).parent)
        return digest(
            __version__,
            [sorted((n, s[1]) for n, s in list_folder(folder).items()) for folder in own_code],
            sys.version,
            sys.platform,
            sys.warnoptions,
            os.path.relpath(invocation.directory, invocation.root),
            [word for word in invocation.arguments if not _COSMETIC.fullmatch(word)],
            sorted(
                item for item in invocation.environment.items() if not _VOLATILE.fullmatch(item[0])
            ),
            invocation.settings_file and _content(invocation.settings_file),
            [(entry, _installed_in(entry)) for entry in invocation.import_path],
        )

    @cached_property
    def everything(self) -> str:
        return digest(self.surroundings, self.files)

    def are_complete(self) -> bool:
        """False if the tests read the repository, or a file was edited while the sensor ran."""
        original = self._original
        return not original.with_git and all(map(self._is_report, original.changes()))

    def _is_report(self, name: str) -> bool:
        return name in self._reports or bool(_REPORTS.fullmatch(name))


def _installed_in(folder: str) -> list[str]:
    with suppress(OSError):
        return sorted(name for name in os.listdir(folder) if name.endswith(_INSTALLED))
    return []


def _content(path: Path, root: Path | None = None) -> str:
    try:
        status = path.stat()
        if S_ISDIR(status.st_mode):
            # A link to a folder: what lies in the project has digests of its own.
            target = path.resolve()
            apart = root and not (target.is_relative_to(root) or root.is_relative_to(target))
            return digest(str(target), sorted(list_folder(target).items()) if apart else None)
        if status.st_size > _LARGEST_READ or not path.is_file():
            return digest(status.st_size, status.st_mtime_ns)
        return f"{sha256(path.read_bytes()).hexdigest()[:32]} {status.st_mode & 0o100}"
    except OSError:
        return "unreadable"
