"""Lines of a feature's code that no test runs, though they are new or once ran."""

import ast
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress

from specgate_analyzers.changes.change import Change
from specgate_analyzers.changes.quoting import line_at
from specgate_analyzers.changes.rules.coverage_decreased import coverage_decreased
from specgate_analyzers.core.findings import Finding
from specgate_analyzers.core.text import split_lines
from specgate_analyzers.links.model import Link
from specgate_analyzers.mutants.model import Survey
from specgate_analyzers.python.sources import SourceTree, UnreadableSource
from specgate_analyzers.python.stubs import placeholder
from specgate_analyzers.python.syntax import Function


class UnrunLines:
    """The statements that no test runs, in the files that linked tests run."""

    def __init__(self, change: Change, links: Sequence[Link], survey: Survey) -> None:
        self._change = change
        self._features: dict[str, set[str]] = defaultdict(set)
        for link in links:
            for file in survey.by_test.get(link.test, ()):
                self._features[file].add(link.criterion.partition(":")[0])
        ran = _lines_run(survey)
        self._new: dict[str, list[range]] = defaultdict(list)
        self.old: dict[str, list[range]] = defaultdict(list)
        for file in sorted(self._features):
            edited = change.lines.get(file, frozenset())
            for span in _statements(change.after, file):
                if ran[file].isdisjoint(span):
                    spans = self.old if edited.isdisjoint(span) else self._new
                    spans[file].append(span)

    def added(self) -> Iterator[Finding]:
        for file, spans in self._new.items():
            yield self._finding(file, spans, changed=True)

    def lost_since(self, base: Survey) -> Iterator[Finding]:
        once = _lines_run(base)
        for file, spans in self.old.items():
            kept, before = self._change.kept_lines(file), once[self._change.origin(file)]
            if lost := [span for span in spans if any(kept.get(n) in before for n in span)]:
                yield self._finding(file, lost, changed=False)

    def _finding(self, file: str, spans: list[range], *, changed: bool) -> Finding:
        features = self._features[file]
        owner = min(features) if len(features) == 1 else None
        place = line_at(self._change.after, file, spans[0][0])
        return coverage_decreased(place, len(spans), changed, owner)


def _lines_run(survey: Survey) -> dict[str, set[int]]:
    ran: dict[str, set[int]] = defaultdict(set)
    for lines in (survey.at_import, *survey.by_test.values()):
        for file, numbers in lines.items():
            ran[file] |= numbers
    return ran


def _statements(tree: SourceTree, file: str) -> list[range]:
    """The lines of each simple statement inside a function."""
    with suppress(UnreadableSource):
        lines = split_lines(tree.text(file))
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
