"""A read-only view of a project's files, each read and parsed at most once."""

import ast
import io
import os
import tokenize
import warnings
from collections.abc import Iterable
from fnmatch import fnmatch
from functools import cached_property
from pathlib import Path

from specgate_analyzers.python.collection_settings import Collection
from specgate_analyzers.python.source_file import SourceFile, UnreadableSource

_TOOL_FOLDERS = frozenset(
    {".git", ".hg", ".svn", ".tox", ".nox", ".eggs", "__pycache__", "node_modules"}
    | {".pytest_cache", ".mypy_cache", ".ruff_cache", ".import_linter_cache", "site-packages"}
)
_BUILD_FOLDERS = frozenset({"build", "dist"})


def fits_path(path: str, patterns: Iterable[str]) -> bool:
    """As pytest matches: by the last name, or by the end of the path if the pattern has a slash."""
    name = path.rpartition("/")[2]
    return any(
        fnmatch(f"/{path}", f"*/{pattern}") if "/" in pattern else fnmatch(name, pattern)
        for pattern in patterns
    )


def is_tool_folder(folder: Path) -> bool:
    """Version control, caches and installed packages: never the project's own."""
    marks = ("pyvenv.cfg", "conda-meta")
    return folder.name in _TOOL_FOLDERS or any(os.path.exists(folder / mark) for mark in marks)


class ProjectFiles:
    def __init__(self, root: Path, collection: Collection | None = None) -> None:
        self.root = root.resolve()
        self.collection = collection or Collection()
        self.ignored: frozenset[str] = frozenset()  # by git; whoever can run git sets it
        self._texts: dict[str, tuple[str, str]] = {}
        self._sources: dict[str, SourceFile] = {}

    @cached_property
    def files(self) -> tuple[str, ...]:
        """Every file outside tool folders and build output, sorted."""
        found: list[str] = []
        for parent, folders, names in os.walk(self.root):
            here = Path(parent)
            folders[:] = [name for name in folders if not self._is_foreign(here / name)]
            prefix = "" if here == self.root else f"{here.relative_to(self.root).as_posix()}/"
            found.extend(prefix + name for name in names)
        return tuple(sorted(found))

    @cached_property
    def python_files(self) -> tuple[str, ...]:
        return tuple(file for file in self.files if file.endswith(".py"))

    def list_files_again(self) -> None:
        """For `files` to take in what has been written since. `python_files` stays as it was."""
        vars(self).pop("files", None)

    def is_test_module(self, file: str) -> bool:
        """Whether pytest's `python_files` takes this file."""
        return fits_path(file, self.collection.python_files)

    def relative(self, path: str | Path) -> str | None:
        """The project's name for a path, or None for one outside the root."""
        resolved = (self.root / path).resolve()
        inside = resolved.is_relative_to(self.root)
        return resolved.relative_to(self.root).as_posix() if inside else None

    def text(self, file: str) -> str:
        """A Python file's text, with its own line ends and without a BOM."""
        return self._decode(file)[0]

    def encoding(self, file: str) -> str:
        """The codec that turns `text` back into the file's bytes."""
        return self._decode(file)[1]

    def module(self, file: str) -> ast.Module:
        """A Python file's syntax tree. It is shared, so never change it."""
        return self.source(file).module

    def source(self, file: str) -> SourceFile:
        if file not in self._sources:
            text = self.text(file)
            try:
                with warnings.catch_warnings():
                    warnings.simplefilter("ignore")
                    self._sources[file] = SourceFile(file, text, ast.parse(text, file))
            except SyntaxError as error:
                raise UnreadableSource(f"{file}:{error.lineno or 1}: {error.msg}") from error
            except (ValueError, RecursionError, MemoryError) as error:
                raise UnreadableSource(f"{file}: {error}") from error
        return self._sources[file]

    def text_or_empty(self, file: str) -> str:
        try:
            return self.text(file)
        except UnreadableSource:
            return ""

    def body_or_empty(self, file: str) -> list[ast.stmt]:
        """A module's statements; none if it is missing, broken or no Python file."""
        try:
            return self.module(file).body if file.endswith(".py") else []
        except UnreadableSource:
            return []

    def _decode(self, file: str) -> tuple[str, str]:
        if file not in self._texts:
            try:
                # A test may import a module while it has `open` or `Path` mocked.
                with io.FileIO(self.root / file) as stream:
                    content = stream.readall()
                encoding, _ = tokenize.detect_encoding(io.BytesIO(content).readline)
                self._texts[file] = content.decode(encoding), encoding
            except (OSError, SyntaxError, UnicodeError) as error:
                cause = error.strerror if isinstance(error, OSError) else error
                raise UnreadableSource(f"{file}: {cause}") from error
        return self._texts[file]

    def _is_foreign(self, folder: Path) -> bool:
        at_top = folder.parent == self.root
        built = at_top and folder.name in _BUILD_FOLDERS and not (folder / "__init__.py").exists()
        return built or is_tool_folder(folder)
