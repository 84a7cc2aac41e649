"""From the traces of a test run to each test's checks, actions and shallow findings."""

import ast
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

from specgate_analyzers.checks.body import Body, is_empty
from specgate_analyzers.checks.grading import first_flaw, mildest
from specgate_analyzers.checks.guards import loss
from specgate_analyzers.checks.model import Action, TestChecks
from specgate_analyzers.checks.outline import Code
from specgate_analyzers.checks.rules import no_assertion
from specgate_analyzers.checks.sites import DraftCheck, ProbeSite
from specgate_analyzers.checks.spelling import callee_of, root_of, spelt, variables_in
from specgate_analyzers.checks.terms import TracedTest
from specgate_analyzers.checks.trace import Call, Callee, Phase, RawCheck, Stack, Trace
from specgate_analyzers.core.findings import Finding
from specgate_analyzers.core.places import Place
from specgate_analyzers.core.records import TestRecord
from specgate_analyzers.python.sources import SourceTree, UnreadableSource

_NOTHING = TestChecks()
_TEST_TOOLS = ("_pytest", "pytest", "mock", "hypothesis")
# The standard library's ways to run a program.
_LAUNCHERS = ("subprocess", "runpy", "importlib")
_SILENCER = re.compile(r"#\s*specgate:\s*ignore\[(?P<rules>[^\]]*)\](?P<reason>[^#]*)")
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
        readers: dict[tuple[Any, ...], _TraceReader] = {}
        found: dict[str, TestChecks] = {}
        everything: dict[DraftCheck, None] = {}
        probed = True
        for row in rows:
            if (trace := self._trace_of(row.id)) is None:
                continue
            if (reader := readers.get(trace.calls)) is None:
                reader = readers[trace.calls] = _TraceReader(self._code, row, trace)
            if self._findings_only and reader.has_sound_call(trace):
                return {}
            drafts = reader.drafts(trace)
            everything.update(dict.fromkeys(drafts))
            found[row.id] = TestChecks(tuple(each.check for each in drafts), reader.actions)
            probed = trace.probed
        if not found or any(each.flaw is None for each in everything):
            return found
        if not probed and not everything and not rows[0].scenario:
            return dict.fromkeys(found, self._unreadable(rows[0], _UNPROBED))
        traced = max(readers.values(), key=lambda reader: len(reader.traced.callees)).traced
        ran = frozenset(node for reader in readers.values() for node in reader.nodes_that_ran)
        flaws = tuple(each.flaw for each in everything if each.flaw)
        findings = _diagnose(rows[0], Body(traced, ran, flaws), list(everything))
        return {test: replace(checks, findings=findings) for test, checks in found.items()}


class _TraceReader:
    """Reads the traces of those rows of a test function that made the same calls."""

    def __init__(self, code: Code, test: TestRecord, trace: Trace) -> None:
        self._calls = trace.calls
        outline = code.outline(test.file)
        function = outline.functions.get(test.line) if test.qualname else None
        callees = {key: Callee(*callee) for key, callee, *_ in trace.calls}
        self.traced = TracedTest(code, outline, function, callees, test.fixtures)
        self._sites: dict[tuple[str, Stack, Phase], ProbeSite] = {}
        self._drafts: dict[tuple[Any, ...], DraftCheck | None] = {}

    @property
    def nodes_that_ran(self) -> set[ast.AST]:
        return {site.node for site in self._sites.values() if site.node}

    @cached_property
    def actions(self) -> tuple[Action, ...]:
        found = []
        for order, call in enumerate(map(Call._make, self._calls)):
            if call.phase != "call" or not _reaches_project(self.traced.callees[call.key]):
                continue
            site = ProbeSite(self.traced, call.key, call.stack, call.phase)
            if not isinstance(site.node, ast.Call) or site.phase != "call":
                continue
            if not loss(site.context, "error"):
                origin = spelt(root_of(site.node))
                name, variables = callee_of(site.node), variables_in(site.node)
                found.append(Action(site.place, order, name, origin, variables))
        return tuple(found)

    def has_sound_call(self, trace: Trace) -> bool:
        drafts = filter(None, map(self._read, trace.checks))
        return any(each.flaw is None and each.site.phase == "call" for each in drafts)

    def drafts(self, trace: Trace) -> list[DraftCheck]:
        drafts = [each for each in map(self._read, trace.checks) if each]
        # What a fixture checks before the test is a precondition, unless the test adds nothing.
        if self.traced.test is None or not is_empty(self.traced.test):
            drafts = [each for each in drafts if each.site.phase != "setup"]
        return _with_blocks_closed(drafts)

    def _read(self, fields: tuple[Any, ...]) -> DraftCheck | None:
        if fields not in self._drafts:
            raw = RawCheck(*fields)
            where = (raw.key, raw.stack, raw.phase)
            if where not in self._sites:
                self._sites[where] = ProbeSite(self.traced, *where)
            self._drafts[fields] = self._sites[where].read(raw)
        return self._drafts[fields]


def _reaches_project(callee: Callee) -> bool:
    package = callee.module.partition(".")[0]
    if callee.origin == "library":
        return not package.startswith(_TEST_TOOLS)
    return callee.origin == "project" or (callee.origin == "standard" and package in _LAUNCHERS)


def _with_blocks_closed(drafts: list[DraftCheck]) -> list[DraftCheck]:
    """`with raises(...)` is noted on entry but holds on exit, after the checks in its block."""
    ordered: list[DraftCheck] = []
    for draft in drafts:
        if ordered and ordered[-1].site.encloses(draft.site):
            ordered.insert(-1, draft)
        else:
            ordered.append(draft)
    return ordered


def _diagnose(test: TestRecord, body: Body, drafts: Sequence[DraftCheck]) -> tuple[Finding, ...]:
    """The one finding that best says why a test is shallow, unless a comment silences it."""
    traced = body.traced
    heading = traced.outline.place(traced.test) if traced.test else Place(test.file, test.line)
    # A check that was meant but came to nothing says more than a weak one beside it.
    flaw = first_flaw("in_body", body) or mildest(body.flaws)
    assert flaw
    draft = next((each for each in drafts if each.flaw is flaw), None)
    place = flaw.place or (draft.check.place if draft else heading)
    related = draft.check.via[:1] if draft else ()
    reasons = list(_reasons(traced.code, flaw.rule.name, (place, *related, heading)))
    if any(reasons):
        return ()
    fix = "give the `specgate: ignore` comment a reason after its bracket" if reasons else flaw.fix
    finding = flaw.rule.finding(
        flaw.message,
        fix=fix,
        place=place,
        related=related,
        test=test.function_id,
        severity=flaw.severity,
    )
    return (finding,)


def _reasons(code: Code, rule: str, places: Iterable[Place]) -> Iterable[str]:
    """The reason of each comment at these places that names the rule; it may be empty."""
    for place in places:
        lines = code.outline(place.file).lines
        for line in lines[place.line - 1 : place.line + place.text.count("\n")]:
            comment = _SILENCER.search(line)
            if comment and rule in re.split(r"[\s,]+", comment["rules"]):
                yield comment["reason"].strip(" \t\r\n:-")
