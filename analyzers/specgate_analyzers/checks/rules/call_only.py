import ast
import re
from collections import Counter

from specgate_analyzers.checks.body import remarks_say
from specgate_analyzers.checks.drafts import DraftFact, Flaw, only_wildcards, quoted
from specgate_analyzers.checks.outline import walk
from specgate_analyzers.checks.terms import TracedTerm, TracedTest
from specgate_analyzers.core.findings import Rule
from specgate_analyzers.python.syntax import last_name

RULE = Rule(
    name="call-only",
    category="shallow",
    severity="error",
    summary="The test checks that a mock was called, but not with what.",
    documentation="""\
A reminder that went to the wrong member, about the wrong book, still counts as one call. `ANY` for
every argument says no more than the count does.

```python
desk.remind("Persuasion")
mailer.send.assert_called_once()
```

Assert the arguments: `mailer.send.assert_called_once_with("anne", "Persuasion is due")`.
`assert_not_called` is exact. A count is enough for a criterion that says how often, for retries of
a stub that fails, and where one call is repeated to show that the mock is called less often.
""",
)
RANK = 150

_ABOUT_COUNTING = re.compile(r"\b(once|twice|times|retr[yi]|attempt|cache|memoi|counts?\b|dedup)")


def in_fact(fact: DraftFact) -> Flaw | None:
    if not fact.of_mock:
        return None
    times = fact.wanted.number if fact.relation == "call-count" else None
    wildcards = fact.relation == "equals" and only_wildcards(fact.wanted)
    arity = fact.relation == "equals" and fact.subject.argument_of("len") and fact.wanted.number
    if fact.relation != "called" and not (times or wildcards or arity):
        return None
    if times and _count_is_the_point(fact.subject.frame.traced, times):
        return None
    unsure = (times or 0) > 1 or remarks_say(fact.subject.frame.traced, _ABOUT_COUNTING)
    message = f"{quoted(fact.subject)} may have been called with anything"
    fix = "assert the arguments, as with `assert_called_once_with`"
    return Flaw(RULE, "weak", message, fix, "warning" if unsure else None)


def _count_is_the_point(traced: TracedTest, times: float) -> bool:
    """Retries after a failure, or fewer calls of the mock than of the code, as with a cache."""
    nodes = walk(traced.test) if traced.test else ()
    if times > 1 and any("side_effect" in (last_name(n), getattr(n, "arg", "")) for n in nodes):
        return True
    calls = (traced.root.term(node) for node in nodes if isinstance(node, ast.Call))
    repeats: Counter[str] = Counter()
    for call in calls:
        if call.callee and call.callee.origin == "project" and last_name(call.node).islower():
            repeats[call.source] += _rounds(call)
    return any(count > times for count in repeats.values())


def _rounds(call: TracedTerm) -> int:
    match call.outline.parent[call.outline.statement_of(call.node)]:
        case ast.For(ast.Name("_"), ast.Call(ast.Name("range"), [rounds])):
            return int(call[rounds].literal.number or 1)
    return 1
