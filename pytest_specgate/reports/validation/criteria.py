"""The sections that map criteria to assertions, claims to evidence, and tests to criteria."""

from collections import defaultdict
from collections.abc import Sequence

from pytest_specgate.reports import backing, wording
from pytest_specgate.reports import markdown as md
from pytest_specgate.reports.gaps import Gap
from pytest_specgate.reports.overview import Overview
from specgate_analyzers.core.places import Place
from specgate_analyzers.core.records import function_id
from specgate_analyzers.core.text import first_few
from specgate_analyzers.judgement.model import GAP_STATUSES, Judgement
from specgate_analyzers.verdict.result import ClaimResult

_STATUS_MARKS = {"covered": "✅", "imprecise": "⚠️", "deferred": "💤", "not-run": "⛔"}
_CLAIM_MARKS = {"CONFIRMED": "✅", "UNCONFIRMED": "⚠️", "CONTRADICTED": "❌"}
_HEADER = ("Criterion", "Spec-defined outcome", "`file:line` and assertion", "Status")
_ROWS_SHOWN = 20
_TESTS_NAMED = 3


def criteria(judgements: Sequence[Judgement], overview: Overview, cite: md.Citer) -> str:
    """A short list stays in the spec's order. Of a long one, only the first gaps are in view."""

    def table(part: Sequence[Judgement]) -> str:
        return md.table(_HEADER, (_row(each, overview, cite) for each in part)) if part else ""

    in_view = [each for each in judgements if each.criterion.gates]
    folds = {"optional": [each for each in judgements if not each.criterion.gates]}
    if len(in_view) > _ROWS_SHOWN:
        covered = [each for each in in_view if each.status == "covered"]
        others = [each for each in in_view if each.status != "covered"]
        others.sort(key=lambda each: each.status not in GAP_STATUSES)
        in_view = others[:_ROWS_SHOWN]
        folds = {"more, not covered": others[_ROWS_SHOWN:], "covered": covered, **folds}
    folded = (md.fold(f"{len(part)} {label}", table(part)) for label, part in folds.items() if part)
    legend = "; ".join(f"*{word}*: {meaning}" for word, meaning in backing.legend(judgements))
    return md.blocks(table(in_view), *folded, legend and f"Statuses: {legend}.")


def tests_to_criteria(
    judgements: Sequence[Judgement], overview: Overview, gaps: Sequence[Gap], cite: md.Citer
) -> str:
    places: dict[str, Place] = {}
    targets: dict[str, dict[str, None]] = defaultdict(dict)
    for judgement in judgements:
        for link in sorted(judgement.links, key=lambda link: (link.test, link.source)):
            test, record = function_id(link.test), overview.tests.get(link.test)
            places.setdefault(test, Place(record.file, record.line) if record else link.place)
            targets[test][f"{md.prose(judgement.criterion.id)} by {link.source}"] = None
    for gap in gaps:
        if gap.rule == "unlinked-test" and gap.test and gap.place:
            places.setdefault(function_id(gap.test), gap.place)
    rows = [
        (_name(test), cite(place), ", ".join(targets[test]) or "none")
        for test, place in sorted(places.items(), key=lambda item: (item[1], item[0]))
    ]
    if not rows:
        return "No test is linked to this spec. `pytest-specgate link` suggests links."
    return md.folded_table("Tests to criteria", ("Test", "Where", "Linked to"), rows)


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
        " ".join([name, *(f"*({md.prose(trait)})*" for trait in traits), md.prose(criterion.text)]),
        "<br>".join(map(md.prose, wording.outcome_parts(judgement.outcome))),
        "<br>".join(filter(None, (evidence, judgement.note and f"({md.prose(judgement.note)})"))),
        status,
    )


def _evidence(judgement: Judgement, cite: md.Citer) -> str:
    lines = [cite.quoting(place) for place in wording.cited_places(judgement)]
    if len(lines) <= 2:
        return "<br>".join(lines)
    first, *rest = lines
    return f"{first}<details><summary>{len(rest)} more</summary>{'<br>'.join(rest)}</details>"


def _no_evidence(judgement: Judgement, overview: Overview) -> str:
    if judgement.status == "deferred":
        return ""
    if not judgement.tests:
        return "No test in any test file is linked to it."
    fates = (f"{_name(test)} {overview.fate_of_test(test)}" for test in judgement.tests)
    return f"No assertion counts; {first_few(list(dict.fromkeys(fates)), _TESTS_NAMED)}."


def _name(test: str) -> str:
    return md.code(wording.test_name(function_id(test)))


def claims(checked: Sequence[ClaimResult], cite: md.Citer) -> str:
    rows = []
    for each in checked:
        mark = f"{_CLAIM_MARKS[each.verdict]}\N{NO-BREAK SPACE}" if each.claim.done else ""
        rows.append(
            (
                cite(each.claim.place, each.claim.id),
                md.code(each.claim.stated),
                mark + wording.claim_verdict(each),
                md.prose(each.why),
                md.code(each.should_state),
            )
        )
    header = ("Claim", "Says", "By the evidence", "Why", "Should say")
    return md.folded_table("Claims", header, rows)
