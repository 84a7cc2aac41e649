import re
from collections.abc import Iterator

from specgate_analyzers.core.findings import Finding, Rule
from specgate_analyzers.core.places import Place
from specgate_analyzers.python.source_file import comments_in
from specgate_analyzers.python.sources import SourceTree
from specgate_analyzers.verdict.result import Measurements

RULE = Rule(
    name="spec-deviation",
    category="claim",
    severity="warning",
    summary="A comment says that the code departs from the spec; an error without a reason.",
    documentation="""\
A known departure from the spec belongs in front of the reviewer, with its cause. Each such comment
is listed in the report:

```python
# SPEC_DEVIATION: prices are rounded down, not to the nearest cent
# Reason: the payment provider refuses anything else
```

Without a `Reason:` on the same line or the next, the finding is an error. To be rid of the
warning, bring the code or the spec into line and delete the comment.
""",
)

_MARK = "SPEC_DEVIATION"
_DEVIATION = re.compile(rf"(?<![\w`'\"]){_MARK}[ \t]*:(.*)")
_REASON = re.compile(r"(?i)\breason[ \t]*:(.*)")


def in_run(measured: Measurements, tree: SourceTree) -> Iterator[Finding]:
    for file in tree.python_files:
        yield from spec_deviations(file, tree.text_or_empty(file))


def spec_deviations(file: str, text: str) -> Iterator[Finding]:
    comments = comments_in(text) if _MARK in text else {}
    for line, comment in comments.items():
        if not (found := _DEVIATION.search(comment)):
            continue
        what = _REASON.sub("", found[1]).strip(" \t-;,.(") or "not described"
        following = comments.get(line + 1, "")
        given = _REASON.search(found[1]) or (_MARK not in following and _REASON.search(following))
        reason = given[1].strip() if given else ""
        yield RULE.finding(
            f"the code departs from the spec: {what}. "
            + (f"Reason: {reason}" if reason else "No reason is given"),
            fix="bring the code or the spec into line"
            if reason
            else "add `# Reason: ...` on this line or the next",
            place=Place(file, line, comment),
            detail=what if reason else f"{what}, without a reason",
            severity="warning" if reason else "error",
        )
