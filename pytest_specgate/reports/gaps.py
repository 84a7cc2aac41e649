"""Gaps as reports show them: folded into one entry each, ranked, and counted."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Literal, get_args

from pytest_specgate.reports.wording import VERDICT_MEANINGS, tally
from specgate_analyzers.core.places import Place
from specgate_analyzers.core.records import NodeId, function_id
from specgate_analyzers.core.text import count
from specgate_analyzers.mutants.model import MutantResult
from specgate_analyzers.verdict.result import Verdict

Level = Literal["error", "blocker", "warning", "accepted"]
TOP_GAPS = 10
_LEVELS = get_args(Level)  # worst first
_FAILURES = ("criterion-failing", "test-failed", "collection-error")
_RELAXATIONS = ("gate-relaxed", "criterion-evaded")
# These follow from a criterion's other findings, if it has any. So they come last, in this order.
_CONSEQUENCES = {"surviving-mutant": 1, "criterion-unchallenged": 2, "claim-contradicted": 3}
# As warnings these come by the dozen, and a count says as much as a list.
_ROUTINE = ("criterion-uncovered", "unlinked-test")
_FEW = 3


@dataclass(frozen=True)
class Gap:
    """Whatever asks for attention: a finding, a blocker, or a failure that no criterion owns."""

    level: Level
    message: str
    fix: str
    rule: str
    place: Place | None = None
    related: tuple[Place, ...] = ()
    feature: str | None = None
    criterion: str | None = None
    test: str | None = None
    mutant: MutantResult | None = None
    category: str = ""
    waived_by: str | None = None
    hard_stop: bool = False
    fingerprint: str = ""
    cause: str = ""  # for a shallow criterion, the rule that its test breaks
    also: tuple["Gap", ...] = ()  # the criterion's other findings, none worse than this one

    @property
    def parts(self) -> tuple["Gap", ...]:
        return (self, *self.also)

    @property
    def rules(self) -> str:
        return f"{self.rule}, {self.cause}" if self.cause else self.rule

    @property
    def subject(self) -> str:
        if self.criterion:
            return f"{self.feature}:{self.criterion}"
        return self.test_name or self.feature or ""

    @property
    def test_name(self) -> str:
        return NodeId.parse(self.test).in_file if self.test else ""

    @property
    def places(self) -> tuple[Place, ...]:
        own = (self.place,) if self.place else ()
        return tuple(place for place in dict.fromkeys(self.related + own) if place.file)

    def places_of(self, part: "Gap") -> tuple[Place, ...]:
        """Those of one of its parts, less what the first part has shown."""
        if part is self:
            return self.places
        return tuple(
            each for each in part.places if each not in self.places or part.mutant_at(each)
        )

    def mutant_at(self, place: Place) -> MutantResult | None:
        edit = self.mutant and self.mutant.mutant
        return self.mutant if edit and (edit.file, edit.line) == (place.file, place.line) else None

    @property
    def relaxes_the_gate(self) -> bool:
        return self.rule in _RELAXATIONS


def folded(ranked: Sequence[Gap], shallow: Mapping[str, Iterable[str]]) -> list[Gap]:
    """One gap for each criterion, with the findings on the tests that leave it shallow.

    `shallow` has the tests of each shallow criterion, by its key. What is accepted stays apart
    from what is open, and each relaxation stays by itself.
    """
    shallow_because: dict[str, list[str]] = defaultdict(list)
    for key, tests in shallow.items():
        for test in tests:
            shallow_because[function_id(test)].append(key)
    groups: dict[object, list[Gap]] = defaultdict(list)
    of_tests = []
    for position, gap in enumerate(ranked):
        if gap.criterion and not gap.relaxes_the_gate:
            groups[gap.subject, gap.waived_by].append(gap)
        elif gap.category == "shallow" and gap.test:
            of_tests.append(gap)
        else:
            groups[position].append(gap)
    for gap in of_tests:
        keys = ((key, gap.waived_by) for key in shallow_because[function_id(gap.test or "")])
        # An error of a test must not hide behind a criterion's warning.
        hosts = [groups[k] for k in keys if k in groups and _rank(groups[k][0]) <= _rank(gap)]
        for parts in hosts or [groups[id(gap), None]]:
            parts.append(gap)
    order = {id(gap): position for position, gap in enumerate(ranked)}
    return [_joined(parts) for parts in sorted(groups.values(), key=lambda g: order[id(g[0])])]


def _joined(parts: Sequence[Gap]) -> Gap:
    """A test's finding that a criterion's finding repeats only lends that one its rule's name."""
    of_criterion = {(gap.place, gap.message) for gap in parts if gap.criterion}
    causes = {(gap.place, gap.message): gap.rule for gap in parts if not gap.criterion}
    kept = []
    for gap in parts:
        if gap.criterion:
            kept.append(replace(gap, cause=causes.get((gap.place, gap.message), "")))
        elif (gap.place, gap.message) not in of_criterion:
            kept.append(gap)
    first, *also = sorted(kept, key=_order_within_gap)
    return replace(first, also=tuple(also))


def _order_within_gap(part: Gap) -> tuple[int, bool, int]:
    return _rank(part), part.criterion is None, _CONSEQUENCES.get(part.rule, 0)


def _rank(gap: Gap) -> int:
    return _LEVELS.index(gap.level)


def top_gaps(gaps: Sequence[Gap]) -> tuple[list[Gap], list[Gap]]:
    """Those that matter most, and the rest. No kind of error is crowded out by another."""
    first_of_rule: dict[str, int] = {}
    for position, gap in enumerate(gaps):
        if gap.level in ("error", "blocker"):
            first_of_rule.setdefault(gap.rule, position)
    routine = Counter(g.rule for g in gaps if g.level == "warning" and g.rule in _ROUTINE)
    notable = (
        n for n, gap in enumerate(gaps) if gap.level != "warning" or routine[gap.rule] <= _FEW
    )
    preferred = dict.fromkeys([*first_of_rule.values(), *notable])
    chosen = set(list(preferred)[:TOP_GAPS])
    rest = [gap for position, gap in enumerate(gaps) if position not in chosen]
    return [gaps[position] for position in sorted(chosen)], rest


def _levels_sentence(gaps: Iterable[Gap]) -> str:
    levels = Counter(gap.level for gap in gaps)
    nouns: dict[Level, str] = {
        "error": "error",
        "blocker": "blocker",
        "warning": "warning",
        "accepted": "accepted gap",
    }
    return ", ".join(count(levels[level], noun) for level, noun in nouns.items() if levels[level])


def hard_stop_sentence(gaps: Iterable[Gap]) -> str:
    causes = {
        "a security criterion has a gap" if part.rule not in _FAILURES else "a test failed"
        for gap in gaps
        for part in gap.parts
        if part.hard_stop
    }
    return f"Hard stop: {' and '.join(sorted(causes))}." if causes else ""


def verdict_sentence(verdict: Verdict, gaps: Sequence[Gap]) -> str:
    counts = _levels_sentence(gaps)
    parts = (VERDICT_MEANINGS[verdict], counts and f"{counts}.", hard_stop_sentence(gaps))
    return " ".join(filter(None, parts))


def rules_sentence(gaps: Iterable[Gap]) -> str:
    return tally(Counter(gap.rule for gap in gaps))
