"""One of the stated alternatives, as in "title or author", no longer counts."""

import ast
from collections import defaultdict
from collections.abc import Iterator, Sequence

from specgate_analyzers.mutants.light.attack import Attack, attack, by_name, quoted
from specgate_analyzers.mutants.light.names import stems, stems_in
from specgate_analyzers.mutants.light.queries import QueryTerm, terms_of
from specgate_analyzers.mutants.light.reach import Reach
from specgate_analyzers.mutants.model import Mutant
from specgate_analyzers.mutants.mutable_file import Edit, MutableFile
from specgate_analyzers.mutants.operators.conditions import forced
from specgate_analyzers.promises.meaning import Choice
from specgate_analyzers.promises.trigger import Stems

_OPERATOR = "trigger-alternative"
_ADVICE = "add a case that meets only {}, and assert the same result"

# An operand of an `or`: its code for people, its words, and the code without it.
_Operand = tuple[str, Stems, Mutant | None]


def attacks(reach: Reach) -> Iterator[Attack]:
    if not reach.meaning.choices:
        return
    in_queries = _query_groups(reach)
    groups = [*in_queries, *_python_groups(reach)]
    for choice in reach.meaning.choices:
        found = [pair for group in groups for pair in _matched(choice, group)]
        # Where spec and code have other words, a search with as many alternatives is the one.
        same_size = [group for group in in_queries if len(group) == len(choice.options)]
        is_only = len(same_size) == 1 == len(reach.meaning.choices)
        if not found and is_only and reach.meaning.of_kind("selection"):
            found = [(name, mutant) for name, _, mutant in same_size[0]]
        for name, rivals in by_name(found).items():
            yield from attack("trigger", quoted(choice.wording), _ADVICE.format(name), rivals)


def _matched(choice: Choice, group: Sequence[_Operand]) -> list[tuple[str, Mutant | None]]:
    """The operands that each stand for another alternative, if there are two or more."""
    matched = []
    for option in choice.options:
        own = option.difference(*(other for other in choice.options if other is not option))
        holders = [operand for operand in group if operand[1] & own]
        if len(holders) == 1:
            matched.append(holders[0])
    if len({name for name, _, _ in matched}) < max(len(matched), 2):
        return []
    return [(name, mutant) for name, _, mutant in matched]


def _query_groups(reach: Reach) -> list[list[_Operand]]:
    by_statement: dict[ast.stmt, list[QueryTerm]] = defaultdict(list)
    for term in terms_of(reach):
        if term.is_alternative and term.names:
            by_statement[term.site.source.statement_of(term.site.node)].append(term)
    return [
        [(f"`{t.names[0]}`", stems(" ".join(t.names)), t.dropped(_OPERATOR)) for t in terms]
        for terms in by_statement.values()
    ]


def _python_groups(reach: Reach) -> Iterator[list[_Operand]]:
    for site in reach.expressions:
        source, node = site.source, site.node
        if isinstance(node, ast.BoolOp) and isinstance(node.op, ast.Or):
            edits = [(each, forced(source, each, False, _OPERATOR)) for each in node.values]
        elif isinstance(node, ast.Compare) and isinstance(node.ops[0], ast.In):
            edits = list(_without_members(source, node.comparators[0]))
        else:
            continue
        yield [(source.quote(n), stems_in(ast.walk(n)), source.mutant(edit)) for n, edit in edits]


def _without_members(source: MutableFile, members: ast.expr) -> Iterator[tuple[ast.expr, Edit]]:
    if isinstance(members, ast.Tuple | ast.List | ast.Set):
        for member in members.elts:
            kept = ", ".join(source.code(each) for each in members.elts if each is not member)
            description = f"{source.quote(members)} loses {source.quote(member)}"
            yield member, Edit(members, _OPERATOR, f"[{kept}]", description)
