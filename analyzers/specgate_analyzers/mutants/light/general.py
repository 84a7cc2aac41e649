"""General mutants: everyday faults, on the lines that matter most to a criterion."""

import ast
import re
from collections.abc import Iterator, Sequence

from specgate_analyzers.mutants.light.attack import Attack
from specgate_analyzers.mutants.light.codebase import Statement
from specgate_analyzers.mutants.light.guards import Guard, guards_of
from specgate_analyzers.mutants.light.names import is_named, stems_in
from specgate_analyzers.mutants.light.reach import Reach
from specgate_analyzers.mutants.light.stated_values import stated_values_of
from specgate_analyzers.mutants.light.wrong_values import wrong_result
from specgate_analyzers.mutants.model import Mutant
from specgate_analyzers.mutants.mutable_file import Edit, MutableFile
from specgate_analyzers.mutants.operators import advice_for, statements, symbols
from specgate_analyzers.mutants.operators.conditions import forced
from specgate_analyzers.python.syntax import (
    header,
    is_constructor,
    last_name,
    statement_call,
    text_of,
)

_CRITICAL_COUNT = 5
_LEAST_BESIDE_BRANCHES = 3
# Calls that no test should have to miss: housekeeping, and checks, which do nothing if they pass.
_IDLE_CALLS = re.compile(
    r"close|flush|refresh|sleep|mkdir|makedirs|dispose|rollback|warn|add_(?:argument|parser)"
    r"|set_defaults|create_all|__\w+__|_*(?:validate|check|ensure|require|verify|assert)\w*"
)
_LAYOUT = re.compile(
    r"(?i)(?:\w*_)?(?:pad|padding|indent|margin|col|columns?|colou?r|[lr]just)(?:_\w*)?"
)


def general_attacks(reach: Reach, aimed: Sequence[Attack]) -> Iterator[Attack]:
    taken = {mutant.id for attack in aimed for mutant in attack.mutants}
    if reach.judgement.criterion.critical:
        mutants = _for_critical(reach, taken)
    elif reach.meaning.refuses and not stated_values_of(reach).anchors:
        mutants = []  # a library refused, and whatever else of the project ran had no part in it
    elif aimed:  # they say more, so one of these is worth its time only on a changed line
        mutants = _best(reach, [s for s in reach.actions if _is_changed(reach, s)], taken, count=1)
    else:
        mutants = _best(reach, reach.actions, taken, count=1)
    for mutant in mutants:
        yield Attack("general", "", advice_for(mutant.operator), (mutant,), "words")


def _for_critical(reach: Reach, taken: set[str]) -> list[Mutant]:
    """Both sides of every condition of the action, and then others."""
    readers = _readers(reach)
    guards = [guard for guard in guards_of(reach) if guard.statement.function_name not in readers]
    made = (guard.source.mutant(edit) for guard in guards for edit in _every_branch(guard))
    branches = [mutant for mutant in made if mutant and mutant.id not in taken]
    own = [site for site in reach.actions if site.function_name not in readers]
    count = max(_CRITICAL_COUNT - len(branches), _LEAST_BESIDE_BRANCHES)
    return branches + _best(reach, own, taken | {mutant.id for mutant in branches}, count)


def _readers(reach: Reach) -> set[str]:
    """The functions that the tests call only to look at the state that the action left."""
    names = {function.node.name for function in reach.functions}
    anchored = {site.function_name for site in stated_values_of(reach).anchors}
    trigger = reach.meaning.trigger
    acting = {name for name in names if name in anchored or is_named(name, trigger.stems)}
    acting = acting or (names & reach.mentioned) - reach.observed
    if not acting:
        return set()
    called = {callee.node.name for callees in reach.calls.values() for callee in callees}
    return (names & reach.observed) - acting - called


def _every_branch(guard: Guard) -> Iterator[Edit]:
    if not guard.is_shortcut:
        yield forced(guard.source, guard.test, False)
    if not isinstance(guard.owner, ast.While):
        yield forced(guard.source, guard.test, True)
    for atom in guard.atoms:
        if isinstance(atom.node, ast.Compare) and not _is_clamp(guard, atom.node):
            edits = symbols.edits(guard.source, atom.node)
            yield from (edit for edit in edits if edit.operator == "boundary")


def _is_clamp(guard: Guard, compare: ast.Compare) -> bool:
    """Where the limit is also the result, both sides agree on it."""
    results = (getattr(site.node, "value", None) for site in guard.branch(True))
    given = {ast.dump(result) for result in results if result}
    return not given.isdisjoint(map(ast.dump, (compare.left, *compare.comparators)))


def _best(reach: Reach, sites: Sequence[Statement], taken: set[str], count: int) -> list[Mutant]:
    """One fault of each statement, from the changed ones and then from the likeliest."""

    def rank(site: Statement) -> tuple[bool, float]:
        shared = len(stems_in(header(site.node)) & reach.meaning.stems)
        weight = reach.relevance(site) * (1 + min(shared, 2))
        if is_constructor(site.function_name):
            weight /= 4
        return _is_changed(reach, site), weight

    chosen: list[Mutant] = []
    for site in sorted(filter(reach.may_mutate, sites), key=rank, reverse=True):
        made = filter(None, map(site.source.mutant, _faults(reach, site)))
        if mutant := next((each for each in made if each.id not in taken), None):
            chosen.append(mutant)
        if len(chosen) == count:
            break
    return chosen


def _is_changed(reach: Reach, site: Statement) -> bool:
    return site.source.touches(site.node, reach.code.changed.get(site.source.name, frozenset()))


def _faults(reach: Reach, site: Statement) -> Iterator[Edit]:
    """The most telling first. One that only crashes, or changes no behaviour, tells nothing."""
    source, node = site.source, site.node
    if not _IDLE_CALLS.fullmatch(last_name(statement_call(node))):
        yield from statements.edits(source, node)
    if isinstance(node, ast.Return) and (edit := wrong_result(source, node, reach.expects_nothing)):
        yield edit
    for guard in guards_of(reach):
        if guard.statement != site or guard.is_shortcut:
            continue
        if guard.passing is not None:
            yield forced(source, guard.test, guard.passing)
        elif True in guard.ran:
            yield forced(source, guard.test, False)
    if not isinstance(node, ast.Raise | ast.Assert):
        yield from _miscalculations(source, node)


def _miscalculations(source: MutableFile, statement: ast.stmt) -> Iterator[Edit]:
    nodes = list(header(statement))
    if any(_LAYOUT.fullmatch(last_name(node)) for node in nodes):
        return
    for node in nodes:
        if (
            isinstance(node, ast.BinOp)
            and source.is_mutable(node)
            and not any(map(_joins, ast.walk(node)))
        ):
            yield from symbols.edits(source, node)


def _joins(node: ast.AST) -> bool:
    """With a text or a list for an operand, another symbol only crashes."""
    return (
        isinstance(node, ast.JoinedStr | ast.List | ast.Tuple | ast.ListComp)
        or text_of(node) is not None
    )
