"""`pytest-specgate link`: likely tests for unlinked criteria, and markers for those accepted."""

import argparse
import re
import sys
from collections import defaultdict
from collections.abc import Mapping, Sequence

from rich.text import Text

from pytest_specgate.commands.choices import as_json, read_choices
from pytest_specgate.commands.linked_project import add_selection, open_linked_project
from pytest_specgate.files import write_atomically
from pytest_specgate.reports.screen import Screen, prose
from pytest_specgate.reports.terminal import console_for
from pytest_specgate.reports.wording import one_line, visible
from specgate_analyzers.core.errors import InputError, did_you_mean
from specgate_analyzers.core.records import file_of
from specgate_analyzers.core.text import count, shorten
from specgate_analyzers.python.sources import SourceTree
from specgate_analyzers.suggestions.model import AcceptedLink, Candidate, Suggestion
from specgate_analyzers.suggestions.ranking import suggest
from specgate_analyzers.suggestions.spelling import marker_ids
from specgate_analyzers.suite.collector import Collector, StaticTest

_KEYS = "numbers link those tests, Enter skips, v shows the tests, q quits"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_selection(parser)
    mode = parser.add_mutually_exclusive_group()
    mode.add_argument("--json", action="store_true", help="print the suggestions, for review")
    mode.add_argument(
        "--apply", metavar="FILE", help='mark the tests that have "accept": true in such JSON'
    )


def run(arguments: argparse.Namespace) -> int:
    tree, specs, links = open_linked_project(arguments)
    screen = Screen(console_for())
    if arguments.apply is not None:
        choices = read_choices(arguments.apply, specs)
        _report(screen, choices, _mark(tree, choices, marker_ids(specs)))
        return 0
    suggestions = suggest(tree, specs, links)
    if arguments.json:
        sys.stdout.buffer.write(f"{as_json(suggestions)}\n".encode())
    elif not suggestions:
        screen.line("Nothing to link: every criterion that gates has a test.")
    elif sys.stdin.isatty() and sys.stdout.isatty():
        _ask_about_each(screen, tree, suggestions, marker_ids(specs))
    else:
        for suggestion in suggestions:
            _show(screen, suggestion)
        screen.line()
        screen.line(f"{_criteria(len(suggestions))} without a link. No file was changed.")
        screen.line(prose("To link, run this on a terminal, or review `--json` and `--apply` it."))
    return 0


def _ask_about_each(
    screen: Screen, tree: SourceTree, suggestions: Sequence[Suggestion], ids: Mapping[str, str]
) -> None:
    screen.line(f"{_criteria(len(suggestions))} without a link. These are guesses: read each.")
    linked = 0
    for number, suggestion in enumerate(suggestions, 1):
        _show(screen, suggestion, f"[{number}/{len(suggestions)}] ")
        chosen = _ask(screen, suggestion.candidates) if suggestion.candidates else []
        if chosen is None:
            break
        choices = [AcceptedLink(suggestion.criterion, candidate.test) for candidate in chosen]
        try:
            # At once, so that an interrupted review loses nothing.
            files = _mark(tree, choices, ids)
        except InputError as error:
            screen.line(("  not linked: ", "red"), one_line(str(error)))
        else:
            linked += bool(choices)
            for file in files:
                screen.line(("  ✓ ", "green"), f"marked in {one_line(file)}")
    screen.line()
    screen.line(f"Linked {linked} of {_criteria(len(suggestions))}.")
    _next_steps(screen, more=linked < len(suggestions))


def _ask(screen: Screen, candidates: Sequence[Candidate]) -> list[Candidate] | None:
    """The tests that the user picks, or None to stop."""
    by_number = {str(number): each for number, each in enumerate(candidates, 1)}
    while True:
        try:
            answer = input(f"  Link ({_KEYS}): ").strip().lower()
        except EOFError:
            return None
        picked = dict.fromkeys(re.sub(r"[\s,]", "", answer))
        if picked.keys() <= by_number.keys():
            return [by_number[number] for number in picked]
        if answer in ("q", "quit"):
            return None
        if answer in ("s", "skip", "n", "no"):
            return []
        if answer == "v":
            _show_sources(screen, candidates)
        else:
            screen.line((f"  Not understood. The tests are {', '.join(by_number)}.", "yellow"))


def _show(screen: Screen, suggestion: Suggestion, counter: str = "") -> None:
    criterion, place = suggestion.criterion, str(suggestion.criterion.place)
    screen.line()
    screen.line(counter, (one_line(criterion.key), "bold"), "  ", (one_line(place), "dim"))
    screen.paragraph(Text("  "), prose(criterion.text))
    for number, candidate in enumerate(suggestion.candidates, 1):
        screen.line((f"  {number} ", "bold cyan"), one_line(candidate.test))
        if found := candidate.assertion:
            expression = shorten(one_line(found.text), 2 * screen.width - 30)
            screen.paragraph(Text(f"      line {found.line}: ", "dim"), Text(expression))
        else:
            screen.line(("      no assertion in its own body", "yellow"))
        screen.paragraph(Text("      "), prose("; ".join(candidate.reasons), "dim"))
    if not suggestion.candidates:
        screen.line(("  No test reads like it.", "yellow"))


def _show_sources(screen: Screen, candidates: Sequence[Candidate]) -> None:
    for number, candidate in enumerate(candidates, 1):
        screen.line()
        screen.line((f"  {number} ", "bold cyan"), (one_line(str(candidate.place)), "dim"))
        for line in candidate.place.text.split("\n"):
            screen.line("    ", visible(line))
    screen.line()


def _mark(
    project: SourceTree, choices: Sequence[AcceptedLink], ids: Mapping[str, str]
) -> list[str]:
    """Returns the files that changed. A choice that cannot be applied leaves all as they are."""
    from specgate_analyzers.suggestions.markers import with_markers

    # Read afresh: earlier markers, or the user's editor, may have changed the files.
    tree = SourceTree(project.root, project.collection)
    collector, modules = Collector(tree), set(project.test_code)
    known: dict[str, dict[str, StaticTest]] = {}
    wanted: dict[str, dict[int, list[str]]] = defaultdict(lambda: defaultdict(list))
    for choice in choices:
        module = file_of(choice.test)
        if module not in known:
            tests = collector.tests_in(module) if module in modules else []
            known[module] = {test.id: test for test in tests}
        if not (test := known[module].get(choice.test)):
            hint = did_you_mean(choice.test, known[module])
            raise InputError(f"{choice.test!r} names no test function.{hint}")
        wanted[test.file][test.node.lineno].append(ids[choice.criterion.key])
    contents = {file: with_markers(tree, file, lines) for file, lines in wanted.items()}
    changed = [file for file in contents if contents[file] != (tree.root / file).read_bytes()]
    for file in changed:
        write_atomically(tree.root / file, contents[file])
    return changed


def _report(screen: Screen, choices: Sequence[AcceptedLink], files: Sequence[str]) -> None:
    for file in files:
        screen.line(("✓ ", "green"), f"marked in {one_line(file)}")
    if not choices:
        screen.line('No file was changed: no candidate has "accept": true.')
    elif not files:
        screen.line("No file was changed: every accepted test has its marker already.")
    else:
        screen.line(f"Linked {_criteria(len({each.criterion.key for each in choices}))}.")
        _next_steps(screen, more=False)


def _next_steps(screen: Screen, *, more: bool) -> None:
    screen.line(prose("A link is only a claim: `pytest --spec-coverage` checks it."))
    if more:
        screen.line(prose("Where no test exists yet, `pytest-specgate scaffold` starts one."))


def _criteria(number: int) -> str:
    return count(number, "criterion", "criteria")
