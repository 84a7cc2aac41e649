"""The tests that a change touches, before and after, and what became of each."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import cached_property

from specgate_analyzers.changes.change import Change
from specgate_analyzers.changes.weakening.disabling import CurrentRun, Disablings
from specgate_analyzers.changes.weakening.matching import CaseFate, follow_checks
from specgate_analyzers.changes.weakening.pairing import pair_cases
from specgate_analyzers.changes.weakening.project_names import ProjectNames
from specgate_analyzers.core.records import file_of
from specgate_analyzers.suite.cases import Case, Suite
from specgate_analyzers.suite.modules import Modules

_LONG = 4  # checks


class SuiteChange:
    def __init__(self, change: Change, helpers: Sequence[str], run: CurrentRun) -> None:
        self.change, self._run = change, run
        ran = {file_of(test.id) for test in run.tests if test.outcome != "not-run"}
        old = Suite(Modules(change.before, helpers, change.after), ran)
        new = self._new = Suite(Modules(change.after, helpers, change.before), ran)
        files = sorted(_affected(change, old, new))
        olds = [file for file in files if old.selection.takes_file(file)]
        # A module that `python_files` stopped taking still holds its tests.
        news = sorted({*olds, *filter(new.selection.takes_file, files)})
        before, self.after = _cases(old, olds), _cases(new, news)
        # A module that no longer parses is a collection error, not a hundred deleted tests.
        broken = {file for file in new.modules.unreadable if new.selection.takes_file(file)}
        self.before = [case for case in before if case.file not in broken]
        self.disablings = Disablings(old, new, self.after, run)

    @cached_property
    def fates(self) -> list[CaseFate]:
        disabled = {case for case in self.after if case.is_off}
        pairs = pair_cases(self.before, self.after)
        return follow_checks(self.before, self.after, pairs, disabled, ProjectNames(self.change))

    @cached_property
    def arrivals(self) -> list[Case]:
        """One case of each test function that is new, and not another's successor."""
        known = {case.id for fate in self.fates for case in (fate.old, fate.new) if case}
        return list({case.id: case for case in self.after if case.id not in known}.values())

    def may_be_rewritten(self, old: Case) -> bool:
        """Whether new tests of the same code stand in its file, with some cause for a rewrite."""
        names = {word for word in old.words if word.op != "const"}
        alike = (c for c in self._unclaimed[old.file] if 3 * len(names & c.words) >= len(names))
        cause = self.change.touches_code or len(old.checks) >= _LONG
        return cause and 2 * sum(len(case.checks) for case in alike) >= max(len(old.checks), 1)

    def became_a_copy(self, fate: CaseFate) -> bool:
        """Whether its successor does just what another test did and does."""
        new = fate.new
        if not new or not new.checks or new.behaviour == fate.old.behaviour:
            return False
        was, now = self._behaviours
        return 0 < was[new.behaviour] < now[new.behaviour]

    @cached_property
    def _behaviours(self) -> list[Counter[object]]:
        return [Counter(case.behaviour for case in side) for side in (self.before, self.after)]

    def runs_fewer_rows(self, old: Case, new: Case) -> bool:
        ran = sum(test.function_id == new.id for test in self._run.tests)
        return self._run.whole and ran < sum(case.id == old.id for case in self.before)

    @cached_property
    def _unclaimed(self) -> dict[str, list[Case]]:
        """By file, the running cases of functions that the base did not have."""
        known, found = {case.id for case in self.before}, defaultdict(list)
        for case in self.after:
            if case.id not in known and not case.is_off:
                found[case.file].append(case)
        return found

    @property
    def may_run_less(self) -> bool:
        return any(
            not fate.new
            or fate.new.behaviour != fate.old.behaviour
            or self.disablings.of(fate.old, fate.new)
            for fate in self.fates
        )

    @property
    def counts(self) -> tuple[int, int]:
        """Tests before and after. Only the change ran, so the difference is read from source."""
        was = sum(c.weight for c in self.before if not c.hidden)
        now = sum(c.weight for c in self.after if not c.hidden)
        after = len(self._run.tests)
        if not self._run.whole:
            known = {test.function_id for test in self._run.tests}
            weights = Counter({test.id: 1 for test in self._new.collector.tests()})
            weights |= Counter(case.id for case in self.after)
            after += sum(weight for test, weight in weights.items() if test not in known)
        return max(after - now + was, 0), after


def _cases(suite: Suite, files: Sequence[str]) -> list[Case]:
    return [
        case for file in files if file in suite.tree.imports.known for case in suite.cases(file)
    ]


def _affected(change: Change, old: Suite, new: Suite) -> set[str]:
    """The changed test code, and all that depends on it."""
    every = set(old.tree.python_files) | change.added
    if old.tree.collection != new.tree.collection:
        return every
    affected = set(filter(new.modules.follows, change.files))
    waiting = sorted(affected)
    while waiting:
        file = waiting.pop()
        users = {user for side in (old, new) for user in side.tree.imports.importers(file)}
        folder, _, name = file.rpartition("/")
        if name == "conftest.py":
            users.update(each for each in every if not folder or each.startswith(f"{folder}/"))
        users = {
            each for each in users if each.endswith("/__init__.py") or new.modules.follows(each)
        }
        waiting += users - affected
        affected |= users
    return affected & every
