from collections.abc import Sequence

from specgate_analyzers.core.baseline import BASELINE_FILE, Entry
from specgate_analyzers.core.findings import Finding, Rule
from specgate_analyzers.core.places import Place
from specgate_analyzers.core.text import count, first_few

RULE = Rule(
    name="baseline-stale",
    category="integrity",
    severity="warning",
    summary="The baseline lists gaps that are gone.",
    documentation="""\
While a closed gap stays in `specgate-baseline.json`, it can open again without failing the gate.

```console
$ pytest-specgate baseline --prune
```

That drops the entries and adds none; commit the file. A run that could not have seen a gap, such
as one with `-k` or without the sensor, does not call it gone.
""",
)

_NAMED = 3


def baseline_stale(gone: Sequence[Entry]) -> Finding:
    named = first_few([f"{entry.rule} of {entry.subject}" for entry in gone], _NAMED)
    entries = count(len(gone), "entry of the baseline is", "entries of the baseline are")
    return RULE.finding(
        f"{entries} gone: {named}",
        fix="run `pytest-specgate baseline --prune`, so that no closed gap can come back",
        place=Place(BASELINE_FILE, 1),
    )
