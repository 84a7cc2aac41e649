"""From the traces of a test run to each test's checks, actions and shallow findings."""

import ast
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

from specgate_analyzers.checks.body import Body, is_empty
from specgate_analyzers.checks.diagnosis import diagnose
from specgate_analyzers.checks.guards import loss
from specgate_analyzers.checks.model import Action, TestChecks
from specgate_analyzers.checks.outline import Code
from specgate_analyzers.checks.reading import Reading, Site
from specgate_analyzers.checks.rules import no_assertion
from specgate_analyzers.checks.spelling import callee_of, root_of, spelt, variables_in
from specgate_analyzers.checks.terms import Scene
from specgate_analyzers.checks.trace import Call, Callee, Event, Phase, Stack, Trace
from specgate_analyzers.core.records import TestRecord
from specgate_analyzers.python.sources import SourceTree, UnreadableSource

_NOTHING = TestChecks()
_TEST_TOOLS = ("_pytest", "pytest", "mock", "hypothesis")
# The standard library's ways to run a program.
_LAUNCHERS = ("subprocess", "runpy", "importlib")
_UNPROBED = "its code is outside the rootdir, or was imported before recording began"


class Examination(Mapping[str, TestChecks]):
    """By node ID. A test function is examined when one of its rows is first asked for."""

    def __init__(
        self,
        tree: SourceTree,
        tests: Sequence[TestRecord],
        trace_of: Callable[[str], Trace | None],
        *,
        findings_only: bool,
    ) -> None:
        """With `findings_only`, the first sound check of a function ends its examination."""
        self._code, self._trace_of, self._findings_only = Code(tree), trace_of, findings_only
        self._found: dict[str, TestChecks] = {}
        self._rows_with: dict[str, list[TestRecord]] = {}
        functions: dict[str, list[TestRecord]] = defaultdict(list)
        # Only a test that passed has checks: any other result is no evidence.
        for test in tests:
            if test.outcome == "passed":
                rows = self._rows_with[test.id] = functions[test.function_id]
                rows.append(test)

    def __len__(self) -> int:
        return len(self._rows_with)

    def __iter__(self) -> Iterator[str]:
        return iter(self._rows_with)

    def __getitem__(self, test: str) -> TestChecks:
        if test not in self._found:
            rows = self._rows_with[test]
            try:
                found, usual = self._examine(rows), _NOTHING
            except (UnreadableSource, RecursionError) as error:
                found, usual = {}, self._unreadable(rows[0], str(error))
            self._found.update((row.id, found.get(row.id, usual)) for row in rows)
        return self._found[test]

    def _unreadable(self, test: TestRecord, problem: str) -> TestChecks:
        # With a spec, the judgement names the problem beside each criterion of the test.
        findings = (no_assertion.unseen(test, problem),) if self._findings_only else ()
        return TestChecks(findings=findings, problem=problem)

    def _examine(self, rows: list[TestRecord]) -> dict[str, TestChecks]:
        # Rows mostly make the same calls, and then share all that is worked out from the code.
        courses: dict[tuple[Any, ...], _Course] = {}
        found: dict[str, TestChecks] = {}
        everything: dict[Reading, None] = {}
        probed = True
        for row in rows:
            if (trace := self._trace_of(row.id)) is None:
                continue
            if (course := courses.get(trace.calls)) is None:
                course = courses[trace.calls] = _Course(self._code, row, trace)
            if self._findings_only and course.has_sound_call(trace):
                return {}
            readings = course.readings(trace)
            everything.update(dict.fromkeys(readings))
            found[row.id] = TestChecks(tuple(each.check for each in readings), course.actions)
            probed = trace.probed
        if not found or any(each.flaw is None for each in everything):
            return found
        if not probed and not everything and not rows[0].scenario:
            return dict.fromkeys(found, self._unreadable(rows[0], _UNPROBED))
        scene = max(courses.values(), key=lambda course: len(course.scene.callees)).scene
        ran = frozenset(node for course in courses.values() for node in course.nodes_that_ran)
        flaws = tuple(each.flaw for each in everything if each.flaw)
        findings = diagnose(rows[0], Body(scene, ran, flaws), list(everything))
        return {test: replace(checks, findings=findings) for test, checks in found.items()}


class _Course:
    """One way through a test function: the calls that it made."""

    def __init__(self, code: Code, test: TestRecord, trace: Trace) -> None:
        self._calls = trace.calls
        outline = code.outline(test.file)
        function = outline.functions.get(test.line) if test.qualname else None
        callees = {key: Callee(*callee) for key, callee, *_ in trace.calls}
        self.scene = Scene(code, outline, function, callees, test.fixtures)
        self._sites: dict[tuple[str, Stack, Phase], Site] = {}
        self._readings: dict[tuple[Any, ...], Reading | None] = {}

    @property
    def nodes_that_ran(self) -> set[ast.AST]:
        return {site.node for site in self._sites.values() if site.node}

    @cached_property
    def actions(self) -> tuple[Action, ...]:
        found = []
        for order, call in enumerate(map(Call._make, self._calls)):
            if call.phase != "call" or not _reaches_project(self.scene.callees[call.key]):
                continue
            site = Site(self.scene, call.key, call.stack, call.phase)
            if not isinstance(site.node, ast.Call) or site.phase != "call":
                continue
            if not loss(site.context, "error"):
                origin = spelt(root_of(site.node))
                name, variables = callee_of(site.node), variables_in(site.node)
                found.append(Action(site.place, order, name, origin, variables))
        return tuple(found)

    def has_sound_call(self, trace: Trace) -> bool:
        readings = filter(None, map(self._read, trace.events))
        return any(each.flaw is None and each.site.phase == "call" for each in readings)

    def readings(self, trace: Trace) -> list[Reading]:
        readings = [each for each in map(self._read, trace.events) if each]
        # What a fixture checks before the test is a precondition, unless the test adds nothing.
        if self.scene.test is None or not is_empty(self.scene.test):
            readings = [each for each in readings if each.site.phase != "setup"]
        return _with_blocks_closed(readings)

    def _read(self, raw: tuple[Any, ...]) -> Reading | None:
        if raw not in self._readings:
            event = Event(*raw)
            where = (event.key, event.stack, event.phase)
            if where not in self._sites:
                self._sites[where] = Site(self.scene, *where)
            self._readings[raw] = self._sites[where].read(event)
        return self._readings[raw]


def _reaches_project(callee: Callee) -> bool:
    package = callee.module.partition(".")[0]
    if callee.origin == "library":
        return not package.startswith(_TEST_TOOLS)
    return callee.origin == "project" or (callee.origin == "standard" and package in _LAUNCHERS)


def _with_blocks_closed(readings: list[Reading]) -> list[Reading]:
    """`with raises(...)` is noted on entry but holds on exit, after the checks in its block."""
    ordered: list[Reading] = []
    for reading in readings:
        inside = bool(ordered) and ordered[-1].site.encloses(reading.site)
        ordered.insert(len(ordered) - inside, reading)
    return ordered
