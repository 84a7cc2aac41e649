"""The queries that an action runs: calls of an ORM, and SQL in strings."""

import ast
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import lru_cache

from specgate_analyzers.mutants.light.codebase import InFile
from specgate_analyzers.mutants.light.reach import Reach
from specgate_analyzers.mutants.model import Mutant
from specgate_analyzers.mutants.mutable_file import Edit, MutableFile
from specgate_analyzers.python.syntax import Assignment, last_name, text_of

_NARROWING = frozenset({"where", "filter", "filter_by", "exclude", "having", "and_"})
_LOOKUP = re.compile(r"a?(?:get|find|search|query|fetch|select|list)(?:_\w+)?")
_NO_TERMS = frozenset({"default", "limit", "offset", "timeout", "params", "headers", "type"})
_DJANGO_LOOKUP = re.compile(
    r"i?(?:exact|contains|startswith|endswith|regex)|in|[gl]te?|isnull|range"
)
_SQL = re.compile(
    r"(?is:\b(?:select\b.+\bfrom|update\b.+\bset|delete\s+from|insert\b.+\binto)\b)"
    r"|^\s*(?:WHERE|AND|ORDER BY)\s"
)
_LONGEST_SQL = 5000
# A heuristic for one comparison. It takes no quote of Python's, so a term stays in one literal.
_SQL_TERM = re.compile(
    r"""(?ix)\b(?P<joint>where|and|or)\b[\s("']+
    (?P<term>(?P<call>\w+\()?(?:\w+\.)?(?P<column>\w+)(?(call)\))
      \s*(?:[<>!]?=|<>|[<>]|\b(?:not\s+)?(?:i?like|in)\b|\bis(?:\s+not)?\b)\s*
      (?:\?|[:$]\w+|%s|%\(\w+\)s|'[\w %-]*'|\w*\([^()"']*\)|[\w.]+))
    (?=\s*(?:$|[)"';\\]|(?:and|or|order|group|limit|having|returning|for)\b))
    (?=[\s)"']*(?P<following>or\b)?)"""
)


@dataclass(frozen=True)
class QueryTerm:
    """One condition of a query."""

    site: InFile[ast.expr]
    names: tuple[str, ...]  # of its column first
    edit: Edit  # the query without it
    is_alternative: bool = False  # it stands beside an OR

    def dropped(self, operator: str) -> Mutant | None:
        return self.site.source.mutant(replace(self.edit, operator=operator))


@lru_cache(maxsize=1)
def terms_of(reach: Reach) -> list[QueryTerm]:
    terms = [term for site in sql_texts(reach) for term in _sql_terms(site)]
    for site in reach.expressions:
        if isinstance(site.node, ast.Call):
            terms += _call_terms(reach, site.source, site.node)
    return terms


def sql_texts(reach: Reach) -> list[InFile[ast.expr]]:
    """The strings with SQL in them, also those that a constant holds."""
    found = []
    for site in reach.expressions:
        candidates = [site]
        if isinstance(site.node, ast.Name | ast.Attribute) and last_name(site.node).isupper():
            candidates = [
                InFile(each.source, each.node.value)
                for each in reach.code.definitions(site.source, site.node)
                if isinstance(each.node, Assignment) and each.node.value
            ]
        found += [
            each for each in candidates if is_sql(each.node) and each.source.is_placed(each.node)
        ]
    return list(dict.fromkeys(found))


def is_sql(node: ast.AST) -> bool:
    return bool(_SQL.search(literal_text(node)[:_LONGEST_SQL]))


def literal_text(node: ast.AST) -> str:
    if isinstance(node, ast.JoinedStr):
        return "".join(text_of(part) or " x " for part in node.values)
    return text_of(node) or ""


def without_argument(source: MutableFile, call: ast.Call, *gone: ast.AST) -> Edit:
    kept = [source.code(each) for each in call.args if each not in gone]
    for keyword in call.keywords:
        if keyword not in gone:
            name = f"{keyword.arg}=" if keyword.arg else "**"
            kept.append(name + source.code(keyword.value))
    callee = source.text[source.span(call)[0] : source.span(call.func)[1]]
    lost = " ".join(", ".join(map(ast.unparse, gone)).split())
    description = f"`{last_name(call)}` loses `{lost}`"
    return Edit(call, "", f"{callee}({', '.join(kept)})", description, may_not_compile=True)


def _call_terms(reach: Reach, source: MutableFile, call: ast.Call) -> Iterator[QueryTerm]:
    name = last_name(call)
    narrows = name in _NARROWING and (isinstance(call.func, ast.Attribute) or name == "and_")
    if not (narrows or name == "or_" or _is_lookup(reach, source, call)):
        return
    site = InFile(source, call)
    for keyword in call.keywords:
        if keyword.arg and keyword.arg not in _NO_TERMS:
            yield QueryTerm(site, _columns(keyword), without_argument(source, call, keyword))
    if not (narrows or name == "or_"):
        return
    for argument in call.args:
        if isinstance(argument, ast.BinOp):
            yield from _operand_terms(source, argument)
        elif last_name(argument) not in ("and_", "or_") and (columns := _columns(argument)):
            yield QueryTerm(site, columns, without_argument(source, call, argument), name == "or_")


def _is_lookup(reach: Reach, source: MutableFile, call: ast.Call) -> bool:
    """Whether its keywords are terms, which a function of the project takes as `**terms`."""
    if not (call.keywords and _LOOKUP.fullmatch(last_name(call))):
        return False
    is_django = "objects" in map(last_name, ast.walk(call.func)) or last_name(call).endswith("404")
    return is_django or any(f.node.args.kwarg for f in reach.code.callees(call, [source.name]))


def _operand_terms(source: MutableFile, joined: ast.BinOp) -> Iterator[QueryTerm]:
    """Of `a & b` and `Q(a) | Q(b)`."""
    if not isinstance(joined.op, ast.BitAnd | ast.BitOr):
        return
    for operand, other in ((joined.left, joined.right), (joined.right, joined.left)):
        if isinstance(operand, ast.BinOp):
            yield from _operand_terms(source, operand)
        elif columns := _columns(operand):
            description = f"the query loses {source.quote(operand)}"
            edit = Edit(joined, "", f"({source.code(other)})", description)
            yield QueryTerm(InFile(source, joined), columns, edit, isinstance(joined.op, ast.BitOr))


def _columns(term: ast.AST) -> tuple[str, ...]:
    names = []
    for node in ast.walk(term):
        if isinstance(node, ast.keyword) and node.arg:
            names += [part for part in node.arg.split("__") if not _DJANGO_LOOKUP.fullmatch(part)]
        elif isinstance(node, ast.Attribute):
            table = last_name(node.value)
            if (table[:1].isupper() or table in ("c", "model", "cls")) and not table.isupper():
                names.append(node.attr)
        elif text := text_of(node):
            names.append(text)
    return tuple(names)


def _sql_terms(site: InFile[ast.expr]) -> Iterator[QueryTerm]:
    code = site.source.code(site.node)
    for found in _SQL_TERM.finditer(code):
        is_alternative = found["joint"].lower() == "or" or bool(found["following"])
        # The term stays in the text, so that each placeholder keeps its argument.
        idle = f"({found['term']} {'AND 1=0' if is_alternative else 'OR 1=1'})"
        text = code[: found.start("term")] + idle + code[found.end("term") :]
        description = f"the query loses `{' '.join(found['term'].split())}`"
        yield QueryTerm(
            site, (found["column"],), Edit(site.node, "", text, description), is_alternative
        )
