"""Which code a brief shows, the most telling first: a brief that is too long loses its end."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from math import log

from specgate_analyzers.briefs.definitions import Definition, Definitions
from specgate_analyzers.core.records import NodeId, function_id
from specgate_analyzers.judgement.model import Judgement
from specgate_analyzers.language.stems import content_stems, name_stems
from specgate_analyzers.mutants.model import Lines, Survey
from specgate_analyzers.python.syntax import Function, parameters

# In backticks, before a parenthesis, or spelt with an underscore or an inner capital.
_CODE_NAME = re.compile(r"`[^`]+`|\w+\(|\w+_\w+|[A-Za-z][a-z]+[A-Z]\w*")
_ROUTE_OR_OPTION = re.compile(r"(?<![\w/-])(?:/[\w{<:][\w/{}<>:-]*|--[a-z][\w-]+)")
_PARAMETER = re.compile(r"\{[^}]*\}|<[^>]*>|:\w+|(?<=/)\d+")
_CLOSEST = 5  # functions whose models, constants and callers come before all other code
_GUESSES = 4  # functions that are chosen by the criterion's words alone
_MOST_CALLERS = 4


class Chooser:
    def __init__(self, code: Definitions, survey: Survey) -> None:
        self._code, self._survey = code, survey
        self._functions = [each for each in code if each.kind == "function"]
        self._with_stem = Counter(stem for each in self._functions for stem in each.stems)
        self._by_function: dict[str, list[str]] = {}
        for test in survey.by_test:
            self._by_function.setdefault(function_id(test), []).append(test)

    def lines_run(self, judgement: Judgement, *, in_call: bool = False) -> Lines:
        recorded = self._survey.in_call if in_call else self._survey.by_test
        run: dict[str, frozenset[int]] = {}
        for test in judgement.tests:
            # A row's ID may differ from one process to the next.
            for row in [test] if test in recorded else self._by_function.get(function_id(test), ()):
                for file, lines in recorded.get(row, {}).items():
                    run[file] = run.get(file, frozenset()) | lines
        return run

    def in_order(self, judgement: Judgement) -> list[Definition]:
        criterion = judgement.criterion
        stems = content_stems(f"{criterion.title} {criterion.text}")

        def ranked(definitions: Iterable[Definition]) -> list[Definition]:
            return sorted(dict.fromkeys(definitions), key=lambda d: -self._likeness(d, stems))

        called = ranked(self._run(self.lines_run(judgement, in_call=True)))
        named = ranked(self._named_in(criterion.text))
        guessed = [f for f in ranked(self._functions)[:_GUESSES] if self._likeness(f, stems)]
        closest = [*called[:_CLOSEST], *named[:_CLOSEST]] or guessed
        callers = ranked(user for each in closest for user in self._code.users_of(each))
        unrun_callers = [each for each in callers if each not in called][:_MOST_CALLERS]
        used = [each for user in closest for each in self._code.used_by(user)]
        further = [*called, *named, *unrun_callers, *guessed]
        order = [
            *closest,
            *ranked(each for each in used if each.kind != "function"),
            *further,
            *ranked(used),
            *ranked(self._static_parts([*used, *further])),
            *ranked(self._run(self.lines_run(judgement))),
        ]
        return list(dict.fromkeys(order))

    def _static_parts(self, users: Sequence[Definition]) -> Iterator[Definition]:
        """The constants, classes and templates that these use."""
        for user in dict.fromkeys(users):
            yield from (each for each in self._code.used_by(user) if each.kind != "function")

    def _run(self, lines: Lines) -> Iterator[Definition]:
        for file in sorted(lines):
            for definition in self._code.by_file.get(file, ()):
                if not lines[file].isdisjoint(definition.body):
                    yield definition

    def _named_in(self, text: str) -> Iterator[Definition]:
        """By name, or by a route or command-line option that the definition holds."""
        for mention in _CODE_NAME.findall(text):
            for name in re.findall(r"\w+", mention):
                yield from self._code.by_name.get(name, ())
        for mention in _ROUTE_OR_OPTION.findall(text):
            yield from (each for each in self._code if _serves(each, mention))

    def _likeness(self, definition: Definition, stems: frozenset[str]) -> float:
        """By the words that it shares with the criterion. Rare ones, and its name, weigh most."""
        in_name = name_stems(definition.name)
        likeness = 0.0
        for stem in sorted(stems & definition.stems):
            rarity = log((1 + len(self._functions)) / (1 + self._with_stem[stem]))
            likeness += rarity * (3 if stem in in_name else 1)
        return likeness


def _serves(definition: Definition, mention: str) -> bool:
    if mention.startswith("--"):
        return mention in definition.strings
    # A router's prefix is often written elsewhere, so the end of the route is enough.
    route = _PARAMETER.sub("*", mention).rstrip("/")
    held = (_PARAMETER.sub("*", text).strip("/") for text in definition.strings if "/" in text)
    return any(each.strip("*/") and route.endswith(f"/{each}") for each in held)


def test_definitions(tests: Definitions, test_ids: Iterable[str]) -> list[Definition]:
    """The tests, and then the fixtures and helpers that they name."""
    chosen: dict[Definition, None] = {}
    for node in map(NodeId.parse, test_ids):
        for each in tests.by_file.get(node.file, ()):
            owners = (each.owner.name,) if each.owner else ()
            if each.name == node.name and owners == node.names[-2:-1]:
                chosen[each] = None
    for test in list(chosen):
        chosen.update(dict.fromkeys(tests.used_by(test)))
        chosen.update(dict.fromkeys(_fixtures(test, tests.by_name)))
    return list(chosen)


def _fixtures(
    test: Definition, by_name: Mapping[str, Sequence[Definition]]
) -> Iterator[Definition]:
    node = test.nodes[0]
    if not isinstance(node, Function):
        return
    for name in [*(each.arg for each, _ in parameters(node)), "setUp", "setup_method"]:
        for each in by_name.get(name, ()):
            in_reach = each.file == test.file or each.file.endswith("conftest.py")
            if in_reach and each.owner in (None, test.owner):
                yield each
