"""The code refuses as it should, but only after it has done what the criterion forbids."""

import ast
from collections.abc import Iterator

from specgate_analyzers.mutants.light.attack import Attack, attack, quoted
from specgate_analyzers.mutants.light.codebase import InFile
from specgate_analyzers.mutants.light.guards import Guard, guards_of
from specgate_analyzers.mutants.light.names import stems_in
from specgate_analyzers.mutants.light.reach import Reach
from specgate_analyzers.mutants.light.stated_values import stated_values_of
from specgate_analyzers.mutants.light.writes import is_commit, takes_notes, writes_of
from specgate_analyzers.mutants.model import Mutant, Tie
from specgate_analyzers.mutants.mutable_file import Edit
from specgate_analyzers.python.syntax import Exit, Function, last_name, statements

_ADVICE = (
    "after the action, read the state afresh from where it is kept, and assert that it is as before"
)
# With these, a write may be taken back by code that we do not see.
_TRANSACTIONS = frozenset({"atomic", "begin", "transaction", "flush", "session", "db", "conn"})


def attacks(reach: Reach) -> Iterator[Attack]:
    meaning = reach.meaning
    if not meaning.keeps_state:
        return
    rivals: list[Mutant | None] = []
    tie: Tie = "stated"
    for guard in _refusals(reach):
        rest = _rest(guard)
        skipped = [each for each in rest if not _exits(each)]
        # A write that shares its block with an exit cannot be made, and may be the forbidden one.
        is_whole = not any(_writes(reach, guard, each) for each in rest if _exits(each))
        if guard.exit and is_whole and any(_writes(reach, guard, each) for each in skipped):
            rivals.append(_made_anyway(guard, guard.exit, skipped))
            if _may_be_undone(guard, skipped):
                tie = "observed"
    promises = meaning.of_kind("forbidden-write", "denial") or meaning.promises
    yield from attack("outcome", quoted(promises[-1].text), _ADVICE, rivals, tie)


def _refusals(reach: Reach) -> Iterator[Guard]:
    """The guards by which the tests left the action early, for the reason that is stated."""
    anchors = stated_values_of(reach).anchors
    for guard in guards_of(reach):
        if not isinstance(guard.exit, Exit) or InFile(guard.source, guard.exit) not in reach.acted:
            continue
        is_named = stems_in(ast.walk(guard.test)) & reach.meaning.trigger.stems
        is_called = reach.meaning.refuses or guard.statement.function_name in reach.mentioned
        if (is_named and is_called) or anchors.intersection(guard.branch(True)):
            yield guard


def _rest(guard: Guard) -> list[ast.stmt]:
    """What the function would go on to do, up to its end."""
    skipped: list[ast.stmt] = []
    node = guard.owner
    while not isinstance(node, Function | ast.Module):
        parent = guard.source.parents[node]
        for part in ("body", "orelse"):
            block = getattr(parent, part, [])
            if node in block:
                skipped += block[block.index(node) + 1 :]
        if isinstance(parent, ast.For | ast.While) and isinstance(guard.exit, ast.Continue):
            break
        node = parent
    kept: list[ast.stmt] = []
    for each in skipped:
        if isinstance(each, ast.Return) and isinstance(each.value, ast.Call | ast.Await):
            kept.append(ast.Expr(each.value))
        if isinstance(each, Exit):
            break
        kept += each.body if isinstance(each, ast.Try) else [each]
    return kept


def _exits(statement: ast.stmt) -> bool:
    return any(isinstance(each, Exit) for each in statements([statement]))


def _writes(reach: Reach, guard: Guard, statement: ast.stmt) -> bool:
    source, writes = guard.source, writes_of(reach.code)
    inside = (InFile(source, each) for each in statements([statement]) if each in source.parents)
    return any(
        writes.of(site) and not (is_commit(site.node) or takes_notes(site)) for site in inside
    )


def _may_be_undone(guard: Guard, skipped: list[ast.stmt]) -> bool:
    function = guard.source.function_of(guard.test)
    names = {last_name(node) for node in ast.walk(function or guard.owner)}
    if "atomic" in names:
        return True
    commits = any(map(is_commit, statements(skipped)))
    return not commits and not _TRANSACTIONS.isdisjoint(names)


def _made_anyway(guard: Guard, exit_: ast.stmt, skipped: list[ast.stmt]) -> Mutant | None:
    source = guard.source
    lines = [line for each in skipped for line in ast.unparse(each).split("\n")]
    text = source.line_break(exit_).join([*lines, source.code(exit_)])
    description = f"the code does the rest of its work before {source.quote(exit_)}"
    return source.mutant(Edit(exit_, "forbidden-write", text, description, may_not_compile=True))
