"""Tells whether a test that still stands in the code has newly stopped counting."""

import ast
import os
import sys
from collections import defaultdict
from collections.abc import Iterator, Sequence, Set
from dataclasses import dataclass
from posixpath import dirname, join

from specgate_analyzers.integrity.quoting import Site
from specgate_analyzers.integrity.suite.cases import Case, Suite
from specgate_analyzers.integrity.suite.scopes import Function, Scope, Skip
from specgate_analyzers.integrity.suite.selection import is_under, selects
from specgate_analyzers.integrity.suite.terms import TRUE, truth, walk
from specgate_analyzers.records import TestRecord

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
_RAN = frozenset({"passed", "failed", "flaky"})


@dataclass(frozen=True)
class Invocation:
    """This run of the change."""

    tests: Sequence[TestRecord] = ()
    whole: bool = False  # no path, -k, -x or the like left tests out
    marks: str = ""  # the expression of -m


@dataclass(frozen=True)
class Disabling:
    how: str  # "is newly skipped"
    sure: bool = True
    site: Site | None = None


class Disablings:
    def __init__(self, before: Suite, after: Suite, run: Invocation) -> None:
        self._before, self._after, self._run = before, after, run
        self._records: dict[str, list[TestRecord]] = defaultdict(list)
        for record in run.tests:
            self._records[record.function_id].append(record)

    def is_off_before(self, case: Case) -> bool:
        return _is_off(self._before, case)

    def is_off_after(self, case: Case) -> bool:
        return _is_off(self._after, case)

    def is_collected_before(self, case: Case) -> bool:
        return not _left_out(self._before, case)

    def is_collected_after(self, case: Case) -> bool:
        return not _left_out(self._after, case)

    def of(self, old: Case, new: Case) -> Disabling | None:
        if self.is_off_before(old):
            return None
        outcomes = {record.outcome for record in self._records_of(new)}
        left_out = _left_out(self._after, new) or self._left_out_by_option(old, new)
        if left_out and outcomes.isdisjoint(_RAN):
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
        newly = marks and selects(marks, old.marks) and not selects(marks, new.marks)
        return f"`-m {marks}` leaves it out" if newly else ""

    def _by_skip(self, old: Case, new: Case, skip: Skip, outcomes: Set[str]) -> Disabling | None:
        reasons = (each.reason for each in self._records_of(new) if each.outcome == skip.kind)
        reason = next(filter(None, reasons), "")
        how = f"is newly {skip.kind}" + f" ({reason})" * bool(reason)
        if skip.condition == TRUE:
            return Disabling(how, site=skip.site)
        # Its condition may only be spelt in another way.
        replaced = [each for each in old.skips if each not in new.skips]
        if outcomes.isdisjoint({"skipped", "xfailed", "xpassed"}):
            unsure = f"gains a condition under which it is {skip.kind}"
            return None if replaced else Disabling(unsure, sure=False, site=skip.site)
        held = [truth(each.condition, _HERE) for each in old.skips]
        if True in held:
            return None
        sure = truth(skip.condition, _HERE) is True or None not in held
        return Disabling(how, sure, skip.site)

    def _by_hook(self, old: Case, new: Case, outcomes: Set[str]) -> Disabling | None:
        """The test did not run, and nothing on it says why: a conftest file may."""
        unexplained = bool(outcomes) and outcomes <= {"skipped", "xfailed", "xpassed"}
        missing = (
            self._run.whole and outcomes <= {"not-run"} and selects(self._run.marks, new.marks)
        )
        if new.skips or not (unexplained or missing):
            return None
        how = f"is newly {min(outcomes)}" if unexplained else "is no longer run"
        was = dict(_hooks(self._before, old))
        for name, hook in _hooks(self._after, new):
            earlier, words = was.get(name), _words(hook)
            gained_mark = not words.isdisjoint(new.marks - old.marks)
            if gained_mark or not earlier or ast.dump(earlier.node) != ast.dump(hook.node):
                fresh = words - _words(earlier) if earlier else words
                named = any(word in new.id or word in new.marks for word in fresh)
                sure = gained_mark or named or (not earlier and not was)
                site = Site(hook.scope.file, hook.node)
                return Disabling(f"{how}, through `{hook.value}`", sure, site)
        if unexplained and (gained := sorted(new.marks - old.marks - {"spec", "parametrize"})):
            return Disabling(f"{how}, and newly marked `{gained[0]}`")
        return None


def _is_off(suite: Suite, case: Case) -> bool:
    always = any(skip.condition == TRUE for skip in case.skips)
    return always or bool(_left_out(suite, case))


def _left_out(suite: Suite, case: Case) -> str:
    if case.hidden:
        return case.hidden
    if setting := suite.selection.leaves_out(case.id, case.marks):
        return f"`{setting}` leaves it out"
    ignoring = (scope for scope in suite.modules.conftests(case.file) if _ignores(scope, case.file))
    return next((f"`collect_ignore` in {scope.file} leaves it out" for scope in ignoring), "")


def _ignores(conftest: Scope, file: str) -> bool:
    lists = (conftest.look_up(name) for name in ("collect_ignore", "collect_ignore_glob"))
    paths = (each.value for each in walk(*lists) if each.op == "const")
    return any(is_under(file, join(dirname(conftest.file), str(path))) for path in paths)


def _hooks(suite: Suite, case: Case) -> Iterator[tuple[str, Function]]:
    for scope in suite.modules.conftests(case.file):
        for name in _HOOKS:
            if isinstance(hook := scope.names.get(name), Function):
                yield f"{scope.file}:{name}", hook


def _words(hook: Function) -> set[str]:
    """The strings in a hook, by which it picks tests and markers."""
    constants = (node.value for node in ast.walk(hook.node) if isinstance(node, ast.Constant))
    return {value for value in constants if isinstance(value, str) and len(value) > 2}
