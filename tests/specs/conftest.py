import itertools

import pytest

from harness import Project
from specgate_analyzers.core.settings import Settings
from specgate_analyzers.python.sources import SourceTree
from specgate_analyzers.specs.loading import load_specs


@pytest.fixture(scope="session")
def load(tmp_path_factory):
    """Reads the specs of a new project, in this process."""
    root, numbers = tmp_path_factory.mktemp("specs"), itertools.count()

    def load(files, features=(), tasks=(), **settings):
        project = Project(root / str(next(numbers))).write(files)
        return load_specs(SourceTree(project.root), Settings(**settings), features, tasks)

    return load


@pytest.fixture(scope="session")
def read(load):
    """The criteria of one spec, by their IDs."""

    def read(text, path="docs/ferry.md"):
        (feature,) = load({path: text}, paths=(path,)).features
        return {criterion.id: criterion for criterion in feature.criteria}

    return read
