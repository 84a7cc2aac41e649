"""How each written fault fared, and the findings on those that were not caught."""

from collections.abc import Iterator
from dataclasses import replace

from specgate_analyzers.core.findings import Finding
from specgate_analyzers.core.places import Place
from specgate_analyzers.faults.model import PlacedFault
from specgate_analyzers.faults.quoting import promises_quoted
from specgate_analyzers.judgement.model import Challenge, Evidence, Judgement
from specgate_analyzers.mutants.model import MutantResult
from specgate_analyzers.verdict.rules.fault_breaks_setup import fault_breaks_setup
from specgate_analyzers.verdict.rules.fault_stale import fault_stale
from specgate_analyzers.verdict.rules.surviving_mutant import missed_written_fault


def challenge_of(
    placed: PlacedFault, result: MutantResult | None, judgement: Judgement, why_not_run: str
) -> Challenge:
    fault = placed.fault
    quoted = promises_quoted(judgement.outcome.promises, fault.breaks)
    challenge = Challenge(fault.name, fault.breaks, fault.why, fault.place, quoted, "unmeasured")
    if placed.mutant is None:
        return replace(challenge, state="stale", note=placed.stale)
    if result is None:
        return replace(challenge, note=why_not_run)
    challenge = replace(challenge, mutant=result.mutant.id)
    if result.status == "unmeasured":
        return replace(challenge, note=result.reason)
    if result.status == "unreached" and placed.moved:
        note = f"its code has left {fault.edits[0].file}, and the tests do not run"
        note += f" the same text in {result.mutant.file}"
        return replace(challenge, state="stale", note=note)
    if result.status == "unreached":
        return replace(challenge, state="survived", note="its tests never run the edited code")
    if result.status == "survived":
        return replace(challenge, state="survived")
    if result.broke_setup:
        return replace(challenge, state="broke-setup")
    if result.killed_by and result.caught_at:
        challenge = replace(challenge, caught_by=Evidence(result.killed_by, result.caught_at))
    return replace(challenge, state="caught")


def findings_on(
    challenge: Challenge, placed: PlacedFault, judgement: Judgement
) -> Iterator[Finding]:
    criterion = judgement.criterion
    if challenge.state == "survived" and placed.mutant:
        yield missed_written_fault(
            challenge, Place(placed.mutant.file, placed.mutant.line), judgement
        )
    elif challenge.state == "stale" and not placed.of_base:
        yield fault_stale(criterion, challenge, placed.nearest)
    elif challenge.state == "broke-setup" and not placed.of_base:
        yield fault_breaks_setup(criterion, challenge)
