import re

from specgate_analyzers.checks.claims import BOUNDS, Claim, Flaw, quoted
from specgate_analyzers.checks.ownership import givenness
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


def in_claim(claim: Claim) -> Flaw | None:
    if claim.relation == "either":
        return _excused(claim)
    if claim.relation in BOUNDS:
        return _bound(claim)
    wanted = claim.wanted
    if claim.relation == "differs" and (not claim.expected or givenness(claim.expected) == 3):
        empty = wanted.is_empty or wanted.scalar == 0
        # Between objects, `!=` is the very thing that is tried.
        if claim.actual.is_bool or (claim.actual.kind == "object" and claim.actual.scalar is None):
            return None
        message = f"nearly any value of {quoted(claim.subject)} passes"
        return Flaw(RULE, "weak", message, _FIX, None if empty else "warning")
    if _takes_any_member(claim) or _takes_any_text(claim) or _takes_any_number(claim):
        return Flaw(RULE, "weak", f"nearly any value of {quoted(claim.subject)} passes", _FIX)
    if claim.relation == "one-of" and _is_indifferent(claim):
        message = f"{quoted(claim.subject)} may be any of {len(wanted.items)} different results"
        return Flaw(RULE, "weak", message, _FIX, "warning")
    if claim.relation == "equals" and wanted.number and wanted.tolerance >= abs(wanted.number) / 2:
        message = f"the tolerance on {quoted(claim.subject)} is half its value or more"
        return Flaw(RULE, "weak", message, "narrow the tolerance")
    return None


def _bound(claim: Claim) -> Flaw | None:
    subject, limit, actual = claim.subject, claim.wanted.number, claim.actual.number
    if limit is None or (claim.expected and givenness(claim.expected) < 2):
        return None
    shown, lower = quoted(subject), claim.relation in ("at-least", "above")
    never_negative = subject.argument_of("len", "abs") or subject.path[-1:] == ("count",)
    below_zero = limit < 0 or (limit == 0 and claim.relation == "at-least")
    if never_negative and lower and below_zero and claim.span is None:
        return Flaw(RULE, "void", f"{shown} is never negative, so this cannot fail", _FIX)
    if _CLOCK.search(subject.text) or (limit == 0 and _SIGN_IS_THE_RESULT.search(subject.text)):
        return None
    if claim.span is not None:
        narrow = actual is None or claim.span <= max(10, 2 * abs(actual))
        return (
            None
            if narrow
            else Flaw(RULE, "weak", f"the range for {shown} is wide", _FIX, "warning")
        )
    if limit == 0 or (lower and limit in (-1, 1)):
        return Flaw(RULE, "weak", f"nearly any value of {shown} passes", _FIX)
    if (
        actual is not None
        and abs(actual - limit) >= max(abs(actual), abs(limit)) / 2
        and abs(limit) >= 1
    ):
        message = f"the bound lies far from the value of {shown}, so most wrong ones pass"
        return Flaw(RULE, "weak", message, _FIX, "warning")
    return None


def _takes_any_member(claim: Claim) -> bool:
    """`state in State`, or `in list(State)`."""
    if claim.relation != "contains" or claim.expected is None or givenness(claim.expected):
        return False
    whole = claim.subject.argument_of("list", "set", "tuple") or claim.subject
    return last_name(whole.node) == claim.wanted.types[0] if "Enum" in claim.wanted.types else False


def _takes_any_text(claim: Claim) -> bool:
    pattern = str(claim.wanted.scalar).strip("^$+*")
    return claim.relation == "matches" and pattern in (".", r"\S", r"\w")


def _takes_any_number(claim: Claim) -> bool:
    asked = (claim.relation, last_name(claim.subject.origin.node))
    return asked in (("truthy", "isfinite"), ("falsy", "isnan"), ("falsy", "isinf"))


def _is_indifferent(claim: Claim) -> bool:
    options = [each for _, each in claim.wanted.items]
    if claim.expected and not claim.expected.origin.is_constant and givenness(claim.expected) < 3:
        return False  # membership in one of the project's own collections
    statuses = {int(n) // 100 for each in options if (n := each.number) and 100 <= n < 600}
    return len(options) > 2 or len(statuses) > 1 or any(each.is_none for each in options)


def _excused(claim: Claim) -> Flaw | None:
    """`loan is None or loan.days == 14` passes when there is no result at all."""
    claims = [each for option in claim.options for each in option]
    for each in claims:
        nothing = each.relation == "falsy" or (
            each.relation == "equals" and (each.wanted.is_none or each.wanted.is_empty)
        )
        others = (other.subject for other in claims if other is not each)
        if nothing and any(each.subject.text in other.text for other in others):
            message = f"the `or` also passes when {quoted(each.subject)} is missing or empty"
            return Flaw(RULE, "weak", message, "keep only the part that must hold", "warning")
    return None
