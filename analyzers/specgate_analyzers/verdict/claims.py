"""Holds what a spec says is done against the evidence."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Literal

from specgate_analyzers.core.findings import Finding
from specgate_analyzers.judgement.model import GAP_STATUSES, Judgement
from specgate_analyzers.specs.model import Claim, Feature
from specgate_analyzers.verdict.result import ClaimResult
from specgate_analyzers.verdict.rules.claim_contradicted import claim_contradicted


def check_claims(
    features: Sequence[Feature], judgements: Sequence[Judgement]
) -> tuple[tuple[ClaimResult, ...], tuple[Finding, ...]]:
    """A result for each claim of done work, and for every other row of a traceability table."""
    judged = {each.criterion.key: each for each in judgements}
    results = []
    contradicted: dict[str, list[Claim]] = defaultdict(list)
    for feature in features:
        for claim in feature.claims:
            if not claim.done and claim.kind != "row":
                continue
            keys = [f"{feature.name}:{id}" for id in dict.fromkeys(claim.criteria)]
            own = [judged[key] for key in keys if key in judged]
            results.append(_result(feature.name, claim, own, all_judged=len(own) == len(keys)))
            for judgement in own:
                if claim.done and _is_gap(judgement):
                    contradicted[judgement.criterion.key].append(claim)
    findings = (claim_contradicted(judged[key], claims) for key, claims in contradicted.items())
    return tuple(results), tuple(findings)


def states_no_behaviour(judgement: Judgement) -> bool:
    """A task's item such as "the module is exported": optional, untested, with nothing to check."""
    criterion, outcome = judgement.criterion, judgement.outcome
    if criterion.kind != "task" or criterion.gates or judgement.links:
        return False
    checkable = outcome.basis == "values" or outcome.unchanged or outcome.no_raise
    return outcome.vague or not (checkable or criterion.trigger)


def _is_gap(judgement: Judgement) -> bool:
    """A criterion that does not gate needs no test, so only a failure speaks against it."""
    status = judgement.status
    return status == "failing" or (status in GAP_STATUSES and judgement.criterion.gates)


def _result(feature: str, claim: Claim, own: list[Judgement], all_judged: bool) -> ClaimResult:
    own = [each for each in own if not states_no_behaviour(each)] or own
    gaps = list(filter(_is_gap, own))
    not_covered = [each for each in own if each.status != "covered"]
    verdict: Literal["CONFIRMED", "UNCONFIRMED", "CONTRADICTED"] = "UNCONFIRMED"
    should_state = claim.stated
    if gaps:
        why = _statuses(gaps)
        if claim.done:
            verdict = "CONTRADICTED"
        if claim.done or any(gap.status != "uncovered" for gap in gaps):
            should_state = "Needs Fix" if claim.kind == "row" else "[ ]"
    elif not claim.criteria:
        why = "it names no criterion"
    elif not_covered or not all_judged:
        why = _statuses(not_covered) or "this run did not judge all of its criteria"
    else:
        why = _statuses(own)
        if claim.done:
            verdict = "CONFIRMED"
        else:
            should_state = "Verified"
    return ClaimResult(feature, claim, verdict, why, should_state)


def _statuses(judgements: list[Judgement]) -> str:
    ids = defaultdict(list)
    for judgement in judgements:
        ids[judgement.status].append(judgement.criterion.id)
    return "; ".join(
        f"{', '.join(names)} {'is' if len(names) == 1 else 'are'} {status}"
        for status, names in ids.items()
    )
