"""The project as every stage sees it: its files, their imports and their roles."""

from functools import cached_property
from pathlib import Path

from specgate_analyzers.python.collection_settings import Collection
from specgate_analyzers.python.files import ProjectFiles, is_tool_folder
from specgate_analyzers.python.imports import Imports
from specgate_analyzers.python.roles import Role, Roles
from specgate_analyzers.python.source_file import UnreadableSource

__all__ = ["Collection", "SourceTree", "UnreadableSource", "is_tool_folder"]


class SourceTree(ProjectFiles):
    def __init__(self, root: Path, collection: Collection | None = None) -> None:
        super().__init__(root, collection)
        self.imports = Imports(self)
        self._roles = Roles(self, self.imports)

    def role(self, file: str) -> Role:
        return self._roles.of(file)

    def is_test_code(self, file: str) -> bool:
        return self._roles.is_test_code(file)

    @cached_property
    def test_code(self) -> tuple[str, ...]:
        return tuple(file for file in self.python_files if self.is_test_code(file))

    @cached_property
    def project_code(self) -> tuple[str, ...]:
        return tuple(file for file in self.python_files if not self.is_test_code(file))
