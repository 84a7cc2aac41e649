"""Holds each draft of a fact against the shallow rules, and finishes those that stand."""

import ast
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from typing import Any, Literal

from specgate_analyzers.checks.drafts import DraftFact, Flaw
from specgate_analyzers.checks.model import Fact
from specgate_analyzers.checks.ownership import is_computed
from specgate_analyzers.checks.spelling import (
    attributes_in,
    callee_of,
    fields_collected_in,
    fields_in,
    functions_in,
    root_of,
    searches_in,
    spelt,
    variables_in,
)
from specgate_analyzers.core.rules import rule_modules

_USUAL_RANK = 500  # after the rules that exist, and before the last resort, `no-assertion`


@cache
def _rules(hook: str) -> tuple[Callable[[Any], Flaw | None], ...]:
    modules = rule_modules("checks")
    modules.sort(key=lambda module: getattr(module, "RANK", _USUAL_RANK))
    return tuple(getattr(module, hook) for module in modules if hasattr(module, hook))


def first_flaw(hook: Literal["in_fact", "in_context", "in_body"], subject: object) -> Flaw | None:
    for rule in _rules(hook):
        if flaw := rule(subject):
            return flaw
    return None


def flaw_of(fact: DraftFact) -> Flaw | None:
    # Wrong code needs to satisfy only the easiest part of an `or`.
    of_options = (mildest([flaw_of(each) for each in option]) for option in fact.options)
    flaws = filter(None, (first_flaw("in_fact", fact), *of_options))
    return max(flaws, key=_gravity, default=None)


def mildest(flaws: Sequence[Flaw | None]) -> Flaw | None:
    """Facts that all hold are as good as the best of them."""
    return None if None in flaws else min(filter(None, flaws), key=_gravity, default=None)


def finished(drafts: Sequence[DraftFact]) -> tuple[Fact, ...]:
    return tuple(each for draft in drafts for each in _finished(draft))


def _gravity(flaw: Flaw) -> tuple[bool, bool]:
    return flaw.strength == "void", not flaw.is_unsure


def _finished(fact: DraftFact) -> Iterator[Fact]:
    relation, subject = fact.relation, fact.subject
    if relation in ("either", "opaque", "nothing", "unentered"):
        return
    of_error = fact.of_error or subject.is_of_error
    if of_error and relation in ("type", "equals") and fact.wanted.kind == "class":
        relation = "raises" if "BaseException" in fact.wanted.types else relation
    node = subject.expanded
    root = root_of(node)
    yield Fact(
        relation=relation,
        subject=subject.text,
        path=() if fact.of_error else (*subject.path, *filter(None, [fact.key])),
        expected=fact.wanted,
        actual=fact.actual,
        aliases=subject.aliases,
        of_error=of_error,
        of_mock=fact.of_mock,
        every_key=fact.every_key,
        computed=fact.expected is not None and is_computed(fact.expected),
        origin=spelt(root),
        callee=callee_of(root),
        outermost=callee_of(node),
        functions=functions_in(node),
        fields=fields_in(node),
        variables=variables_in(node),
        attributes=attributes_in(node),
        index=spelt(node.slice) if isinstance(node, ast.Subscript) else None,
        collected=fields_collected_in(node),
        searches=searches_in(node),
    )
