"""The sensor's say on each criterion: written faults, derived ones, and the backing they give."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from specgate_analyzers.core.findings import Blocker, Finding
from specgate_analyzers.judgement.model import Assessment, Backing, Judgement
from specgate_analyzers.mutants.model import WRITTEN, MutantResult
from specgate_analyzers.python.sources import SourceTree
from specgate_analyzers.specs.gating import named_ids
from specgate_analyzers.verdict.challenges import challenge_of, findings_on
from specgate_analyzers.verdict.result import Measurements
from specgate_analyzers.verdict.rules.criterion_unchallenged import Lack, criterion_unchallenged
from specgate_analyzers.verdict.weighing import weigh

LEAST_FAULTS = 2


def weigh_faults(measured: Measurements, tree: SourceTree) -> Assessment:
    faults = _Faults(measured)
    before = measured.assessment
    challenged = replace(before, judgements=tuple(map(faults.challenged, before.judgements)))
    derived = replace(measured.sensing, results=tuple(_derived(measured)))
    weighed = weigh(replace(measured, assessment=challenged, sensing=derived), tree)
    judgements = tuple(map(faults.backed, weighed.judgements))
    blockers = (*weighed.blockers, *_unmeasured(measured))
    findings = (*weighed.findings, *faults.findings, *faults.unchallenged(judgements, blockers))
    return Assessment(judgements, findings, blockers)


def fault_shortfall(judgement: Judgement) -> Lack | None:
    """Why a criterion needs more or other faults, however its tests fare."""
    challenges = judgement.challenges
    if not challenges:
        return Lack("it has no written fault", "write")
    for challenge in challenges:
        if challenge.state == "stale":
            return Lack(f"its fault {challenge.name} is stale", "renew")
        if challenge.state == "broke-setup":
            return Lack(f"its fault {challenge.name} only breaks an import or a fixture", "replace")
    quoted = {position for challenge in challenges for position in challenge.promises}
    for position, promise in enumerate(judgement.outcome.promises):
        if position not in quoted:
            return Lack(f'no written fault quotes "{promise.text}"', "write")
    if len(challenges) < LEAST_FAULTS:
        return Lack(f"it has only one written fault, and needs {LEAST_FAULTS}", "write")
    return None


class _Faults:
    def __init__(self, measured: Measurements) -> None:
        self._measured = measured
        self._results = {each.mutant.id: each for each in measured.sensing.results}
        self._placed = defaultdict(list)
        for placed in measured.faults.placed:
            self._placed[placed.fault.criterion].append(placed)
        self._rulings = defaultdict(list)
        for ruling in measured.faults.harmless:
            if ruling.mutant in self._results:
                self._rulings[ruling.criterion].append(ruling)
        self._caught_some = {
            aim.criterion
            for result in measured.sensing.results
            if result.status in ("killed", "timeout") and not result.broke_setup
            for aim in result.mutant.aims
            if aim.criterion not in result.survived_for
        }
        self.findings: list[Finding] = []

    def challenged(self, judgement: Judgement) -> Judgement:
        if judgement.status == "deferred":
            return judgement
        key, challenges = judgement.criterion.key, []
        for placed in self._placed[key]:
            result = self._results.get(placed.mutant.id) if placed.mutant else None
            challenge = challenge_of(placed, result, judgement, self._why_not_run(judgement))
            self.findings += findings_on(challenge, placed, judgement)
            # The base's fault is gone after the merge: it can fail a criterion, never back it.
            if not placed.of_base or challenge.state == "survived":
                challenges.append(challenge)
        notes = [f"mutant {each.mutant} is harmless: {each.reason}" for each in self._rulings[key]]
        note = "; ".join(filter(None, (judgement.note, *notes)))
        return replace(judgement, challenges=tuple(challenges), note=note)

    def backed(self, judgement: Judgement) -> Judgement:
        has_survivor = any(each.state == "survived" for each in judgement.challenges)
        if has_survivor and judgement.status in ("covered", "imprecise"):
            return replace(judgement, status="weak")
        backing: Backing = "none"
        if not self._lack(judgement):
            backing = "written"
        elif judgement.status == "covered" and judgement.criterion.key in self._caught_some:
            backing = "derived"
        return replace(judgement, backing=backing)

    def unchallenged(
        self, judgements: Sequence[Judgement], blockers: Sequence[Blocker]
    ) -> Iterator[Finding]:
        measured = self._measured
        patterns = measured.settings.challenge
        named = {f"{f.name}:{id}" for f in measured.features for id in named_ids(f, patterns)}
        # There the run gives no PASS anyway, and the faults may yet be caught.
        unfinished = bool(measured.request.shard or blockers or measured.sensing.blockers)
        for judgement in judgements:
            criterion, states = judgement.criterion, {each.state for each in judgement.challenges}
            if criterion.key not in named or not criterion.gates:
                continue
            if judgement.status in ("deferred", "failing", "not-run"):
                continue
            if (lack := self._lack(judgement)) and not (unfinished and "unmeasured" in states):
                yield criterion_unchallenged(criterion, lack)

    def _lack(self, judgement: Judgement) -> Lack | None:
        """The first thing to mend before the criterion is challenged."""
        if judgement.status == "uncovered":
            return Lack("it has no passing test", "link")
        if shortfall := fault_shortfall(judgement):
            return shortfall
        for challenge in judgement.challenges:
            if challenge.state == "unmeasured":
                return Lack(f"its fault {challenge.name} was not run: {challenge.note}", "run")
            if challenge.state == "survived":
                return Lack(f"its fault {challenge.name} got through", "catch")
        placed = self._placed[judgement.criterion.key]
        distinct = {each.mutant.splices for each in placed if each.mutant and not each.of_base}
        if len(distinct) < LEAST_FAULTS:
            return Lack("its written faults all make the same change", "write")
        if judgement.status == "imprecise":
            return Lack("it is imprecise", "sharpen")
        return None if judgement.status == "covered" else Lack(f"it is {judgement.status}", "mend")

    def _why_not_run(self, judgement: Judgement) -> str:
        if self._measured.sensing.tier == "off":
            return "the sensor is off"
        if judgement.status in ("failing", "not-run", "uncovered"):
            return "it has no passing tests to run"
        return "the sensor did not come to it"


def _derived(measured: Measurements) -> Iterator[MutantResult]:
    """The results of the gate's own faults, less each aim that is ruled harmless."""
    harmless = {(ruling.criterion, ruling.mutant) for ruling in measured.faults.harmless}
    for result in measured.sensing.results:
        mutant = result.mutant
        aims = tuple(aim for aim in mutant.aims if (aim.criterion, mutant.id) not in harmless)
        if mutant.operator == WRITTEN:
            continue
        if aims == mutant.aims:
            yield result
        elif aims:
            yield replace(result, mutant=replace(mutant, aims=aims))


def _unmeasured(measured: Measurements) -> Iterator[Blocker]:
    if measured.sensing.blockers:
        return  # they already say why
    for result in measured.sensing.results:
        mutant = result.mutant
        if mutant.operator == WRITTEN and result.status == "unmeasured":
            yield Blocker(
                f"the written fault {mutant.name} could not be measured: {result.reason}",
                "remove that cause, then run again",
                mutant.aims[0].criterion.partition(":")[0],
            )
