"""Outcome mutants for a field that a result in prose names: "SHALL deduct it from the balance"."""

import ast
import re
from collections.abc import Iterator
from dataclasses import replace

from specgate_analyzers.mutants.light.attack import Attack, grouped
from specgate_analyzers.mutants.light.reach import Reach
from specgate_analyzers.mutants.light.words import words
from specgate_analyzers.mutants.model import Mutant
from specgate_analyzers.mutants.operators import drop_statement
from specgate_analyzers.mutants.syntax import is_constructor, last_name, text_of

_CHANGE = re.compile(
    r"(?i)\b(?:shall|must|should|will|and|is|are|be) (?:set|reset|record|update|mark|add|subtract"
    r"|deduct|increase|decrease|reduce|increment|store|save|clear|remove|take|put)\w*\b[^,;.\n]*"
)
_DENIAL = re.compile(r"(?i)\b(?:not|no|never|nothing|unchanged|without)\b|n't")
_NEXT_CLAUSE = re.compile(r"(?i) (?:and|but|so|then) ")
_CHANGING_METHODS = frozenset({"append", "add", "extend", "remove", "discard", "pop", "clear"})


def effect_attacks(reach: Reach) -> list[Attack]:
    return [] if reach.wording.refuses else grouped("outcome", _dropped_effects(reach))


def _dropped_effects(reach: Reach) -> Iterator[tuple[str, Mutant | None]]:
    result = reach.wording.result
    clauses = (_NEXT_CLAUSE.split(found[0])[0] for found in _CHANGE.finditer(result))
    changed = words(" ".join(clause for clause in clauses if not _DENIAL.search(clause)))
    # With a database, what the test reads back need not be the object in memory.
    has_database = any(_called(site.node) == "execute" for site in reach.actions)
    for site in reach.actions if changed and not has_database else ():
        name = _changed_by(site.node)
        is_named = bool(words(name)) and words(name) <= changed
        if is_named and reach.may_mutate(site) and not is_constructor(reach.function_name(site)):
            for edit in drop_statement(site.source, site.node):
                yield f"`{name}`", site.source.mutant(replace(edit, operator="outcome-effect"))


def _called(statement: ast.stmt) -> str:
    value = getattr(statement, "value", None)
    return last_name(value) if isinstance(value, ast.Call) else ""


def _changed_by(statement: ast.stmt) -> str:
    """The field or collection that a statement changes; none for a local variable."""
    if isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Call):
        method = statement.value.func
        changes = isinstance(method, ast.Attribute) and method.attr in _CHANGING_METHODS
        return last_name(getattr(method, "value", None)) if changes else ""
    if not isinstance(statement, ast.Assign | ast.AugAssign | ast.Delete):
        return ""
    target = statement.target if isinstance(statement, ast.AugAssign) else statement.targets[0]
    if not isinstance(target, ast.Subscript):
        return target.attr if isinstance(target, ast.Attribute) else ""
    # `rows[key] = row` may only write back an object that is there already.
    writes_back = isinstance(statement, ast.Assign) and isinstance(statement.value, ast.Name)
    return text_of(target.slice) or ("" if writes_back else last_name(target.value))
