from collections.abc import Sequence

from specgate_analyzers.core.findings import Finding, Rule
from specgate_analyzers.core.places import Place
from specgate_analyzers.core.records import NodeId
from specgate_analyzers.core.text import first_few
from specgate_analyzers.links.model import Link
from specgate_analyzers.suite.selection import Obstacle

RULE = Rule(
    name="never-collected",
    category="link",
    severity="warning",
    summary="A test links to a criterion, but pytest never collects it.",
    documentation="""\
A test that never runs proves nothing. pytest does not enter dot-folders such as `.add/`, stays
inside `testpaths`, and takes only files, classes and functions that are named like tests.

```toml
[tool.pytest.ini_options]
testpaths = ["tests", ".add/tasks"]
```

Add the folder to `testpaths`, or move or rename the test. Tests in a spec's own folder make their
criteria `not-run` until then.
""",
)

_SHOWN = 3


def module_uncollected(
    module: str, feature: str, links: Sequence[Link], obstacle: Obstacle | None
) -> Finding:
    names = list(dict.fromkeys(NodeId.parse(link.test).name for link in links))
    listed = first_few([f"`{name}`" for name in names], _SHOWN)
    why = (
        "it is outside `testpaths`"
        if obstacle == "testpaths"
        else "`norecursedirs` hides its folder"
    )
    folder = module.rpartition("/")[0] or module
    return RULE.finding(
        f"pytest does not collect {module}, as {why}; so {listed} cannot count",
        fix=f"add `{folder}` to pytest's `testpaths`, or name it on the command line",
        place=next((link.place for link in links if link.place.file == module), Place(module, 1)),
        feature=feature,
        detail=feature,
    )


def not_a_test(name: str, marker: Place, why: str) -> Finding:
    return RULE.finding(
        f"`{name}` has a marker, but pytest does not collect it: {why}",
        fix="rename or move it so that it runs, or remove the marker",
        place=marker,
        detail=name,
    )
