"""Which checks read the state after an action, as against the action's own answer."""

import ast
import re
from collections.abc import Sequence, Set
from functools import lru_cache

from specgate_analyzers.core.places import Place
from specgate_analyzers.judgement.pins import Pin, words_of

_COMPLAINTS = "stderr err error message msg detail reason caplog"
_VERDICTS = "ok success succeeded accepted valid"
_PREDICATES = "exist is has contain can"
_OUTPUT = words_of("stdout out output readouterr")
_SAYS_WHAT_IS_LEFT = ("equals", "falsy", "lacks")
_AGAIN = re.compile(r"again|second|twice|more|further|another|duplicat|retr[yi]|re-?send|repeat")
_GIVEN = re.compile(r"(?i)\b(original|input|argument|caller|passed|given)")
_SHOWN = re.compile(r"(?i)\b(output|stdout|print|display|show|text)")
_CONVERTERS = ("len", "str", "int", "list", "set", "sorted", "dict", "loads")
_READERS = ("json", "get_json", "get_data", "lower", "upper", "strip", "decode", "split")


def state_pins(
    kept: str, pins: Sequence[Pin], proofs: Set[Pin], actions: Sequence[Place]
) -> list[Pin]:
    """Of one test's pins. `proofs` are those that assert the criterion's values."""
    refusals = [pin for pin in pins if _is_refusal(pin)]
    candidates = [pin for pin in pins if _may_be_state(pin)]
    if _GIVEN.search(kept) and not refusals:
        candidates = [pin for pin in candidates if not _reads_only_an_answer(pin, actions)]
    answers = refusals or [pin for pin in pins if pin in proofs]
    if not answers:
        # One call of a mock shows that a second action, or a second try, made none.
        called = [callee_of(each.text) for each in actions]
        again = _AGAIN.search(kept) or len(set(called)) < len(called)
        counts = [pin for pin in pins if pin.relation == "call-count" and again]
        if _ends_with_the_deed(actions) and not _SHOWN.search(kept):
            candidates = [pin for pin in candidates if not _is_a_message(pin, actions[-1])]
        return [
            pin for pin in candidates + counts if not pin.is_code and _follows(pin, actions[-1:])
        ]
    answer = answers[0]
    # The same refusal again is a second try. Another one, such as a 404, shows what is not there.
    origins = {_origin(pin) for pin in (answer, *refusals) if pin.value == answer.value}
    later = set(pins[pins.index(answer) :])
    callee = callee_of(_origin(answer))
    deeds = [
        each for each in actions if callee_of(each.text) == callee and _follows(answer, [each])
    ]
    acts_in_check = answer.relation == "raises" or f"{callee}(" in answer.check.place.text
    of_the_answer = _variables(answer.check.place) | _OUTPUT | words_of(_COMPLAINTS)

    def is_after(pin: Pin) -> bool:
        return pin in later or (not acts_in_check and _follows(pin, deeds[-1:]))

    def is_apart(pin: Pin) -> bool:
        if pin.is_opaque:
            return not _variables(pin.check.place) & of_the_answer
        if pin.fact.of_mock or pin.fact.computed:
            return True
        if _origin(pin) in origins:  # an answer that is no refusal may show what was kept
            return not (refusals or pin.is_code or pin in proofs or _is_output(pin))
        captured = _is_output(pin) and callee_of(_origin(pin)) in ("", "readouterr")
        between = (
            each for each in actions if not _follows(answer, [each]) and _follows(pin, [each])
        )
        return not captured or any(between)

    return [pin for pin in candidates if is_after(pin) and is_apart(pin)]


def _ends_with_the_deed(actions: Sequence[Place]) -> bool:
    """A lone call, or one that is tried again, is the action itself and no look at its effect."""
    calls = [_root(each.text) for each in actions if not callee_of(each.text)[:1].isupper()]
    return len(set(calls[-2:])) == 1


def _is_a_message(pin: Pin, action: Place) -> bool:
    said_by_it = callee_of(_origin(pin)) in ("", "readouterr", callee_of(action.text))
    return pin.relation == "contains" and _is_output(pin) and said_by_it


def _reads_only_an_answer(pin: Pin, actions: Sequence[Place]) -> bool:
    """Whether it reads what a call gave back, and nothing that went into an earlier call."""
    callee = callee_of(_origin(pin))
    if pin.fact.of_mock or callee not in {callee_of(each.text) for each in actions}:
        return False
    place = pin.check.via[0] if pin.check.via else pin.check.place
    earlier = (e for e in actions if e.line < place.line and callee_of(e.text) != callee)
    return not any(_variables(place) & _variables(each) for each in earlier)


def _is_refusal(pin: Pin) -> bool:
    if pin.relation == "raises":
        return True
    if pin.is_code and pin.number is not None:
        return pin.number not in (0, *range(200, 400)) or pin.relation == "differs"
    denied = pin.actual.scalar is False or pin.value.scalar is False
    answered = bool(pin.names) and not (pin.holder or pin.nested or pin.is_about(_PREDICATES))
    return _complains(pin) or (denied and (answered or pin.is_about(_VERDICTS)))


def _complains(pin: Pin) -> bool:
    origin = _origin(pin)
    named = pin.is_about(_COMPLAINTS) or origin in _COMPLAINTS.split()
    return named and bool(pin.text) and pin.relation not in ("lacks", "differs")


def _may_be_state(pin: Pin) -> bool:
    if (pin.fact.of_error and pin.relation != "raises") or _complains(pin):
        return False
    if pin.check.rule == "self-comparison":  # with an alias, which changes along with it
        return False
    if pin.relation == "call-count" and pin.number == 0:
        return True
    return pin.relation in _SAYS_WHAT_IS_LEFT or pin.check.strength == "sound"


def _is_output(pin: Pin) -> bool:
    origin = _origin(pin)
    names = (*pin.names, *pin.labels, callee_of(origin) or origin)
    return any(words_of(name) & _OUTPUT for name in names) or origin in _COMPLAINTS.split()


def _variables(place: Place) -> frozenset[str]:
    node = _parsed(place.text.removeprefix("assert"))
    nodes = list(ast.walk(node)) if node else []
    calls = (each.func for each in nodes if isinstance(each, ast.Call))
    called = {id(each) for each in calls}
    return frozenset(
        each.id for each in nodes if isinstance(each, ast.Name) and id(each) not in called
    )


def _follows(pin: Pin, actions: Sequence[Place]) -> bool:
    """Whether the check stands at or below these calls, where its file lets us tell."""
    place = pin.check.via[0] if pin.check.via else pin.check.place
    last = place.line + place.text.count("\n")
    late = pin.check.phase == "teardown"
    return late or all(action.file != place.file or action.line <= last for action in actions)


def _origin(pin: Pin) -> str:
    """The call whose result a pin reads: `pay(9)` for `len(pay(9).json()["items"])`."""
    return _root(pin.fact.subject)


@lru_cache(maxsize=1024)
def _root(source: str) -> str:
    node = _parsed(source)
    while node and (inner := _inner(node)):
        node = inner
    return ast.unparse(node) if node else source


@lru_cache(maxsize=1024)
def callee_of(source: str) -> str:
    node = _parsed(source)
    return _called_name(node) if isinstance(node, ast.Call) else ""


def _parsed(source: str) -> ast.expr | None:
    try:
        return ast.parse(f"({source})", mode="eval").body
    except (SyntaxError, ValueError, RecursionError):
        return None


def _called_name(call: ast.Call) -> str:
    return call.func.attr if isinstance(call.func, ast.Attribute) else ast.unparse(call.func)


def _inner(node: ast.expr) -> ast.expr | None:
    if isinstance(node, ast.Attribute | ast.Subscript | ast.Await):
        return node.value
    if not isinstance(node, ast.Call):
        return None
    name = _called_name(node)
    if name in _CONVERTERS and node.args and (name == "loads" or isinstance(node.func, ast.Name)):
        return node.args[0]
    keyed = name == "get" and isinstance(node.func, ast.Attribute) and _inner(node.func.value)
    return node.func if name in _READERS or keyed else None
