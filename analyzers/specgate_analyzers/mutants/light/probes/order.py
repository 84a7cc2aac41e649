"""Nothing is sorted, or not by a key that the result names, where it states an order."""

import ast
import re
from collections.abc import Iterator
from dataclasses import replace

from specgate_analyzers.mutants.light.attack import Attack, attack, by_name, quoted
from specgate_analyzers.mutants.light.codebase import InFile
from specgate_analyzers.mutants.light.guards import key_name
from specgate_analyzers.mutants.light.names import is_named, stems, stems_in
from specgate_analyzers.mutants.light.queries import sql_texts, without_argument
from specgate_analyzers.mutants.light.reach import Reach
from specgate_analyzers.mutants.model import Mutant
from specgate_analyzers.mutants.mutable_file import Edit
from specgate_analyzers.mutants.operators.statements import dropped
from specgate_analyzers.promises.trigger import Stems
from specgate_analyzers.python.syntax import last_name, statement_call

_OPERATOR = "order"
_UNSORTED = "start from items that are out of order, and assert the whole order"
_TIED = "add items that differ only in `{}`, out of order, and assert their order"
_FEW = 3
_SQL_KEY = r"(?:\w+\()?[\w.]+\)?(?:\s+collate\s+\w+)?(?:\s+(?:asc|desc))?(?:\s+nulls\s+\w+)?"
_ORDER_BY = re.compile(rf"(?i)\border\s+by\s+{_SQL_KEY}(?:\s*,\s*{_SQL_KEY})*")


def attacks(reach: Reach) -> Iterator[Attack]:
    for promise in reach.meaning.of_kind("order")[:1]:
        sorts = list(_sorts(reach))
        named = [mutant for words, mutant in sorts if words & promise.stems]
        # Among many sorts, one that merely shares a word is no likelier than the others.
        rivals = named if named and len(sorts) <= _FEW else [mutant for _, mutant in sorts]
        yield from attack("outcome", quoted(promise.text), _UNSORTED, rivals)
        for name, rivals in by_name(_later_keys(reach)).items():
            yield from attack("outcome", f"`{name}`", _TIED.format(name), rivals)


def _sorts(reach: Reach) -> Iterator[tuple[Stems, Mutant | None]]:
    for site in reach.expressions:
        if isinstance(site.node, ast.Call) and (edit := _unsorted(site, site.node)):
            yield _keys(site.node), site.source.mutant(edit)
    for site in sql_texts(reach):
        code = site.source.code(site.node)
        for found in _ORDER_BY.finditer(code):
            description = f"the query loses `{' '.join(found[0].split())}`"
            edit = Edit(
                site.node, _OPERATOR, code[: found.start()] + code[found.end() :], description
            )
            yield stems(found[0].split(None, 2)[2]), site.source.mutant(edit)


def _keys(call: ast.Call) -> Stems:
    keys = call.args if last_name(call) == "order_by" else [each.value for each in call.keywords]
    return stems_in(
        node for key in keys for node in ast.walk(key) if not isinstance(node, ast.Name)
    )


def _unsorted(site: InFile[ast.expr], call: ast.Call) -> Edit | None:
    source, name = site.source, last_name(call)
    statement = source.statement_of(call)
    if name in ("sorted", "reversed") and call.args:
        unsorted = f"list({source.code(call.args[0])})"
        return Edit(call, _OPERATOR, unsorted, f"{source.quote(call)} does not sort")
    if name in ("sort", "reverse") and statement_call(statement) is call:
        return dropped(source, statement, _OPERATOR)
    if name == "order_by" and call.args:
        return replace(without_argument(source, call, *call.args), operator=_OPERATOR)
    return None


def _later_keys(reach: Reach) -> Iterator[tuple[str, Mutant | None]]:
    """The keys that break ties, in `key=lambda d: (d.score, d.path)` and `order_by(a, b)`."""
    for site in reach.expressions:
        source, node = site.source, site.node
        if isinstance(node, ast.Lambda) and isinstance(node.body, ast.Tuple):
            if getattr(source.parents[node], "arg", "") != "key":
                continue
            keys = node.body.elts[1:]
            edits = [Edit(k, _OPERATOR, "0", f"the sort ignores {source.quote(k)}") for k in keys]
        elif isinstance(node, ast.Call) and last_name(node) == "order_by":
            keys = node.args[1:]
            edits = [replace(without_argument(source, node, k), operator=_OPERATOR) for k in keys]
        else:
            continue
        for key, edit in zip(keys, edits, strict=True):
            parts = (
                each for each in ast.walk(key) if isinstance(each, ast.Attribute | ast.Subscript)
            )
            names = [n for n in map(key_name, parts) if is_named(n, reach.meaning.result_stems)]
            if names:
                yield names[0], source.mutant(edit)
