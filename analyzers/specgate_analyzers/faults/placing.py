"""Turns each written fault into a mutant of today's code, or says why it no longer applies."""

import ast
import warnings
from collections.abc import Iterable, Sequence
from hashlib import sha256
from itertools import islice, pairwise, product

from specgate_analyzers.core.errors import InputError
from specgate_analyzers.core.places import Place
from specgate_analyzers.core.text import line_of
from specgate_analyzers.faults.loading import load_faults
from specgate_analyzers.faults.matching import Text
from specgate_analyzers.faults.model import Fault, PlacedFault, TextEdit, Unfit, WrittenFaults
from specgate_analyzers.faults.quoting import is_quoted
from specgate_analyzers.faults.splicing import ways_to_splice
from specgate_analyzers.faults.statements import statement_lines
from specgate_analyzers.faults.targets import Targets, excerpt
from specgate_analyzers.mutants.model import WRITTEN, Aim, Mutant, Splice
from specgate_analyzers.mutants.patches import spliced
from specgate_analyzers.python.sources import SourceTree, UnreadableSource
from specgate_analyzers.specs.model import Criterion, Feature

_MOST_TRIES = 40


class Placer:
    def __init__(self, tree: SourceTree, features: Sequence[Feature]) -> None:
        self.tree, self.features = tree, features
        self.targets = Targets(tree, features)
        self.criteria = {each.key: each for feature in features for each in feature.criteria}

    def refuse_forbidden(self, faults: Iterable[Fault]) -> None:
        """A fault in a test would be caught at once, and show nothing."""
        for fault in faults:
            for edit in fault.edits:
                if objection := self.targets.objection(edit.file):
                    raise InputError(objection, fault.place.file, fault.place.line)

    def place(self, fault: Fault, *, of_base: bool = False) -> PlacedFault:
        try:
            mutant = self.mutant(fault, anywhere=True, of_base=of_base)
        except Unfit as unfit:
            return PlacedFault(fault, None, str(unfit), unfit.nearest, of_base=of_base)
        named = {self.tree.relative(edit.file) for edit in fault.edits}
        moved = any(splice.file not in named for splice in mutant.splices)
        return PlacedFault(fault, mutant, moved=moved, of_base=of_base)

    def mutant(self, fault: Fault, *, anywhere: bool, of_base: bool = False) -> Mutant:
        """Raises `Unfit`."""
        criterion = self.criteria[fault.criterion]
        self._check_words(fault, criterion)
        first, *further = self._splices(fault.edits, anywhere)
        # Waivers and baselines store this ID, so its recipe must never change.
        parts = [criterion.feature, fault.name, "base" if of_base else ""]
        return Mutant(
            id=sha256("\0".join(parts).encode("utf-8", "replace")).hexdigest()[:12],
            file=first.file,
            line=self._line(first),
            operator=WRITTEN,
            description=fault.why,
            start=first.start,
            end=first.end,
            replacement=first.replacement,
            statement=statement_lines(self.tree, first),
            aims=(Aim(criterion.key, "outcome", fault.breaks),),
            scope="linked",
            name=fault.name,
            further=tuple(further),
        )

    def _line(self, splice: Splice) -> int:
        text = self.tree.text(splice.file)
        old = text[splice.start : splice.end]
        blank = len(old) - len(old.lstrip()) if old.strip() else 0
        return line_of(text, splice.start + blank)

    def _check_words(self, fault: Fault, criterion: Criterion) -> None:
        if is_quoted(criterion, fault.breaks):
            return
        reason = f'the words "{fault.breaks}" are not in {criterion.id}'
        siblings = (each for each in self.criteria.values() if each.feature == criterion.feature)
        holders = [each.id for each in siblings if is_quoted(each, fault.breaks)]
        if len(holders) == 1:
            reason += f"; they stand in {holders[0]}"
        raise Unfit(reason, Place(criterion.file, criterion.line, criterion.text))

    def _splices(self, edits: Sequence[TextEdit], anywhere: bool) -> tuple[Splice, ...]:
        ways = []
        for edit in edits:
            if objection := self.targets.objection(edit.file):
                raise Unfit(objection)
            file, match = self.targets.locate(edit, anywhere=anywhere)
            code = self.targets.text(file)
            ways.append(
                ways_to_splice(file, code, match, Text(edit.old, python=code.python), edit.new)
            )
        # The likeliest way nearly always fits, and the others cost a reading of the whole file.
        likeliest = [list(islice(each, 1)) for each in ways]
        try:
            return self._first_that_fits(likeliest, edits)
        except Unfit as unfit:
            others = [[*dict.fromkeys((*a, *b))] for a, b in zip(likeliest, ways, strict=True)]
            try:
                return self._first_that_fits(others, edits)
            except Unfit:
                raise unfit from None

    def _first_that_fits(
        self, ways: Sequence[Sequence[Splice]], edits: Sequence[TextEdit]
    ) -> tuple[Splice, ...]:
        problem = f"the code round {excerpt(edits[0].old)} has other parentheses"
        for splices in islice(product(*ways), _MOST_TRIES):
            if not (problem := self._problem(splices)):
                return tuple(each for each in splices if each.replacement or each.start < each.end)
        raise Unfit(problem)

    def _problem(self, splices: Sequence[Splice]) -> str:
        for one, other in pairwise(sorted(splices)):
            if one.file == other.file and (one.end > other.start or one.start == other.start):
                return f"two of its edits overlap in {one.file}"
        changes = False
        for file, text in spliced(self.tree, splices).items():
            if not file.endswith(".py"):
                changes = changes or text != self.tree.text(file)
                continue
            try:
                with warnings.catch_warnings():
                    warnings.simplefilter("ignore")
                    compile(text, file, "exec", dont_inherit=True)
                    changes = changes or self._changes_code(file, text, splices)
            except SyntaxError as error:
                return f"with it, {file} does not compile: {error.msg}, on line {error.lineno}"
            except (ValueError, RecursionError, MemoryError, UnreadableSource) as error:
                return f"with it, {file} does not compile: {error}"
        return "" if changes else "it changes nothing but comments or layout"

    def _changes_code(self, file: str, text: str, splices: Sequence[Splice]) -> bool:
        before = self.tree.text(file)
        own = [each for each in splices if each.file == file]
        if len(own) == 1:
            # Comparing whole trees is slow, and other letters outside a comment are other code.
            old, new = before[own[0].start : own[0].end], own[0].replacement
            line = before[before.rfind("\n", 0, own[0].start) + 1 : own[0].start]
            if "#" not in line + old + new and _letters(old) != _letters(new):
                return True
        return ast.dump(ast.parse(text)) != ast.dump(self.tree.module(file))


def prepare_faults(placer: Placer, judged: Sequence[Feature]) -> WrittenFaults:
    """`judged` may be narrowed to some tasks, so IDs are looked up among the placer's features."""
    paths = {feature.faults_path for feature in judged}
    found = load_faults(placer.tree, [f for f in placer.features if f.faults_path in paths])
    placer.refuse_forbidden(found.faults)
    keys = {each.key for feature in judged for each in feature.criteria if not each.deferred}
    return WrittenFaults(
        placed=tuple(placer.place(fault) for fault in found.faults if fault.criterion in keys),
        harmless=tuple(ruling for ruling in found.harmless if ruling.criterion in keys),
    )


def _letters(code: str) -> list[str]:
    return list(filter(str.isalnum, code))
