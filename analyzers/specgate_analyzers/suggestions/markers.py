"""Adds `spec` markers to a test module. It only ever adds whole lines."""

import ast
import sys
from collections.abc import Mapping, Sequence

import libcst as cst
from libcst import matchers as m
from libcst.metadata import MetadataWrapper, PositionProvider

from specgate_analyzers.core.errors import InputError
from specgate_analyzers.python.sources import SourceTree
from specgate_analyzers.suggestions.spelling import string_literal

_Statement = cst.SimpleStatementLine | cst.BaseCompoundStatement
# Before 8.4, pytest misses a mark that stands above one of these.
_DESCRIPTOR = m.Decorator(m.Name("staticmethod") | m.Name("classmethod"))
_SPEC_MARK = m.Attribute(m.Name("mark") | m.Attribute(attr=m.Name("mark")), m.Name("spec"))
_DOCSTRING = m.SimpleStatementLine([m.Expr(m.SimpleString() | m.ConcatenatedString())])


def with_markers(tree: SourceTree, file: str, wanted: Mapping[int, Sequence[str]]) -> bytes:
    """The file's bytes with a marker for each ID, by the line of its test's `def`."""
    text, encoding = tree.text(file), tree.encoding(file)
    try:
        module = cst.parse_module(text)
    except cst.ParserSyntaxError as error:
        raise InputError("libcst cannot parse this: add the marker by hand", file) from error
    if module.code.encode(encoding) != (tree.root / file).read_bytes():
        raise InputError("an edit would not keep its layout: add the marker by hand", file)
    name = _name_of_pytest(tree.module(file), before=min(wanted))
    marker = _MarkerWriter(wanted, name or "pytest", encoding)
    marked = MetadataWrapper(module, unsafe_skip_copy=True).visit(marker)
    if marker.added and not name:
        marked = _importing_pytest(marked)
    return marked.code.encode(encoding)


class _MarkerWriter(cst.CSTTransformer):
    METADATA_DEPENDENCIES = (PositionProvider,)

    def __init__(self, wanted: Mapping[int, Sequence[str]], pytest: str, encoding: str) -> None:
        self.wanted, self.pytest, self.encoding = wanted, pytest, encoding
        self.added = False

    def leave_FunctionDef(
        self, original_node: cst.FunctionDef, updated_node: cst.FunctionDef
    ) -> cst.FunctionDef:
        line = self.get_metadata(PositionProvider, original_node).start.line
        old = list(updated_node.decorators)
        present = {each for decorator in old for each in _marked_ids(decorator)}
        missing = [each for each in dict.fromkeys(self.wanted.get(line, ())) if each not in present]
        if not missing:
            return updated_node
        self.added = True
        above = [i for i, d in enumerate(old) if m.matches(d, _DESCRIPTOR) or _marked_ids(d)]
        at = above[-1] + 1 if above else 0
        new = [self._decorator(each) for each in missing]
        return updated_node.with_changes(decorators=[*old[:at], *new, *old[at:]])

    def _decorator(self, criterion: str) -> cst.Decorator:
        source = f"{self.pytest}.mark.spec({string_literal(criterion)})"
        storable = source.encode(self.encoding, "backslashreplace").decode(self.encoding)
        return cst.Decorator(cst.parse_expression(storable))


def _marked_ids(decorator: cst.Decorator) -> list[object]:
    call = decorator.decorator
    if not (isinstance(call, cst.Call) and m.matches(call.func, _SPEC_MARK)):
        return []
    values = (argument.value for argument in call.args if not argument.keyword)
    return [each.evaluated_value for each in values if isinstance(each, cst.SimpleString)]


def _name_of_pytest(module: ast.Module, before: int) -> str | None:
    imports = (s for s in module.body if isinstance(s, ast.Import) and s.lineno < before)
    aliases = (alias for each in imports for alias in each.names if alias.name == "pytest")
    return next((alias.asname or alias.name for alias in aliases), None)


def _importing_pytest(module: cst.Module) -> cst.Module:
    """The import goes where import sorters expect it: after those of the standard library."""
    body = list(module.body)
    at = int(m.matches(body[0], _DOCSTRING))
    while _imports_standard_library(body[at]):
        at += 1
    blank, following = cst.EmptyLine(indent=False), body[at]
    gap = 1 if isinstance(following, cst.SimpleStatementLine) else 2
    header, comments = list(module.header), list[cst.EmptyLine]()
    # A comment just above the first test may link it, so it has to stay there.
    while at == 0 and gap == 2 and header and _is_plain_comment(header[-1]):
        comments.insert(0, header.pop())
    if not following.leading_lines or following.leading_lines[0].comment:
        lines = [*[blank] * gap, *comments, *following.leading_lines]
        body[at] = following.with_changes(leading_lines=lines)
    statement = cst.Import([cst.ImportAlias(cst.Name("pytest"))])
    body.insert(at, cst.SimpleStatementLine([statement], leading_lines=[blank] if at else []))
    return module.with_changes(header=header, body=body)


def _is_plain_comment(line: cst.EmptyLine) -> bool:
    """Not a shebang or an encoding, which only work at the top."""
    text = line.comment.value if line.comment else ""
    return bool(text) and not any(mark in text for mark in ("#!", "coding:", "coding="))


def _imports_standard_library(statement: _Statement) -> bool:
    match statement:
        case cst.SimpleStatementLine(body=[cst.Import(names=[first, *_]), *_]):
            name = first.evaluated_name
        case cst.SimpleStatementLine(body=[cst.ImportFrom(module=source, relative=[]), *_]):
            name = cst.Module([]).code_for_node(source) if source else ""
        case _:
            return False
    return name.partition(".")[0] in sys.stdlib_module_names
