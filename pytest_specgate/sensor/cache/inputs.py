"""The present state of everything that a cached result can rest on, and what has changed in it.

Nothing here names the project's folder, so a cache holds in any checkout.
"""

import os
import re
import sys
from collections import defaultdict
from collections.abc import Iterable, Mapping
from contextlib import suppress
from functools import cached_property
from hashlib import sha256
from pathlib import Path
from stat import S_ISDIR, S_ISLNK
from typing import TypedDict

from _pytest.config.findpaths import load_config_dict_from_file

import pytest_specgate
import specgate_analyzers
from pytest_specgate.sensor.workspace.listing import list_folder
from pytest_specgate.sensor.workspace.original import Original
from specgate_analyzers.python.sources import SourceTree

_LARGEST_READ = 8 * 2**20  # a larger file is known by its size and time
# Compiled code reads files unseen, but is taken not to read reports, prose or a front end's source.
_NOT_DATA = re.compile(
    r"(.*/)?(\.coverage(\..*)?|coverage\.xml|htmlcov/.*|([^/]*\.)?faults\.toml|\.git(hub/.*|ignore))"
    r"|.*\.(py|md|rst|adoc|feature|log|js|jsx|ts|tsx|vue|svelte|css|scss)"
)
# These name the shell, the terminal or the CI job, and differ from one run to the next. They count
# only where a test reads them. All other variables always count, as compiled code reads unseen.
_VOLATILE = re.compile(
    r"_|PWD|OLDPWD|SHLVL|COLUMNS|LINES|HOSTNAME|WINDOWID|INVOCATION_ID|JOURNAL_STREAM"
    r"|PYTEST_CURRENT_TEST|SYSTEMD_EXEC_PID"
    r"|(TERM_|ITERM_|TMUX_|SSH_|VSCODE_|XDG_SESSION_|GITHUB_|RUNNER_|ACTIONS_|CI_|BUILDKITE_|CIRCLE_).*"
)
# Options that change how a run looks or how quick it is. Ours count through the settings.
_COSMETIC = re.compile(r"--spec-.*|-pspecgate|-[qv]+|--(quiet|verbose|color=.*|tb=.*)|-n(\d+|auto)")
_INSTALLED = (".dist-info", ".egg-info", ".egg-link", ".pth")
_MISSING = "missing"


class Snapshot(TypedDict):
    surroundings: str
    python: dict[str, str]  # the digest of each Python file of the project
    variables: dict[str, str]  # the digest of each volatile variable
    values: dict[str, str]  # the digest of each file, folder and look-up that was used
    read: list[str]  # the records of the variables that were read


def digest(*parts: object) -> str:
    return sha256(repr(parts).encode("utf-8", "backslashreplace")).hexdigest()[:32]


class Inputs:
    def __init__(self, original: Original, tree: SourceTree, reports: Iterable[str]) -> None:
        """`reports` are the files that this run writes."""
        self._original, self._tree, self._reports = original, tree, set(reports)
        self._places = {"{root}": str(original.root), "{prefix}": sys.prefix}
        self._values: dict[str, str] = {}

    def snapshot(self, records: Iterable[str]) -> Snapshot:
        records, kinds = list(records), ("file:", "dir:", "stat:", "data:")
        values = {record: self._value(record) for record in records if record.startswith(kinds)}
        return {
            "surroundings": self.surroundings,
            "python": self.python,
            "variables": self._variables,
            "values": values,
            "read": [record for record in records if record.startswith("env:")],
        }

    def changes_since(self, snapshot: Snapshot) -> set[str]:
        """The records that are out of date, except for those of the code in Python files."""
        changed = {name for name, old in snapshot["values"].items() if self._value(name) != old}
        for name in _differing(snapshot["variables"], self._variables):
            changed.add(f"env:{name}")
            if self._is_spelled_out(name):
                changed.add("env:*")
        added = _modules(self.python) - _modules(snapshot["python"])
        changed.update(f"import:{module.rpartition('/')[2]}" for module in added)
        return changed

    def are_as_in(self, snapshot: Snapshot) -> bool:
        """Whether nothing has changed at all, not even a comment."""
        same = (snapshot["surroundings"], snapshot["python"]) == (self.surroundings, self.python)
        return same and not self.changes_since(snapshot) & {*snapshot["values"], *snapshot["read"]}

    def edited_since(self, snapshot: Snapshot) -> set[str]:
        """The Python files that were added, removed or written."""
        return _differing(snapshot["python"], self.python)

    def portable(self, text: str) -> str:
        for name, place in self._places.items():
            text = text.replace(place + os.sep, name + os.sep)
        return "{root}" if text == self._places["{root}"] else text

    def were_steady(self, snapshot: Snapshot) -> bool:
        """False if a file that counts was edited meanwhile, or the copy reaches above the root."""
        return not self._original.checkout and not any(
            name.endswith(".py") or f"file:{name}" in snapshot["values"]
            for name in self._original.changes()
        )

    @cached_property
    def python(self) -> dict[str, str]:
        source = self._original.source
        return {name: _content(source / name) for name in self._files if name.endswith(".py")}

    @cached_property
    def surroundings(self) -> str:
        """What every result rests on."""
        invocation, root = self._original.invocation, self._places["{root}"]
        own_code = (Path(pytest_specgate.__path__[0]), Path(specgate_analyzers.__path__[0]))
        variables = invocation.environment.items()
        parts = (
            pytest_specgate.__version__,
            [sorted((n, s[1]) for n, s in list_folder(folder).items()) for folder in own_code],
            sys.version,
            sys.platform,
            sys.warnoptions,
            os.path.relpath(invocation.directory, invocation.root),
            _deciding(invocation.arguments),
            sorted(item for item in variables if not _VOLATILE.fullmatch(item[0])),
            # Parsed, so without comments and without the tables of other tools.
            invocation.settings_file and load_config_dict_from_file(invocation.settings_file),
            [(entry, _installed_in(entry)) for entry in invocation.import_path],
        )
        return digest(repr(parts).replace(repr(root)[1:-1], "{root}"))

    def everything(self) -> str:
        """Of all the project's files, for a version of it that is never edited."""
        return digest(self.surroundings, [(n, self._value(f"file:{n}")) for n in self._files])

    @cached_property
    def _files(self) -> list[str]:
        return sorted(name for name, kind in self._original.listing.items() if not S_ISDIR(kind[0]))

    @cached_property
    def _variables(self) -> dict[str, str]:
        variables = self._original.invocation.environment.items()
        return {
            name: digest(self.portable(text))
            for name, text in variables
            if _VOLATILE.fullmatch(name) and name not in ("_", "PYTEST_CURRENT_TEST")
        }

    def _is_spelled_out(self, variable: str) -> bool:
        """Whether code that copies the whole environment, as settings classes do, may want it."""
        found = _VOLATILE.fullmatch(variable)
        word = re.compile(rf"\b{found[1]}" if found and found[1] else rf"\b{variable}\b", re.I)
        return any(word.search(self._tree.text_or_empty(file)) for file in self.python)

    def _value(self, record: str) -> str:
        if record not in self._values:
            self._values[record] = self._find_value(*record.split(":", 1))
        return self._values[record]

    def _find_value(self, kind: str, name: str) -> str:
        if kind == "data":
            return self._data_digest()
        for placeholder, place in self._places.items():
            name = name.replace(placeholder, place)
        path, listing = self._original.source / name, self._original.listing
        # The copy has what was listed at the start, and nothing that the user's own run added.
        is_listed = name == "." or name in listing
        if not (is_listed or os.path.isabs(name) or self._is_behind_a_link(name)):
            return _MISSING
        if kind == "stat":
            return _kind_and_size(path)
        if kind == "file" and not path.is_dir():
            return self.python.get(name) or _content(path, self._places["{root}"])
        if is_listed and not path.is_symlink():
            return digest(sorted(self._entries[name]))
        with suppress(OSError):
            return digest(sorted(set(os.listdir(path)) - {"__pycache__"}))
        return _MISSING

    def _is_behind_a_link(self, name: str) -> bool:
        listing = self._original.listing
        parents = (parent.as_posix() for parent in Path(name).parents)
        return any(parent in listing and S_ISLNK(listing[parent][0]) for parent in parents)

    @cached_property
    def _entries(self) -> dict[str, list[str]]:
        entries = defaultdict(list)
        for name in self._original.listing:
            folder, _, entry = name.rpartition("/")
            entries[folder or "."].append(entry)
        return entries

    def _data_digest(self) -> str:
        """Of the files that compiled code may have read."""
        settings = self._original.invocation.settings_file
        own = {*self._reports, "pyproject.toml", settings and self._tree.relative(settings)}
        names = (n for n in self._files if n not in own and not _NOT_DATA.fullmatch(n))
        return digest([(name, self._value(f"file:{name}")) for name in names])


def _deciding(arguments: Iterable[str]) -> list[str]:
    """The arguments that can change what a test does."""
    words = re.sub(r"(?<![^\0])-n\0", "-n", "\0".join(arguments)).split("\0")
    return [word for word in words if word and not _COSMETIC.fullmatch(word)]


def _differing(old: Mapping[str, str], new: Mapping[str, str]) -> set[str]:
    return {name for name in old.keys() | new.keys() if old.get(name) != new.get(name)}


def _modules(files: Iterable[str]) -> set[str]:
    """The paths of modules and packages. A folder that gains `__init__.py` counts as new."""
    modules = set()
    for file in files:
        modules.add(file.removesuffix(".py"))
        modules.update(str(parent) for parent in Path(file).parents)
        if file.endswith("/__init__.py"):
            modules.add(f"package/{file.removesuffix('/__init__.py')}")
    return {module.replace(os.sep, "/") for module in modules}


def _installed_in(folder: str) -> list[str]:
    with suppress(OSError):
        return sorted(name for name in os.listdir(folder) if name.endswith(_INSTALLED))
    return []


def _kind_and_size(path: Path) -> str:
    try:
        status = path.stat()
    except OSError:
        return _MISSING
    if S_ISDIR(status.st_mode):
        return "folder"
    return "code" if path.suffix == ".py" else f"{status.st_size} {status.st_mode & 0o100}"


def _content(path: Path, root: str = "") -> str:
    """An editable install writes the project's `root` into its files."""
    try:
        status = path.stat()
        if status.st_size > _LARGEST_READ or not path.is_file():
            return digest(status.st_size, status.st_mtime_ns)
        content = path.read_bytes()
    except OSError:
        return _MISSING
    if root and path.name.startswith(("__editable__", "_editable")):
        content = content.replace(os.fsencode(root), b"")
    return f"{sha256(content).hexdigest()[:32]} {status.st_mode & 0o100}"
