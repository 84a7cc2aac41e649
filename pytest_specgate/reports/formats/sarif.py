"""Write SARIF 2.1.0, for code scanning."""

import json
import posixpath
import re
from typing import Any
from urllib.parse import quote

from pytest_specgate.reports import backing
from pytest_specgate.reports.overview import Gap, Overview
from pytest_specgate.reports.wording import criteria_sentence, is_in_tree, one_line
from specgate_analyzers.core.findings import Finding, Rule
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
    findings = result.findings[:MOST_RESULTS]
    rules = sorted({finding.rule for finding in findings})
    # Blockers and failed tests belong to no rule: they say that the analysis is incomplete.
    troubles = [_notification(gap) for gap in overview.gaps if not gap.category]
    if left_out := len(result.findings) - len(findings):
        words = f"The {left_out} lowest-ranked findings are left out; the JSON report has them."
        troubles.append({"level": "warning", "message": _message(words)})
    about = f"{result.verdict}. {criteria_sentence(overview.judgements)}."
    if step := backing.next_step(overview.judgements):
        about += f" {step}."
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
                "executionSuccessful": not result.blockers,
                "toolExecutionNotifications": [
                    {"level": "note", "message": _message(about)},
                    *troubles,
                ],
            }
        ],
        "results": [_result(finding, rules.index(finding.rule), prefix) for finding in findings],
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


def _result(finding: Finding, rule_index: int, prefix: str) -> Json:
    subject = f"{finding.criterion_key}: " if finding.criterion else ""
    related = [place for place in finding.related if is_in_tree(place)][:_MOST_RELATED]
    described: Json = {
        "ruleId": finding.rule,
        "ruleIndex": rule_index,
        # Not every viewer reads suppressions, and an accepted gap must fail no check.
        "level": "note" if finding.waived else finding.severity,
        "message": _message(f"{subject}{finding.message.rstrip('.')}. Fix: {finding.fix}"),
        "locations": [_location(finding.place, prefix)],
        "relatedLocations": [
            {"id": number, **_location(place, prefix)} for number, place in enumerate(related, 1)
        ],
        "partialFingerprints": {"specgate/v1": finding.fingerprint},
    }
    if finding.waived_by:
        described["suppressions"] = [{"kind": "external", "justification": finding.waived_by}]
    return described


def _location(place: Place, prefix: str) -> Json:
    region: Json = {"startLine": max(place.line, 1)}
    if place.text:
        region["snippet"] = {"text": one_line(place.text)}
    uri = quote(posixpath.normpath(prefix + place.file), errors="surrogateescape")
    artifact = {"uri": uri, "uriBaseId": "%SRCROOT%"}
    return {"physicalLocation": {"artifactLocation": artifact, "region": region}}


def _notification(gap: Gap) -> Json:
    subject = gap.test or gap.feature
    words = f"{subject}: {gap.message}" if subject else gap.message
    return {"level": "error", "message": _message(f"{words}. Fix: {gap.fix}")}


def _message(text: str) -> Json:
    """In SARIF, even plain text reads {0} as a placeholder and [this](1) as a link."""
    escaped = re.sub(r"[{}]", r"\g<0>\g<0>", one_line(text))
    return {"text": re.sub(r"[\[\]\\]", r"\\\g<0>", escaped) if "](" in escaped else escaped}
