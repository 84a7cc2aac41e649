import pytest

from harness import Project
from specgate_analyzers.integrity.change import Change
from specgate_analyzers.integrity.comparison import compare_sources
from specgate_analyzers.integrity.disabling import Invocation
from specgate_analyzers.integrity.spec_change import SpecChange
from specgate_analyzers.integrity.suite_change import SuiteChange
from specgate_analyzers.pytest_settings import read_collection
from specgate_analyzers.settings_file import read_settings
from specgate_analyzers.sources import SourceTree


@pytest.fixture
def change_of(tmp_path):
    """Two trees from tables of files. The second lists only what differs; None deletes."""

    def build(before, edits):
        after = {name: text for name, text in (before | edits).items() if text is not None}
        roots = Project(tmp_path / "old").write(before), Project(tmp_path / "new").write(after)
        old, new = (SourceTree(each.root, read_collection(each.root)) for each in roots)
        return Change(old, new, set(after))

    return build


@pytest.fixture
def compare(change_of):
    def findings(before, edits, run=None):
        change = change_of(before, edits)
        specs = SpecChange(change, read_settings(change.after.root))
        return list(compare_sources(change, specs, SuiteChange(change, (), run or Invocation())))

    return findings
