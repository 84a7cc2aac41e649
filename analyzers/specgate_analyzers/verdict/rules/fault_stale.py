from specgate_analyzers.core.findings import Finding, Rule
from specgate_analyzers.core.places import Place
from specgate_analyzers.judgement.model import Challenge
from specgate_analyzers.specs.model import Criterion

RULE = Rule(
    name="fault-stale",
    category="spec",
    severity="warning",
    summary="A written fault no longer applies to the code, or to its criterion.",
    documentation="""\
A written fault follows its code through reformatting, new comments and moves. It goes stale when
the code that it replaces is changed, or when the words that it quotes leave the criterion. It is
then not run, and the criterion is no longer challenged.

```diff
-    del self.diary[room, start]
+    self.diary.pop((room, start))
```

Bring `old`, `new` or `breaks` up to date in `faults.toml`. Or run `pytest-specgate challenge`: an
answer with the stale fault's name takes its place.
""",
)


def fault_stale(criterion: Criterion, challenge: Challenge, nearest: Place | None) -> Finding:
    return RULE.finding(
        f"the written fault {challenge.name} no longer applies: {challenge.note}",
        fix="bring it up to date, or have it written again with `pytest-specgate challenge`",
        place=challenge.place,
        related=(nearest,) if nearest else (),
        criterion=criterion,
        detail=challenge.name,
    )
