"""Which checks read the state after an action, as against the action's own answer."""

import re
from collections.abc import Sequence, Set

from specgate_analyzers.checks.model import Action
from specgate_analyzers.judgement.pins import Pin
from specgate_analyzers.language.stems import name_stems

_COMPLAINTS = "stderr err error message msg detail reason caplog"
_VERDICTS = "ok success succeeded accepted valid"
_PREDICATES = "exist is has contain can"
_OUTPUT = name_stems("stdout out output readouterr")
_SAYS_WHAT_IS_LEFT = ("equals", "falsy", "lacks")
_AGAIN = re.compile(r"again|second|twice|more|further|another|duplicat|retr[yi]|re-?send|repeat")
_GIVEN = re.compile(r"(?i)\b(original|input|argument|caller|passed|given)")
_SHOWN = re.compile(r"(?i)\b(output|stdout|print|display|show|text)")


def state_pins(
    kept: str, pins: Sequence[Pin], proofs: Set[Pin], actions: Sequence[Action]
) -> list[Pin]:
    """Of one test's pins. `proofs` are those that assert the criterion's values."""
    refusals = [pin for pin in pins if _is_refusal(pin)]
    candidates = [pin for pin in pins if _may_be_state(pin)]
    if _GIVEN.search(kept) and not refusals:
        candidates = [pin for pin in candidates if not _reads_only_an_answer(pin, actions)]
    answers = refusals or [pin for pin in pins if pin in proofs]
    if not answers:
        # One call of a mock shows that a second action, or a second try, made none.
        called = [each.callee for each in actions]
        again = _AGAIN.search(kept) or len(set(called)) < len(called)
        counts = [pin for pin in pins if pin.relation == "call-count" and again]
        if _ends_with_the_action(actions) and not _SHOWN.search(kept):
            candidates = [pin for pin in candidates if not _is_a_message(pin, actions[-1])]
        return [
            pin
            for pin in candidates + counts
            if not pin.is_code and all(map(pin.check.follows, actions[-1:]))
        ]
    answer = answers[0]
    # The same refusal again is a second try. Another one, such as a 404, shows what is not there.
    origins = {pin.fact.origin for pin in (answer, *refusals) if pin.value == answer.value}
    later = set(pins[pins.index(answer) :])
    callee = answer.fact.callee
    attempts = [each for each in actions if each.callee == callee and answer.check.follows(each)]
    acts_in_check = answer.relation == "raises" or callee in answer.check.calls
    of_the_answer = answer.check.variables | _OUTPUT | name_stems(_COMPLAINTS)

    def is_after(pin: Pin) -> bool:
        return pin in later or (not acts_in_check and all(map(pin.check.follows, attempts[-1:])))

    def is_apart(pin: Pin) -> bool:
        if pin.is_opaque:
            return not pin.check.variables & of_the_answer
        if pin.fact.of_mock or pin.fact.computed:
            return True
        if pin.fact.origin in origins:  # an answer that is no refusal may show what was kept
            return not (refusals or pin.is_code or pin in proofs or _is_output(pin))
        captured = _is_output(pin) and pin.fact.callee in ("", "readouterr")
        between = (
            each for each in actions if not answer.check.follows(each) and pin.check.follows(each)
        )
        return not captured or any(between)

    return [pin for pin in candidates if is_after(pin) and is_apart(pin)]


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
    return any(name_stems(name) & _OUTPUT for name in names) or origin in _COMPLAINTS.split()
