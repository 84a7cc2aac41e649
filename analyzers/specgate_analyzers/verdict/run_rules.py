"""Asks each rule in `verdict/rules` that defines `in_run(measured, tree)` for its findings."""

from dataclasses import replace

from specgate_analyzers.core.rules import rule_modules
from specgate_analyzers.python.sources import SourceTree
from specgate_analyzers.verdict.result import Measurements


def with_findings_of_rules(measured: Measurements, tree: SourceTree) -> Measurements:
    findings = list(measured.assessment.findings)
    for module in rule_modules("verdict"):
        if hasattr(module, "in_run"):
            findings += module.in_run(measured, tree)
    return replace(measured, assessment=replace(measured.assessment, findings=tuple(findings)))
