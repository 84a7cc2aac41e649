"""A quick listing of a folder, by which a change to any file in it shows."""

import os
import stat
from collections.abc import Callable
from pathlib import Path

Signature = tuple[int, int, int]  # mode, size, time of the last write
Listing = dict[str, Signature]  # by relative path; a folder comes before what it holds

_FOLDER: Signature = (stat.S_IFDIR, 0, 0)


def list_folder(root: Path, skip: Callable[[str], bool] | None = None) -> Listing:
    """Files, links and folders, without bytecode and the folders that `skip` takes."""
    listing: Listing = {}
    pending = [""]
    while pending:
        prefix = pending.pop()
        try:
            with os.scandir(f"{root}/{prefix}") as entries:
                for entry in entries:
                    name = prefix + entry.name
                    if not entry.is_dir(follow_symlinks=False):
                        listing[name] = signature(entry.stat(follow_symlinks=False))
                    elif entry.name != "__pycache__" and not (skip and skip(name)):
                        listing[name] = _FOLDER
                        pending.append(f"{name}/")
        except (FileNotFoundError, PermissionError):
            continue
    return listing


def signature(status: os.stat_result) -> Signature:
    return status.st_mode, status.st_size, status.st_mtime_ns
