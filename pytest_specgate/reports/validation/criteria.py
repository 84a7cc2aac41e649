"""The sections that map criteria to assertions, claims to evidence, and tests to criteria."""

from collections import defaultdict
from collections.abc import Sequence

from pytest_specgate.reports import backing, wording
from pytest_specgate.reports import markdown as md
from pytest_specgate.reports.overview import Gap, Overview
from pytest_specgate.reports.wording import count
from specgate_analyzers.core.places import Place
from specgate_analyzers.core.records import function_id
from specgate_analyzers.judgement.model import GAP_STATUSES, Judgement
from specgate_analyzers.verdict.result import FeatureResult

_STATUS_MARKS = {"covered": "✅", "imprecise": "⚠️", "deferred": "💤", "not-run": "⛔"}
_CLAIM_MARKS = {"CONFIRMED": "✅", "UNCONFIRMED": "⚠️", "CONTRADICTED": "❌"}
_HEADER = ("Criterion", "Spec-defined outcome", "`file:line` and assertion", "Status")
_ROWS_SHOWN = 20
_EVIDENCE_SHOWN = 3
_FILES_NAMED = 3


def criteria(feature: FeatureResult, overview: Overview, cite: md.Citer) -> str:
    by_basis: dict[str, list[Judgement]] = defaultdict(list)
    for judgement in feature.judgements:
        by_basis[judgement.outcome.basis].append(judgement)
    parts = []
    for basis, heading, lead in (
        (
            "values",
            "Values compared",
            "Each value that the spec names was sought in the assertions.",
        ),
        ("prose", "Stated in prose", "These name no value to compare, so read the assertions."),
    ):
        if by_basis[basis]:
            parts += [f"### {heading}", lead, _tables(by_basis[basis], overview, cite)]
    legend = "; ".join(
        f"*{word}*: {meaning}" for word, meaning in backing.legend(feature.judgements)
    )
    return md.blocks(*parts, legend and f"Statuses: {legend}.", _claims(feature, cite))


def tests_to_criteria(
    feature: FeatureResult, overview: Overview, gaps: Sequence[Gap], cite: md.Citer
) -> str:
    places: dict[str, Place] = {}
    targets: dict[str, dict[str, None]] = defaultdict(dict)
    for judgement in feature.judgements:
        for link in sorted(judgement.links, key=lambda link: (link.test, link.source)):
            test, record = function_id(link.test), overview.tests.get(link.test)
            places.setdefault(test, Place(record.file, record.line) if record else link.place)
            targets[test][f"{md.prose(judgement.criterion.id)} by {link.source}"] = None
    for gap in gaps:
        if gap.rule == "unlinked-test" and gap.test and gap.place:
            places.setdefault(function_id(gap.test), gap.place)
    rows = [
        (md.code(test.partition("::")[2] or test), cite(place), ", ".join(targets[test]) or "none")
        for test, place in sorted(places.items(), key=lambda item: (item[1], item[0]))
    ]
    if not rows:
        return "No test is linked to this spec. `pytest-specgate link` suggests links."
    listing = md.table(("Test", "Where", "Linked to"), rows)
    return md.fold(count(len(rows), "test"), listing, when=len(rows) > _ROWS_SHOWN)


def _tables(judgements: Sequence[Judgement], overview: Overview, cite: md.Citer) -> str:
    """A short list stays in the spec's order. Of a long one, only the first gaps are in view."""

    def table(part: Sequence[Judgement]) -> str:
        return md.table(_HEADER, (_row(each, overview, cite) for each in part)) if part else ""

    if len(judgements) <= _ROWS_SHOWN:
        return table(judgements)
    covered = [each for each in judgements if each.status == "covered"]
    others = [each for each in judgements if each.status != "covered"]
    others.sort(key=lambda each: not (each.criterion.gates and each.status in GAP_STATUSES))
    folds = (("more, not covered", others[_ROWS_SHOWN:]), ("covered", covered))
    folded = (md.fold(f"{len(part)} {label}", table(part)) for label, part in folds if part)
    return md.blocks(table(others[:_ROWS_SHOWN]), *folded)


def _row(judgement: Judgement, overview: Overview, cite: md.Citer) -> tuple[str, ...]:
    criterion = judgement.criterion
    mark = _STATUS_MARKS.get(judgement.status, "❌" if criterion.gates else "⚠️")
    status = f"{mark}\N{NO-BREAK SPACE}{judgement.status}"
    if judgement.backing in backing.LABELS:
        status += f"<br>*{backing.LABELS[judgement.backing]}*"
    traits = wording.traits(criterion)
    name = f"**{cite(criterion.place, criterion.id)}**"
    evidence = _evidence(judgement, cite) or _no_evidence(judgement, overview)
    return (
        " ".join([name, *(f"*({trait})*" for trait in traits), md.prose(criterion.text)]),
        "<br>".join(map(md.prose, wording.outcome_parts(judgement.outcome))),
        "<br>".join(filter(None, (evidence, judgement.note and f"({md.prose(judgement.note)})"))),
        status,
    )


def _evidence(judgement: Judgement, cite: md.Citer) -> str:
    lines = [cite.quoting(place) for place in wording.cited_places(judgement)]
    if len(lines) <= _EVIDENCE_SHOWN + 1:
        return "<br>".join(lines)
    shown, rest = lines[:_EVIDENCE_SHOWN], lines[_EVIDENCE_SHOWN:]
    folded = f"<details><summary>{len(rest)} more</summary>{'<br>'.join(rest)}</details>"
    return "<br>".join(shown) + folded


def _no_evidence(judgement: Judgement, overview: Overview) -> str:
    if judgement.status == "deferred":
        return ""
    if judgement.tests:
        tests = dict.fromkeys(
            f"{md.code(function_id(test).partition('::')[2] or test)} {overview.fate_of_test(test)}"
            for test in judgement.tests
        )
        return f"No assertion counts; {_some(list(tests))}."
    searched = [md.code(file) for file in overview.measured.searched[: _FILES_NAMED + 1]]
    if len(searched) > _FILES_NAMED:
        files = count(len(overview.measured.searched), "test file")
        return f"No linked test. Searched {files}, listed under [Gate](#gate)."
    return f"No linked test. Searched {', '.join(searched) or 'for test files, and found none'}."


def _some(items: Sequence[str]) -> str:
    rest = len(items) - _EVIDENCE_SHOWN
    return ", ".join(items[:_EVIDENCE_SHOWN]) + (f" and {rest} more" if rest > 0 else "")


def _claims(feature: FeatureResult, cite: md.Citer) -> str:
    rows = [
        (
            cite(each.claim.place, each.claim.id),
            md.code(each.claim.stated),
            f"{_CLAIM_MARKS[each.verdict]}\N{NO-BREAK SPACE}" * each.claim.done
            + wording.claim_verdict(each),
            md.prose(each.why),
            md.code(each.should_state),
        )
        for each in feature.claims
    ]
    listing = md.table(("Claim", "Says", "By the evidence", "Why", "Should say"), rows)
    folded = md.fold(count(len(rows), "claim"), listing, when=len(rows) > _ROWS_SHOWN)
    return md.blocks("### Claims", folded) if rows else ""
