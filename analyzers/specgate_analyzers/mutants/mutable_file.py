"""One file of the project, as a place to plant faults."""

import ast
import re
import warnings
from collections import Counter, defaultdict
from dataclasses import dataclass
from functools import cached_property
from hashlib import sha256

from specgate_analyzers.mutants.exclusions import is_inert, is_logging, pragma_lines
from specgate_analyzers.mutants.model import Mutant
from specgate_analyzers.mutants.patches import shared_ends
from specgate_analyzers.python.sources import SourceTree, UnreadableSource
from specgate_analyzers.python.syntax import (
    Assignment,
    Function,
    Located,
    Scope,
    parameters,
    targets,
)

_WORD_PAIR = re.compile(r"\w[\w\"']")
_QUOTE_WIDTH = 60
# f-strings, and the t-strings of Python 3.14.
FORMATTED: tuple[type, ...] = (ast.JoinedStr, getattr(ast, "TemplateStr", ast.JoinedStr))


@dataclass(frozen=True)
class Edit:
    """New text for one node."""

    node: Located
    operator: str
    replacement: str
    description: str = ""  # by default, the old and the new text
    may_not_compile: bool = False


class MutableFile:
    def __init__(self, tree: SourceTree, name: str) -> None:
        self.name = name
        self._source = source = tree.source(name)
        self.text, self.module, self.lines = source.text, source.module, source.lines
        self.parents, self.nodes, self.ancestors = source.parents, source.nodes, source.ancestors
        self.statement_of, self.function_of = source.statement_of, source.function_of
        self.span, self.code = source.span, source.code
        self._pragma_lines = pragma_lines(self.text, self.module)
        self.inert: set[ast.AST] = set()
        self.logging: set[ast.AST] = set()
        for parent in (self.module, *self.parents):
            for field, value in ast.iter_fields(parent):
                for node in value if isinstance(value, list) else [value]:
                    if isinstance(node, ast.AST) and node in self.parents:
                        self._classify(node, parent, field)

    def _classify(self, node: ast.AST, parent: ast.AST, field: str) -> None:
        if parent in self.inert or is_inert(node, parent, field):
            self.inert.add(node)
        elif parent in self.logging or is_logging(node):
            self.logging.add(node)

    def is_mutable(self, node: ast.AST) -> bool:
        return node not in self.inert and node not in self.logging

    @cached_property
    def rebindings(self) -> set[ast.AST]:
        """The names that are assigned where their function has bound them already."""
        bound: set[tuple[ast.AST | None, str]] = set()
        found: set[ast.AST] = set()
        for node in self.nodes:
            if isinstance(node, Function):
                bound.update((node, arg.arg) for arg, _ in parameters(node))
            elif isinstance(node, ast.Global | ast.Nonlocal):
                bound.update((self.function_of(node), name) for name in node.names)
            elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
                function = self.function_of(node)
                if function and (function, node.id) in bound:
                    found.add(node)
                bound.add((function, node.id))
        return found

    @cached_property
    def assignments(self) -> dict[str, list[Assignment]]:
        """By the code of what is assigned to, such as `self.limit`."""
        found = defaultdict(list)
        for node in self.nodes:
            if isinstance(node, Assignment):
                found[self.code(targets(node)[0])].append(node)
        return found

    def line_break(self, statement: ast.stmt) -> str:
        """What must stand between a statement and another that is put before it."""
        line = self.lines[statement.lineno - 1]
        indent = line[: len(line) - len(line.lstrip())]
        if len(indent) != statement.col_offset:
            return "; "
        return self.lines[0][len(self.lines[0].rstrip("\r\n")) :] + indent

    def quote(self, node: Located) -> str:
        """A node's code for a message: short, on one line, in backticks."""
        return _quoted(self.code(node))

    def unreadable(self, node: Located, why: str) -> UnreadableSource:
        return UnreadableSource(f"{self.name}:{node.lineno}: {why}")

    def extent(self, node: ast.AST) -> tuple[int, int]:
        """The first and last line of the statement, or block header, that holds a node."""
        statement = self.statement_of(node)
        first, last = statement.lineno, statement.end_lineno or statement.lineno
        if isinstance(statement, Scope) and statement.decorator_list:
            first = statement.decorator_list[0].lineno
        if isinstance(statement, ast.Match):
            last = statement.cases[0].pattern.lineno - 1
        elif body := getattr(statement, "body", None):
            last = max(statement.lineno, self.extent(body[0])[0] - 1)
        if isinstance(node, ast.expr) and node.lineno > last:  # after `case` or `except`
            return node.lineno, node.end_lineno or node.lineno
        return first, last

    def touches(self, node: Located, lines: frozenset[int]) -> bool:
        first, last = (
            self.extent(node) if isinstance(node, ast.stmt) else (node.lineno, node.end_lineno or 0)
        )
        return not lines.isdisjoint(range(first, last + 1))

    def is_placed(self, node: Located) -> bool:
        """Whether a node's span is its code, which inside an f-string it need not be."""
        if not any(isinstance(each, FORMATTED) for each in self.ancestors(node)):
            return True
        if isinstance(self.parents[node], FORMATTED) or isinstance(node, FORMATTED):
            return False
        try:
            with warnings.catch_warnings():
                warnings.simplefilter("ignore")
                return ast.dump(ast.parse(self.code(node), mode="eval").body) == ast.dump(node)
        except (SyntaxError, IndexError):
            return False

    def mutant(self, edit: Edit) -> Mutant | None:
        """None for an edit that changes nothing, touches a pragma line or would not compile."""
        if not self.is_placed(edit.node):
            return None
        start, end = self.span(edit.node)
        old, new = self.text[start:end], self._spaced(start, end, edit.replacement)
        if old == new:
            return None
        # Trimmed to what differs, so that two operators that make one change make one mutant.
        head, tail = shared_ends(old, new)
        start, end, replacement = start + head, end - tail, new[head : len(new) - tail]
        line = edit.node.lineno + len(re.findall(r"\r\n?|\n", old[:head]))
        touched = range(line, line + self.text.count("\n", start, end) + 1)
        if not self._pragma_lines.isdisjoint(touched):
            return None
        mutant = Mutant(
            id=self._identify(line, start, end, replacement),
            file=self.name,
            line=line,
            operator=edit.operator,
            description=edit.description or _describe(old, new, head),
            start=start,
            end=end,
            replacement=replacement,
            statement=self.extent(edit.node),
        )
        return None if self._is_delicate(edit) and not self._compiles(mutant) else mutant

    def _spaced(self, start: int, end: int, new: str) -> str:
        """`return[]` must not become `returnNone`."""
        if _WORD_PAIR.fullmatch(self.text[start - 1 : start] + new[:1]):
            new = f" {new}"
        return f"{new} " if _WORD_PAIR.fullmatch(new[-1:] + self.text[end : end + 1]) else new

    def _is_delicate(self, edit: Edit) -> bool:
        """Compiling each mutant would cost more than testing it; only these can go wrong."""
        if edit.may_not_compile or isinstance(edit.node, ast.Break | ast.Match):
            return True
        if edit.node in self._binders:
            return True
        if isinstance(edit.node, ast.Constant) and isinstance(
            self.parents[edit.node], ast.Attribute
        ):
            return not isinstance(edit.node.value, str)
        return any(
            isinstance(each, (*FORMATTED, ast.pattern)) for each in self.ancestors(edit.node)
        )

    @cached_property
    def _binders(self) -> set[ast.AST]:
        """Nodes without which a `nonlocal` may lose its name."""
        shared = {name for n in self.nodes if isinstance(n, ast.Nonlocal) for name in n.names}
        binders: set[ast.AST] = set()
        for node in self.nodes:
            if (
                isinstance(node, ast.Name)
                and node.id in shared
                and not isinstance(node.ctx, ast.Load)
            ):
                binders.update(self.ancestors(node))
        return binders

    def _compiles(self, mutant: Mutant) -> bool:
        try:
            with warnings.catch_warnings():
                warnings.simplefilter("ignore")
                compile(mutant.apply(self.text), self.name, "exec", dont_inherit=True)
        except SyntaxError:
            return False
        return True

    def _identify(self, line: int, start: int, end: int, replacement: str) -> str:
        text = self.lines[line - 1]
        column = start - self._source.offset(line) - (len(text) - len(text.lstrip()))
        change = (
            re.sub(r"\s*[\r\n]\s*", "\n", part) for part in (self.text[start:end], replacement)
        )
        parts = (self.name, self._line_names[line - 1], str(column), *change)
        return sha256("\0".join(parts).encode("utf-8", "replace")).hexdigest()[:12]

    @cached_property
    def _line_names(self) -> list[str]:
        """Each line's name without its number: scope, text, and which repeat of these it is."""
        scopes = [""] * len(self.lines)
        for node in self.nodes:
            if isinstance(node, Scope):
                for index in range(self.extent(node)[0] - 1, node.end_lineno or 0):
                    scopes[index] += f".{node.name}"
        seen: Counter[str] = Counter()
        names = []
        for scope, text in zip(scopes, self.lines, strict=True):
            name = f"{scope}:{text.strip()}"
            seen[name] += 1
            names.append(f"{name}:{seen[name]}")
        return names


def _describe(old: str, new: str, first_change: int) -> str:
    too_long = max(len(old), len(new)) > _QUOTE_WIDTH and first_change > _QUOTE_WIDTH // 2
    skip, lead = (first_change - _QUOTE_WIDTH // 3, "…") if too_long else (0, "")
    return f"{_quoted(lead + old[skip:])} becomes {_quoted(lead + new[skip:])}"


def _quoted(code: str) -> str:
    flat = " ".join(code.replace("`", "'").split())
    return f"`{flat}`" if len(flat) <= _QUOTE_WIDTH else f"`{flat[: _QUOTE_WIDTH - 1]}…`"
