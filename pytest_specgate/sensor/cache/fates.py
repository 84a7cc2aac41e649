"""Keeps in the ledger what each list of tests made of each mutant."""

from collections.abc import Iterable
from dataclasses import asdict
from functools import cache

from pytest_specgate.sensor.cache.inputs import digest
from pytest_specgate.sensor.cache.ledger import Basis, Ledger
from pytest_specgate.sensor.cache.outlines import functions_by_line
from pytest_specgate.sensor.cache.stored import load_observation
from pytest_specgate.sensor.campaign.fates import Fate
from pytest_specgate.sensor.campaign.rivals import observing_aims
from specgate_analyzers.mutants.model import WRITTEN, Mutant
from specgate_analyzers.python.sources import SourceTree

Tests = tuple[str, ...] | None  # None: the whole suite


class FateBook:
    def __init__(self, ledger: Ledger, tree: SourceTree) -> None:
        self._ledger, self._tree = ledger, tree
        self._functions_by_line = cache(lambda file: functions_by_line(tree, file))

    def recall(
        self, mutant: Mutant, tests: Tests, criterion: str = ""
    ) -> tuple[Fate, Basis] | None:
        entry = self._ledger.get(self._name(mutant, tests, criterion))
        if entry is None:
            return None
        fields = dict(entry.value)
        if "observation" in fields:
            fields["observation"] = load_observation(fields["observation"])
        for file, lines in entry.lines.get("caught at", {}).items():
            fields["caught_at"] = (file, lines[0]) if lines else None
        return Fate(**fields), entry.basis

    def record(
        self,
        mutant: Mutant,
        tests: Tests,
        criterion: str,
        fate: Fate,
        basis: Iterable[frozenset[str]],
    ) -> Basis:
        if fate.status == "unmeasured":
            return ()
        fields = {name: value for name, value in vars(fate).items() if value}
        if fate.observation:
            fields["observation"] = asdict(fate.observation)
        lines = {}
        if place := fields.pop("caught_at", None):
            lines["caught at"] = {place[0]: [place[1]]}
        name = self._name(mutant, tests, criterion)
        entry = self._ledger.put(name, fields, (*basis, self._changed_code(mutant)), lines)
        self._ledger.save_now_and_then()
        return entry.basis

    def forget(self, mutant: Mutant) -> None:
        self._ledger.drop(self._name(mutant, None, ""))

    def _name(self, mutant: Mutant, tests: Tests, criterion: str) -> str:
        """It holds no offset, so that it stays the same when the code around a mutant moves."""
        edits = []
        for splice in mutant.splices:
            text = self._tree.text(splice.file)
            old = text[splice.start : splice.end]
            # The ID of a derived mutant tells it from its like; that of a written one does not.
            place = text[: splice.start].split()[-12:] if mutant.operator == WRITTEN else ()
            edits.append((splice.file, old.split(), splice.replacement, place))
        observed = bool(observing_aims(mutant, criterion))
        return digest(mutant.id, edits, tests, criterion, observed)

    def _changed_code(self, mutant: Mutant) -> frozenset[str]:
        """The tests need not have run it: a mutant can keep them from getting there."""
        records = set()
        for splice in mutant.splices:
            file = splice.file
            if not file.endswith(".py"):
                records.add(f"file:{file}")
            elif mutant.further or mutant.operator == WRITTEN:
                text = self._tree.text(file)
                first, last = (text.count("\n", 0, at) + 1 for at in (splice.start, splice.end))
                records.update(self._holding(file, first, last))
            else:
                records.update(self._holding(file, *mutant.statement))
        return frozenset(records)

    def _holding(self, file: str, first: int, last: int) -> set[str]:
        functions = self._functions_by_line(file)
        lines = range(first, last + 1)
        return {f"top:{file}", *(f"def:{file}::{functions[n]}" for n in lines if n in functions)}
