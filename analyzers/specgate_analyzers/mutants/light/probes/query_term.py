"""A query or a filter loses a term, and lets through what the criterion leaves out."""

import ast
from collections.abc import Iterator
from dataclasses import dataclass

from specgate_analyzers.mutants.light.attack import Attack, attack, by_name, quoted
from specgate_analyzers.mutants.light.codebase import InFile
from specgate_analyzers.mutants.light.guards import Guard, guards_of, reads
from specgate_analyzers.mutants.light.names import is_named, is_short_for, stems, stems_in
from specgate_analyzers.mutants.light.queries import literal_text, terms_of
from specgate_analyzers.mutants.light.reach import Reach
from specgate_analyzers.mutants.model import Mutant
from specgate_analyzers.mutants.mutable_file import Edit
from specgate_analyzers.python.syntax import header

_OPERATOR = "trigger-filter"
_LEAVE_OUT = (
    "give the test a record that only {} leaves out, and assert that it has no part in the result"
)
_OF_ANOTHER = "add a record of another owner, and assert that this one cannot get at it"
_OTHER_KEYS = "use records whose own keys differ from the keys of their owners"
# Code and spec seldom have the same word for an owner, but they agree on which kind it is.
_OWNERS = (
    "user owner author creator member customer employee account",
    "org organisation organization tenant company team workspace",
)
_AGGREGATES = "sum count avg aggregate"


@dataclass(frozen=True)
class _Filter:
    site: InFile[ast.AST]
    names: tuple[str, ...]
    dropped: Mutant | None
    in_query: bool


def attacks(reach: Reach) -> Iterator[Attack]:
    meaning = reach.meaning
    if not (meaning.owners or meaning.of_kind("selection", "answer", "total")):
        return
    filters = list(_filters(reach))
    owned = _of_owners(reach, [*filters, *_owner_checks(reach)])
    if owned:
        target = "whose records are meant"
        yield from attack("trigger", target, _OF_ANOTHER, (each.dropped for each in owned))
        confused = [mutant for each in owned for mutant in _by_own_key(each)]
        yield from attack("trigger", target, _OTHER_KEYS, confused)
    if meaning.refuses:
        return
    named = by_name(_named(reach, [each for each in filters if each not in owned]))
    for name, rivals in named.items():
        yield from attack("trigger", name, _LEAVE_OUT.format(name), rivals)
    if not (owned or named):
        yield from _unnamed(reach, filters)


def _filters(reach: Reach) -> Iterator[_Filter]:
    for term in terms_of(reach):
        if not term.is_alternative:
            yield _Filter(term.site, term.names, term.dropped(_OPERATOR), in_query=True)
    for guard in guards_of(reach):
        if guard.passing is None:
            continue
        for atom in guard.atoms:
            if not atom.is_presence:  # which only asks whether there is a filter
                dropped = guard.forcing(atom.node, atom.sign == guard.passing, _OPERATOR)
                site = InFile(guard.source, atom.node)
                yield _Filter(site, tuple(guard.subjects(atom)), dropped, in_query=False)


def _owner_checks(reach: Reach) -> Iterator[_Filter]:
    """Such as `if note.user_id != user.id: raise NotFound`."""
    guards: list[Guard] = guards_of(reach) if reach.meaning.owners else []
    for guard in guards:
        for atom in guard.atoms:
            if guard.exit and guard.passing is None and atom.is_mismatch and not atom.state:
                dropped = guard.forcing(atom.node, not atom.sign, "trigger-guard")
                site = InFile(guard.source, atom.node)
                yield _Filter(site, tuple(guard.subjects(atom)), dropped, in_query=False)


def _of_owners(reach: Reach, filters: list[_Filter]) -> list[_Filter]:
    owners = reach.meaning.owners
    alike = owners.union(*(kind for kind in map(stems, _OWNERS) if kind & owners))
    return [
        each
        for each in filters
        if any(stems(name) & alike or is_short_for(name, owners) for name in each.names)
    ]


def _by_own_key(each: _Filter) -> Iterator[Mutant | None]:
    """`note.id` takes the place of `note.user_id`. In a fresh database both are often 1."""
    for node in ast.walk(each.site.node):
        if (
            isinstance(node, ast.Attribute)
            and node.attr == each.names[0]
            and node.attr.endswith("_id")
        ):
            source = each.site.source
            yield source.mutant(Edit(node, _OPERATOR, f"{source.code(node.value)}.id"))
            return


def _named(reach: Reach, filters: list[_Filter]) -> Iterator[tuple[str, Mutant | None]]:
    meaning = reach.meaning
    selections = meaning.of_kind("selection")
    for each in filters:
        # Where the result does not select, only what a test reads can be the query in question.
        may_be_asked = selections or (
            meaning.of_kind("answer") and each.site.function_name in reach.observed
        )
        names = [
            name
            for name in each.names
            if any(is_named(name, promise.stems) for promise in selections)
            or (may_be_asked and meaning.trigger.singles_out(stems(name)))
        ]
        if names:
            # Two terms of one column, such as its year and its month, are two things to test.
            label = " of ".join(names[:2]) if each.in_query else names[0]
            yield f"`{label}`", each.dropped


def _unnamed(reach: Reach, filters: list[_Filter]) -> Iterator[Attack]:
    """The criterion has other words for it than the code, but one of the terms must matter."""
    advice = _LEAVE_OUT.format("this term")
    for promise in reach.meaning.of_kind("selection")[:1]:
        if "answer" in promise.kinds and any(_is_read(reach, each) for each in filters):
            yield from attack("trigger", quoted(promise.text), advice, (f.dropped for f in filters))
    if not reach.meaning.of_kind("write", "denial"):
        for promise in reach.meaning.of_kind("total")[:1]:
            summed = [each.dropped for each in filters if _is_summed(reach, each)]
            yield from attack("trigger", quoted(promise.text), advice, summed)


def _is_read(reach: Reach, each: _Filter) -> bool:
    """Whether it chooses among the records that the tests look at."""
    if each.in_query:
        return bool(_statement_stems(each) & reach.meaning.stems)
    node = each.site.node
    on_fields = isinstance(node, ast.expr) and any(not isinstance(n, ast.Name) for n in reads(node))
    return on_fields and each.site.function_name in reach.observed


def _is_summed(reach: Reach, each: _Filter) -> bool:
    """Whether it chooses the rows of a sum or count over something that the criterion names."""
    words, aggregates = _statement_stems(each), stems(_AGGREGATES)
    return each.in_query and bool(words & aggregates and words & reach.meaning.stems - aggregates)


def _statement_stems(each: _Filter) -> frozenset[str]:
    nodes = header(each.site.source.statement_of(each.site.node))
    return stems_in(nodes) | stems(literal_text(each.site.node))
