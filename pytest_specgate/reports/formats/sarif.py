"""Write SARIF 2.1.0, for code scanning."""

import json
import re
from collections import Counter
from posixpath import normpath
from typing import Any
from urllib.parse import quote

from pytest_specgate.reports import backing
from pytest_specgate.reports.gaps import Gap
from pytest_specgate.reports.overview import Overview
from pytest_specgate.reports.wording import criteria_sentence, is_in_tree, one_line
from specgate_analyzers.core.findings import Rule
from specgate_analyzers.core.places import Place
from specgate_analyzers.core.repository import path_in_repository
from specgate_analyzers.core.rules import rule_named
from specgate_analyzers.python.sources import SourceTree

_SCHEMA = (
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
)
# GitHub refuses a whole file with more results, or with more locations in one result.
MOST_RESULTS = 25_000
_MOST_RELATED = 99

Json = dict[str, Any]


def render(overview: Overview, tree: SourceTree) -> str:
    result, prefix = overview.result, path_in_repository(tree.root)
    # Blockers and failed tests belong to no rule, so they can be no results.
    found = [gap for gap in overview.gaps if gap.category]
    gaps = found[:MOST_RESULTS]
    rules = sorted({gap.rule for gap in gaps})
    about = f"{result.verdict}. {criteria_sentence(overview.judgements)}."
    if step := backing.next_step(overview.judgements):
        about += f" {step}."
    notifications = [{"level": "note", "message": _message(about)}]
    notifications += (_notification(gap) for gap in overview.gaps if not gap.category)
    if left_out := len(found) - len(gaps):
        words = f"The {left_out} lowest-ranked gaps are left out; the JSON report has them."
        notifications.append({"level": "warning", "message": _message(words)})
    seen: Counter[str] = Counter()
    results = []
    for gap in gaps:
        seen[gap.fingerprint] += 1
        results.append(_result(gap, rules.index(gap.rule), seen[gap.fingerprint], prefix))
    run = {
        "tool": {
            "driver": {
                "name": "pytest-specgate",
                "version": overview.measured.version,
                "rules": [_rule(rule_named(name)) for name in rules],
            }
        },
        "invocations": [
            {
                "commandLine": overview.measured.command,
                # The gate itself ran, whatever it found. GitHub refuses a file that says false.
                "executionSuccessful": True,
                "toolExecutionNotifications": notifications,
            }
        ],
        "results": results,
        "properties": {"verdict": result.verdict},
    }
    return json.dumps({"$schema": _SCHEMA, "version": "2.1.0", "runs": [run]}, indent=2) + "\n"


def _rule(rule: Rule) -> Json:
    return {
        "id": rule.name,
        "name": rule.name.title().replace("-", ""),
        "shortDescription": {"text": rule.summary},
        "fullDescription": {"text": rule.summary},
        "help": {"text": rule.documentation, "markdown": rule.documentation},
        "defaultConfiguration": {"level": rule.severity},
        "properties": {"tags": [rule.category]},
    }


def _result(gap: Gap, rule_index: int, occurrence: int, prefix: str) -> Json:
    subject = f"{gap.subject}: " if gap.criterion else ""
    words = " Also: ".join(f"{part.message.rstrip('.')}. Fix: {part.fix}" for part in gap.parts)
    places = dict.fromkeys(place for part in gap.parts for place in part.places)
    related = [each for each in places if each != gap.place and is_in_tree(each)][:_MOST_RELATED]
    described: Json = {
        "ruleId": gap.rule,
        "ruleIndex": rule_index,
        # Not every viewer reads suppressions, and an accepted gap must fail no check.
        "level": "note" if gap.waived_by else gap.level,
        "message": _message(subject + words),
        "locations": [_location(gap.place or Place("", 0), prefix)],
        "relatedLocations": [
            {"id": number, **_location(place, prefix)} for number, place in enumerate(related, 1)
        ],
        "partialFingerprints": {
            "specgate/v1": gap.fingerprint,
            # The only key by which GitHub knows an alert again.
            "primaryLocationLineHash": f"{gap.fingerprint}:{occurrence}",
        },
    }
    if gap.waived_by:
        described["suppressions"] = [{"kind": "external", "justification": gap.waived_by}]
    return described


def _location(place: Place, prefix: str) -> Json:
    region: Json = {"startLine": max(place.line, 1)}
    if place.text:
        region["snippet"] = {"text": one_line(place.text)}
    uri = quote(normpath(prefix + place.file), errors="surrogateescape")
    artifact = {"uri": uri, "uriBaseId": "%SRCROOT%"}
    return {"physicalLocation": {"artifactLocation": artifact, "region": region}}


def _notification(gap: Gap) -> Json:
    subject = gap.test or gap.feature
    words = f"{subject}: {gap.message}" if subject else gap.message
    # In SARIF, a notification of level "error" would say that the tool's own run failed.
    return {"level": "warning", "message": _message(f"{words}. Fix: {gap.fix}")}


def _message(text: str) -> Json:
    """In SARIF, even plain text reads {0} as a placeholder and [this](1) as a link."""
    escaped = re.sub(r"[{}]", r"\g<0>\g<0>", one_line(text))
    return {"text": re.sub(r"[\[\]\\]", r"\\\g<0>", escaped) if "](" in escaped else escaped}
