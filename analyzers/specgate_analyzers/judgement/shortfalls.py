"""For a value that no test asserts: what the tests assert in its place."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, replace

from specgate_analyzers.checks.model import Value
from specgate_analyzers.judgement import texts
from specgate_analyzers.judgement.assertions import Asserted
from specgate_analyzers.judgement.fields import is_worded_like
from specgate_analyzers.judgement.matching import asserts, nouns_of
from specgate_analyzers.language.stems import name_stems
from specgate_analyzers.promises.model import Expected, Outcome

_CODES = {"status": range(100, 600), "exit": range(256)}
_MESSAGES = "message msg detail error reason"
_MEASURES = {
    "time": "second minute hour day ms time ttl timeout delay duration period lifetime interval",
    "percent": "rate percent percentage pct",
}
_LONGEST_SHOWN = 60


@dataclass(frozen=True)
class Shortfall:
    expected: Expected
    conflicting: Asserted | None = None  # another value in its place
    near: Asserted | None = None  # a check that is on the right thing, but too loose
    remark: str = ""  # what that check lacks
    doubtful: bool = False  # a right test may look like this, so it is only a warning


def shortfalls_of(
    outcome: Outcome,
    missing: Sequence[Expected],
    assertions: Sequence[Asserted],
    spare: Sequence[Asserted],
) -> list[Shortfall]:
    """For the values that no test asserts. `spare` assertions hold no other value."""
    gaps = []
    for expected in missing:
        if expected.given_as == "prose":
            gap = _of_listed_field(expected, outcome, missing, spare)
        elif expected.certain or _is_checked_argument(expected, assertions):
            gap = _of_required(expected, spare)
        else:
            gap = _of_note(expected, outcome, spare)
        if gap:
            gaps.append(gap)
    return gaps


def _of_required(expected: Expected, spare: Sequence[Asserted]) -> Shortfall:
    if loose := _too_loose(expected, spare):
        return loose
    conflicting = _conflicting(expected, spare)
    dated = expected.unit == "time" and any("date" in each.value.types for each in spare)
    return Shortfall(expected, conflicting, doubtful=dated and not conflicting)


def _of_note(expected: Expected, outcome: Outcome, spare: Sequence[Asserted]) -> Shortfall | None:
    """No test needs to assert a note, but none may contradict it."""
    conflicting = _conflicting(expected, spare)
    if conflicting and _is_the_figure_itself(expected, conflicting):
        return Shortfall(expected, conflicting)
    # In a language without a table no cue can be seen, so a quotation may well be the result.
    unread = outcome.foreign and expected.kind == "text"
    return Shortfall(expected, doubtful=True) if unread or expected.given_as == "wildcard" else None


def _of_listed_field(
    expected: Expected, outcome: Outcome, missing: Sequence[Expected], spare: Sequence[Asserted]
) -> Shortfall | None:
    """Plain words count as fields once the tests show that the code uses the same names."""
    listed = [each for each in outcome.values if each.given_as == "prose"]
    asserted = [each for each in listed if each not in missing]
    if 2 * len(asserted) < len(listed):
        return None
    # Any further value that a test asserts may be this field, under another name.
    further = (
        each
        for each in spare
        if each.value.kind == "scalar" and not (each.is_code or each.is_length)
    )
    looked_at = (each for each in spare if is_worded_like(expected, outcome, each))
    return Shortfall(expected, doubtful=len(asserted) < 2 or any(further) or any(looked_at))


def _is_checked_argument(expected: Expected, assertions: Sequence[Asserted]) -> bool:
    """An argument can be seen only where the callee is a mock; else a test checks the effect."""
    callee = name_stems(expected.about)
    return expected.given_as == "argument" and any(
        each.fact.of_mock and callee <= name_stems(each.fact.words) for each in assertions
    )


def shown(assertion: Asserted) -> str:
    """The asserted value, for a message."""
    if assertion.relation in ("truthy", "falsy"):
        return str(assertion.relation == "truthy")
    text = _shown(assertion.value)
    if assertion.relation == "one-of":
        return f"one of {text}"
    return text if len(text) <= _LONGEST_SHOWN else f"{text[: _LONGEST_SHOWN - 1]}…"


def _shown(value: Value) -> str:
    if value.kind == "class":
        return f"`{value.types[0]}`"
    if value.kind == "sequence":
        return f"[{', '.join(_shown(item) for _, item in value.items)}]"
    if value.kind == "scalar" or value.scalar is not None:
        scalar = value.scalar
        return json.dumps(scalar, ensure_ascii=False) if isinstance(scalar, str) else str(scalar)
    return "{}" if value.is_empty else f"a `{next(iter(value.types), 'value')}`"


def _is_the_figure_itself(expected: Expected, conflicting: Asserted) -> bool:
    """Whether a test asserts the rate, duration or limit itself, not what follows from it."""
    figures = [each for each in expected.options if isinstance(each, int | float)]
    if expected.kind not in ("number", "count") or conflicting.number is None:
        return False
    if expected.bound:
        counted = conflicting.is_length or conflicting.relation == "call-count"
        over, under = conflicting.number > max(figures), conflicting.number < min(figures)
        countable = expected.kind == "count" or expected.unit in ("items", "length")
        return counted and countable and (over if expected.bound == "at-most" else under)
    if expected.kind == "count":
        return conflicting.relation == "call-count" and conflicting.number > 1
    if expected.unit == "percent" and 0 < conflicting.number < 1:
        return True
    if expected.unit == "time" and "timedelta" in conflicting.value.types:
        return True
    return conflicting.is_about(_MEASURES.get(expected.unit, ""))


def _too_loose(expected: Expected, spare: Sequence[Asserted]) -> Shortfall | None:
    """An assertion on the right thing that would let another value pass."""
    for near in spare:
        if expected.kind == "exception" and near.relation == "raises":
            was_raised = set(near.actual.types) & set(expected.options)
            if was_raised or "Exception" in near.value.types[:1]:
                return Shortfall(expected, near=near, remark=f"the test accepts any {shown(near)}")
        elif expected.field and near.text == expected.field and near.relation != "lacks":
            return Shortfall(expected, near=near, remark="the test only looks for its name")
        elif expected.kind == "text" and not expected.negated:
            if not any(texts.share_asserted(str(e), near, expected) for e in expected.options):
                continue
            remark = f"the test asserts only {shown(near)}"
            if near.fact.computed:
                remark = "the test takes its expected value from the project's code"
            return Shortfall(expected, near=near, remark=remark, doubtful=" " in (near.text or ""))
    return None


def _conflicting(expected: Expected, spare: Sequence[Asserted]) -> Asserted | None:
    if expected.negated:
        present = replace(expected, negated=False)
        return next((each for each in spare if asserts(present, each)), None)
    if expected.kind == "field":
        return None
    if expected.kind == "exception":
        return next((each for each in spare if each.relation == "raises"), None)
    alike = [each for each in spare if not each.fact.computed and _is_alike(expected, each)]
    nouns = f"{nouns_of(expected)} {_MEASURES.get(expected.unit, '')}"
    if expected.field:
        named = [each for each in alike if each.is_called(expected.field)]
    else:
        named = [each for each in alike if each.holder and each.is_about(nouns)]
    unnamed = [each for each in alike if _may_stand_for(expected, each)]
    if named or expected.kind in _CODES:
        return next(iter(named or unnamed), None)
    return unnamed[0] if len({shown(each) for each in unnamed}) == 1 else None


def _is_alike(expected: Expected, assertion: Asserted) -> bool:
    if expected.kind == "boolean" and assertion.relation in ("truthy", "falsy"):
        return assertion.actual.is_bool
    if expected.kind == "text" and not expected.field:
        return assertion.text is not None and assertion.relation in texts.TEXT_RELATIONS
    if assertion.relation == "call-count":
        return expected.kind == "count" or (
            expected.unit == "items" and not assertion.check.facts[1:]
        )
    if assertion.relation != "equals":
        return False
    if expected.kind in _CODES:
        return assertion.number in _CODES[expected.kind] and not assertion.is_length
    if expected.kind in ("number", "count") and not expected.field:
        return assertion.number is not None and not assertion.is_code
    return assertion.value.kind in ("scalar", "sequence") and not assertion.is_length


def _may_stand_for(expected: Expected, assertion: Asserted) -> bool:
    if expected.kind in _CODES:
        return assertion.is_code or not (assertion.holder or assertion.nested)
    if expected.kind == "text" and expected.partial and assertion.is_about(_MESSAGES):
        return True
    counted = assertion.relation == "call-count"
    return counted or not (
        assertion.holder or assertion.nested or expected.field or assertion.is_code
    )
