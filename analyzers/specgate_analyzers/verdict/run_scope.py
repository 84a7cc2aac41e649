"""What one run could see, so that a gap which it did not look for is not called gone."""

import shlex
from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property

from specgate_analyzers.core.baseline import Entry
from specgate_analyzers.core.rules import rule_named
from specgate_analyzers.core.settings import Waiver
from specgate_analyzers.python.sources import SourceTree


@dataclass(frozen=True)
class RunScope:
    tree: SourceTree
    command: str  # that repeats the run
    tier: str
    features: Collection[str]
    test_files: Collection[str]
    outcomes: Collection[str]  # of its tests and its criteria
    blocked: Collection[str | None]  # features; None stands for all

    @cached_property
    def _options(self) -> set[str]:
        return {
            word.removeprefix("--spec-").partition("=")[0] for word in shlex.split(self.command)
        }

    @cached_property
    def _kinds(self) -> set[str]:
        """The kinds of check that the run made in full."""
        options = self._options
        if None in self.blocked or "task" in options or {"not-run", "failed"} & {*self.outcomes}:
            return set()
        kinds = options & {"coverage", "lint", "base"}
        if "coverage" in options and options.isdisjoint({"feature", "path"}):
            kinds.add("every feature")
        # With a base the sensor aims at changed lines, so it plants other faults.
        if self.tier != "off" and options.isdisjoint({"base", "source"}):
            kinds |= {"sensor", self.tier}
        return kinds

    def finder_of(self, category: str, has_feature: bool) -> str:
        """The kind of check that a finding of this run came from."""
        by_lint = "lint" in self._options and not has_feature
        if category != "sensor" and (by_lint or "coverage" in self._options):
            return "lint" if by_lint else "coverage"
        return self.tier

    def covers(self, entry: Entry) -> bool:
        if entry.found_by not in self._kinds or entry.feature in self.blocked:
            return False
        file, is_test, _ = entry.subject.partition("::")
        if is_test and file not in self.test_files and (self.tree.root / file).exists():
            return False
        of_specs = bool(entry.feature) or entry.found_by == "coverage"
        return not of_specs or entry.feature in self.features or "every feature" in self._kinds

    def covers_waiver(self, waiver: Waiver) -> bool:
        category = rule_named(waiver.rule).category if waiver.rule else None
        needs = {"every feature"} if waiver.criterion else set()
        if waiver.mutant or category == "sensor":
            needs.add("sensor")
        elif category == "integrity" or waiver.rule == "stale-link":
            needs.add("base")
        usual = "lint" if category == "shallow" else "every feature"
        return (needs or {usual}) <= self._kinds
