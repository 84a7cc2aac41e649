"""Takes or refuses each fault of an answer. A refusal says what its author should change."""

import ast
import builtins
import symtable
import sys
import warnings
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from importlib.util import find_spec
from itertools import count

from specgate_analyzers.core.places import Place
from specgate_analyzers.faults.answers import AnswerEntry
from specgate_analyzers.faults.loading import CriterionKeys, load_faults
from specgate_analyzers.faults.matching import Text
from specgate_analyzers.faults.model import Fault, TextEdit, Unfit
from specgate_analyzers.faults.parsing import BadEntry, read_fault
from specgate_analyzers.faults.placing import Placer
from specgate_analyzers.mutants.model import Mutant
from specgate_analyzers.mutants.patches import spliced
from specgate_analyzers.python.imports import imported_names
from specgate_analyzers.python.syntax import statements

_MOST_CONTEXT = 24


@dataclass(frozen=True)
class Refusal:
    name: str
    place: Place
    reason: str


class Vetting:
    def __init__(self, placer: Placer) -> None:
        """Reads the faults that are already written, so a damaged file is refused at once."""
        self._placer = placer
        self._keys = CriterionKeys(placer.features)
        self._files = {feature.name: feature.faults_path for feature in placer.features}
        self._planted: dict[object, str] = {}
        self._named: dict[tuple[str, str], Fault] = {}
        self._replaceable: set[Fault] = set()
        self.accepted: list[Fault] = []
        for fault in load_faults(placer.tree, placer.features).faults:
            self._named[fault.place.file, fault.name] = fault
            if mutant := placer.place(fault).mutant:
                self._planted[self._effect(fault, mutant)] = fault.name
            else:
                self._replaceable.add(fault)

    def let_replace(self, criterion: str, name: str) -> None:
        """A stale fault gives way to an answer of its name. This lets another do so too."""
        if fault := self._named.get((self.file_of(criterion), name)):
            self._replaceable.add(fault)

    def file_of(self, criterion: str) -> str:
        return self._files[self._placer.criteria[criterion].feature]

    def vet(self, entries: Iterable[AnswerEntry], source: str, only: str = "") -> list[Refusal]:
        """Adds to `accepted`. `only` is the criterion that was asked about, if there is one."""
        refusals = []
        for entry in entries:
            place = Place(source, entry.line)
            try:
                if entry.problem:
                    raise Unfit(entry.problem)
                table = {"criterion": only, **entry.table} if only else entry.table
                self._accept(read_fault(table, place), only)
            except (Unfit, BadEntry) as error:
                refusals.append(Refusal(str(entry.table.get("name", "")), place, str(error)))
        return refusals

    def _accept(self, fault: Fault, only: str) -> None:
        fault = replace(fault, criterion=self._criterion(fault.criterion, only))
        if any("\ud800" <= sign <= "\udfff" for sign in _all_text(fault)):
            raise Unfit("it holds a broken Unicode character")
        mutant = self._placer.mutant(fault, anywhere=False)
        effect = self._effect(fault, mutant)
        if effect in self._planted:
            raise Unfit(
                f"it is a duplicate: the fault {self._planted[effect]} makes the same change"
            )
        self._check_names(mutant)
        self._check_imports(mutant)
        fault = replace(self._anchored(fault, effect), name=self._free_name(fault))
        self._planted[effect] = fault.name
        self._named[self.file_of(fault.criterion), fault.name] = fault
        self.accepted.append(fault)

    def _anchored(self, fault: Fault, effect: object) -> Fault:
        """An `old` that only its indent tells from another would not outlive a formatter."""
        wider = replace(fault, edits=tuple(map(self._widened, fault.edits)))
        with suppress(Unfit):
            if self._effect(wider, self._placer.mutant(wider, anywhere=False)) == effect:
                return wider
        return fault

    def _widened(self, edit: TextEdit) -> TextEdit:
        file, match = self._placer.targets.locate(edit, anywhere=False)
        code = self._placer.targets.text(file)
        if not match.exact:
            return edit
        above = code.text[: match.start].replace("\r\n", "\n").split("\n")
        below = code.text[match.end :].replace("\r\n", "\n").split("\n")
        for lines in range(_MOST_CONTEXT):
            # The first of each is the rest of the edit's own line.
            before = "\n".join(above[::-1][: (lines + 1) // 2][::-1])
            after = "\n".join(below[: lines // 2])
            if code.is_unique_in_any_layout(Text(before + edit.old + after, python=code.python)):
                return TextEdit(edit.file, before + edit.old + after, before + edit.new + after)
        return edit

    def _criterion(self, name: str, only: str) -> str:
        keys = self._keys.named(name)
        if only and only not in keys:
            raise Unfit(f"`criterion` must be {only!r}, which the brief is about; not {name!r}")
        if not keys:
            raise Unfit(f"no spec has the criterion {name!r}.{self._keys.hint(name)}")
        if len(keys) > 1 and not only:
            raise Unfit(f"several features have {name!r}: write {' or '.join(keys[:3])}")
        return only or keys[0]

    def _free_name(self, fault: Fault) -> str:
        """Authors who work apart choose the same names, which is no reason to refuse a fault."""
        file = self.file_of(fault.criterion)
        holder = self._named.get((file, fault.name))
        if holder is None or (holder in self._replaceable and holder.criterion == fault.criterion):
            return fault.name
        names = (f"{fault.name}-{number}" for number in count(2))
        return next(name for name in names if (file, name) not in self._named)

    def _effect(self, fault: Fault, mutant: Mutant) -> object:
        texts = spliced(self._placer.tree, mutant.splices)
        return fault.criterion, hash(tuple(sorted(texts.items())))

    def _check_names(self, mutant: Mutant) -> None:
        """Any test that runs an undefined name fails, which would pass for a catch."""
        tree = self._placer.tree
        for file, text in spliced(tree, mutant.splices).items():
            if not file.endswith(".py") or "import *" in text:
                continue
            if unknown := _undefined(text, file) - _undefined(tree.text(file), file):
                name = min(unknown)
                raise Unfit(
                    f"with it, {file} uses `{name}`, which is not defined or imported there"
                )

    def _check_imports(self, mutant: Mutant) -> None:
        """In a child process of the tests, a run could not tell such a failure from a catch."""
        tree = self._placer.tree
        for file, text in spliced(tree, mutant.splices).items():
            if not file.endswith(".py"):
                continue
            for name in sorted(_imported(ast.parse(text)) - _imported(tree.module(file))):
                if not (tree.imports.is_own(name) or name in sys.modules or find_spec(name)):
                    raise Unfit(f"it only breaks the import: there is no module `{name}`")


def _imported(module: ast.Module) -> set[str]:
    """The top names of its absolute imports."""
    imports = (n for n in statements(module.body) if isinstance(n, ast.Import | ast.ImportFrom))
    return {dotted.partition(".")[0] for n in imports for _, dotted in imported_names(n)} - {""}


def _all_text(fault: Fault) -> str:
    edits = "".join(edit.file + edit.old + edit.new for edit in fault.edits)
    return fault.name + fault.breaks + fault.why + edits


def _undefined(text: str, file: str) -> set[str]:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        module = symtable.symtable(text, file, "exec")
    used: set[str] = set()
    defined = set(vars(builtins))
    for table in _tables(module):
        for symbol in table.get_symbols():
            if table is module or symbol.is_global():
                is_bound = symbol.is_assigned() or symbol.is_imported() or symbol.is_namespace()
                (defined if is_bound else used).add(symbol.get_name())
    return {name for name in used - defined if not name.startswith("__")}


def _tables(table: symtable.SymbolTable) -> Iterator[symtable.SymbolTable]:
    yield table
    for child in table.get_children():
        yield from _tables(child)
