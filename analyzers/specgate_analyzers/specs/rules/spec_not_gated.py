import json
from collections.abc import Sequence

from specgate_analyzers.core.findings import Finding, Rule
from specgate_analyzers.core.places import Place
from specgate_analyzers.specs.model import ActiveChange

RULE = Rule(
    name="spec-not-gated",
    category="spec",
    severity="warning",
    summary="Something in a usual place of specs does not gate this run.",
    documentation="""\
This is a notice, so that nobody takes a `PASS` to cover more than it does. It names what lies in
a usual place and yields no spec, an OpenSpec change with no task ticked, and specs that were passed
over for others: those of BMAD, GSD or Backlog.md, and those further up in the repository.

```toml
[tool.pytest-specgate]
paths = [".specs/features", "_bmad-output"]
```

Name what should gate in `paths`. `--spec-strict` leaves this notice a warning; to fail on it, set
its severity to `error`.
""",
    is_notice=True,
)


def folder_without_spec(folder: str) -> Finding:
    return RULE.finding(
        "this folder is in a usual place of specs, but no file in it is read as one",
        fix="if it holds criteria, name their file in the setting `paths`",
        place=Place(folder, 0),
    )


def files_without_criteria(files: Sequence[str]) -> Finding:
    more = f", nor from {len(files) - 1} more such files" if len(files) > 1 else ""
    return RULE.finding(
        f"no criterion was read from this file{more}",
        fix='if it has any, list them under a heading "Acceptance Criteria"',
        place=Place(files[0], 0),
    )


def specs_not_adopted(paths: Sequence[str], gating: Sequence[str]) -> Finding:
    setting = json.dumps([*gating, *paths], ensure_ascii=False)
    return RULE.finding(
        f"the specs in {', '.join(paths)} do not gate, as others were found first",
        fix=f"to adopt them, set `paths = {setting}` in [tool.pytest-specgate]",
        place=Place(paths[0], 0),
    )


def only_proposed(change: ActiveChange) -> Finding:
    return RULE.finding(
        f"the change {change.name} does not gate, as none of its tasks is ticked",
        fix=f"tick a task when work begins, or judge it now with `--spec-feature={change.name}`",
        place=Place(f"{change.folder}/tasks.md", 0),
    )
