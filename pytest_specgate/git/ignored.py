"""The files that git ignores. They differ between checkouts, so no checksum counts them."""

from contextlib import suppress

from pytest_specgate.git.repository import Repository
from specgate_analyzers.core.errors import InputError
from specgate_analyzers.core.repository import is_in_repository
from specgate_analyzers.python.sources import SourceTree


def ignored_files(tree: SourceTree) -> frozenset[str]:
    listed: list[str] = []
    if is_in_repository(tree.root):
        with suppress(InputError):  # without git, every file counts
            listed = Repository(tree.root).ignored()
    files, folders = set(listed), tuple(path for path in listed if path.endswith("/"))
    ignored = frozenset(f for f in tree.files if f in files or f.startswith(folders))
    # A project that is ignored whole only happens to lie in a repository.
    return frozenset() if ignored.issuperset(tree.python_files) else ignored
