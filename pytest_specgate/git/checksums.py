"""Checksums that are the same in every checkout of a commit."""

from collections.abc import Iterable
from contextlib import suppress

from pytest_specgate.git.repository import Repository
from specgate_analyzers.core.errors import InputError
from specgate_analyzers.core.repository import repository_top
from specgate_analyzers.python.provenance import Checksums, take_checksums
from specgate_analyzers.python.sources import SourceTree


def project_checksums(tree: SourceTree, spec_files: Iterable[str]) -> Checksums:
    """Files that git ignores, such as a generated `_version.py`, do not count."""
    ignored: list[str] = []
    if (repository_top(tree.root) / ".git").exists():
        with suppress(InputError):  # without git, every file counts
            ignored = Repository(tree.root).ignored()
    files, folders = set(ignored), tuple(path for path in ignored if path.endswith("/"))
    counted = [f for f in tree.python_files if f not in files and not f.startswith(folders)]
    # A project that is ignored whole only happens to lie in a repository.
    return take_checksums(tree, spec_files, counted or tree.python_files)
