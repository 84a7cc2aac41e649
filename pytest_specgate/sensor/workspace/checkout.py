"""What surrounds the rootdir in git, for a suite that calls git or reads files above its root.

The copy gets a repository of its own, whatever kind of checkout the user's is. It borrows the
user's objects, which never change, so no commit or reset in a test reaches the user's repository.
"""

import json
import os
import subprocess
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from pytest_specgate.sensor.workspace.listing import list_folder
from specgate_analyzers.core.repository import repository_top

# Large, or pointing to other work trees.
_NOT_COPIED = frozenset({"objects", "lfs", "worktrees", "modules"})
_OF_MAIN_WORK_TREE = ("HEAD", "index", "config.worktree", "info/sparse-checkout")
_LINKS_BACK = ("commondir", "gitdir", "locked")


@dataclass(frozen=True)
class Checkout:
    top: Path
    files: dict[str, Path]  # by path from the top, each with the file to copy
    common: Path  # git's folder with the objects and the settings

    @classmethod
    def around(cls, root: Path) -> "Checkout | None":
        top = repository_top(root)
        own = _pointed_to(top / ".git", "gitdir:") or top / ".git"
        if not own.is_dir():
            return None
        common = _pointed_to(own / "commondir") or own
        git_files = _files_in(common)
        if own != common:
            shared = {n: path for n, path in git_files.items() if n not in _OF_MAIN_WORK_TREE}
            git_files = shared | _files_in(own)
        files = {f".git/{n}": path for n, path in git_files.items() if n not in _LINKS_BACK}
        files |= {name: top / name for name in _beside(root, top)}
        return cls(top, files, common)

    def detach(self, copy: Path) -> None:
        """Completes the repository in a copy of `files`."""
        git = copy / ".git"
        for folder in ("objects/info", "objects/pack", "refs"):
            (git / folder).mkdir(parents=True, exist_ok=True)
        (git / "objects/info/alternates").write_bytes(os.fsencode(self.common / "objects") + b"\n")
        # The last value of a setting holds. A submodule's own names the user's work tree.
        place = json.dumps(copy.as_posix(), ensure_ascii=False)
        for settings in (git / "config", git / "config.worktree"):
            if settings.exists():
                text = settings.read_bytes()
                settings.unlink()  # it may be a link
                settings.write_bytes(
                    text + os.fsencode(f"\n[core]\nbare=false\nworktree={place}\n")
                )


def _pointed_to(file: Path, prefix: str = "") -> Path | None:
    """The folder that one of git's pointer files names."""
    with suppress(OSError):
        return (file.parent / os.fsdecode(file.read_bytes()).removeprefix(prefix).strip()).resolve()
    return None


def _files_in(folder: Path) -> dict[str, Path]:
    paths = {name: folder / name for name in list_folder(folder, _NOT_COPIED.__contains__)}
    return {name: path for name, path in paths.items() if path.is_file()}


def _beside(root: Path, top: Path) -> list[str]:
    """The tracked files outside the root, and the `.env` files on the way up."""
    if root == top:
        return []
    above = (folder for folder in root.parents if folder.is_relative_to(top))
    paths = [path for folder in above for path in folder.glob(".env*")]
    environment = {name: text for name, text in os.environ.items() if not name.startswith("GIT_")}
    with suppress(OSError):
        command = ["git", "ls-files", "-z"]
        tracked = subprocess.run(command, cwd=top, env=environment, capture_output=True).stdout
        paths += (top / os.fsdecode(name) for name in tracked.split(b"\0") if name)
    outside = (path for path in paths if not path.is_relative_to(root))
    return [p.relative_to(top).as_posix() for p in outside if p.is_file() or p.is_symlink()]
