"""Where a project lies in its repository. Specs may lie outside the rootdir, anywhere in it."""

import os
from pathlib import Path


def repository_top(root: Path) -> Path:
    """The nearest folder with a `.git`; the root itself where there is none."""
    return next((each for each in (root, *root.parents) if (each / ".git").exists()), root)


def path_in_repository(root: Path) -> str:
    """The way from the top to the root, such as `backend/`. Code hosts name files from the top."""
    return "".join(f"{part}/" for part in root.relative_to(repository_top(root)).parts)


def ways_up(root: Path) -> list[str]:
    """The prefixes that lead to the root and to each folder above it: "", "../", "../../"."""
    depth = path_in_repository(root).count("/")
    return ["../" * steps for steps in range(depth + 1)]


def path_from(root: Path, path: str | Path) -> str | None:
    """A path as seen from the root, such as `../specs`; None for one outside the repository."""
    resolved = (root / path).resolve()
    if not resolved.is_relative_to(repository_top(root)):
        return None
    return Path(os.path.relpath(resolved, root)).as_posix()


def is_in_repository(root: Path) -> bool:
    return (repository_top(root) / ".git").exists()
