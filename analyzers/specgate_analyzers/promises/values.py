"""The values of one clause, each with its field, its alternatives and its negation."""

from collections.abc import Iterator
from dataclasses import replace

from specgate_analyzers.promises.clauses import Clause
from specgate_analyzers.promises.constants import read_constant, read_no_results
from specgate_analyzers.promises.figures import STATUS_CODES, read_figure
from specgate_analyzers.promises.mentions import Mention, mentions_in
from specgate_analyzers.promises.model import Expected
from specgate_analyzers.promises.names import read_exception, read_field
from specgate_analyzers.promises.quotations import read_code, read_text, read_word
from specgate_analyzers.promises.shapes import unescape, value_of


def read_values(clause: Clause) -> Iterator[Expected]:
    yield from read_no_results(clause)
    mentions = list(mentions_in(clause))
    fields = {mention.field_place for mention in mentions}
    for mention in mentions:
        places = (index for index in mention.places if index not in fields)
        found = [value for index in places for value in _read(mention, index)]
        if mention.is_refused:
            found = list(_of_the_refusal(found))
        if clause.is_negated(mention.first):
            yield from _negated(mention, [_placed(mention, value) for value in found])
            continue
        for value in _either(found) if found and mention.offers_choice else found:
            placed = _placed(mention, value)
            selects = value.kind in ("text", "number") and mention.may_select
            yield replace(placed, certain=False) if clause.offers_choice or selects else placed


def _read(mention: Mention, index: int) -> list[Expected]:
    token = mention.clause[index]
    figure = read_figure(mention.clause, index)
    if figure or token.kind == "number":
        return [figure] if figure else []
    if named := read_exception(mention, token) or read_field(mention, token):
        return named
    if token.kind == "quote":
        return read_text(mention, unescape(token.text))
    if token.kind == "code":
        return read_code(mention, token.text.strip())
    if token.has("true", "false", "none", "empty", "nonempty"):
        return read_constant(mention, index)
    return read_word(mention, token)


def _of_the_refusal(values: list[Expected]) -> Iterator[Expected]:
    """Of what follows "reject", all but the inputs. A text may be either, unless it is a code."""
    for value in values:
        if value.kind == "text":
            is_code = "_" in str(value.options[0])
            yield value if is_code else replace(value, certain=False)
        elif value.unit or value.kind not in ("number", "none", "boolean"):
            yield value


def _placed(mention: Mention, value: Expected) -> Expected:
    """The value with the name that holds it, or else with the nouns that it describes."""
    if value.field or value.kind in ("exception", "type", "count"):
        return value
    if mention.field_place is not None:
        name = mention.clause[mention.field_place].text.rpartition(".")[2]
        if name in ("status", "status_code") and STATUS_CODES & set(value.options):
            return Expected("status", f"status {value.options[0]}", value.options)
        return replace(value, field=name, wording=f"{name} = {value.wording}")
    if value.kind in ("number", "text", "boolean", "none"):
        return replace(value, about=" ".join([*mention.nouns, value.about]).strip())
    return value


def _either(values: list[Expected]) -> list[Expected]:
    if not all(value.options for value in values):
        return [replace(value, certain=False) for value in values]
    options = tuple(dict.fromkeys(option for value in values for option in value.options))
    wording = " or ".join(value.wording for value in values)
    head = next((value for value in values if value.kind in ("status", "exit")), values[0])
    if head.kind in ("status", "exit"):
        wording = " or ".join([head.wording, *(str(v.options[0]) for v in values if v is not head)])
    return [replace(head, wording=wording, options=options)]


def _negated(mention: Mention, values: list[Expected]) -> Iterator[Expected]:
    """Only "does not show, hold or return X" says that X must be absent."""
    holds = mention.verb.has("contain", "show", "give", "be", "omit", "exit", "set", "keep")
    for value in values:
        if value.bound:
            yield value
        elif not (holds or mention.is_subject):
            continue
        elif value.kind == "boolean":
            yield replace(value_of(not value.options[0], value.field), certain=False)
        elif value.kind not in ("exception", "count", "type", "list"):
            plain = replace(value_of(value.field), partial=True) if value.kind == "field" else value
            yield replace(plain, negated=not plain.negated, wording=f"not {plain.wording}")
