"""The merge base as a source tree in a temp folder, and what the gate asks of it."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from pytest_specgate.base.git import Repository
from specgate_analyzers.errors import InputError
from specgate_analyzers.integrity.change import Change, is_compared
from specgate_analyzers.integrity.model import Comparison
from specgate_analyzers.links.model import Linking
from specgate_analyzers.records import TestRecord
from specgate_analyzers.settings import Settings
from specgate_analyzers.sources import SourceTree
from specgate_analyzers.specs.selection import Specs

if TYPE_CHECKING:
    from pytest_specgate.sensor.stage import Sensor


class MergeBase:
    def __init__(self, tree: SourceTree, ref: str, folder: Path) -> None:
        repository = Repository(tree.root)
        self._commit = repository.merge_base(ref)
        for file, content in repository.files_at(self._commit, is_compared):
            _export(folder, file, content)
        before = SourceTree(folder, tree.collection)
        self._change = Change(before, tree, repository.working_files())
        self.changed_lines = self._change.lines

    def tighten(self, settings: Settings) -> Settings:
        from specgate_analyzers.integrity.strictness import stricter_settings

        return stricter_settings(self._change, settings)

    def compare(
        self,
        settings: Settings,
        specs: Specs,
        linking: Linking,
        tests: Sequence[TestRecord],
        sensor: "Sensor",
    ) -> Comparison:
        raise InputError("--spec-base cannot compare tests yet")


def _export(folder: Path, file: str, content: bytes) -> None:
    path = (folder / file).resolve()
    if not path.is_relative_to(folder.resolve()):
        raise InputError("this path at the merge base leads out of the project", file)
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
    except OSError as error:
        raise InputError(f"cannot be copied from the merge base: {error.strerror}", file) from error
