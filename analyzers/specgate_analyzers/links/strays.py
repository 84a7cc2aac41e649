"""Functions that carry a `spec` marker, but that pytest does not take for tests."""

import ast
from collections.abc import Iterator, Sequence

from specgate_analyzers.core.places import Place
from specgate_analyzers.links.markers import MarkerReader
from specgate_analyzers.links.reach import Reach
from specgate_analyzers.links.scan import Function, StaticTest, body_of, definitions, tests_in
from specgate_analyzers.python.sources import SourceTree


def marked_non_tests(
    tree: SourceTree, reach: Reach, tests: Sequence[StaticTest], markers: MarkerReader
) -> Iterator[tuple[str, Place, str]]:
    """Each with its name, its marker's place, and the reason."""
    collected = {test.node for test in tests}
    inherited_from = {node for test in tests for _, node in test.bases}
    for file in tree.test_code:
        if reach.obstacle(file) or not body_of(tree, file) or ".spec" not in tree.text(file):
            continue
        functions = _functions(body_of(tree, file), None)
        for node, owner, shadowed in (each for each in functions if each[0] not in collected):
            found = markers.markers_in(file, node.decorator_list)
            if found and owner not in inherited_from:
                yield node.name, found[0].place, _why(tree, file, node, owner, shadowed)


def _functions(
    body: Sequence[ast.stmt], owner: ast.ClassDef | None
) -> Iterator[tuple[Function, ast.ClassDef | None, bool]]:
    certain = [node for node, nested in definitions(body) if not nested]
    last = {node.name: node for node in certain}
    for node in certain:
        if isinstance(node, ast.ClassDef):
            yield from _functions(node.body, node)
        else:
            yield node, owner, last[node.name] is not node


def _why(
    tree: SourceTree, file: str, node: Function, owner: ast.ClassDef | None, shadowed: bool
) -> str:
    if shadowed:
        return "a later function of the same name replaces it"
    if not tree.is_test_module(file):
        return "its file's name does not fit `python_files`"
    if owner and node.name.startswith("test"):
        return f"its class {owner.name} is not named like a test class, or has an `__init__`"
    if any(test.node is node for test in tests_in(tree, file)):
        return "a decorator, plugin or hook hides it"
    return "its name does not fit `python_functions`, or it is a fixture"
