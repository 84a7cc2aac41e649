"""Holds each claim against the shallow rules, and writes down the facts of those that stand."""

from collections.abc import Callable, Iterator, Sequence

from specgate_analyzers.checks.claims import Claim, Flaw
from specgate_analyzers.checks.model import Fact
from specgate_analyzers.checks.ownership import is_computed
from specgate_analyzers.checks.rules import (
    assertion_never_ran,
    broad_exception,
    call_only,
    constant_assertion,
    keys_only,
    loose_bound,
    misspelt_mock_assertion,
    misused_assert_true,
    no_exception_only,
    no_project_code,
    not_none_only,
    own_input,
    self_comparison,
    stub_value,
    truthiness_only,
    type_only,
)
from specgate_analyzers.checks.spelling import callee_of, fields_in, functions_in, root_of, spelt

# The first rule that objects names the flaw, so the more telling ones come first.
_RULES: tuple[Callable[[Claim], Flaw | None], ...] = (
    assertion_never_ran.flaw,
    misspelt_mock_assertion.flaw,
    constant_assertion.flaw,
    stub_value.flaw,
    self_comparison.flaw,
    own_input.flaw,
    no_project_code.flaw,
    misused_assert_true.flaw,
    no_exception_only.flaw,
    not_none_only.flaw,
    truthiness_only.flaw,
    call_only.flaw,
    type_only.flaw,
    keys_only.flaw,
    loose_bound.flaw,
    broad_exception.flaw,
)


def flaw_of(claim: Claim) -> Flaw | None:
    if claim.relation != "either":
        return next(filter(None, (rule(claim) for rule in _RULES)), None)
    # Wrong code needs to satisfy only the easiest part of an `or`.
    flaws = [mildest([flaw_of(each) for each in option]) for option in claim.options]
    worst = max(filter(None, flaws), key=_gravity, default=None)
    return constant_assertion.flaw(claim) or worst or loose_bound.flaw(claim)


def mildest(flaws: Sequence[Flaw | None]) -> Flaw | None:
    """Claims that all hold are as good as the best of them."""
    return None if None in flaws else min(filter(None, flaws), key=_gravity, default=None)


def facts_of(claims: Sequence[Claim]) -> tuple[Fact, ...]:
    return tuple(fact for claim in claims for fact in _facts(claim))


def _gravity(flaw: Flaw) -> tuple[bool, bool]:
    return flaw.strength == "void", not flaw.is_unsure


def _facts(claim: Claim) -> Iterator[Fact]:
    relation, subject = claim.relation, claim.subject
    if relation == "either" or relation == "opaque" or relation == "nothing":
        return
    of_error = claim.of_error or subject.is_of_error
    if of_error and relation in ("type", "equals") and claim.wanted.kind == "class":
        relation = "raises" if "BaseException" in claim.wanted.types else relation
    node = subject.expanded
    root = root_of(node)
    yield Fact(
        relation=relation,
        subject=subject.text,
        path=() if claim.of_error else (*subject.path, *filter(None, [claim.key])),
        expected=claim.wanted,
        actual=claim.actual,
        aliases=subject.aliases,
        of_error=of_error,
        of_mock=claim.of_mock,
        every_key=claim.every_key,
        computed=claim.expected is not None and is_computed(claim.expected),
        origin=spelt(root),
        callee=callee_of(root),
        outermost=callee_of(node),
        functions=functions_in(node),
        fields=fields_in(node),
    )
