import pytest

from harness import Project
from pytest_specgate.pytest_settings import read_collection
from specgate_analyzers.changes.change import Change
from specgate_analyzers.changes.comparison import compare_sources
from specgate_analyzers.changes.spec_change import SpecChange
from specgate_analyzers.changes.weakening.disabling import CurrentRun
from specgate_analyzers.changes.weakening.suite_change import SuiteChange
from specgate_analyzers.core.settings_file import read_settings
from specgate_analyzers.python.sources import SourceTree


@pytest.fixture
def change_of(tmp_path_factory):
    """Two trees from tables of files. The second lists only what differs; None deletes."""

    def build(before, edits):
        after = {name: text for name, text in (before | edits).items() if text is not None}
        roots = (Project(tmp_path_factory.mktemp("side")).write(each) for each in (before, after))
        old, new = (SourceTree(each.root, read_collection(each.root)) for each in roots)
        return Change(old, new, set(after))

    return build


@pytest.fixture
def compare(change_of):
    def findings(before, edits, run=None):
        change = change_of(before, edits)
        specs = SpecChange(change, read_settings(change.after.root))
        return list(compare_sources(change, specs, SuiteChange(change, (), run or CurrentRun())))

    return findings


@pytest.fixture
def git(project):
    return project.git


@pytest.fixture
def branch_off(project):
    return project.commit_as_main
