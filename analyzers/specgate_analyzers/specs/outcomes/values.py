"""The values of one clause, each with its field, its alternatives and its negation."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import takewhile

from specgate_analyzers.specs.outcomes.clauses import VERBS, Clause
from specgate_analyzers.specs.outcomes.figures import STATUS_CODES, read_figure
from specgate_analyzers.specs.outcomes.model import Expected
from specgate_analyzers.specs.outcomes.shapes import value_of
from specgate_analyzers.specs.outcomes.tokens import Token
from specgate_analyzers.specs.outcomes.wordings import (
    NAME,
    is_code_word,
    is_raised,
    names_a_state,
    read_wording,
)

_SPELLED_VALUES = frozenset(
    {"true", "false", "none", "empty", "nonempty", "nonzero", "once", "twice", *map(str, range(11))}
)
_LINKS = ("be", "to", "of", "as", "set", "modal", "not", "article", "filler", "exactly", "field")


def read_values(clause: Clause, *, english: bool, foreign: bool) -> Iterator[Expected]:
    runs = list(_runs(clause))
    fields = {run[0]: _field_before(clause, run[0]) for run in runs}
    naming = {at for at in fields.values() if at is not None}
    for run in runs:
        first, last = run[0], run[-1]
        found = []
        for index in run:
            if index in naming:
                continue
            figure = read_figure(clause, index, english=english, foreign=foreign)
            if figure or clause[index].kind == "number":
                found += [figure] if figure else []
            else:
                found += read_wording(clause, first, index, last)
        negated = clause.is_negated(first)
        if not negated and _are_alternatives(clause, first, last):
            found = _either(found)
        placed = [_placed(clause, each, first, fields) for each in found]
        if negated:
            yield from _negated(clause, first, placed)
        else:
            yield from (replace(v, certain=False) if clause.offers_choice else v for v in placed)


def _are_alternatives(clause: Clause, first: int, last: int) -> bool:
    if first == last:
        return False
    leading = [token.key for token in clause.before(first)]
    limited = "one" in leading[:4] or (":" in leading[:1] and "only" in leading)
    return limited or any(token.has("or") for token in clause.tokens[first:last])


def _runs(clause: Clause) -> Iterator[list[int]]:
    """The places of possible values, with those of one enumeration together."""
    run: list[int] = []
    for index, token in enumerate(clause.tokens):
        joined = bool(run) and _are_joined(clause, run[-1], index)
        listed = token.kind == "word" and not token.has("and", "or", "article")
        if run and joined and listed and clause[run[0]].kind == "word":
            listed = clause[run[0] - 1].has("field") or clause[run[0] - 2].has("field")
        else:
            listed = listed and _follows_fields(clause, index)
        if not (listed or _may_be_value(clause, index)):
            continue
        if run and not (joined and _field_before(clause, index) is None):
            yield run
            run = []
        run.append(index)
    if run:
        yield run


def _may_be_value(clause: Clause, index: int) -> bool:
    token = clause[index]
    if token.is_literal or token.tags & _SPELLED_VALUES or token.key[1:] == "xx":
        return True
    if token.text.isalpha() and token.text.islower():
        return names_a_state(clause, index)
    return is_code_word(token) or is_raised(clause, index)


def _follows_fields(clause: Clause, index: int) -> bool:
    """Whether a plain word opens a list of names: "the fields title, author and year"."""
    announced = clause[index - 1].has("field") or (
        clause[index - 1].key == ":" and clause[index - 2].has("field")
    )
    return announced and (clause[index + 1].key == "," or clause[index + 1].has("and"))


def _are_joined(clause: Clause, previous: int, index: int) -> bool:
    if index - previous > 5:
        return False
    between = clause.tokens[previous + 1 : index]
    if clause[previous].kind == "number":  # "404 Not Found or 410", "5 days or 6 days"
        joints = [at for at, token in enumerate(between) if token.has("or")]
        between = between[joints[0] :] if joints else between
    joins = [token.key == "," or token.has("and", "or") for token in between]
    rest = (token for token, joint in zip(between, joins, strict=True) if not joint)
    return any(joins) and all(token.has("article", "status", "with") for token in rest)


def _field_before(clause: Clause, index: int) -> int | None:
    """The place of the name in "`days` equal to 21" or "set `days` to 35"."""
    between = list(
        takewhile(lambda each: each.has(*_LINKS) or each.key == ":", clause.before(index))
    )
    at = index - len(between) - 1
    token = clause[at]
    is_name = token.kind == "code" or (token.kind == "word" and "_" in token.text)
    is_name = is_name or (token.kind == "quote" and any(each.has("field") for each in between))
    if not (is_name and NAME.fullmatch(token.text)) or token.text.endswith(".py"):
        return None
    if any(each.has("as") for each in between) and not clause.verb(at).has("give", "show"):
        return None
    linked = any(each.has("be", "to", "of", "as") or each.key == ":" for each in between)
    raises = token.text[0].isupper() and not token.text.isupper() and "-" not in token.text
    return at if (linked or not between) and not raises else None


def _placed(clause: Clause, value: Expected, first: int, fields: dict[int, int | None]) -> Expected:
    """The value with the name that holds it, or else with the nouns that it describes."""
    at = fields[first]
    if at is not None and not value.field and value.kind not in ("exception", "type", "count"):
        name = clause[at].text.rpartition(".")[2]
        if (
            name in ("status", "status_code")
            and value.options[:1]
            and value.options[0] in STATUS_CODES
        ):
            return Expected("status", f"status {value.options[0]}", value.options)
        return replace(value, field=name, wording=f"{name} = {value.wording}")
    if value.kind in ("number", "text", "boolean", "none") and not value.field:
        return replace(value, about=" ".join([*_nouns_before(clause, first), value.about]).strip())
    return value


def _nouns_before(clause: Clause, index: int) -> list[str]:
    preceding = list(clause.before(index))
    skipped = len(list(takewhile(lambda each: each.has(*_LINKS, "money"), preceding)))
    nouns = []
    for at in range(index - skipped - 1, index - skipped - 3, -1):
        token = clause[at]
        named = clause[at - 1].has("article") or clause[at - 2].has("article")
        grammar = token.has("article", "with", "place", "modal", "filler", "for", "and", "by")
        if token.kind != "word" or grammar or (token.has(*VERBS) and not named):
            break
        nouns.append(token.key)
    return nouns[::-1]


def _either(values: list[Expected]) -> list[Expected]:
    if not values:
        return []
    if any(value.kind == "field" or not value.options for value in values):
        return [replace(value, certain=False) for value in values]
    options = tuple(dict.fromkeys(option for value in values for option in value.options))
    wording = " or ".join(value.wording for value in values)
    head = next((value for value in values if value.kind in ("status", "exit")), values[0])
    if head.kind in ("status", "exit"):
        wording = " or ".join([head.wording, *(str(v.options[0]) for v in values if v is not head)])
    return [replace(head, wording=wording, options=options)]


def _negated(clause: Clause, first: int, values: list[Expected]) -> Iterator[Expected]:
    """Only "does not show, hold or return X" says that X must be absent."""
    verb = clause.verb(first)
    absent = verb.has("contain", "show", "give", "be", "omit", "exit", "set") or clause.is_subject(
        first
    )
    for value in values:
        if value.bound:
            yield value
        elif absent and value.kind not in ("exception", "count", "type", "list"):
            plain = replace(value_of(value.field), partial=True) if value.kind == "field" else value
            if plain.kind == "boolean":
                yield replace(value_of(not plain.options[0], plain.field), certain=False)
            else:
                yield replace(plain, negated=not plain.negated, wording=f"not {plain.wording}")
