"""What the fates of the mutants say of each criterion, and of the suite."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from specgate_analyzers.core.findings import Blocker, Finding, Severity
from specgate_analyzers.core.places import Place
from specgate_analyzers.judgement.model import Assessment, Judgement
from specgate_analyzers.mutants.model import Aim, MutantResult, is_covered_so_far, position_of
from specgate_analyzers.python.sources import SourceTree, UnreadableSource
from specgate_analyzers.verdict.result import Measurements
from specgate_analyzers.verdict.rules import surviving_mutant
from specgate_analyzers.verdict.rules.no_fault_planted import no_fault_planted
from specgate_analyzers.verdict.rules.passes_without_change import passes_without_change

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
    counted = [result for result in results if not _is_control(result)]
    detected = sum(result.status in ("killed", "timeout") for result in counted)
    return 100 * detected / len(counted) if counted else 0.0


class _Weighing:
    def __init__(self, measured: Measurements, tree: SourceTree) -> None:
        self.measured, self.tree = measured, tree
        self.results = measured.sensing.results
        self.whole = measured.request.shard is None
        self.full = measured.sensing.tier == "full"
        self.aimed: dict[str, _Aimed] = defaultdict(lambda: defaultdict(list))
        for result in sorted(self.results, key=lambda each: position_of(each.mutant)):
            for aim in result.mutant.aims:
                self.aimed[aim.criterion][aim].append(result)

    def assessment(self) -> Assessment:
        before = self.measured.assessment
        judgements, findings = [], []
        for judgement in before.judgements:
            aimed = self.aimed.get(judgement.criterion.key, {})
            gaps = {gap.mutant: gap for gap in reversed(list(self._gaps(judgement, aimed)))}
            found = list(gaps.values()) or list(self._unshown(judgement, aimed))
            if found and judgement.status in ("covered", "imprecise"):
                judgement = replace(judgement, status="weak")
            judgements.append(judgement)
            findings += found
            if not self.full:
                findings += self._warning(judgement, aimed, set(gaps))
            for aim, results in aimed.items():
                if aim.tie == "taken-back" and _escaped(results[0], aim.criterion):
                    findings.append(passes_without_change(judgement))
        if self.full:
            findings += list(self._other_survivors(findings))
        return Assessment(
            tuple(judgements), (*before.findings, *findings), (*before.blockers, *self._blockers())
        )

    def _gaps(self, judgement: Judgement, aimed: _Aimed) -> Iterator[Finding]:
        """The survivors that make a criterion weak."""
        for aim, results in aimed.items():
            if aim.role != "general":
                if _got_through(aim, results) and (shown := _shown_to_break(aim, results)):
                    finding = surviving_mutant.missed_by_own_tests(
                        shown, aim, judgement, self._place(shown)
                    )
                    # Where nothing tells which rival the criterion means, the reader must see all.
                    rivals = map(self._place, results[1:] if aim.tie == "stated" else [])
                    others = dict.fromkeys(each for each in rivals if each != finding.place)
                    yield replace(finding, related=(*finding.related, *others))
            elif judgement.criterion.critical and aim.tie not in ("emptied", "taken-back"):
                for result in results:
                    if result.status in _MISSED:
                        place = self._place(result)
                        yield surviving_mutant.missed_on_critical(result, judgement, place)

    def _unshown(self, judgement: Judgement, aimed: _Aimed) -> Iterator[Finding]:
        """A criterion stays covered only if its tests were seen to notice some fault.

        A crash counts, since a covered criterion has an assertion that stands behind it.
        """
        if not (self.whole and is_covered_so_far(judgement)) or self.measured.sensing.blockers:
            return
        if any(each.state in ("caught", "survived") for each in judgement.challenges):
            return
        own = [(aim, result) for aim in aimed if aim.tie != "taken-back" for result in aimed[aim]]
        if not own:
            yield no_fault_planted(judgement, self.measured.settings)
        elif all(_escaped(result, aim.criterion) for aim, result in own):
            for aim, result in [pair for pair in own if pair[0].tie == "emptied"][:1]:
                yield surviving_mutant.none_noticed(result, aim, judgement, self._place(result))

    def _warning(self, judgement: Judgement, aimed: _Aimed, told: set[str | None]) -> list[Finding]:
        """At most one survivor that may or may not break the criterion; an aimed one first."""
        for aim in sorted(aimed, key=lambda aim: aim.role == "general"):
            results = aimed[aim]
            if aim.tie in ("emptied", "taken-back") or told & {r.mutant.id for r in results}:
                continue
            if aim.role != "general":
                if _got_through(aim, results) and all(r.status in _MISSED for r in results):
                    place = self._place(results[0])
                    return [surviving_mutant.maybe_missed(results[0], aim, judgement, place)]
                continue
            for result in results:
                if result.status in _MISSED:
                    place = self._place(result)
                    return [surviving_mutant.missed_by_all(result, judgement, place, "warning")]
        return []

    def _other_survivors(self, findings: Sequence[Finding]) -> Iterator[Finding]:
        severity: Severity = "warning" if self._may_meet_score() else "error"
        told = {each.mutant for each in findings if each.severity in ("error", severity)}
        for result in self.results:
            if (
                result.status in _MISSED
                and result.mutant.id not in told
                and not _is_control(result)
            ):
                yield surviving_mutant.missed_by_all(result, None, self._place(result), severity)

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
        if self.full and self.whole and not self.results and not request.base:
            yield Blocker(
                "the sensor found no code to plant a fault in",
                "name the project's code with --spec-source, and check the setting `exclude`",
            )

    def _place(self, result: MutantResult) -> Place:
        file, line = result.mutant.file, result.mutant.line
        try:
            lines = self.tree.source(file).lines
        except UnreadableSource:  # shards can be merged where the code is not
            lines = []
        return Place(file, line, "".join(lines[line - 1 : line]).strip())


def _escaped(result: MutantResult, criterion: str) -> bool:
    return result.status in _MISSED or criterion in result.survived_for


def _got_through(aim: Aim, results: Sequence[MutantResult]) -> bool:
    return len(results) == aim.rivals and all(_escaped(each, aim.criterion) for each in results)


def _shown_to_break(aim: Aim, results: Sequence[MutantResult]) -> MutantResult | None:
    """The rival that is known to break the criterion, if any is."""
    if aim.tie == "stated":
        return results[0]
    for result in results:
        observation = result.observation_for(aim.criterion)
        if observation and observation.differences:
            return result
    return None


def _is_control(result: MutantResult) -> bool:
    """Whether it only tries a criterion's tests, and is no fault that a suite must find."""
    aims = result.mutant.aims
    return bool(aims) and all(aim.tie in ("emptied", "taken-back") for aim in aims)
