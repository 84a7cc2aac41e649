"""The index of one Python file: its text, its syntax tree, and where each node stands in both."""

import ast
import io
import re
import tokenize
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from itertools import accumulate

from specgate_analyzers.python.syntax import Function, Located

# Python's line ends. `str.splitlines` would also split at a form feed.
_LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+")
# All files share one object of each of these, so they have no single parent.
_SHARED_NODES = (ast.expr_context, ast.operator, ast.cmpop, ast.boolop, ast.unaryop)


class UnreadableSource(Exception):
    """A Python file that cannot be decoded or parsed. The message names it."""


class SourceFile:
    """Get one from `SourceTree.source`. All stages share it, so never change it or its nodes."""

    def __init__(self, name: str, text: str, module: ast.Module) -> None:
        self.name = name
        self.text = text
        self.module = module

    @cached_property
    def lines(self) -> list[str]:
        """With their line ends."""
        return _LINE.findall(self.text)

    @cached_property
    def parents(self) -> dict[ast.AST, ast.AST]:
        """The parent of each node but the module. A node comes before those that it holds."""
        parents: dict[ast.AST, ast.AST] = {}
        pending: list[tuple[ast.AST, ast.AST]] = [
            (statement, self.module) for statement in reversed(self.module.body)
        ]
        while pending:
            node, parent = pending.pop()
            parents[node] = parent
            if type(node) is not ast.Name and type(node) is not ast.Constant:
                for child in reversed(list(ast.iter_child_nodes(node))):
                    if not isinstance(child, _SHARED_NODES):
                        pending.append((child, node))
        return parents

    @cached_property
    def nodes(self) -> list[Located]:
        """The statements and expressions, each before those that it holds."""
        return [node for node in self.parents if isinstance(node, Located)]

    def ancestors(self, node: ast.AST) -> Iterator[ast.AST]:
        parents = self.parents
        while node in parents:
            node = parents[node]
            yield node

    def statement_of(self, node: ast.AST) -> ast.stmt:
        while not isinstance(node, ast.stmt):
            node = self.parents[node]
        return node

    def function_of(self, node: ast.AST) -> Function | None:
        return next((each for each in self.ancestors(node) if isinstance(each, Function)), None)

    def offset(self, line: int, utf8_column: int = 0) -> int:
        """The index into `text` of a position as `ast` gives it, which counts columns in bytes."""
        start = self._line_starts[line - 1]
        if utf8_column == 0 or self.lines[line - 1].isascii():
            return start + utf8_column
        before = self.lines[line - 1].encode()[:utf8_column]
        return start + len(before.decode(errors="ignore"))

    def span(self, node: Located | ast.excepthandler | ast.arg | ast.pattern) -> tuple[int, int]:
        end = self.offset(node.end_lineno or node.lineno, node.end_col_offset or 0)
        return self.offset(node.lineno, node.col_offset), end

    def code(self, node: Located) -> str:
        start, end = self.span(node)
        return self.text[start:end]

    @cached_property
    def _line_starts(self) -> list[int]:
        return [0, *accumulate(map(len, self.lines))]


def comments_in(text: str) -> dict[int, str]:
    """By line. A file that does not parse keeps the comments above its fault."""
    comments = {}
    with suppress(tokenize.TokenError, SyntaxError):
        for token in tokenize.generate_tokens(io.StringIO(text, newline=None).readline):
            if token.type == tokenize.COMMENT:
                comments[token.start[0]] = token.string
    return comments
