"""For a value that no test asserts: what the tests assert in its place."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, replace

from specgate_analyzers.checks.model import Value
from specgate_analyzers.judgement import texts
from specgate_analyzers.judgement.fields import is_worded_like
from specgate_analyzers.judgement.matching import asserts, nouns_of
from specgate_analyzers.judgement.pins import Pin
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
    rival: Pin | None = None  # another value in its place
    near: Pin | None = None  # a check that is on the right thing, but too loose
    remark: str = ""  # what that check lacks
    doubtful: bool = False  # a right test may look like this, so it is only a warning


def shortfalls_of(
    outcome: Outcome, missing: Sequence[Expected], pins: Sequence[Pin], spare: Sequence[Pin]
) -> list[Shortfall]:
    """For the values that no test asserts. `spare` are the pins that assert no other value."""
    gaps = []
    for expected in missing:
        if expected.given_as == "prose":
            gap = _of_listed_field(expected, outcome, missing, spare)
        elif expected.certain or _is_checked_argument(expected, pins):
            gap = _of_required(expected, spare)
        else:
            gap = _of_note(expected, outcome, spare)
        if gap:
            gaps.append(gap)
    return gaps


def _of_required(expected: Expected, spare: Sequence[Pin]) -> Shortfall:
    if loose := _too_loose(expected, spare):
        return loose
    rival = _rival(expected, spare)
    dated = expected.unit == "time" and any("date" in pin.value.types for pin in spare)
    return Shortfall(expected, rival, doubtful=dated and not rival)


def _of_note(expected: Expected, outcome: Outcome, spare: Sequence[Pin]) -> Shortfall | None:
    """No test needs to assert a note, but none may contradict it."""
    rival = _rival(expected, spare)
    if rival and _is_the_figure_itself(expected, rival):
        return Shortfall(expected, rival)
    # In a language without a table no cue can be seen, so a quotation may well be the result.
    unread = outcome.foreign and expected.kind == "text"
    return Shortfall(expected, doubtful=True) if unread or expected.given_as == "wildcard" else None


def _of_listed_field(
    expected: Expected, outcome: Outcome, missing: Sequence[Expected], spare: Sequence[Pin]
) -> Shortfall | None:
    """Plain words count as fields once the tests show that the code uses the same names."""
    listed = [each for each in outcome.values if each.given_as == "prose"]
    asserted = [each for each in listed if each not in missing]
    if 2 * len(asserted) < len(listed):
        return None
    # Any further value that a test asserts may be this field, under another name.
    further = (
        pin for pin in spare if pin.value.kind == "scalar" and not (pin.is_code or pin.is_length)
    )
    looked_at = (pin for pin in spare if is_worded_like(expected, outcome, pin))
    return Shortfall(expected, doubtful=len(asserted) < 2 or any(further) or any(looked_at))


def _is_checked_argument(expected: Expected, pins: Sequence[Pin]) -> bool:
    """An argument can be seen only where the callee is a mock; else a test checks the effect."""
    callee = name_stems(expected.about)
    return expected.given_as == "argument" and any(
        pin.fact.of_mock and callee <= name_stems(pin.fact.subject) for pin in pins
    )


def shown(pin: Pin) -> str:
    """The asserted value, for a message."""
    if pin.relation in ("truthy", "falsy"):
        return str(pin.relation == "truthy")
    text = _shown(pin.value)
    if pin.relation == "one-of":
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


def _is_the_figure_itself(expected: Expected, rival: Pin) -> bool:
    """Whether a test asserts the rate, duration or limit itself, not what follows from it."""
    figures = [each for each in expected.options if isinstance(each, int | float)]
    if expected.kind not in ("number", "count") or rival.number is None:
        return False
    if expected.bound:
        counted = rival.is_length or rival.relation == "call-count"
        over, under = rival.number > max(figures), rival.number < min(figures)
        countable = expected.kind == "count" or expected.unit in ("items", "length")
        return counted and countable and (over if expected.bound == "at-most" else under)
    if expected.kind == "count":
        return rival.relation == "call-count" and rival.number > 1
    if expected.unit == "percent" and 0 < rival.number < 1:
        return True
    if expected.unit == "time" and "timedelta" in rival.value.types:
        return True
    return rival.is_about(_MEASURES.get(expected.unit, ""))


def _too_loose(expected: Expected, spare: Sequence[Pin]) -> Shortfall | None:
    for pin in spare:
        if expected.kind == "exception" and pin.relation == "raises":
            if set(pin.actual.types) & set(expected.options) or "Exception" in pin.value.types[:1]:
                return Shortfall(expected, near=pin, remark=f"the test accepts any {shown(pin)}")
        elif expected.field and pin.text == expected.field and pin.relation != "lacks":
            return Shortfall(expected, near=pin, remark="the test only looks for its name")
        elif expected.kind == "text" and not expected.negated:
            shares = (texts.share_asserted(str(each), pin, expected) for each in expected.options)
            if any(shares):
                remark = f"the test asserts only {shown(pin)}"
                if pin.fact.computed:
                    remark = "the test takes its expected value from the project's code"
                return Shortfall(
                    expected, near=pin, remark=remark, doubtful=" " in (pin.text or "")
                )
    return None


def _rival(expected: Expected, spare: Sequence[Pin]) -> Pin | None:
    if expected.negated:
        present = replace(expected, negated=False)
        return next((pin for pin in spare if asserts(present, pin)), None)
    if expected.kind == "field":
        return None
    if expected.kind == "exception":
        return next((pin for pin in spare if pin.relation == "raises"), None)
    alike = [pin for pin in spare if not pin.fact.computed and _is_alike(expected, pin)]
    nouns = f"{nouns_of(expected)} {_MEASURES.get(expected.unit, '')}"
    if expected.field:
        named = [pin for pin in alike if pin.is_called(expected.field)]
    else:
        named = [pin for pin in alike if pin.holder and pin.is_about(nouns)]
    unnamed = [pin for pin in alike if _may_stand_for(expected, pin)]
    if named or expected.kind in _CODES:
        return next(iter(named or unnamed), None)
    return unnamed[0] if len({shown(pin) for pin in unnamed}) == 1 else None


def _is_alike(expected: Expected, pin: Pin) -> bool:
    if expected.kind == "boolean" and pin.relation in ("truthy", "falsy"):
        return pin.actual.is_bool
    if expected.kind == "text" and not expected.field:
        return pin.text is not None and pin.relation in texts.TEXT_RELATIONS
    if pin.relation == "call-count":
        return expected.kind == "count" or (expected.unit == "items" and not pin.check.facts[1:])
    if pin.relation != "equals":
        return False
    if expected.kind in _CODES:
        return pin.number in _CODES[expected.kind] and not pin.is_length
    if expected.kind in ("number", "count") and not expected.field:
        return pin.number is not None and not pin.is_code
    return pin.value.kind in ("scalar", "sequence") and not pin.is_length


def _may_stand_for(expected: Expected, pin: Pin) -> bool:
    if expected.kind in _CODES:
        return pin.is_code or not (pin.holder or pin.nested)
    if expected.kind == "text" and expected.partial and pin.is_about(_MESSAGES):
        return True
    counted = pin.relation == "call-count"
    return counted or not (pin.holder or pin.nested or expected.field or pin.is_code)
