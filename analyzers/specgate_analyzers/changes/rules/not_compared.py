from specgate_analyzers.core.findings import Finding, Rule
from specgate_analyzers.core.places import Place

RULE = Rule(
    name="not-compared",
    category="integrity",
    severity="warning",
    summary="A submodule could not be held against the merge base.",
    documentation="""\
Tests in a submodule are compared like any others, from the commit that the merge base pins. Where
the submodule is gone or lacks that commit, as a shallow one does, a deleted test in it goes unseen.

```console
$ git -C vendor fetch --unshallow
```

Fetch the submodule's history, or read its changes yourself.
""",
)


def submodule_not_compared(path: str) -> Finding:
    return RULE.finding(
        "this submodule was not compared, as its commit at the merge base is not here",
        fix="fetch its history, or review the changes to its tests by hand",
        place=Place(path, 0),
    )
