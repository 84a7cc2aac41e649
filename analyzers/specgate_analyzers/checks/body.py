"""A test that has no sound check, as the rules look at it to say why."""

import ast
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from specgate_analyzers.checks.outline import walk
from specgate_analyzers.checks.terms import Frame, Scene
from specgate_analyzers.checks.trace import Located
from specgate_analyzers.python.asserting_calls import is_check
from specgate_analyzers.python.syntax import Function, last_name


@dataclass(frozen=True)
class Body:
    scene: Scene
    ran: frozenset[ast.AST]  # the checks that held in any of its rows

    @cached_property
    def frames(self) -> tuple[Frame, ...]:
        """The test function, then the helpers that it calls as whole statements."""
        found = [self.scene.root] if self.scene.test else []
        for frame in found:
            for node in walk(frame.function or ast.Pass()):
                callee = frame.callee(node.value) if isinstance(node, ast.Expr) else None
                helper = (
                    self.scene.code.function(callee) if callee and callee.origin == "test" else None
                )
                if helper and (inner := self.scene.frame(*helper)) not in found:
                    found.append(inner)
        return tuple(found)

    def nodes(self) -> Iterator[tuple[Frame, ast.AST]]:
        for frame in self.frames:
            for statement in frame.function.body if frame.function else ():
                yield from ((frame, node) for node in walk(statement))


def is_empty(function: Function) -> bool:
    values = (each.value if isinstance(each, ast.Expr) else each for each in function.body)
    return all(isinstance(each, ast.Pass | ast.Constant) for each in values)


def says(scene: Scene, words: re.Pattern[str]) -> bool:
    """Whether the test's name, docstring or comments use one of these words."""
    test = scene.test
    if test is None:
        return False
    lines = scene.outline.lines[test.lineno - 1 : test.end_lineno]
    comments = (line.partition("# ")[2] for line in lines)
    name = re.sub(r"(?<=[a-z])(?=[A-Z])|_", " ", test.name)
    remarks = (each.partition("specgate:")[0] for each in comments)
    text = " ".join((name, ast.get_docstring(test) or "", *remarks))
    return words.search(text.lower()) is not None


def acts_between(frame: Frame, first: Located, second: Located) -> bool:
    """Whether anything that could change state is written after one node and before another."""
    outline = frame.outline
    start, end = outline.span(first)[1], outline.span(second)[0]
    for node in walk(frame.function or outline.module):
        stores = isinstance(node, ast.Attribute | ast.Subscript) and not isinstance(
            node.ctx, ast.Load
        )
        calls = isinstance(node, ast.Call) and not is_check(node) and last_name(node) != "print"
        acts = stores or calls or isinstance(node, ast.Yield | ast.Await | ast.AugAssign)
        if (
            acts
            and isinstance(node, Located)
            and start <= outline.span(node)[0] < outline.span(node)[1] <= end
        ):
            return True
    # Entering or leaving a block runs code too.
    blocks = (
        {each for each in outline.ancestors(node) if isinstance(each, ast.With | ast.AsyncWith)}
        for node in (first, second)
    )
    return next(blocks) != next(blocks)
