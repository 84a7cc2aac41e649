"""Findings, the rules that raise them, and what blocks a verdict."""

from dataclasses import dataclass
from hashlib import sha256
from typing import Literal, Protocol

from specgate_analyzers.core.places import Place
from specgate_analyzers.core.records import function_id

Severity = Literal["error", "warning"]
Category = Literal["spec", "link", "coverage", "shallow", "outcome", "sensor", "integrity", "claim"]


class CriterionLike(Protocol):
    """What a finding needs of a criterion, whose own type belongs to a later layer."""

    @property
    def feature(self) -> str: ...
    @property
    def id(self) -> str: ...
    @property
    def text(self) -> str: ...
    @property
    def gates(self) -> bool: ...


@dataclass(frozen=True)
class Finding:
    rule: str
    category: Category
    severity: Severity
    message: str  # why, in one line and without line numbers
    fix: str  # what to do next
    place: Place
    related: tuple[Place, ...] = ()  # further places to show: the spec's line, the text before
    feature: str | None = None
    criterion: str | None = None  # the ID within the feature
    test: str | None = None
    mutant: str | None = None
    detail: str = ""  # tells apart findings of one rule on one subject, wherever their lines move
    waived_by: str | None = None  # "baseline", or the ticket of a waiver
    hard_stop: bool = False  # no waiver, baseline or severity lifts it
    criterion_text: str = ""

    @property
    def waived(self) -> bool:
        return self.waived_by is not None

    @property
    def fails(self) -> bool:
        return self.severity == "error" and not self.waived

    @property
    def criterion_key(self) -> str | None:
        return f"{self.feature}:{self.criterion}" if self.criterion else None

    @property
    def fingerprint(self) -> str:
        """Names this gap across runs. Baselines store it, so its recipe must never change."""
        if self.criterion:
            # By its words: an ID passes to another criterion when one is inserted or rewritten.
            words = " ".join((self.criterion_text or self.criterion).lower().split())
            subject = f"{self.feature}:{words}"
        else:
            subject = function_id(self.test) if self.test else self.place.file
        parts = (self.rule, subject, self.mutant or "", self.detail)
        return sha256("\0".join(parts).encode("utf-8", "replace")).hexdigest()[:16]


@dataclass(frozen=True)
class Rule:
    name: str
    category: Category
    severity: Severity
    summary: str  # one line
    documentation: str  # Markdown: the harm, an example, the fix
    is_notice: bool = False  # `strict` leaves it a warning

    def finding(
        self,
        message: str,
        *,
        fix: str,
        place: Place,
        related: tuple[Place, ...] = (),
        criterion: CriterionLike | None = None,
        feature: str | None = None,
        test: str | None = None,
        mutant: str | None = None,
        detail: str = "",
        severity: Severity | None = None,
    ) -> Finding:
        """A finding of this rule; on a criterion that does not gate, a warning by default."""
        usual = self.severity if criterion is None or criterion.gates else "warning"
        return Finding(
            rule=self.name,
            category=self.category,
            severity=severity or usual,
            message=message,
            fix=fix,
            place=place,
            related=related,
            feature=criterion.feature if criterion else feature,
            criterion=criterion.id if criterion else None,
            test=test,
            mutant=mutant,
            detail=detail,
            criterion_text=criterion.text if criterion else "",
        )


@dataclass(frozen=True)
class Blocker:
    """Something required that was not measured."""

    message: str
    fix: str
    feature: str | None = None  # None blocks every feature
