"""Only the first item is handled, where the result says all or each."""

import ast
from collections.abc import Iterator
from dataclasses import dataclass

from specgate_analyzers.mutants.light.attack import Attack, attack, quoted
from specgate_analyzers.mutants.light.codebase import InFile
from specgate_analyzers.mutants.light.names import stems, stems_in
from specgate_analyzers.mutants.light.reach import Reach
from specgate_analyzers.mutants.light.writes import writes_of
from specgate_analyzers.mutants.light.wrong_values import PRIMARY
from specgate_analyzers.mutants.model import Mutant
from specgate_analyzers.mutants.mutable_file import Edit
from specgate_analyzers.promises.kinds import TypedPromise
from specgate_analyzers.promises.trigger import Stems
from specgate_analyzers.python.syntax import Exit, header, last_name, statements

_ADVICE = "use two or more items, and assert the result for every one of them"
_MOST = 4
_FETCHES = frozenset({"all", "fetchall"})
_RUNS_QUERY = frozenset({"exec", "execute", "scalars", "find", "filter"})
_SEARCHES = frozenset({"next", "any", "all", "min", "max"})


@dataclass(frozen=True)
class _Items:
    site: InFile[ast.expr]
    words: Stems
    produces: bool  # it gives or does something for each item, and is no search


def attacks(reach: Reach) -> Iterator[Attack]:
    promises = reach.meaning.of_kind("every")
    if reach.meaning.refuses or not promises:
        return
    found = [*_loops(reach), *_fetches(reach)]
    for promise in promises:
        rivals = map(_first_only, _meant(reach, promise, found))
        yield from attack("outcome", quoted(promise.text), _ADVICE, rivals)


def _meant(reach: Reach, promise: TypedPromise, found: list[_Items]) -> list[_Items]:
    if "write" in promise.kinds:  # and so not a loop by which the tests read the state back
        writes = writes_of(reach.code)
        writers = {site.function for site in reach.actions if writes.of(site)}
        writers = writers.union(*(c for s, c in reach.calls.items() if s.function in writers))
        found = [each for each in found if each.site.function in writers]
    # One function can hold its items under several names.
    named = [each for each in found if each.words & promise.every]
    functions = {each.site.function for each in named}
    meant = [e for e in found if e in named or (e.produces and e.site.function in functions)]
    if not meant and promise.is_plainly_all:
        # The code has other words for the items, but one of its loops must be over them.
        meant = [each for each in found if each.produces]
        meant = [e for e in meant if reach.shared_words(e.site.function_name)] or meant
    if len(meant) > _MOST:
        best = max(reach.relevance(each.site) for each in meant)
        meant = [each for each in meant if reach.relevance(each.site) == best]
        if not any(reach.shared_words(each.site.function_name) for each in meant):
            return []
    return meant


def _loops(reach: Reach) -> Iterator[_Items]:
    for site in reach.expressions:
        source, loop = site.source, site.source.parents[site.node]
        if not isinstance(loop, ast.For | ast.comprehension) or loop.iter is not site.node:
            continue
        is_fixed = isinstance(site.node, ast.Tuple | ast.List) or last_name(site.node).isupper()
        if is_fixed or getattr(loop, "is_async", False):
            continue
        if isinstance(loop, ast.For):
            body = list(statements(loop.body))
            if reach.ran.isdisjoint(InFile(source, each) for each in body):
                continue
            produces = not any(
                isinstance(e, Exit) and not isinstance(e, ast.Continue) for e in body
            )
        else:
            produces = last_name(source.parents[source.parents[loop]]) not in _SEARCHES
        words = stems_in([*ast.walk(loop.target), *ast.walk(loop.iter)])
        yield _Items(site, words | stems(site.function_name), produces)


def _fetches(reach: Reach) -> Iterator[_Items]:
    """The rows of a query, where no loop of the same statement goes over them."""
    for site in reach.expressions:
        call, statement = site.node, site.source.statement_of(site.node)
        if not isinstance(call, ast.Call) or getattr(statement, "value", None) is not call:
            continue
        inner = [last_name(node) for node in ast.walk(call)]
        is_fetch = isinstance(call.func, ast.Attribute) and call.func.attr in _FETCHES
        is_listed = last_name(call) == "list" and not _RUNS_QUERY.isdisjoint(inner)
        is_django = "objects" in inner and last_name(call) in ("filter", "exclude", "order_by")
        if is_fetch or is_listed or (is_django and isinstance(statement, ast.Return)):
            yield _Items(site, stems_in(header(statement)) | stems(site.function_name), True)


def _first_only(items: _Items) -> Mutant | None:
    source, node = items.site.source, items.site.node
    code = source.code(node) if isinstance(node, PRIMARY) else f"({source.code(node)})"
    is_loop = isinstance(source.parents[node], ast.For | ast.comprehension)
    text = f"[*{code}][:1]" if is_loop else f"{code}[:1]"
    description = f"only the first of {source.quote(node)} is taken"
    return source.mutant(Edit(node, "first-item", text, description))
