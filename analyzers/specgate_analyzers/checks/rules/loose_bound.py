import re

from specgate_analyzers.checks.drafts import BOUNDS, DraftFact, Flaw, quoted
from specgate_analyzers.checks.ownership import fixedness, is_fixed, is_own
from specgate_analyzers.core.findings import Rule
from specgate_analyzers.python.syntax import last_name

RULE = Rule(
    name="loose-bound",
    category="shallow",
    severity="error",
    summary="The check rules out so little that most wrong results pass.",
    documentation="""\
A length is never below zero, and a wrong fee is still above it. The same goes for `!=` with one
value, a wide tolerance, and a list of answers that takes both success and failure.

```python
assert len(desk.overdue()) >= 0
assert late_fee(days=3) > 0
assert reply.status in (200, 404)
```

Assert the exact value. A bound that lies close to the result, a narrow range, a limit on elapsed
time and an order between two results are no findings.
""",
)
RANK = 180

_SIGN_IS_THE_RESULT = re.compile(r"(?i)cmp|compar|sign\b|find\(")
_CLOCK = re.compile(r"(?i)time\b|monotonic|perf_counter|elapsed|duration")
_FIX = "assert the exact value"


def in_fact(fact: DraftFact) -> Flaw | None:
    if fact.relation == "either":
        return _passes_without_a_result(fact)
    if fact.relation in BOUNDS:
        return _bound(fact)
    wanted = fact.wanted
    if fact.relation == "differs" and (not fact.expected or is_own(fact.expected)):
        empty = wanted.is_empty or wanted.scalar == 0
        # Between objects, `!=` is the very thing that is tried.
        if fact.actual.is_bool or (fact.actual.kind == "object" and fact.actual.scalar is None):
            return None
        message = f"nearly any value of {quoted(fact.subject)} passes"
        return Flaw(RULE, "weak", message, _FIX, None if empty else "warning")
    if _takes_any_member(fact) or _takes_any_text(fact) or _takes_any_number(fact):
        return Flaw(RULE, "weak", f"nearly any value of {quoted(fact.subject)} passes", _FIX)
    if fact.relation == "one-of" and _takes_unlike_results(fact):
        message = f"{quoted(fact.subject)} may be any of {len(wanted.items)} different results"
        return Flaw(RULE, "weak", message, _FIX, "warning")
    if fact.relation == "equals" and wanted.number and wanted.tolerance >= abs(wanted.number) / 2:
        message = f"the tolerance on {quoted(fact.subject)} is half its value or more"
        return Flaw(RULE, "weak", message, "narrow the tolerance")
    return None


def _bound(fact: DraftFact) -> Flaw | None:
    subject, limit, actual = fact.subject, fact.wanted.number, fact.actual.number
    if limit is None or (fact.expected and not is_fixed(fact.expected)):
        return None
    shown, lower = quoted(subject), fact.relation in ("at-least", "above")
    never_negative = subject.argument_of("len", "abs") or subject.path[-1:] == ("count",)
    below_zero = limit < 0 or (limit == 0 and fact.relation == "at-least")
    if never_negative and lower and below_zero and fact.span is None:
        return Flaw(RULE, "void", f"{shown} is never negative, so this cannot fail", _FIX)
    if _CLOCK.search(subject.text) or (limit == 0 and _SIGN_IS_THE_RESULT.search(subject.text)):
        return None
    if fact.span is not None:
        if actual is None or fact.span <= max(10, 2 * abs(actual)):
            return None
        return Flaw(RULE, "weak", f"the range for {shown} is wide", _FIX, "warning")
    if limit == 0 or (lower and limit in (-1, 1)):
        return Flaw(RULE, "weak", f"nearly any value of {shown} passes", _FIX)
    far = actual is not None and abs(actual - limit) >= max(abs(actual), abs(limit)) / 2
    if far and abs(limit) >= 1:
        message = f"the bound lies far from the value of {shown}, so most wrong ones pass"
        return Flaw(RULE, "weak", message, _FIX, "warning")
    return None


def _takes_any_member(fact: DraftFact) -> bool:
    """`state in State`, or `in list(State)`."""
    if fact.relation != "contains" or fact.expected is None or fixedness(fact.expected):
        return False
    whole = fact.subject.argument_of("list", "set", "tuple") or fact.subject
    return last_name(whole.node) == fact.wanted.types[0] if "Enum" in fact.wanted.types else False


def _takes_any_text(fact: DraftFact) -> bool:
    pattern = str(fact.wanted.scalar).strip("^$+*")
    return fact.relation == "matches" and pattern in (".", r"\S", r"\w")


def _takes_any_number(fact: DraftFact) -> bool:
    asked = (fact.relation, last_name(fact.subject.origin.node))
    return asked in (("truthy", "isfinite"), ("falsy", "isnan"), ("falsy", "isinf"))


def _takes_unlike_results(fact: DraftFact) -> bool:
    options = [each for _, each in fact.wanted.items]
    if fact.expected and not fact.expected.origin.is_constant and not is_own(fact.expected):
        return False  # membership in one of the project's own collections
    statuses = {int(n) // 100 for each in options if (n := each.number) and 100 <= n < 600}
    return len(options) > 2 or len(statuses) > 1 or any(each.is_none for each in options)


def _passes_without_a_result(fact: DraftFact) -> Flaw | None:
    """`loan is None or loan.days == 14` passes when there is no result at all."""
    facts = [each for option in fact.options for each in option]
    for each in facts:
        nothing = each.relation == "falsy" or (
            each.relation == "equals" and (each.wanted.is_none or each.wanted.is_empty)
        )
        others = (other.subject for other in facts if other is not each)
        if nothing and any(each.subject.text in other.text for other in others):
            message = f"the `or` also passes when {quoted(each.subject)} is missing or empty"
            return Flaw(RULE, "weak", message, "keep only the part that must hold", "warning")
    return None
