"""What the fates of the mutants say of each criterion, and of the suite."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache

from specgate_analyzers.core.findings import Blocker, Finding, Severity
from specgate_analyzers.core.places import Place
from specgate_analyzers.judgement.model import Assessment, Judgement
from specgate_analyzers.mutants.model import Aim, MutantResult, awaits_sensor
from specgate_analyzers.python.sources import SourceTree, UnreadableSource
from specgate_analyzers.verdict.result import Measurements
from specgate_analyzers.verdict.rules import surviving_mutant

_MISSED = ("survived", "unreached")
_Aimed = dict[Aim, list[MutantResult]]


def weigh(measured: Measurements, tree: SourceTree) -> Assessment:
    """The assessment with the sensor's say added."""
    sensing = measured.sensing
    if sensing.tier == "off" or sensing.skipped or (sensing.blockers and not sensing.results):
        return measured.assessment
    return _Weighing(measured, tree).assessment()


def score(results: Sequence[MutantResult]) -> float:
    """The share of mutants that the tests detected, in percent."""
    detected = sum(result.status in ("killed", "timeout") for result in results)
    return 100 * detected / len(results) if results else 0.0


class _Weighing:
    def __init__(self, measured: Measurements, tree: SourceTree) -> None:
        self.measured = measured
        self.results = measured.sensing.results
        self.whole = measured.request.shard is None
        self.lines = cache(lambda file: _lines(tree, file))
        self.aimed: dict[str, _Aimed] = defaultdict(lambda: defaultdict(list))
        for result in sorted(
            self.results, key=lambda r: (r.mutant.file, r.mutant.start, r.mutant.id)
        ):
            for aim in result.mutant.aims:
                self.aimed[aim.criterion][aim].append(result)

    def assessment(self) -> Assessment:
        before = self.measured.assessment
        judgements, findings, blockers = [], [], list(self._blockers())
        for judgement in before.judgements:
            aimed = self.aimed.get(judgement.criterion.key, {})
            if gaps := list(self._gaps(judgement, aimed)):
                findings.extend(gaps)
                judgement = replace(judgement, status="weak")
            elif self.whole and not aimed and awaits_sensor(judgement):
                note = "no mutant could be made in the code that its tests run"
                judgement = replace(judgement, note="; ".join(filter(None, (judgement.note, note))))
                blockers.extend(_untestable(judgement))
            judgements.append(judgement)
        findings.extend(self._other_survivors(judgements, findings))
        return Assessment(
            tuple(judgements), (*before.findings, *findings), (*before.blockers, *blockers)
        )

    def _gaps(self, judgement: Judgement, aimed: _Aimed) -> Iterator[Finding]:
        """The survivors that make a criterion weak."""
        key, found = judgement.criterion.key, False
        for aim, results in aimed.items():
            if aim.role != "general":
                if len(results) == aim.rivals and all(_escaped(each, key) for each in results):
                    found = True
                    place = self._place(results[0])
                    yield surviving_mutant.missed_by_own_tests(results[0], aim, judgement, place)
            elif judgement.criterion.critical:
                for result in (each for each in results if each.status in _MISSED):
                    found = True
                    yield surviving_mutant.missed_on_critical(
                        result, judgement, self._place(result)
                    )
        own = [result for results in aimed.values() for result in results]
        if own and self.whole and not found and not any(_may_back(each, judgement) for each in own):
            plainest = min(own, key=lambda result: not _escaped(result, key))
            yield surviving_mutant.none_noticed(plainest, judgement, self._place(plainest))

    def _other_survivors(
        self, judgements: Sequence[Judgement], gaps: Sequence[Finding]
    ) -> Iterator[Finding]:
        full = self.measured.sensing.tier == "full"
        severity: Severity = "error" if full and not self._may_meet_score() else "warning"
        told = {gap.mutant for gap in gaps if gap.severity in ("error", severity)}
        by_key = {each.criterion.key: each for each in judgements}
        for result in self.results:
            if result.status not in _MISSED or result.mutant.id in told:
                continue
            owners = [aim.criterion for aim in result.mutant.aims if aim.role == "general"]
            if full or owners:
                owner = None if full else by_key.get(owners[0])
                yield surviving_mutant.missed_by_all(result, owner, self._place(result), severity)

    def _may_meet_score(self) -> bool:
        least = self.measured.settings.min_score
        # A shard's own score says nothing of the whole.
        return least is not None and (not self.whole or score(self.results) >= least)

    def _blockers(self) -> Iterator[Blocker]:
        sensing, request = self.measured.sensing, self.measured.request
        unmeasured = [result for result in self.results if result.status == "unmeasured"]
        if unmeasured and not sensing.blockers:
            first = unmeasured[0]
            yield Blocker(
                f"{len(unmeasured)} of the mutants could not be measured, "
                f"such as the one at {self._place(first)}: {first.reason}",
                "remove that cause, or leave the file out with the setting `exclude`",
            )
        # With a base, a change that touches no code has no mutants, and needs none.
        if sensing.tier == "full" and self.whole and not self.results and not request.base:
            yield Blocker(
                "the sensor found no code to plant a fault in",
                "name the project's code with --spec-source, and check the setting `exclude`",
            )

    def _place(self, result: MutantResult) -> Place:
        file, line = result.mutant.file, result.mutant.line
        return Place(file, line, "".join(self.lines(file)[line - 1 : line]).strip())


def _escaped(result: MutantResult, criterion: str) -> bool:
    return result.status in _MISSED or criterion in result.survived_for


def _may_back(result: MutantResult, judgement: Judgement) -> bool:
    """Whether a criterion's own tests killed a mutant in a way that counts, or might have."""
    key = judgement.criterion.key
    if _escaped(result, key):
        return False
    # The wrong exception fails `pytest.raises` by passing through it.
    by_design = judgement.outcome.no_raise or result.mutant.operator == "outcome-exception"
    return by_design or key not in result.crashed_for


def _untestable(judgement: Judgement) -> Iterator[Blocker]:
    criterion = judgement.criterion
    if criterion.critical and criterion.gates:
        yield Blocker(
            f"{criterion.key} is critical, but no mutant could be made in the code its tests run",
            "test it through the project's own code, and check `source`, `exclude` and pragmas",
            criterion.feature,
        )


def _lines(tree: SourceTree, file: str) -> list[str]:
    try:
        return re.split(r"\r\n?|\n", tree.text(file))
    except UnreadableSource:  # shards can be merged where the code is not
        return []
