"""A module's tests as pytest would collect them: one case a parametrize row."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import product
from math import prod
from posixpath import dirname, join

from specgate_analyzers.python.sources import SourceTree
from specgate_analyzers.suite import folding
from specgate_analyzers.suite.execution import Check, skip_of
from specgate_analyzers.suite.fixtures import Fixtures, Setup, fixtures_of
from specgate_analyzers.suite.modules import Modules
from specgate_analyzers.suite.scopes import Class, Function, Scope, Site, Skip
from specgate_analyzers.suite.selection import Selection, is_under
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
    checks: tuple[Check, ...]
    history: Term  # all that it does, apart from checking
    calls: tuple[Term, ...]
    unpacked: tuple[Check, ...]  # these may stand for an old check, and may go unnoticed
    skips: tuple[Skip, ...]
    marks: frozenset[str]
    hidden: str = ""  # why pytest does not collect it
    weight: int = 1  # how many of pytest's tests it stands for

    @property
    def file(self) -> str:
        return self.id.partition("::")[0]

    @property
    def name(self) -> str:
        return self.id.rpartition("::")[2]

    @property
    def is_off(self) -> bool:
        return bool(self.hidden) or any(skip.condition == TRUE for skip in self.skips)

    @cached_property
    def behaviour(self) -> tuple[frozenset[Check], Term]:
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

    id: str
    marks: tuple[Mark, ...]
    fixtures: Fixtures
    skips: tuple[Skip, ...]
    of: Class | None = None
    hidden: str = ""


class Suite:
    def __init__(self, tree: SourceTree, helpers: Sequence[str] = ()) -> None:
        self.tree, self.modules, self.selection = tree, Modules(tree, helpers), Selection(tree)

    def cases(self, file: str) -> list[Case]:
        scope = self.modules.scope(file)
        above = list(self.modules.conftests(file))
        fixtures: Fixtures = {}
        for each in (*reversed(above), scope):
            fixtures = fixtures_of(each.names, fixtures)
        skips = tuple(skip for each in (scope, *above) for skip in each.skips)
        hidden = "its module sets `__test__ = False`" * (scope.names.get("__test__") == FALSE)
        if ignoring := next((each for each in above if _ignores(each, file)), None):
            hidden = f"`collect_ignore` in {ignoring.file} leaves it out"
        holder = _Holder(file, _own_marks(scope), fixtures, skips, hidden=hidden)
        return list(self._members(holder, scope.names, scope))

    def _members(self, holder: _Holder, names: dict[str, Term], scope: Scope) -> Iterator[Case]:
        def takes(name: str) -> bool:
            in_test_case = holder.of is not None and _is_test_case(holder.of)
            return name.startswith("test") if in_test_case else self.selection.takes_function(name)

        shadowed = ((each.value, each) for each in scope.shadowed)
        for name, member in (*names.items(), *shadowed):
            if isinstance(member, Class) and name not in holder.id.split("::"):
                if _is_test_case(member) or self.selection.takes_class(name):
                    inner = _enter(holder, name, member)
                    yield from self._members(inner, member.members(), member.scope)
            elif isinstance(member, Function) and not member.decorator("fixture") and takes(name):
                hidden = "a later function has its name" * (names.get(name) is not member)
                hidden = hidden or "it sets `__test__ = False`" * member.opted_out or holder.hidden
                yield from self._rows(replace(holder, hidden=hidden), name, member)

    def _rows(self, holder: _Holder, name: str, function: Function) -> Iterator[Case]:
        marks = (*function.decorators, *holder.marks)
        site, id = function.site, f"{holder.id}::{name}"
        plan = Setup(self.modules, holder.fixtures, holder.of, function, [m for m, _ in marks])
        axes = [_axis(*mark) for mark in marks if mark[0].calls("parametrize")]
        given = {name for axis in axes for row in axis for name in row.values}
        axes += [_listed([key], values, site) for key, values in plan.fixture_params(without=given)]
        rows = list(_combined(axes))
        total = prod(map(len, axes))
        for number, row in enumerate(rows):
            walk = plan.run(row.values)
            every = (*marks, *row.marks)
            marked = list(filter(None, (skip_of(*mark) for mark in every)))
            marked += (Skip("skipped", negation(guard), site) for guard in function.guards)
            names = frozenset(mark.name for mark, _ in every if _is_marker(mark))
            setting = self.selection.leaves_out(id, names)
            yield Case(
                id=id,
                site=site,
                rows_site=next((at for mark, at in marks if mark.calls("parametrize")), site),
                row=tuple(row.values.values()),
                checks=tuple(dict.fromkeys(walk.checks)),
                history=walk.history,
                calls=tuple(walk.calls),
                unpacked=tuple(walk.unpacked),
                skips=tuple(dict.fromkeys((*holder.skips, *marked, *walk.skips))),
                marks=names,
                hidden=holder.hidden or f"`{setting}` leaves it out" * bool(setting),
                weight=1 if number else total - len(rows) + 1,
            )


def _ignores(conftest: Scope, file: str) -> bool:
    lists = (conftest.look_up(name) for name in ("collect_ignore", "collect_ignore_glob"))
    paths = (each.value for each in walk(*lists) if each.op == "const")
    return any(is_under(file, join(dirname(conftest.file), str(path))) for path in paths)


def _is_marker(term: Term) -> bool:
    return "mark." in (term.args[0] if term.op == "call" else term).origin


def _is_test_case(of: Class) -> bool:
    return any(base.name.endswith("TestCase") for each in of.lineage() for base in each.args)


def _own_marks(scope: Scope) -> tuple[Mark, ...]:
    marks, site = scope.names.get("pytestmark"), scope.sites.get("pytestmark")
    if not marks or not site:
        return ()
    listed = elements(marks)
    return tuple((mark, site) for mark in ((marks,) if listed is None else listed))


def _enter(holder: _Holder, name: str, of: Class) -> _Holder:
    members, hidden = of.members(), holder.hidden
    if members.get("__test__") == FALSE:
        hidden = "its class sets `__test__ = False`"
    elif not _is_test_case(of) and not {"__init__", "__new__"}.isdisjoint(members):
        hidden = "its class has a constructor"
    own = (mark for each in of.lineage() for mark in (*each.decorators, *_own_marks(each.scope)))
    return replace(
        holder,
        id=f"{holder.id}::{name}",
        marks=(*own, *holder.marks),
        fixtures=fixtures_of(members, holder.fixtures, in_class=True),
        of=of,
        hidden=hidden,
    )


def _axis(mark: Term, site: Site) -> list[_Row]:
    declared = mark.argument(0, "argnames") or NONE
    names = [str(each.value) for each in elements(declared) or ()]
    values = mark.argument(1, "argvalues") or NONE
    if bare := not names:
        names = [each.strip() for each in str(declared.value).split(",") if each.strip()]
    indirect = mark.keywords.get("indirect", FALSE)
    through = {each.value for each in elements(indirect) or ()} or set(names * (indirect != FALSE))
    keys = [f"{name}.param" if name in through else name for name in names]
    return _listed(keys, values, site, wrapped=not bare)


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
