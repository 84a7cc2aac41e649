"""What each test does and checks, read from its source: one case a parametrize row."""

from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, reduce
from itertools import product
from math import prod

from specgate_analyzers.core.records import NodeId, file_of
from specgate_analyzers.suite import folding
from specgate_analyzers.suite.collector import Collector, StaticTest
from specgate_analyzers.suite.execution import StaticCheck, skip_of
from specgate_analyzers.suite.fixtures import Fixtures, Setup, fixtures_of
from specgate_analyzers.suite.modules import Modules
from specgate_analyzers.suite.scopes import Class, Scope, Site, Skip
from specgate_analyzers.suite.terms import (
    FALSE,
    NONE,
    TRUE,
    Term,
    const,
    elements,
    negation,
    sequence,
    unordered,
    walk,
)

Mark = tuple[Term, Site]
_MOST_ROWS = 400  # of a product of parametrize marks; past it, each mark is taken by itself


@dataclass(frozen=True, eq=False)
class Case:
    id: str  # the node ID without a row
    site: Site  # the function
    rows_site: Site  # its first parametrize mark, if it has one
    row: tuple[Term, ...]
    checks: tuple[StaticCheck, ...]
    history: Term  # all that it does, apart from checking
    calls: tuple[Term, ...]
    unpacked: tuple[StaticCheck, ...]  # these may stand for an old check, and may go unnoticed
    skips: tuple[Skip, ...]
    marks: frozenset[str]
    hidden: str = ""  # why pytest does not collect it
    weight: int = 1  # how many of pytest's tests it stands for

    @property
    def file(self) -> str:
        return file_of(self.id)

    @property
    def name(self) -> str:
        return NodeId.parse(self.id).name

    @property
    def is_off(self) -> bool:
        return bool(self.hidden) or any(skip.condition == TRUE for skip in self.skips)

    @cached_property
    def behaviour(self) -> tuple[frozenset[StaticCheck], Term]:
        return frozenset(self.checks), self.history

    @cached_property
    def words(self) -> frozenset[Term]:
        """The values and names that it uses, by which a renamed test is known again."""
        found = (each.condition for each in self.checks)
        terms = walk(
            self.history, *(part for each in found for part in (each.subject, each.expected))
        )
        return frozenset(
            const(term.name) if term.op == "attr" else term
            for term in terms
            if term.op in ("const", "ref", "attr") and term != NONE
        )


@dataclass(frozen=True)
class _Row:
    values: dict[str, Term]
    marks: tuple[Mark, ...] = ()


@dataclass(frozen=True)
class _Holder:
    """A module or class, with what it passes on to the tests in it."""

    marks: tuple[Mark, ...]
    fixtures: Fixtures
    skips: tuple[Skip, ...]


class Suite:
    def __init__(self, modules: Modules, ran: Container[str] = ()) -> None:
        """`ran` has the modules that this run came to, whatever pytest's settings say of them."""
        self.tree, self.modules, self._ran = modules.tree, modules, ran
        self.collector = Collector(self.tree, modules)
        self.selection = self.collector.selection

    def cases(self, file: str) -> list[Case]:
        scope = self.modules.scope(file)
        above = list(self.modules.conftests(file))
        fixtures: Fixtures = {}
        for each in (*reversed(above), scope):
            fixtures = fixtures_of(each.names, fixtures)
        skips = tuple(skip for each in (scope, *above) for skip in each.skips)
        module = _Holder(_own_marks(scope), fixtures, skips)
        left_out = self._left_out(file)
        cases: list[Case] = []
        for test in self.collector.functions_in(file):
            if test.named:
                holder = reduce(_enter, test.classes, module)
                cases += self._rows(holder, test, test.hidden or left_out)
        return cases

    def _left_out(self, file: str) -> str:
        if file in self._ran:
            return ""
        if conftest := self.collector.ignoring_conftest(file):
            return f"`collect_ignore` in {conftest} leaves it out"
        return _blame(self.selection.leaves_out_file(file))

    def _rows(self, holder: _Holder, test: StaticTest, hidden: str) -> Iterator[Case]:
        function, site = test.function, test.function.site
        marks = (*function.decorators, *holder.marks)
        owner = test.classes[-1] if test.classes else None
        plan = Setup(self.modules, holder.fixtures, owner, function, [m for m, _ in marks])
        axes = [_axis(*mark) for mark in marks if mark[0].calls("parametrize")]
        given = {name for axis in axes for row in axis for name in row.values}
        axes += [_listed([key], values, site) for key, values in plan.fixture_params(without=given)]
        rows = list(_combined(axes))
        total = prod(map(len, axes))
        for number, row in enumerate(rows):
            found = plan.run(row.values)
            every = (*marks, *row.marks)
            marked = list(filter(None, (skip_of(*mark) for mark in every)))
            marked += (Skip("skipped", negation(guard), site) for guard in function.guards)
            names = frozenset(mark.name for mark, _ in every if _is_marker(mark))
            yield Case(
                id=test.id,
                site=site,
                rows_site=next((at for mark, at in marks if mark.calls("parametrize")), site),
                row=tuple(row.values.values()),
                checks=tuple(dict.fromkeys(found.checks)),
                history=found.history,
                calls=tuple(found.calls),
                unpacked=tuple(found.unpacked),
                skips=tuple(dict.fromkeys((*holder.skips, *marked, *found.skips))),
                marks=names,
                hidden=hidden or _blame(self.selection.leaves_out_test(test.id, names)),
                weight=1 if number else total - len(rows) + 1,
            )


def _blame(setting: str) -> str:
    return f"`{setting}` leaves it out" if setting else ""


def _is_marker(term: Term) -> bool:
    return "mark." in (term.args[0] if term.op == "call" else term).origin


def _own_marks(scope: Scope) -> tuple[Mark, ...]:
    marks, site = scope.names.get("pytestmark"), scope.sites.get("pytestmark")
    if not marks or not site:
        return ()
    listed = elements(marks)
    return tuple((mark, site) for mark in ((marks,) if listed is None else listed))


def _enter(outer: _Holder, cls: Class) -> _Holder:
    own = (mark for each in cls.lineage() for mark in (*each.decorators, *_own_marks(each.scope)))
    fixtures = fixtures_of(cls.members(), outer.fixtures, in_class=True)
    return _Holder((*own, *outer.marks), fixtures, outer.skips)


def _axis(mark: Term, site: Site) -> list[_Row]:
    declared = mark.argument(0, "argnames") or NONE
    names = [str(each.value) for each in elements(declared) or ()]
    values = mark.argument(1, "argvalues") or NONE
    wrapped = bool(names)  # with a list of names, even a single value stands in a tuple
    if not names:
        names = [each.strip() for each in str(declared.value).split(",") if each.strip()]
    indirect = mark.keywords.get("indirect", FALSE)
    through = {each.value for each in elements(indirect) or ()}
    if not through and indirect != FALSE:
        through = set(names)
    keys = [f"{name}.param" if name in through else name for name in names]
    return _listed(keys, values, site, wrapped)


def _listed(names: Sequence[str], values: Term, site: Site, wrapped: bool = False) -> list[_Row]:
    listed = elements(values)
    rows = []
    for value in (Term("each", [values]),) if listed is None else listed:
        marks: tuple[Term, ...] = ()
        if value.op == "call" and value.args[0].origin == "pytest.param":
            given = value.keywords.get("marks", unordered([]))
            marks = (given,) if (several := elements(given)) is None else several
            value = sequence(value.positional)
        elif len(names) == 1 and not (wrapped and value.op == "seq" and len(value.args) == 1):
            value = sequence([value])
        cells = {name: folding.item(value, const(n)) for n, name in enumerate(names)}
        rows.append(_Row(cells, tuple((mark, site) for mark in marks)))
    return rows


def _combined(axes: list[list[_Row]]) -> Iterator[_Row]:
    if prod(map(len, axes)) <= _MOST_ROWS or len(axes) == 1:
        for rows in product(*axes):
            values = {name: value for row in rows for name, value in row.values.items()}
            yield _Row(values, tuple(mark for row in rows for mark in row.marks))
        return
    names = (name for axis in axes for name in axis[0].values)
    others = {name: Term("parameter", value=n) for n, name in enumerate(names)}
    yield from (_Row(others | row.values, row.marks) for axis in axes for row in axis)
