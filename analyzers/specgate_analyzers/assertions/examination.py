"""From the traces of a test run to each test's checks, actions and shallow findings."""

import ast
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

from specgate_analyzers.assertions.body import Body
from specgate_analyzers.assertions.diagnosis import diagnose
from specgate_analyzers.assertions.model import TestChecks
from specgate_analyzers.assertions.reading import Reading, Site
from specgate_analyzers.assertions.terms import Code, Scene
from specgate_analyzers.assertions.trace import Call, Callee, Event, Phase, Stack, Trace
from specgate_analyzers.places import Place
from specgate_analyzers.records import TestRecord
from specgate_analyzers.sources import SourceTree, UnreadableSource

_TEST_TOOLS = ("_pytest", "pytest", "mock", "hypothesis")
# The standard library's ways to run a program.
_LAUNCHERS = ("subprocess", "runpy", "importlib")
_UNPROBED = (
    "its code lies outside the rootdir, or was imported before pytest-specgate could watch it"
)


def examine(
    tree: SourceTree, tests: Sequence[TestRecord], trace_of: Callable[[TestRecord], Trace | None]
) -> dict[str, TestChecks]:
    """Only a test that passed has checks: any other result is no evidence."""
    code = Code(tree)
    found = dict.fromkeys((test.id for test in tests), TestChecks())
    rows_of = defaultdict(list)
    for test in tests:
        if test.outcome == "passed":
            rows_of[test.function_id].append(test)
    for rows in rows_of.values():
        try:
            found.update(_examine_function(code, rows, trace_of))
        except (UnreadableSource, RecursionError) as error:
            found.update((row.id, TestChecks(problem=str(error))) for row in rows)
    return found


def _examine_function(
    code: Code, rows: list[TestRecord], trace_of: Callable[[TestRecord], Trace | None]
) -> dict[str, TestChecks]:
    # Rows mostly make the same calls, and then share all that is worked out from the code.
    courses: dict[tuple[Any, ...], _Course] = {}
    found: dict[str, TestChecks] = {}
    everything: dict[int, Reading] = {}
    probed = True
    for row in rows:
        if (trace := trace_of(row)) is None:
            continue
        if (course := courses.get(trace.calls)) is None:
            course = courses[trace.calls] = _Course(code, row, trace)
        readings = course.readings(trace)
        everything.update((id(each), each) for each in readings)
        checks = tuple(each.check for each in readings)
        found[row.id] = TestChecks(checks, course.actions)
        probed = trace.probed
    if not found or any(each.flaw is None for each in everything.values()):
        return found
    if not probed and not everything and not rows[0].scenario:
        return {test: TestChecks(problem=_UNPROBED) for test in found}
    scene = max(courses.values(), key=lambda course: len(course.scene.callees)).scene
    ran = frozenset(node for course in courses.values() for node in course.nodes_that_ran)
    findings = diagnose(rows[0], Body(scene, ran), list(everything.values()))
    return {test: replace(checks, findings=findings) for test, checks in found.items()}


class _Course:
    """One way through a test function: the calls that it made."""

    def __init__(self, code: Code, test: TestRecord, trace: Trace) -> None:
        self._calls = [Call(*each) for each in trace.calls]
        outline = code.outline(test.file)
        function = outline.functions.get(test.line) if test.qualname else None
        callees = {call.key: Callee(*call.callee) for call in self._calls}
        self.scene = Scene(code, outline, function, callees)
        self._sites: dict[tuple[str, Stack, Phase], Site] = {}
        self._readings: dict[tuple[Any, ...], Reading | None] = {}

    @property
    def nodes_that_ran(self) -> set[ast.AST]:
        return {site.node for site in self._sites.values() if site.node}

    @cached_property
    def actions(self) -> tuple[Place, ...]:
        sites = (
            Site(self.scene, call.key, call.stack, call.phase)
            for call in self._calls
            if call.phase == "call" and _reaches_project(Callee(*call.callee))
        )
        return tuple(s.place for s in sites if s.node and s.phase == "call" and not s.loss("error"))

    def readings(self, trace: Trace) -> list[Reading]:
        readings = [each for each in map(self._read, trace.events) if each]
        # What a fixture checks before the test is a precondition, unless the test adds nothing.
        if any(each.check.phase == "setup" for each in readings):
            if self.actions or any(each.check.phase == "call" for each in readings):
                readings = [each for each in readings if each.check.phase != "setup"]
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
        last = ordered[-1].site if ordered else None
        inside = last is not None and last.encloses(reading.site)
        ordered.insert(len(ordered) - inside, reading)
    return ordered
