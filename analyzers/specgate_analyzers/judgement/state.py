"""Which checks read the state after an action, as against the action's own answer."""

import re
from collections.abc import Sequence, Set
from dataclasses import dataclass

from specgate_analyzers.checks.model import Action
from specgate_analyzers.judgement.assertions import Asserted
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
    fresh: Sequence[Asserted] = ()
    # Of an object from before the action, which may be the stored one or only a copy of it.
    early: Sequence[Asserted] = ()


def state_reads(
    kept: str, assertions: Sequence[Asserted], matched: Set[Asserted], actions: Sequence[Action]
) -> StateReads:
    """Of one test's assertions. `matched` are those that assert the criterion's values."""
    refusals = [each for each in assertions if _is_refusal(each)]
    candidates = [each for each in assertions if _may_be_state(each)]
    if _GIVEN.search(kept) and not refusals:
        candidates = [each for each in candidates if not _reads_only_an_answer(each, actions)]
    answers = refusals or [each for each in assertions if each in matched]
    if not answers:
        return StateReads(_after_last_call(kept, assertions, candidates, actions))
    answer = answers[0]
    callee = answer.fact.callee
    attempts = [each for each in actions if each.callee == callee and answer.check.follows(each)]
    later = set(assertions[assertions.index(answer) :])
    if answer.relation != "raises" and callee not in answer.check.calls:
        # The answer was kept in a variable, so the state may be read before it is checked.
        later.update(each for each in assertions if all(map(each.check.follows, attempts[-1:])))
    # The same refusal again is a second try. Another one, such as a 404, shows what is not there.
    origins = {each.fact.origin for each in (answer, *refusals) if each.value == answer.value}

    def is_apart(assertion: Asserted) -> bool:
        if assertion.is_opaque:
            of_answer = {*answer.check.variables, *_OUTPUT.split(), *_COMPLAINTS.split()}
            return of_answer.isdisjoint(assertion.check.variables)
        if assertion.fact.of_mock or assertion.fact.computed:
            return True
        if assertion.fact.origin in origins:  # an answer that is no refusal may show what was kept
            return not (
                refusals or assertion.is_code or assertion in matched or _is_output(assertion)
            )
        captured = _is_output(assertion) and assertion.fact.callee in ("", "readouterr")
        return not captured or any(
            assertion.check.follows(each) and not answer.check.follows(each) for each in actions
        )

    reads = [each for each in candidates if each in later and is_apart(each)]
    if answer.relation == "raises":
        # The call in the block is not among the actions, and may have been given any object.
        block = answer.check.calls_before
        return StateReads(
            [
                each
                for each in reads
                if _may_be_live(each) or not _is_fetched_before(each, block, actions)
            ]
        )
    early = [
        each for each in reads if attempts and _is_fetched_before(each, attempts[-1].order, actions)
    ]
    fresh = [each for each in reads if each not in early]
    return StateReads(fresh, [each for each in early if _may_be_live(each)])


def _after_last_call(
    kept: str, assertions: Sequence[Asserted], candidates: list[Asserted], actions: Sequence[Action]
) -> list[Asserted]:
    """Where no answer of the action is asserted, the test's last call is taken for the action."""
    callees = [each.callee for each in actions]
    if _ends_with_the_action(actions) and not _SHOWN.search(kept):
        candidates = [each for each in candidates if not _is_a_message(each, actions[-1])]
    if _AGAIN.search(kept) or len(set(callees)) < len(callees):
        # One call of a mock shows that a second action, or a second try, made none.
        candidates = candidates + [each for each in assertions if each.relation == "call-count"]
    return [
        each
        for each in candidates
        if not each.is_code and all(map(each.check.follows, actions[-1:]))
    ]


def _is_fetched_before(assertion: Asserted, order: int, actions: Sequence[Action]) -> bool:
    """Whether it reads what a function returned before that call, and no call was given since."""
    callee = assertion.fact.callee
    if (
        assertion.fact.of_mock
        or assertion.fact.computed
        or callee[:1].isupper()
        or callee in assertion.check.calls
    ):
        return False
    fetches = [each for each in actions if each.callee == callee and assertion.check.follows(each)]
    if not fetches or fetches[-1].order >= order:
        return False
    since = " ".join(each.place.text for each in actions if each.order > fetches[-1].order)
    # A call that gets the object itself, as `cancel(order)` or `order.refresh()`, can change it.
    handed_on = (rf"\b{name}\b(?![.\[])|\b{name}\.[\w.]+\(" for name in assertion.check.variables)
    return not any(re.search(pattern, since) for pattern in handed_on)


def _may_be_live(assertion: Asserted) -> bool:
    """Unlike a number, a text or a parsed reply, which no later action can change."""
    is_plain = (
        assertion.fact.subject == assertion.fact.origin and assertion.fact.actual.kind == "scalar"
    )
    return not (is_plain or assertion.fact.functions & {"json", "get_json", "loads"})


def _ends_with_the_action(actions: Sequence[Action]) -> bool:
    """A lone call, or one that is tried again, is the action itself and no look at its effect."""
    calls = [each.origin for each in actions if not each.callee[:1].isupper()]
    return len(set(calls[-2:])) == 1


def _is_a_message(assertion: Asserted, action: Action) -> bool:
    said_by_it = assertion.fact.callee in ("", "readouterr", action.callee)
    return assertion.relation == "contains" and _is_output(assertion) and said_by_it


def _reads_only_an_answer(assertion: Asserted, actions: Sequence[Action]) -> bool:
    """Whether it reads what a call gave back, and nothing that went into an earlier call."""
    callee = assertion.fact.callee
    if assertion.fact.of_mock or callee not in {each.callee for each in actions}:
        return False
    line = assertion.check.place_in_test.line
    earlier = (e for e in actions if e.place.line < line and e.callee != callee)
    return not any(assertion.check.variables & each.variables for each in earlier)


def _is_refusal(assertion: Asserted) -> bool:
    if assertion.relation == "raises":
        return True
    if assertion.is_code and assertion.number is not None:
        return assertion.number not in (0, *range(200, 400)) or assertion.relation == "differs"
    denied = assertion.actual.scalar is False or assertion.value.scalar is False
    answered = bool(assertion.names) and not (
        assertion.holder or assertion.nested or assertion.is_about(_PREDICATES)
    )
    return _complains(assertion) or (denied and (answered or assertion.is_about(_VERDICTS)))


def _complains(assertion: Asserted) -> bool:
    origin = assertion.fact.origin
    named = assertion.is_about(_COMPLAINTS) or origin in _COMPLAINTS.split()
    return named and bool(assertion.text) and assertion.relation not in ("lacks", "differs")


def _may_be_state(assertion: Asserted) -> bool:
    if (assertion.fact.of_error and assertion.relation != "raises") or _complains(assertion):
        return False
    if assertion.check.rule == "self-comparison":  # with an alias, which changes along with it
        return False
    if assertion.relation == "call-count" and assertion.number == 0:
        return True
    return assertion.relation in _SAYS_WHAT_IS_LEFT or assertion.check.strength == "sound"


def _is_output(assertion: Asserted) -> bool:
    origin = assertion.fact.origin
    names = (*assertion.names, *assertion.labels, assertion.fact.callee or origin)
    return bool(name_stems(" ".join(names)) & name_stems(_OUTPUT)) or origin in _COMPLAINTS.split()
