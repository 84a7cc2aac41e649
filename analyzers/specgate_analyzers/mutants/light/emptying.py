"""The floor under every criterion: its tests must notice when the code they call does nothing."""

import ast
from collections.abc import Iterator, Sequence

from specgate_analyzers.mutants.light.attack import Attack
from specgate_analyzers.mutants.light.codebase import InFile
from specgate_analyzers.mutants.light.names import is_named
from specgate_analyzers.mutants.light.reach import Reach
from specgate_analyzers.mutants.light.stated_values import stated_values_of
from specgate_analyzers.mutants.light.wrong_values import WRONG_TEXT
from specgate_analyzers.mutants.model import Mutant
from specgate_analyzers.mutants.mutable_file import Edit
from specgate_analyzers.mutants.operators.statements import dropped
from specgate_analyzers.python.syntax import (
    Assignment,
    Function,
    is_constructor,
    last_name,
    targets,
)

_OPERATOR = "emptied"
_ADVICE = "assert what the action gives back or leaves behind, not what the test itself set up"
_MOST = 3


def emptying(reach: Reach, aimed: Sequence[Attack]) -> Iterator[Attack]:
    # Beside a stated fault this decides only if that one is ruled harmless.
    most = 1 if any(attack.tie == "stated" for attack in aimed) else _MOST
    rivals = _first(most, (_emptied(reach, function) for function in _entries(reach)))
    # A library can do the work from what a class declares, as a validator does.
    by_library = reach.meaning.refuses and not stated_values_of(reach).anchors
    if not rivals or (by_library and most > 1):
        rivals += _first(most, _undeclared(reach))
    if rivals:
        yield Attack("general", "that the code does something", _ADVICE, rivals, "emptied")


def prefixed(
    function: InFile[Function], code: str, operator: str, description: str
) -> Mutant | None:
    """The function with one more statement at its start."""
    source = function.source
    first = next((each for each in function.node.body if each not in source.inert), None)
    if first is None:
        return None
    text = code + source.line_break(first) + source.code(first)
    declares = isinstance(first, ast.Global | ast.Nonlocal | Function | ast.ClassDef)
    return source.mutant(Edit(first, operator, text, description, may_not_compile=declares))


def _first(count: int, mutants: Iterator[Mutant | None]) -> tuple[Mutant, ...]:
    found: dict[str, Mutant] = {}
    for mutant in filter(None, mutants):
        found[mutant.id] = mutant
        if len(found) == count:
            break
    return tuple(found.values())


def _entries(reach: Reach) -> list[InFile[Function]]:
    """The functions that the tests call, by name or through a framework; the likeliest first."""
    inner = set().union(*reach.calls.values())
    relevance: dict[InFile[Function], float] = {}
    for site in reach.actions:
        if function := site.function:
            relevance.setdefault(function, reach.relevance(site))

    def rank(function: InFile[Function]) -> tuple[bool, ...]:
        name = function.node.name
        is_entry = name in reach.mentioned or function not in inner
        return is_entry, not is_constructor(name), name in reach.observed

    return sorted(relevance, key=lambda each: (rank(each), relevance[each]), reverse=True)


def _emptied(reach: Reach, function: InFile[Function]) -> Mutant | None:
    """Where doing nothing is right, or `None` is, the nearest wrong thing takes its place."""
    name = function.node.name
    if reach.meaning.asks_no_action:
        return prefixed(function, "raise RuntimeError", _OPERATOR, f"`{name}` fails at once")
    nodes = list(ast.walk(function.node))
    gives = any(isinstance(node, ast.Return) and node.value for node in nodes)
    if reach.expects_nothing and gives and not any(isinstance(node, ast.Yield) for node in nodes):
        description = f"`{name}` only returns `{WRONG_TEXT}`"
        return prefixed(function, f"return {WRONG_TEXT}", _OPERATOR, description)
    return prefixed(function, "return", _OPERATOR, f"`{name}` does nothing")


def _undeclared(reach: Reach) -> Iterator[Mutant | None]:
    """A class loses a field that the tests use, or that the trigger of a refusal names."""
    used = {site.node for site in reach.named_by_tests()}
    passed = {node.arg for node in reach.mentions.own if isinstance(node, ast.keyword)}
    found: list[tuple[bool, InFile[Assignment]]] = []
    for field in reach.code.fields:
        name = last_name(targets(field.node)[0])
        is_said = is_named(name, reach.meaning.stems)
        if field.source.parents[field.node] in used:
            if is_said or name in passed or name in reach.mentioned:
                found.append((not is_said, field))
        elif reach.meaning.refuses and is_named(name, reach.meaning.trigger.stems):
            found.append((True, field))
    for _, field in sorted(found, key=lambda pair: pair[0]):
        if field.source.is_mutable(field.node):
            yield field.source.mutant(dropped(field.source, field.node, _OPERATOR))
