"""What the merge gate found."""

from dataclasses import dataclass

from specgate_analyzers.core.findings import Finding, Rule
from specgate_analyzers.core.places import Place
from specgate_analyzers.specs.model import Criterion


@dataclass(frozen=True)
class SuiteEdit:
    """Something that a change did to a test."""

    test: str
    before: Place
    after: Place
    criterion: Criterion | None = None
    sure: bool = True  # else it is at most a warning
    detail: str = ""

    def finding(self, rule: Rule, message: str, fix: str) -> Finding:
        return rule.finding(
            message,
            fix=fix,
            place=self.after,
            related=(self.before,),
            criterion=self.criterion,
            test=self.test,
            detail=f"{self.test} {self.detail}",
            severity=rule.severity if self.sure else "warning",
        )


@dataclass(frozen=True)
class FormerCriterion:
    """A criterion of the merge base."""

    criterion: Criterion
    successor: str | None  # its key today; None if it is gone
    covered: bool
    challenged: bool
    recorded: bool  # by the base's validation.md; else those two are told from links and faults


@dataclass(frozen=True)
class Comparison:
    """A change against its merge base."""

    merge_base: str
    tests_before: int
    tests_after: int  # counted in the same way as those before
    findings: tuple[Finding, ...] = ()
    former: tuple[FormerCriterion, ...] = ()
