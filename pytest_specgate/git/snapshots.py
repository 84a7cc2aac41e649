"""The work tree as a git tree object, taken without touching the index, HEAD or any branch."""

import shutil
from pathlib import Path

from pytest_specgate.git.repository import Repository


class Snapshots(Repository):
    """Open it at the top of the repository."""

    @property
    def folder(self) -> Path:
        return Path(self._line("rev-parse", "--absolute-git-dir"))

    def take(self, index: Path) -> str:
        """`index` is ours, and kept between calls so that only changed files are read."""
        if not index.exists() and (self.folder / "index").exists():
            shutil.copy2(self.folder / "index", index)
        own = Snapshots(self.root)
        own._environment["GIT_INDEX_FILE"] = str(index)
        # A test run leaves these behind, and not every project ignores them.
        caches = [f":(exclude,glob)**/{name}/**" for name in ("__pycache__", ".hypothesis")]
        own._run("add", "--all", "--ignore-errors", "--", ".", *caches)
        return own._line("write-tree")

    def of_head(self) -> str:
        """Empty before the first commit."""
        return self._line("rev-parse", "HEAD^{tree}") if self.has_commit("HEAD") else ""

    def content(self, tree: str, file: str) -> bytes:
        """Empty if it is not there."""
        return self._run("cat-file", "blob", f"{tree}:{file}").stdout

    def _line(self, *words: str) -> str:
        return self._read(*words).decode("utf-8", "surrogateescape").strip()
