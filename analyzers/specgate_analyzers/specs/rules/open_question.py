from collections.abc import Iterator, Sequence

from specgate_analyzers.core.findings import Finding, Rule
from specgate_analyzers.core.places import Place
from specgate_analyzers.core.text import count
from specgate_analyzers.specs.marks import NEEDS_CLARIFICATION
from specgate_analyzers.specs.model import Criterion

RULE = Rule(
    name="open-question",
    category="spec",
    severity="warning",
    summary="The spec leaves a question open.",
    documentation="""\
Where the spec has not decided, the code has, and a test can only confirm that guess.

```markdown
- **FR-007**: System MUST keep exports for [NEEDS CLARIFICATION: how long?]
- What happens when the disk is full?
```

Write the answer into the criterion. Under "Open Questions", tick the item, strike it out or mark
it as resolved.
""",
)

_SHOWN = 4


def open_questions(
    feature: str, criteria: Sequence[Criterion], listed: Sequence[Place]
) -> Iterator[Finding]:
    live = [each for each in criteria if not each.deferred]
    for each in live:
        if mark := NEEDS_CLARIFICATION.search(each.text):
            yield RULE.finding(
                f"the criterion is undecided: {mark[0]}",
                fix="decide it, and write the answer in place of the mark",
                place=each.place,
                criterion=each,
            )
    places = sorted([*listed, *(each.place for each in live if each.open_question)])
    if places:
        yield RULE.finding(
            f"{count(len(places), 'question has', 'questions have')} no answer",
            fix="write each answer after its question",
            place=places[0],
            related=tuple(places[1:_SHOWN]),
            feature=feature,
        )
