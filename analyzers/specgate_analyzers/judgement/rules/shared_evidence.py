from collections import defaultdict
from collections.abc import Iterator, Sequence

from specgate_analyzers.core.findings import Finding, Rule
from specgate_analyzers.judgement.model import Judgement

RULE = Rule(
    name="shared-evidence",
    category="shallow",
    severity="warning",
    summary="One assertion is all the evidence for several criteria.",
    documentation="""\
Criteria in prose name no value to compare, so any sound assertion covers them. One assertion
seldom checks two behaviours: it is likelier that a link was added to close a gap. The same holds
for members of a group that name the same value, since their group's test could be for either.

```python
@pytest.mark.spec("1.1", "1.2", "1.3")  # sorts, drops repeats, ignores case
def test_tags():
    assert tags("#b #a") == ["a", "b"]
```

Read the assertion against each criterion, and give those that it does not check a test of their
own.
""",
)


def check(judgements: Sequence[Judgement]) -> Iterator[Finding]:
    sharing = defaultdict(list)
    for each in judgements:
        guessed = each.outcome.basis == "prose" or all(link.via_group for link in each.links)
        if each.status == "covered" and len(each.evidence) == 1 and guessed:
            values = frozenset(value.wording for value in each.outcome.values if value.certain)
            # A requirement and its scenario say the same thing, and rightly share a test.
            kind = each.criterion.kind
            level = kind if kind in ("requirement", "task") else "scenario"
            sharing[each.evidence[0], values, level].append(each.criterion)
    for (evidence, *_), criteria in sharing.items():
        if len(criteria) > 1:
            ids = ", ".join(each.id for each in criteria)
            yield RULE.finding(
                f"this one assertion is all the evidence for {ids}",
                fix="give each criterion that it does not check an assertion of its own",
                place=evidence.place,
                related=tuple(each.place for each in criteria[:3]),
                criterion=criteria[0],
                test=evidence.test,
            )
