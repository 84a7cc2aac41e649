import itertools

import pytest

from harness import Project
from specgate_analyzers.core.settings import Settings
from specgate_analyzers.links.linker import link_tests
from specgate_analyzers.python.sources import Collection, SourceTree
from specgate_analyzers.specs.loading import load_specs

FERRY = """
### P1: Board
**Acceptance Criteria**:
1. FER-01: WHEN a car boards THEN it SHALL pay 12
2. FER-02: WHEN a bike boards THEN it SHALL pay 0
### P2: Sail
**Acceptance Criteria**:
1. FER-03: WHEN it leaves THEN it SHALL hoot

**Scenario: The captain's last trip**
- THEN it SHALL moor
## Edge Cases
- WHEN fog falls THEN it SHALL wait
## Requirements
- FR-003: It MUST float
- FR-003a: It MUST float in ice
## Traceability
| ID | Story |
|-|-|
| GRP-01 | P1: Board |
"""


@pytest.fixture(scope="session")
def link(tmp_path_factory):
    """Links the tests of a new project from their source alone, in this process."""
    root, numbers = tmp_path_factory.mktemp("links"), itertools.count()

    def link(files, collection=None, **options):
        files = {".specs/features/ferry/spec.md": FERRY, **files}
        project = Project(root / str(next(numbers))).write(files)
        tree, settings = (
            SourceTree(project.root, Collection(**collection or {})),
            Settings(**options),
        )
        return link_tests(tree, load_specs(tree, settings), (), settings)

    return link
