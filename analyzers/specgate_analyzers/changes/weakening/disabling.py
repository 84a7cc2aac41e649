"""Tells whether a test that still stands in the code has newly stopped counting."""

import ast
import os
import sys
from collections import defaultdict
from collections.abc import Iterator, Sequence, Set
from dataclasses import dataclass, field

from specgate_analyzers.core.records import TestRecord
from specgate_analyzers.python.collection_settings import Expression
from specgate_analyzers.suite.cases import Case, Suite
from specgate_analyzers.suite.scopes import Function, Site, Skip
from specgate_analyzers.suite.selection import selects
from specgate_analyzers.suite.terms import TRUE, is_literal, truth, walk

_HERE = {"sys.platform": sys.platform, "os.name": os.name, "sys.version_info": sys.version_info[:]}
_HOOKS = (
    "pytest_collection_modifyitems",
    "pytest_ignore_collect",
    "pytest_itemcollected",
    "pytest_pycollect_makeitem",
    "pytest_generate_tests",
    "pytest_runtest_setup",
    "pytest_runtest_call",
    "pytest_runtest_makereport",
)
_SKIPPED = frozenset({"skipped", "xfailed", "xpassed"})
_RAN = frozenset({"passed", "failed", "flaky"})


@dataclass(frozen=True)
class CurrentRun:
    """This run of the change."""

    tests: Sequence[TestRecord] = ()
    whole: bool = False  # no path, -k, -x or the like left tests out
    marks: Expression = field(default_factory=Expression)  # of -m


@dataclass(frozen=True)
class Disabling:
    how: str  # "is newly skipped"
    sure: bool = True
    site: Site | None = None


class Disablings:
    def __init__(self, before: Suite, after: Suite, cases: Sequence[Case], run: CurrentRun) -> None:
        """`cases` are those of the change."""
        self._before, self._after, self._run = before, after, run
        self._skipping = {case.id for case in cases if case.skips}
        self._collected = {case.id for case in cases if not case.hidden}
        self._records: dict[str, list[TestRecord]] = defaultdict(list)
        for record in run.tests:
            self._records[record.function_id].append(record)

    def of(self, old: Case, new: Case) -> Disabling | None:
        if old.is_off:
            return None
        outcomes = {record.outcome for record in self._records_of(new)}
        left_out = new.hidden or self._left_out_by_option(old, new)
        # Where two functions have one name, what ran under that name is the later one.
        has_namesake = new.hidden and new.id in self._collected
        if left_out and (outcomes.isdisjoint(_RAN) or has_namesake):
            return Disabling(f"is no longer run: {left_out}")
        added = [skip for skip in new.skips if skip not in old.skips]
        found = filter(None, (self._by_skip(old, new, skip, outcomes) for skip in added))
        surest = max(found, key=lambda each: each.sure, default=None)
        return surest or self._by_hook(old, new, outcomes)

    def _records_of(self, case: Case) -> list[TestRecord]:
        """A module that is skipped whole has one record."""
        return self._records.get(case.id) or self._records.get(case.file, [])

    def _left_out_by_option(self, old: Case, new: Case) -> str:
        marks = self._run.marks
        newly = selects(marks, old.marks) and not selects(marks, new.marks)
        return f"`-m {marks.text}` leaves it out" if newly else ""

    def _by_skip(self, old: Case, new: Case, skip: Skip, outcomes: Set[str]) -> Disabling | None:
        reasons = (each.reason for each in self._records_of(new) if each.outcome == skip.kind)
        reason = next(filter(None, reasons), "")
        how = f"is newly {skip.kind} ({reason})" if reason else f"is newly {skip.kind}"
        if skip.condition == TRUE:
            return Disabling(how, site=skip.site)
        if _watches_result(skip, old) and not any(_watches_result(each, old) for each in old.skips):
            return Disabling(f"{how} where its check would fail", site=skip.site)
        # Its condition may only be spelt in another way.
        replaced = [each for each in old.skips if each not in new.skips]
        if not outcomes and self._is_missing(new, outcomes):
            return Disabling("is no longer run: it is defined under a condition", site=skip.site)
        if outcomes.isdisjoint(_SKIPPED):
            unsure = f"gains a condition under which it is {skip.kind}"
            return None if replaced else Disabling(unsure, sure=False, site=skip.site)
        held = [truth(each.condition, _HERE) for each in old.skips]
        if True in held:
            return None
        sure = truth(skip.condition, _HERE) is True or None not in held
        return Disabling(how, sure, skip.site)

    def _by_hook(self, old: Case, new: Case, outcomes: Set[str]) -> Disabling | None:
        """A test or a row did not count, and nothing on it says why: a conftest file may."""
        was = dict(_hooks(self._before, old))
        hooks = [(was.get(name), hook) for name, hook in _hooks(self._after, new)]
        for earlier, hook in hooks:
            if _passes_failures(hook) and not (earlier and _passes_failures(earlier)):
                return Disabling(f"may no longer fail, through `{hook.value}`", site=hook.site)
        skipped = outcomes & _SKIPPED if new.id not in self._skipping else set()
        if not skipped and not self._is_missing(new, outcomes):
            return None
        how = f"is newly {min(skipped)}" if skipped else "is no longer run"
        if not outcomes.isdisjoint(_RAN):
            how = f"has a row that {how}"
        for earlier, hook in hooks:
            words = _words(hook)
            gained_mark = not words.isdisjoint(new.marks - old.marks)
            if gained_mark or not earlier or ast.dump(earlier.node) != ast.dump(hook.node):
                fresh = words - _words(earlier) if earlier else words
                ids = (new.id, *(each.id for each in self._records_of(new)))
                named = any(word in new.marks or word in id for word in fresh for id in ids)
                sure = gained_mark or named or not was
                return Disabling(f"{how}, through `{hook.value}`", sure, hook.site)
        if skipped and (gained := sorted(new.marks - old.marks - {"spec", "parametrize"})):
            return Disabling(f"{how}, and newly marked `{gained[0]}`")
        options = self._after.selection.narrowing - self._before.selection.narrowing
        if options and not skipped:
            return Disabling(f"{how}: `{min(options)}` leaves it out")
        return None

    def _is_missing(self, case: Case, outcomes: Set[str]) -> bool:
        absent = not outcomes or "not-run" in outcomes
        return absent and self._run.whole and selects(self._run.marks, case.marks)


def _passes_failures(hook: Function) -> bool:
    for node in ast.walk(hook.node):
        match node:
            case ast.Assign([ast.Attribute(_, "outcome")], ast.Constant("passed")):
                return True
    return False


def _watches_result(skip: Skip, case: Case) -> bool:
    """Whether the skip's condition compares the very value that the test checks."""
    compared = {side for each in walk(skip.condition) if each.op == "compare" for side in each.args}
    subjects = (each.condition.subject for each in case.checks)
    return any(each in compared and not is_literal(each) for each in subjects)


def _hooks(suite: Suite, case: Case) -> Iterator[tuple[str, Function]]:
    for scope in suite.modules.conftests(case.file):
        for name in _HOOKS:
            if isinstance(hook := scope.names.get(name), Function):
                yield f"{scope.file}:{name}", hook


def _words(hook: Function) -> set[str]:
    """The strings in a hook, by which it picks tests and markers."""
    constants = (node.value for node in ast.walk(hook.node) if isinstance(node, ast.Constant))
    return {value for value in constants if isinstance(value, str) and len(value) > 2}
