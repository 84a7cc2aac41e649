"""The words that all formats share, and the one way to make users' text fit on a line."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import get_args

from specgate_analyzers.core.places import Place
from specgate_analyzers.core.records import NodeId, TestRecord
from specgate_analyzers.core.text import count
from specgate_analyzers.judgement.model import Judgement, Status
from specgate_analyzers.mutants.model import MutantResult
from specgate_analyzers.promises.model import Outcome
from specgate_analyzers.specs.model import Criterion
from specgate_analyzers.verdict.result import ClaimResult, Verdict

STATUS_MEANINGS: Mapping[Status, str] = {
    "failing": "a linked test failed",
    "not-run": "a linked test was left out of the run",
    "uncovered": "no linked test passed",
    "shallow": "its tests pass, but pin no value",
    "unmatched": "the spec's outcome is not asserted",
    "weak": "its tests still pass when the code is wrong",
    "imprecise": "the spec names no observable outcome",
    "deferred": "set aside for later, or tested elsewhere",
    "covered": "an assertion of its outcome ran and held",
}
VERDICT_MEANINGS: Mapping[Verdict, str] = {
    "FAIL": "Not ready to merge.",
    "BLOCKED": "Not ready to merge: something required was not measured.",
    "PARTIAL": "No error in this part. A whole run, or `pytest-specgate merge`, gives the verdict.",
    "RISK-ACCEPTED": "The gaps that remain were accepted.",
    "PASS": "Nothing here stands in the way of a merge.",
}
CAUGHT = "caught"
SENSOR_OFF = "off, so nothing shows that these tests would fail on wrong code"

# Control characters, line separators, overrides of the text's direction, and lone surrogates.
_UNPRINTABLE = re.compile(
    "[\x00-\x08\x0a-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]"
)
_LINE_BREAK = re.compile(r"[\r\n]+")
_CODE = re.compile(r"(?<!`)`([^`]+)`(?!`)")


def visible(text: str) -> str:
    """Text that can move no cursor and break no line: such characters become their escapes."""
    return _UNPRINTABLE.sub(lambda found: ascii(found[0])[1:-1], text)


def one_line(text: str) -> str:
    lines = (line.strip(" \t") for line in _LINE_BREAK.split(text))
    return visible(" ".join(filter(None, lines)).replace("\t", " "))


def code_parts(text: str) -> list[tuple[str, bool]]:
    """A line in pieces, each with whether it stood between backticks."""
    return [(part, bool(n % 2)) for n, part in enumerate(_CODE.split(one_line(text))) if part]


def tally(counts: Mapping[str, int]) -> str:
    return ", ".join(f"{number} {name}" for name, number in counts.items() if number)


def status_counts(judgements: Iterable[Judgement]) -> dict[str, int]:
    counts = Counter(judgement.status for judgement in judgements)
    return {status: counts[status] for status in get_args(Status) if counts[status]}


def due(judgements: Iterable[Judgement]) -> list[Judgement]:
    """Those that the gate requires now."""
    return [each for each in judgements if each.criterion.gates and each.status != "deferred"]


def covered_sentence(judgements: Sequence[Judgement]) -> str:
    covered = [each for each in due(judgements) if each.status == "covered"]
    if not covered:
        return "0 covered"
    challenged = sum(each.backing == "written" for each in covered)
    return f"{len(covered)} covered, {challenged} of them challenged"


def criteria_sentence(judgements: Sequence[Judgement]) -> str:
    """The statuses add up to the first count. Criteria that do not gate come last."""
    gating = [each for each in judgements if each.criterion.gates]
    total = count(len(gating), "criterion", "criteria")
    here = [each for each in gating if not each.criterion.elsewhere]
    others = status_counts(each for each in here if each.status != "covered")
    others["tested elsewhere"] = len(gating) - len(here)
    parts = [f"{total}: {covered_sentence(gating)}", tally(others)]
    untested = Counter(
        each.criterion.kind
        for each in judgements
        if not each.criterion.gates and each.status not in ("covered", "deferred")
    )
    for kind, number in sorted(untested.items()):
        noun = {"requirement": "requirement", "edge": "edge case"}.get(kind, f"{kind} item")
        parts.append(f"{count(number, f'optional {noun}')} not covered")
    return "; ".join(filter(None, parts))


def tests_sentence(tests: Iterable[TestRecord], uncollected: int = 0) -> str:
    outcomes = Counter(test.outcome for test in tests)
    usual = ", ".join(f"{outcomes[name]} {name}" for name in ("passed", "failed", "skipped"))
    unusual = {
        "xfailed": outcomes["xfailed"],
        "xpassed": outcomes["xpassed"],
        "passed only on a rerun": outcomes["flaky"],
        "not run": outcomes["not-run"],
        "not collected": uncollected,
    }
    return ", ".join(filter(None, (usual, tally(unusual))))


def is_caught(result: MutantResult) -> bool:
    return fate_of(result) == CAUGHT


def is_survivor(result: MutantResult) -> bool:
    return result.status in ("survived", "unreached") or _misses_its_target(result)


def fate_of(result: MutantResult) -> str:
    """Timeouts count as caught: which of the two a mutant meets first can vary by machine."""
    linked_only = result.mutant.scope == "linked"
    if result.status == "unmeasured":
        return "not measured"
    if result.broke_setup:
        return "only broke set-up"
    if result.status == "unreached":
        return "not run by the criterion's tests" if linked_only else "run by no test"
    if result.status == "survived":
        return "missed by the criterion's tests" if linked_only else "missed by every test"
    return "caught only by other tests" if _misses_its_target(result) else CAUGHT


def _misses_its_target(result: MutantResult) -> bool:
    """Whether a criterion's own tests had to kill this mutant, and did not."""
    aims = result.mutant.aims
    return any(aim.role != "general" and aim.criterion in result.survived_for for aim in aims)


def sensor_sentence(tier: str, results: Sequence[MutantResult]) -> str:
    """Each fault is counted once."""
    if tier == "off":
        return SENSOR_OFF
    if not results:
        return f"{tier}, but no fault was planted"
    fates = Counter(map(fate_of, results))
    counts = tally({CAUGHT: fates.pop(CAUGHT, 0), **dict(sorted(fates.items()))})
    sentence = f"{tier}; {count(len(results), 'fault')} planted: {counts}"
    if tier == "full":
        killed = sum(result.status in ("killed", "timeout") for result in results)
        # Rounded down, so that 100% means all.
        sentence += f"; score {1000 * killed // len(results) / 10:g}%"
    return sentence


def test_name(test: str) -> str:
    """Its node ID less the file."""
    return NodeId.parse(test).in_file or test


def is_in_tree(place: Place) -> bool:
    """A place in the merge base has no file to link to."""
    return bool(place.file) and not place.file.startswith("base:")


def cited_places(judgement: Judgement) -> list[Place]:
    """Each assertion once, however many rows of a test ran it."""
    return sorted({evidence.place for evidence in judgement.evidence})


def claim_verdict(checked: ClaimResult) -> str:
    return checked.verdict if checked.claim.done else "not claimed"


def traits(criterion: Criterion) -> list[str]:
    """What sets a criterion apart from the usual one."""
    if criterion.elsewhere:
        return [f"tested elsewhere: {criterion.elsewhere}"]
    if not criterion.gates:
        return ["optional"]
    if criterion.security:
        return ["security"]
    return ["critical"] if criterion.critical else []


def outcome_parts(outcome: Outcome) -> list[str]:
    parts = [value.wording for value in outcome.values if value.certain]
    if outcome.unchanged:
        parts.append("state unchanged")
    if outcome.no_raise:
        parts.append("does not raise")
    return parts or ["nothing observable" if outcome.vague else "as worded"]
