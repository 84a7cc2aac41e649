"""Which checks read the state after an action, as against the action's own answer."""

import re
from collections.abc import Sequence, Set
from dataclasses import dataclass

from specgate_analyzers.checks.model import Action
from specgate_analyzers.judgement.pins import Pin
from specgate_analyzers.language.stems import name_stems

_COMPLAINTS = "stderr err error message msg detail reason caplog"
_VERDICTS = "ok success succeeded accepted valid"
_PREDICATES = "exist is has contain can"
_OUTPUT = "stdout out output readouterr"
_SAYS_WHAT_IS_LEFT = ("equals", "falsy", "lacks")
# Words of the clause that says what must stay as it was.
_AGAIN = re.compile(r"again|second|twice|more|further|another|duplicat|retr[yi]|re-?send|repeat")
_GIVEN = re.compile(r"(?i)\b(original|input|argument|caller|passed|given)")
_SHOWN = re.compile(r"(?i)\b(output|stdout|print|display|show|text)")


@dataclass(frozen=True)
class StateReads:
    fresh: Sequence[Pin] = ()
    # Of an object from before the action, which may be the stored one or only a copy of it.
    early: Sequence[Pin] = ()


def state_reads(
    kept: str, pins: Sequence[Pin], matched: Set[Pin], actions: Sequence[Action]
) -> StateReads:
    """Of one test's pins. `matched` are those that assert the criterion's values."""
    refusals = [pin for pin in pins if _is_refusal(pin)]
    candidates = [pin for pin in pins if _may_be_state(pin)]
    if _GIVEN.search(kept) and not refusals:
        candidates = [pin for pin in candidates if not _reads_only_an_answer(pin, actions)]
    answers = refusals or [pin for pin in pins if pin in matched]
    if not answers:
        return StateReads(_after_last_call(kept, pins, candidates, actions))
    answer = answers[0]
    callee = answer.fact.callee
    attempts = [each for each in actions if each.callee == callee and answer.check.follows(each)]
    later = set(pins[pins.index(answer) :])
    if answer.relation != "raises" and callee not in answer.check.calls:
        # The answer was kept in a variable, so the state may be read before it is checked.
        later.update(pin for pin in pins if all(map(pin.check.follows, attempts[-1:])))
    # The same refusal again is a second try. Another one, such as a 404, shows what is not there.
    origins = {pin.fact.origin for pin in (answer, *refusals) if pin.value == answer.value}

    def is_apart(pin: Pin) -> bool:
        if pin.is_opaque:
            of_answer = {*answer.check.variables, *_OUTPUT.split(), *_COMPLAINTS.split()}
            return of_answer.isdisjoint(pin.check.variables)
        if pin.fact.of_mock or pin.fact.computed:
            return True
        if pin.fact.origin in origins:  # an answer that is no refusal may show what was kept
            return not (refusals or pin.is_code or pin in matched or _is_output(pin))
        captured = _is_output(pin) and pin.fact.callee in ("", "readouterr")
        return not captured or any(
            pin.check.follows(each) and not answer.check.follows(each) for each in actions
        )

    reads = [pin for pin in candidates if pin in later and is_apart(pin)]
    if answer.relation == "raises":
        # The call in the block is not among the actions, and may have been given any object.
        block = answer.check.calls_before
        return StateReads(
            [
                pin
                for pin in reads
                if _may_be_live(pin) or not _is_fetched_before(pin, block, actions)
            ]
        )
    early = [
        pin for pin in reads if attempts and _is_fetched_before(pin, attempts[-1].order, actions)
    ]
    fresh = [pin for pin in reads if pin not in early]
    return StateReads(fresh, [pin for pin in early if _may_be_live(pin)])


def _after_last_call(
    kept: str, pins: Sequence[Pin], candidates: list[Pin], actions: Sequence[Action]
) -> list[Pin]:
    """Where no answer of the action is asserted, the test's last call is taken for the action."""
    callees = [each.callee for each in actions]
    if _ends_with_the_action(actions) and not _SHOWN.search(kept):
        candidates = [pin for pin in candidates if not _is_a_message(pin, actions[-1])]
    if _AGAIN.search(kept) or len(set(callees)) < len(callees):
        # One call of a mock shows that a second action, or a second try, made none.
        candidates = candidates + [pin for pin in pins if pin.relation == "call-count"]
    return [
        pin for pin in candidates if not pin.is_code and all(map(pin.check.follows, actions[-1:]))
    ]


def _is_fetched_before(pin: Pin, order: int, actions: Sequence[Action]) -> bool:
    """Whether it reads what a function returned before that call, and no call was given since."""
    callee = pin.fact.callee
    if pin.fact.of_mock or pin.fact.computed or callee[:1].isupper() or callee in pin.check.calls:
        return False
    fetches = [each for each in actions if each.callee == callee and pin.check.follows(each)]
    if not fetches or fetches[-1].order >= order:
        return False
    since = " ".join(each.place.text for each in actions if each.order > fetches[-1].order)
    # A call that gets the object itself, as `cancel(order)` or `order.refresh()`, can change it.
    handed_on = (rf"\b{name}\b(?![.\[])|\b{name}\.[\w.]+\(" for name in pin.check.variables)
    return not any(re.search(pattern, since) for pattern in handed_on)


def _may_be_live(pin: Pin) -> bool:
    """Unlike a number, a text or a parsed reply, which no later action can change."""
    is_plain = pin.fact.subject == pin.fact.origin and pin.fact.actual.kind == "scalar"
    return not (is_plain or pin.fact.functions & {"json", "get_json", "loads"})


def _ends_with_the_action(actions: Sequence[Action]) -> bool:
    """A lone call, or one that is tried again, is the action itself and no look at its effect."""
    calls = [each.origin for each in actions if not each.callee[:1].isupper()]
    return len(set(calls[-2:])) == 1


def _is_a_message(pin: Pin, action: Action) -> bool:
    said_by_it = pin.fact.callee in ("", "readouterr", action.callee)
    return pin.relation == "contains" and _is_output(pin) and said_by_it


def _reads_only_an_answer(pin: Pin, actions: Sequence[Action]) -> bool:
    """Whether it reads what a call gave back, and nothing that went into an earlier call."""
    callee = pin.fact.callee
    if pin.fact.of_mock or callee not in {each.callee for each in actions}:
        return False
    place = pin.check.via[0] if pin.check.via else pin.check.place
    earlier = (e for e in actions if e.place.line < place.line and e.callee != callee)
    return not any(pin.check.variables & each.variables for each in earlier)


def _is_refusal(pin: Pin) -> bool:
    if pin.relation == "raises":
        return True
    if pin.is_code and pin.number is not None:
        return pin.number not in (0, *range(200, 400)) or pin.relation == "differs"
    denied = pin.actual.scalar is False or pin.value.scalar is False
    answered = bool(pin.names) and not (pin.holder or pin.nested or pin.is_about(_PREDICATES))
    return _complains(pin) or (denied and (answered or pin.is_about(_VERDICTS)))


def _complains(pin: Pin) -> bool:
    origin = pin.fact.origin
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
    origin = pin.fact.origin
    names = (*pin.names, *pin.labels, pin.fact.callee or origin)
    return bool(name_stems(" ".join(names)) & name_stems(_OUTPUT)) or origin in _COMPLAINTS.split()
