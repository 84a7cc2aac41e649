"""`pytest-specgate list`: what was read from the specs, and which tests link to it."""

import argparse
import json
import sys
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import redirect_stdout
from pathlib import Path

from rich.text import Text

from pytest_specgate.commands.linked_project import add_selection
from pytest_specgate.commands.plugins import load_project_specs
from pytest_specgate.commands.project import open_project, with_spec_paths
from pytest_specgate.reports.formats.json import SCHEMA, describe_criterion, describe_feature
from pytest_specgate.reports.screen import Screen, prose
from pytest_specgate.reports.terminal import console_for
from pytest_specgate.reports.wording import one_line
from specgate_analyzers.core.findings import Blocker, Finding
from specgate_analyzers.core.text import count
from specgate_analyzers.links.linker import link_tests
from specgate_analyzers.links.model import Link
from specgate_analyzers.promises.model import Outcome
from specgate_analyzers.promises.reading import check_stated_values, read_outcome
from specgate_analyzers.promises.stated import STATED, UNCHANGED
from specgate_analyzers.specs.model import Criterion, Feature

_LINKS_SHOWN = 5


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_selection(parser)
    parser.add_argument("--json", action="store_true", help="print JSON, with every link")


def run(arguments: argparse.Namespace) -> int:
    tree, settings = open_project(arguments)
    settings = with_spec_paths(settings, tree, arguments.paths)
    specs = load_project_specs(tree, settings, arguments.feature)
    check_stated_values(specs.features)
    linking = link_tests(tree, specs, (), settings)
    links: dict[str, list[Link]] = defaultdict(list)
    for link in linking.links:
        links[link.criterion].append(link)
    # This is a list of criteria; the tests that lack one are the gate's to name.
    levels = {**settings.severity, "unlinked-test": "off"}
    findings = [f for f in (*specs.findings, *linking.findings) if levels.get(f.rule) != "off"]
    if arguments.json:
        features = [_described(feature, links) for feature in specs.features]
        print(json.dumps({"schema": SCHEMA, "features": features}, indent=2))
        with redirect_stdout(sys.stderr):
            _show_problems(Screen(console_for()), findings, levels, specs.blockers)
        return 0
    screen = Screen(console_for())
    for feature in specs.features:
        several = len(specs.features) + len(specs.others) > 1
        _show_feature(screen, feature, f"{feature.name}:" if several else "", links)
    _show_problems(screen, findings, levels, specs.blockers)
    return 0


def _described(feature: Feature, links: Mapping[str, Sequence[Link]]) -> object:
    criteria = [describe_criterion(c, read_outcome(c), links[c.key]) for c in feature.criteria]
    return describe_feature(feature, criteria)


def _show_feature(
    screen: Screen, feature: Feature, prefix: str, links: Mapping[str, Sequence[Link]]
) -> None:
    total, linked = len(feature.criteria), sum(1 for each in feature.criteria if links[each.key])
    counts = f"{count(total, 'criterion', 'criteria')}, {linked} linked"
    about = one_line(f"{feature.spec} ({feature.dialect}): {counts}")
    screen.line((one_line(feature.name), "bold"), "  ", about)
    for criterion in feature.criteria:
        _show_criterion(screen, criterion, prefix, links[criterion.key])
    if feature.groups:
        screen.line()
    for group in feature.groups:
        name = Text.assemble("  ", (one_line(prefix + group.id), "cyan"), "  ")
        screen.paragraph(name, Text(f"group of {', '.join(group.members) or 'nothing'}", "dim"))
    screen.line()


def _show_criterion(screen: Screen, each: Criterion, prefix: str, links: Sequence[Link]) -> None:
    shown = one_line(" · ".join(_facts(each)))
    screen.line()
    screen.line("  ", (one_line(prefix + each.id), "bold cyan"), "  ", (shown, "dim"))
    screen.paragraph(Text("    "), prose(each.text))
    outcome = read_outcome(each)
    for promise in outcome.promises:
        screen.paragraph(_label("promise"), prose(promise.text))
    screen.paragraph(_label("expects"), prose(_expected(outcome)))
    if notes := [value.wording for value in outcome.values if not value.certain]:
        screen.paragraph(_label("notes"), prose("; ".join(notes)))
    if outcome.ignored:
        screen.paragraph(
            _label("ignores"), prose(f"{'; '.join(outcome.ignored)} (by the settings)")
        )
    for link in links[:_LINKS_SHOWN]:
        source = f" ({link.source}{', by its values only' if link.via_group else ''})"
        screen.line(_label("test"), (one_line(link.test), "green"), (source, "dim"))
    if len(links) > _LINKS_SHOWN:
        screen.line(_label(""), f"and {len(links) - _LINKS_SHOWN} more")
    if not links:
        screen.line(_label("test"), ("none", "yellow" if each.gates and not each.deferred else ""))


def _facts(criterion: Criterion) -> Iterator[str]:
    yield f"{Path(criterion.file).name}:{criterion.line}"
    if criterion.kind != "acceptance":
        yield criterion.kind
    if criterion.elsewhere:
        yield f"tested elsewhere: {criterion.elsewhere}"
    elif criterion.deferred:
        yield "deferred"
    if not criterion.gates:
        yield "does not gate"
    if criterion.critical:
        yield "security" if criterion.security else "critical"
    if criterion.aliases:
        yield f"also {', '.join(criterion.aliases)}"


def _label(word: str) -> Text:
    return Text.assemble((f"    {word:9}", "dim"))


def _expected(outcome: Outcome) -> str:
    parts = [
        f"{value.wording} (by the settings)" if value.cue == STATED else value.wording
        for value in outcome.values
        if value.certain
    ]
    if outcome.unchanged:
        parts.append(UNCHANGED)
    if outcome.no_raise:
        parts.append("no exception")
    nothing = "nothing that a test could observe" if outcome.vague else "prose: no value to compare"
    return "; ".join(parts) or nothing


def _show_problems(
    screen: Screen,
    findings: Sequence[Finding],
    levels: Mapping[str, str],
    blockers: Sequence[Blocker],
) -> None:
    for finding in findings:
        level = levels.get(finding.rule, finding.severity)
        lead = Text.assemble((f"{level}: ", "red" if level == "error" else "yellow"))
        screen.paragraph(lead, prose(f"{finding.place}: {finding.message} ({finding.rule})"))
        screen.paragraph(_label("fix"), prose(finding.fix))
    for blocker in blockers:
        screen.paragraph(Text.assemble(("blocked: ", "magenta")), prose(blocker.message))
        screen.paragraph(_label("fix"), prose(blocker.fix))
