"""A test that has no sound check, as the rules look at it to say why."""

import ast
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from specgate_analyzers.checks.drafts import Flaw
from specgate_analyzers.checks.outline import walk
from specgate_analyzers.checks.terms import Frame, TracedTest
from specgate_analyzers.checks.trace import Located
from specgate_analyzers.python.asserting_calls import is_check
from specgate_analyzers.python.syntax import Function, last_name, text_of


@dataclass(frozen=True)
class Body:
    traced: TracedTest
    ran: frozenset[ast.AST]  # the checks that held in any of its rows
    flaws: tuple[Flaw, ...]  # of those checks

    @cached_property
    def frames(self) -> tuple[Frame, ...]:
        """The test function, then the helpers that it calls as whole statements."""
        found = [self.traced.root] if self.traced.test else []
        for frame in found:
            for node in walk(frame.function or ast.Pass()):
                helper = (
                    frame.term(node.value).called("test") if isinstance(node, ast.Expr) else None
                )
                if helper and (inner := self.traced.frame(*helper)) not in found:
                    found.append(inner)
        return tuple(found)

    def nodes(self) -> Iterator[tuple[Frame, ast.AST]]:
        for frame in self.frames:
            assert frame.function
            for statement in frame.function.body:
                yield from ((frame, node) for node in walk(statement))


def is_empty(function: Function) -> bool:
    values = (each.value if isinstance(each, ast.Expr) else each for each in function.body)
    return all(isinstance(each, ast.Pass | ast.Constant) for each in values)


def remarks_say(traced: TracedTest, words: re.Pattern[str]) -> bool:
    """Whether a docstring, comment or failure message states an intent. Names have no say."""
    test = traced.test
    if test is None:
        return False
    lines = traced.outline.lines[test.lineno - 1 : test.end_lineno]
    comments = (line.partition("# ")[2].partition("specgate:")[0] for line in lines)
    messages = (text_of(each.msg) or "" for each in walk(test) if isinstance(each, ast.Assert))
    remarks = (ast.get_docstring(test) or "", *comments, *messages)
    return words.search(" ".join(remarks).lower()) is not None


def acts_between(frame: Frame, first: Located, second: Located) -> bool:
    """Whether anything that could change state is written after one node and before another."""
    outline = frame.outline
    start, end = outline.span(first)[1], outline.span(second)[0]
    for node in walk(frame.function or outline.module):
        if isinstance(node, Located) and _acts(node):
            node_start, node_end = outline.span(node)
            if start <= node_start and node_end <= end:
                return True

    def blocks_around(node: ast.AST) -> list[ast.AST]:
        return [e for e in outline.ancestors(node) if isinstance(e, ast.With | ast.AsyncWith)]

    # Entering or leaving a block runs code too.
    return blocks_around(first) != blocks_around(second)


def _acts(node: ast.AST) -> bool:
    if isinstance(node, ast.Attribute | ast.Subscript):
        return not isinstance(node.ctx, ast.Load)
    if isinstance(node, ast.Call):
        return not is_check(node) and last_name(node) != "print"
    return isinstance(node, ast.Yield | ast.Await | ast.AugAssign)
