"""From a criterion's words to what must be observed."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from specgate_analyzers.language.numbers import numbers_in
from specgate_analyzers.language.tokens import Token, language_of, tokenize
from specgate_analyzers.language.vocabulary import Language
from specgate_analyzers.promises import prose
from specgate_analyzers.promises.clauses import Clause, split
from specgate_analyzers.promises.figures import STATUS_CODES
from specgate_analyzers.promises.model import Expected, Outcome, Promise, Scalar
from specgate_analyzers.promises.shapes import named_field, read_shape, value_of
from specgate_analyzers.promises.spelling import is_code_word, may_be_exception
from specgate_analyzers.promises.splitting import split_promises
from specgate_analyzers.promises.values import read_values
from specgate_analyzers.specs.model import Criterion


def read_outcome(criterion: Criterion) -> Outcome:
    if criterion.open_question:
        return Outcome(vague=True, promises=(Promise(criterion.text),))
    language = language_of(criterion.text)
    result = criterion.result or criterion.text
    readings = [
        _read(_filled(result, row), _filled(criterion.trigger, row), language)
        for row in criterion.examples or [()]
    ]
    values = [value for reading in readings for value in reading.values]
    values = [value for value in values if value.options != (criterion.error_code,)]
    if code := error_code_of(criterion):
        values.insert(0, code)
    return replace(
        readings[0],
        values=tuple(dict.fromkeys(values)),
        vague=readings[0].vague and not values,
        bare_success=not code and all(reading.bare_success for reading in readings),
        promises=split_promises(result, language) or (Promise(criterion.text),),
    )


def error_code_of(criterion: Criterion) -> Expected | None:
    """What a Reject rule gives after its arrow, if that is a code and not a remark."""
    code = criterion.error_code
    if not code or " " in code or code == criterion.id:
        return None
    if code.isascii() and code.isdigit() and len(code) == 3 and int(code) in STATUS_CODES:
        return Expected("status", f"status {code}", (int(code),))
    if may_be_exception(code):
        return Expected("exception", f"`{code}`", (code,))
    return replace(value_of(code), partial=True)


def _filled(text: str, row: Sequence[tuple[str, str]]) -> str:
    cells = dict(row)
    return re.sub(r"<([^<>]{1,80})>", lambda found: cells.get(found[1], found[0]), text)


def _read(result: str, trigger: str, language: Language | None) -> Outcome:
    clauses, conditions = split(tokenize(result, language), language.name if language else "")
    stated = [(clause, list(read_values(clause))) for clause in clauses]
    values = [value for _, found in stated for value in found]
    if any(value.kind in ("text", "number") for value in values):
        echoes = set(_mentioned([*tokenize(trigger, language), *conditions]))
        values = [own for value in values if (own := _unechoed(value, echoes))]
    if not (language or trigger):  # nothing then tells a figure of the input from one of the result
        values = [replace(v, certain=False) if v.unit == "items" else v for v in values]
    kept = next((clause.text for clause, found in stated if _asks_for_unchanged(clause, found)), "")
    if not kept and language and language.name == "english" and any(map(_is_refusal, values)):
        kept = next((clause.text for clause in clauses if prose.says_spared(clause)), "")
    no_raise = any(map(prose.says_no_raise, clauses))
    return Outcome(
        values=tuple(_without_contrasts(values)),
        kept=kept,
        no_raise=no_raise,
        vague=bool(language and clauses)
        and not (kept or no_raise)
        and all(map(prose.is_vague, clauses)),
        bare_success=bool(stated) and all(prose.says_only_success(*each) for each in stated),
        foreign=not language,
    )


def _mentioned(tokens: Sequence[Token]) -> Iterator[Scalar]:
    for token in tokens:
        if token.is_literal or is_code_word(token):
            yield token.text.strip("\"'")
            yield from numbers_in(token.text)
        if token.kind == "code":
            yield from (option for pair in read_shape(token.text) for option in pair.options)
            yield from (word.strip("\"'") for word in token.text.split())


def _unechoed(value: Expected, echoes: set[Scalar]) -> Expected | None:
    """A test is free to choose another input, so what the trigger supplies is no value."""
    if value.kind not in ("text", "number") or value.options[0] not in echoes:
        return value
    return named_field(value.field) if value.field and not value.negated else None


def _without_contrasts(values: Sequence[Expected]) -> Iterator[Expected]:
    """In "is 3, not 0" the first value says it all."""
    pinned = {(each.kind, each.field) for each in values if each.certain and not each.negated}
    for value in values:
        if not (value.negated and not value.partial and (value.kind, value.field) in pinned):
            yield value


def _asks_for_unchanged(clause: Clause, values: Sequence[Expected]) -> bool:
    """In "stays unchanged at 100" the value is the state to check."""
    stated = any(each.certain and each.kind in ("number", "text") for each in values)
    return prose.says_unchanged(clause) and not (stated and not clause.has("fail", "give", "raise"))


def _is_refusal(value: Expected) -> bool:
    failed = value.kind in ("status", "exit") and not prose.is_success_code(value)
    declined = value.kind == "boolean" and not (value.options[0] or value.field or value.about)
    return not value.negated and (failed or declined or value.kind == "exception")
