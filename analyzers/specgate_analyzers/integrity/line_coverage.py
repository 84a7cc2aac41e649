"""Lines of a feature's code that no test runs, though they are new or once ran."""

import ast
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress

from specgate_analyzers.findings import Finding
from specgate_analyzers.integrity.change import Change
from specgate_analyzers.integrity.quoting import line_at
from specgate_analyzers.integrity.stubs import Function, placeholder
from specgate_analyzers.links.model import Link
from specgate_analyzers.mutants.model import Survey
from specgate_analyzers.rules.coverage_decreased import coverage_decreased
from specgate_analyzers.sources import SourceTree, UnreadableSource


def lines_left_unrun(
    change: Change,
    links: Sequence[Link],
    survey: Survey,
    survey_of_base: Callable[[], Survey | None],
) -> Iterator[Finding]:
    """`survey_of_base` runs the base's suite, so it is called only if an old line is not run."""
    features: dict[str, set[str]] = defaultdict(set)
    for link in links:
        for file in survey.by_test.get(link.test, ()):
            features[file].add(link.criterion.partition(":")[0])
    ran = _lines_run(survey)
    unrun = {
        file: [span for span in _statements(change.after, file) if ran[file].isdisjoint(span)]
        for file in sorted(features)
    }

    def finding(file: str, spans: list[range], changed: bool) -> Finding:
        owner = min(features[file]) if len(features[file]) == 1 else None
        return coverage_decreased(
            line_at(change.after, file, spans[0][0]), len(spans), changed, owner
        )

    old = {}
    for file, spans in unrun.items():
        edited = change.lines.get(file, frozenset())
        if new := [span for span in spans if not edited.isdisjoint(span)]:
            yield finding(file, new, changed=True)
        old[file] = [span for span in spans if edited.isdisjoint(span)]
    if any(old.values()) and (base := survey_of_base()):
        once = _lines_run(base)
        for file, spans in old.items():
            kept, before = change.kept_lines(file) if spans else {}, once[change.origin(file)]
            if lost := [span for span in spans if any(kept.get(n) in before for n in span)]:
                yield finding(file, lost, changed=False)


def _lines_run(survey: Survey) -> dict[str, set[int]]:
    ran: dict[str, set[int]] = defaultdict(set)
    for lines in (survey.at_import, *survey.by_test.values()):
        for file, numbers in lines.items():
            ran[file] |= numbers
    return ran


def _statements(tree: SourceTree, file: str) -> list[range]:
    """The lines of each simple statement inside a function."""
    with suppress(UnreadableSource):
        lines = tree.text(file).replace("\r\n", "\n").replace("\r", "\n").split("\n")
        excused = {n for n, line in enumerate(lines, 1) if "pragma: no cover" in line.lower()}
        return list(_spans(tree.module(file), excused, in_function=False))
    return []


def _spans(node: ast.AST, excused: set[int], in_function: bool) -> Iterator[range]:
    for child in ast.iter_child_nodes(node):
        if not isinstance(child, ast.stmt | ast.ExceptHandler | ast.match_case):
            continue
        if getattr(child, "lineno", 0) in excused or _is_inert(child):
            continue
        if hasattr(child, "body") or isinstance(child, ast.Match):
            yield from _spans(child, excused, in_function or isinstance(child, Function))
        elif in_function and isinstance(child, ast.stmt):
            yield range(child.lineno, (child.end_lineno or child.lineno) + 1)


def _is_inert(node: ast.AST) -> bool:
    match node:
        case ast.Expr(ast.Constant()) | ast.Global() | ast.Nonlocal() | ast.AnnAssign(value=None):
            return True
        case ast.FunctionDef() | ast.AsyncFunctionDef():
            return placeholder(node) is not None
    return isinstance(node, ast.Pass)
