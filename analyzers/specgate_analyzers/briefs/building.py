"""Puts a brief together, within its size."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache, cached_property

from specgate_analyzers.briefs.choosing import Chooser, test_definitions
from specgate_analyzers.briefs.context import parent_of, siblings_of
from specgate_analyzers.briefs.definitions import Definition, Definitions
from specgate_analyzers.briefs.markdown import brief_as_markdown
from specgate_analyzers.briefs.model import Brief, Excerpt, Line
from specgate_analyzers.faults.model import WrittenFaults
from specgate_analyzers.faults.targets import Targets
from specgate_analyzers.judgement.model import Judgement
from specgate_analyzers.mutants.model import Lines, Survey
from specgate_analyzers.python.sources import SourceTree
from specgate_analyzers.specs.decoding import read_spec_text
from specgate_analyzers.specs.model import Feature

USUAL_SIZE = 40_000  # characters
_ROOM_FOR_LISTS = 2500  # of what was cut, and of what is not run
_LINE_COST, _PIECE_COST = 3, 40  # a line's mark and end; a file's heading or the mark of a gap


class Briefs:
    def __init__(
        self,
        targets: Targets,
        may_show: Callable[[str], bool],
        survey: Survey,
        faults: WrittenFaults,
    ) -> None:
        self._tree: SourceTree = targets.tree
        self._may_show = may_show
        files = [f for f in self._tree.files if may_show(f) and not targets.objection(f)]
        self._code = Definitions(self._tree, files)
        self._chooser = Chooser(self._code, survey)
        self._faults = {(p.fault.criterion, p.fault.name): p.fault for p in faults.placed}
        self._spec_text = cache(lambda file: read_spec_text(self._tree, file))

    def brief(self, feature: Feature, judgement: Judgement, size: int, *, tests: bool) -> Brief:
        criterion = judgement.criterion
        written = []
        for challenge in judgement.challenges:
            fault = self._faults[criterion.key, challenge.name]
            if all(map(self._may_show, (fault.place.file, *(e.file for e in fault.edits)))):
                written.append((fault, challenge))
        bare = Brief(
            criterion=criterion,
            promises=tuple(promise.text for promise in judgement.outcome.promises),
            parent=parent_of(criterion, feature, self._spec_text(criterion.file)),
            siblings=siblings_of(criterion, feature),
            code=(),
            not_run=(),
            written=tuple(written),
            tests=(),
            cut=(),
        )
        room = size - len(brief_as_markdown(bare)) - _ROOM_FOR_LISTS
        test_page = _Page(self._tests, room // 3) if tests else _Page(self._code, 0)
        if tests:
            test_page.fill(test_definitions(self._tests, judgement.tests))
        page = _Page(self._code, room - test_page.used)
        page.fill(self._chooser.in_order(judgement))
        run = self._chooser.lines_run(judgement)
        functions = (each for each in page.shown if each.kind == "function")
        return replace(
            bare,
            code=page.excerpts(run),
            not_run=tuple(f.label for f in functions if run.get(f.file, set()).isdisjoint(f.body)),
            tests=test_page.excerpts({}),
            cut=tuple(each.label for each in (*page.cut, *test_page.cut)),
        )

    @cached_property
    def _tests(self) -> Definitions:
        return Definitions(self._tree, filter(self._may_show, self._tree.test_code))


class _Page:
    """Takes whole definitions while there is room."""

    def __init__(self, code: Definitions, room: int) -> None:
        self._code, self._room = code, room
        self._lines: dict[str, set[int]] = defaultdict(set)
        self._text = cache(code.lines_of)
        self.used = 0
        self.shown: list[Definition] = []
        self.cut: list[Definition] = []

    def fill(self, definitions: Sequence[Definition]) -> None:
        for definition in definitions:
            file = definition.file
            # The imports tell the author which names a fault may use.
            lines = {*definition.lines, *self._code.import_lines(file)}
            if definition.owner:
                lines.update(definition.owner.lines)
            cost = _PIECE_COST if self._lines[file] else 2 * _PIECE_COST + len(file)
            for line in lines - self._lines[file]:
                cost += len(self._text(file)[line - 1]) + _LINE_COST
            if self.used + cost <= self._room:
                self.used += cost
                self._lines[file] |= lines
                self.shown.append(definition)
            else:
                self.cut.append(definition)

    def excerpts(self, run: Lines) -> tuple[Excerpt, ...]:
        excerpts = []
        for file in dict.fromkeys(each.file for each in self.shown):
            text, reached = self._text(file), run.get(file, frozenset())
            lines = (Line(n, text[n - 1], n in reached) for n in self._with_blanks(file))
            excerpts.append(Excerpt(file, tuple(lines)))
        return tuple(excerpts)

    def _with_blanks(self, file: str) -> list[int]:
        """The lines of a file, and the blank ones that alone part two of them."""
        numbers: list[int] = []
        for number in sorted(self._lines[file]):
            between = range(numbers[-1] + 1, number) if numbers else range(0)
            if len(between) <= 2 and not any(self._text(file)[n - 1].strip() for n in between):
                numbers.extend(between)
            numbers.append(number)
        return numbers
