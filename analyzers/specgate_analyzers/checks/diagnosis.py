"""The one finding that best says why a test proves nothing, unless a comment silences it."""

import re
from collections.abc import Iterable, Sequence

from specgate_analyzers.checks.body import Body
from specgate_analyzers.checks.grading import first_flaw, mildest
from specgate_analyzers.checks.outline import Code
from specgate_analyzers.checks.reading import Reading
from specgate_analyzers.core.findings import Finding
from specgate_analyzers.core.places import Place
from specgate_analyzers.core.records import TestRecord

_SILENCER = re.compile(r"#\s*specgate:\s*ignore\[(?P<rules>[^\]]*)\](?P<reason>[^#]*)")


def diagnose(test: TestRecord, body: Body, readings: Sequence[Reading]) -> tuple[Finding, ...]:
    scene = body.scene
    heading = scene.outline.place(scene.test) if scene.test else Place(test.file, test.line)
    # A check that was meant but came to nothing says more than a weak one beside it.
    flaw = first_flaw("in_body", body) or mildest(body.flaws)
    assert flaw
    reading = next((each for each in readings if each.flaw is flaw), None)
    place = flaw.place or (reading.check.place if reading else heading)
    related = reading.check.via[:1] if reading else ()
    reasons = list(_reasons(scene.code, flaw.rule.name, (place, *related, heading)))
    if any(reasons):
        return ()
    fix = "give the `specgate: ignore` comment a reason after its bracket" if reasons else flaw.fix
    finding = flaw.rule.finding(
        flaw.message,
        fix=fix,
        place=place,
        related=related,
        test=test.function_id,
        severity=flaw.severity,
    )
    return (finding,)


def _reasons(code: Code, rule: str, places: Iterable[Place]) -> Iterable[str]:
    """The reason of each comment at these places that names the rule; it may be empty."""
    for place in places:
        lines = code.outline(place.file).lines
        for line in lines[place.line - 1 : place.line + place.text.count("\n")]:
            comment = _SILENCER.search(line)
            if comment and rule in re.split(r"[\s,]+", comment["rules"]):
                yield comment["reason"].strip(" \t\r\n:-")
