"""A write is dropped, where the result says that something is saved, changed or removed."""

import ast
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import partial

from specgate_analyzers.mutants.light.attack import Attack, attack, quoted
from specgate_analyzers.mutants.light.codebase import InFile, Statement
from specgate_analyzers.mutants.light.names import is_named, stems, verbs_in
from specgate_analyzers.mutants.light.reach import Reach
from specgate_analyzers.mutants.light.writes import (
    Write,
    changed_name,
    is_commit,
    is_droppable,
    takes_notes,
    writes_of,
)
from specgate_analyzers.mutants.mutable_file import Edit
from specgate_analyzers.mutants.operators.statements import dropped
from specgate_analyzers.promises.kinds import TypedPromise
from specgate_analyzers.python.syntax import Function, header, last_name, statement_call, text_of

_OPERATOR = "outcome-effect"
_READ_BACK = "after the action, read {} afresh from where it is kept, and assert how it has changed"
_COMMITTED = "read the change back through another session or connection, and assert it"
_MOST_NAMED = 3
_MOST_UNNAMED = 4
_PRINTS = ("print", "echo", "secho")
_Functions = set[InFile[Function] | None]


def attacks(reach: Reach) -> Iterator[Attack]:
    if reach.meaning.refuses:
        return
    writes = writes_of(reach.code)
    kinds = {site: writes.of(site) for site in reach.actions if reach.may_mutate(site)}
    kinds = {site: kind for site, kind in kinds.items() if kind and _unwritten(site)}
    for name, sites in list(_named(reach, kinds).items())[:_MOST_NAMED]:
        yield from _dropping(f"`{name}`", _READ_BACK.format(f"`{name}`"), sites)
    for promise in reach.meaning.of_kind("write")[:1]:
        target, advice = quoted(promise.text), _READ_BACK.format("the state")
        stored = [site for site in kinds if kinds[site] == Write.STORE and _is_data(reach, site)]
        if stored:
            sites = _of_action(reach, stored)
            others = _better_named(reach, promise, sites, stored)
            yield from _dropping(target, advice, [*sites, *others])
            if not others:  # else a commit may be that of the write which is not meant
                yield from _dropping(target, _COMMITTED, _commits(reach, sites, stored))
        elif len(kinds) <= _MOST_UNNAMED:
            # Memory holds counters and caches too, so each write of the action must go unnoticed.
            yield from _dropping(target, advice, filter(partial(_is_data, reach), kinds))


def _dropping(target: str, advice: str, sites: Iterable[Statement]) -> Iterator[Attack]:
    mutants = (site.source.mutant(edit) for site in sites if (edit := _unwritten(site)))
    return attack("outcome", target, advice, mutants, "observed")


def _unwritten(site: Statement) -> Edit | None:
    source = site.source
    if is_droppable(site.node):
        return dropped(source, site.node, _OPERATOR)
    # Of `Model.objects.create(...)`, later code needs the object.
    create = getattr(getattr(site.node, "value", None), "func", None)
    if isinstance(create, ast.Attribute) and create.attr == "create":
        manager = create.value
        if isinstance(manager, ast.Attribute) and manager.attr == "objects":
            description = f"{source.quote(create)} does not save"
            return Edit(create, _OPERATOR, source.code(manager.value), description)
    return None


def _named(reach: Reach, kinds: dict[Statement, Write]) -> dict[str, list[Statement]]:
    """The writes to a field, or to a file, that the result names."""
    promises = [each for each in reach.meaning.promises if "denial" not in each.kinds]
    files = {text for promise in promises for text in promise.quoted if "." in text}
    # The items of a list are what a record holds, and not what is changed.
    changes = [each for each in promises if "write" in each.kinds and len(set(each.listed)) < 3]
    found = defaultdict(list)
    for site, kind in kinds.items():
        field = changed_name(site) or ""
        if any(_names(promise, field) for promise in changes):
            found[field].append(site)
        elif kind == Write.STORE and _is_data(reach, site):
            for file in sorted(files.intersection(map(text_of, header(site.node)))):
                found[file].append(site)
    return found


def _names(promise: TypedPromise, field: str) -> bool:
    """A word in quotes is a value: "submitted" is not the field `submitted_at`."""
    if any(field in text for text in promise.quoted):
        return is_named(field, promise.stems)
    return is_named(field, promise.stems - stems(" ".join(promise.quoted)))


def _is_data(reach: Reach, site: Statement) -> bool:
    if is_commit(site.node) and (function := site.function):
        return bool(writes_of(reach.code).of_function(function))
    return not takes_notes(site)


def _of_action(reach: Reach, stored: list[Statement]) -> list[Statement]:
    """The writes on the path through the likeliest one. The others only prepare the action."""
    # A test would miss what a call prints, and so seem to miss its write.
    printers = {
        site.function for site in reach.actions if last_name(statement_call(site.node)) in _PRINTS
    }
    whole = [site for site in stored if not reach.calls[site] & printers]
    behind = _called_from(reach, whole)
    outermost = [site for site in whole if site.function not in behind]

    def relevance(site: Statement) -> float:
        return reach.relevance(site) + reach.shared_words(last_name(statement_call(site.node))) / 4

    # A function that creates is no action of a criterion that only speaks of deleting.
    said = verbs_in(reach.meaning.stems)
    fitting = [s for s in outermost if not said or verbs_in(stems(s.function_name)) <= said]
    best = max(map(relevance, fitting), default=0)
    chosen = {site.function for site in fitting if relevance(site) == best}
    path = chosen | _called_from(reach, [site for site in reach.actions if site.function in chosen])
    path |= _with_callers(reach, chosen)
    return [site for site in outermost if site.function in path]


def _better_named(
    reach: Reach, promise: TypedPromise, sites: list[Statement], stored: list[Statement]
) -> list[Statement]:
    """An action may write several things. These calls have more of the promise's own words."""

    def shared(site: Statement) -> int:
        names = [site.function_name, *(callee.node.name for callee in reach.calls[site])]
        return max(len(stems(name) & promise.stems) for name in names)

    callers = _with_callers(reach, {site.function for site in sites})
    action = callers | _called_from(reach, [s for s in reach.actions if s.function in callers])
    behind = _called_from(reach, sites)
    best = max(map(shared, sites), default=0)
    return [s for s in stored if s.function in action - behind and shared(s) > best]


def _with_callers(reach: Reach, functions: _Functions) -> _Functions:
    found = set(functions)
    while more := {s.function for s, callees in reach.calls.items() if callees & found} - found:
        found |= more
    return found


def _commits(reach: Reach, sites: list[Statement], stored: list[Statement]) -> list[Statement]:
    behind = _called_from(reach, sites)
    return [s for s in stored if is_commit(s.node) and (s in sites or s.function in behind)]


def _called_from(reach: Reach, sites: list[Statement]) -> _Functions:
    found: _Functions = set()
    while more := {callee for site in sites for callee in reach.calls[site]} - found:
        found |= more
        sites = [site for site in reach.actions if site.function in more]
    return found
