"""The report at the end of a run. The verdict comes last, where the eye lands."""

import io
import os
import re
import sys
from collections import defaultdict
from collections.abc import Sequence
from typing import TYPE_CHECKING

from rich.console import Console
from rich.text import Text

from pytest_specgate.reports import backing, wording
from pytest_specgate.reports.diffs import small_diff
from pytest_specgate.reports.gaps import TOP_GAPS, Gap, rules_sentence, top_gaps, verdict_sentence
from pytest_specgate.reports.overview import Overview
from pytest_specgate.reports.screen import Screen, prose
from pytest_specgate.reports.wording import one_line
from specgate_analyzers.core.places import Place
from specgate_analyzers.core.text import count, shorten
from specgate_analyzers.verdict.result import FeatureResult

if TYPE_CHECKING:
    import pytest

_MARKS = {
    "error": ("✗", "red"),
    "blocker": ("?", "magenta"),
    "warning": ("!", "yellow"),
    "accepted": ("~", "blue"),
}
_VERDICT_COLOURS = {
    "FAIL": "red",
    "BLOCKED": "magenta",
    "PARTIAL": "blue",
    "RISK-ACCEPTED": "yellow",
    "PASS": "green",
}
_PLACES_SHOWN = 4
_PARTS_SHOWN = 2
_LEAST_ROOM = 45
_LONGEST_EXCERPT = 160


def console_for(config: "pytest.Config | None" = None) -> Console:
    """The console of a pytest run or, without a config, of a command. It reads no markup."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    terminal = sys.stdout.isatty()
    if config and config.pluginmanager.has_plugin("terminalreporter"):
        coloured = config.get_terminal_writer().hasmarkup
    else:
        coloured = terminal and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
    return Console(
        force_terminal=terminal,
        color_system="standard" if coloured else None,
        no_color=not coloured,
        markup=False,
        emoji=False,
        highlight=False,
        soft_wrap=True,
    )


def show(overview: Overview, console: Console, written: Sequence[str], *, verbose: bool) -> None:
    screen = Screen(console)
    screen.line()
    screen.line(("── ", "dim"), ("specgate", "bold"), (" " + "─" * (screen.width - 12), "dim"))
    _gaps(screen, overview, verbose)
    screen.line()
    _features(screen, overview)
    _facts(screen, overview, written)
    _verdict(screen, overview)


def _gaps(screen: Screen, overview: Overview, verbose: bool) -> None:
    relaxed = [gap for gap in overview.gaps if gap.relaxes_the_gate]
    gaps = [g for g in overview.gaps if g.level != "blocker" and not g.relaxes_the_gate]
    rest: list[Gap] = []
    if not verbose:
        unlinked = {each.feature.name for each in overview.result.features if _is_unlinked(each)}
        open_gaps = (gap for gap in gaps if gap.level != "accepted")
        gaps, rest = top_gaps([gap for gap in open_gaps if not _only_lacks_links(gap, unlinked)])
    if relaxed:
        screen.line()
        screen.line(("▲ This change relaxes the gate", "bold yellow"))
    if not verbose:
        relaxed, rest = relaxed[:TOP_GAPS], relaxed[TOP_GAPS:] + rest
    for gap in relaxed + gaps:
        _gap(screen, gap, verbose)
    if rest:
        screen.line()
        more = f"-v shows {len(rest)} more: {rules_sentence(rest)}"
        screen.paragraph(Text("… "), Text(more))
    _blockers(screen, [gap for gap in overview.gaps if gap.level == "blocker"])


def _gap(screen: Screen, gap: Gap, verbose: bool) -> None:
    mark, colour = _MARKS[gap.level]
    lead = Text.assemble((f"{mark} ", f"bold {colour}"))
    if gap.subject:
        lead.append(one_line(gap.subject), "bold").append("  ")
    screen.line()
    screen.heading(lead, prose(gap.message), gap.rules)
    _places(screen, gap, gap.places, verbose)
    if gap.waived_by:
        screen.paragraph(Text.assemble("    ", ("accepted:", "blue"), " "), prose(gap.waived_by))
    else:
        _fix(screen, gap.fix)
    _other_findings(screen, gap, verbose)


def _other_findings(screen: Screen, gap: Gap, verbose: bool) -> None:
    shown = list(gap.also)
    if not verbose:
        shown = [part for part in shown if part.level == "error"][:_PARTS_SHOWN]
    for part in shown:
        screen.heading(Text.assemble("  ", ("also", "bold"), "  "), prose(part.message), part.rules)
        _places(screen, part, gap.places_of(part), verbose)
        if part.fix != gap.fix and not part.waived_by:
            _fix(screen, part.fix)
    if rest := [part for part in gap.also if part not in shown]:
        screen.paragraph(Text("  … "), Text(f"-v shows more on it: {rules_sentence(rest)}"))


def _places(screen: Screen, gap: Gap, places: Sequence[Place], verbose: bool) -> None:
    """Each text stands beside its place or, on a narrow terminal, below it."""
    if not verbose and len(places) > _PLACES_SHOWN:
        places = [*places[: _PLACES_SHOWN - 1], places[-1]]
    labels = [_label(place, gap) for place in places]
    column = max(map(len, labels), default=0) + 7
    room = screen.width - column
    beside = room >= _LEAST_ROOM or not screen.wraps
    for place, label in zip(places, labels, strict=True):
        where = Text.assemble((f"    {label}", "dim"))
        texts = _shown_at(place, gap, room if beside else screen.width - 6)
        if not (beside and texts):
            screen.line(where)
        for position, text in enumerate(texts):
            lead = where if beside and not position else Text()
            lead.pad_right((column if beside else 6) - len(lead))
            screen.paragraph(lead, text)


def _label(place: Place, gap: Gap) -> str:
    result = gap.mutant_at(place)
    if result is None:
        return one_line(str(place))
    name = f"fault {result.mutant.name}" if result.mutant.name else f"mutant {result.mutant.id}"
    return one_line(f"{place}, {name}")


def _shown_at(place: Place, gap: Gap, width: int) -> list[Text]:
    if result := gap.mutant_at(place):
        colours = {"-": "red", "+": "green", "@": "dim"}
        return [Text.assemble((line, colours.get(line[0], ""))) for line in small_diff(result)]
    return [Text(_excerpt(place, width))] if place.text else []


def _blockers(screen: Screen, blockers: Sequence[Gap]) -> None:
    """All of them, always. Those with one remedy stand together."""
    by_fix = defaultdict(list)
    for blocker in blockers:
        by_fix[blocker.fix].append(blocker)
    for fix, group in by_fix.items():
        screen.line()
        for blocker in group:
            feature = blocker.feature or ""
            label = "blocked" if feature in blocker.message else f"blocked {one_line(feature)}"
            lead = Text.assemble(("? ", "bold magenta"), (label, "bold"), "  ")
            screen.paragraph(lead, prose(blocker.message), indent=2)
        _fix(screen, fix)


def _fix(screen: Screen, fix: str) -> None:
    screen.paragraph(Text.assemble("    ", ("fix:", "bold"), " "), prose(fix))


def _features(screen: Screen, overview: Overview) -> None:
    features = overview.result.features
    names = [one_line(each.feature.name) for each in features]
    name_width = min(32, max(map(len, names), default=0))
    verdict_width = max((len(each.verdict) for each in features), default=0)
    for name, each in zip(names, features, strict=True):
        sentence = wording.criteria_sentence(overview.judgements_of(each))
        if _is_unlinked(each):
            criteria = count(len(wording.due(each.judgements)), "criterion", "criteria")
            sentence = f"{criteria}, and no test is linked: run `pytest-specgate link`"
        verdict = (each.verdict.ljust(verdict_width), _VERDICT_COLOURS[each.verdict])
        lead = Text.assemble(verdict, "  ", (name.ljust(name_width), "bold"), "  ")
        screen.paragraph(lead, prose(sentence))
    if features:
        screen.line()


def _facts(screen: Screen, overview: Overview, written: Sequence[str]) -> None:
    measured = overview.measured
    facts = [("tests", overview.tests_sentence)]
    if measured.left_out:
        criteria = count(len(measured.left_out), "criterion", "criteria")
        facts.append(("left out", f"{criteria}: no error last time, and not affected by any edit"))
    if base := measured.comparison:
        change = f"{count(base.tests_before, 'test')} before, {base.tests_after} after"
        facts.append(("base", f"{base.merge_base[:12]}; {change}"))
    if measured.request.coverage or measured.sensing.tier != "off":
        sentence = wording.sensor_sentence(measured.sensing.tier, overview.mutants)
        if timeouts := sum(result.status == "timeout" for result in overview.mutants):
            sentence += f"; {timeouts} of the caught ran out of time"
        facts.append(("sensor", sentence))
    if accepted := overview.accepted_sentence(overview.gaps):
        facts.append(("accepted", accepted))
    if len(overview.result.features) > 1:
        facts.insert(0, ("in all", wording.criteria_sentence(overview.judgements)))
    if step := backing.next_step(overview.judgements):
        facts.append(("next", step))
    if left := sum(not feature.complete for feature in overview.result.features):
        facts.append(("partial", f"validation.md is left as it is for {count(left, 'feature')}"))
    for label, sentence in facts:
        screen.paragraph(Text.assemble((label.ljust(10), "dim")), prose(sentence))
    for position, note in enumerate(written):
        screen.line((("" if position else "wrote").ljust(10), "dim"), one_line(note))


def _verdict(screen: Screen, overview: Overview) -> None:
    """However narrow the terminal, the last line has the verdict, and says if it was relaxed."""
    verdict = overview.result.verdict
    badge = Text.assemble((f"specgate: {verdict}", f"bold {_VERDICT_COLOURS[verdict]}"))
    if any(gap.relaxes_the_gate for gap in overview.gaps):
        badge.append(" (gate relaxed)", "bold yellow")
    sentence = prose(verdict_sentence(verdict, overview.gaps))
    screen.line()
    if screen.wraps and badge.cell_len + 2 + sentence.cell_len > screen.width:
        screen.paragraph(Text(), sentence)
        screen.line(badge)
    else:
        screen.line(badge, "  ", sentence)


def _is_unlinked(feature: FeatureResult) -> bool:
    judgements = feature.judgements
    uncovered = any(each.status == "uncovered" for each in judgements)
    return uncovered and not any(each.links for each in judgements)


def _only_lacks_links(gap: Gap, unlinked_features: set[str]) -> bool:
    minor = gap.rule == "criterion-uncovered" or gap.level == "warning"
    return minor and gap.criterion is not None and gap.feature in unlinked_features


def _excerpt(place: Place, width: int) -> str:
    """Of a criterion that is too long, the outcome matters more than the trigger."""
    text = one_line(place.text)
    if len(text) > width and not place.file.endswith(".py"):
        text = re.sub(r"^.*?(?= (?:THEN|Then) )", "…", text, count=1)
    return shorten(text, _LONGEST_EXCERPT)
