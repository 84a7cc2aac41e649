"""From a criterion's words to its promises, and to what must be observed of each."""

import logging
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache, reduce
from textwrap import shorten

from specgate_analyzers.language.numbers import numbers_in
from specgate_analyzers.language.tokens import Token, language_of, tokenize
from specgate_analyzers.language.vocabulary import Language
from specgate_analyzers.promises import codes, prose
from specgate_analyzers.promises.clauses import Clause, clauses_of
from specgate_analyzers.promises.model import Expected, Outcome, Promise, Scalar
from specgate_analyzers.promises.shapes import named_field, read_shape, value_of
from specgate_analyzers.promises.spelling import is_code_word, may_be_exception
from specgate_analyzers.promises.stated import with_stated_values
from specgate_analyzers.promises.values import read_values
from specgate_analyzers.specs.model import Criterion, Feature

_log = logging.getLogger(__name__)
_PLACEHOLDER = re.compile(r"<([^<>]{1,80})>")
_LONGEST_QUOTED = 80


@lru_cache(maxsize=4096)
def read_outcome(criterion: Criterion) -> Outcome:
    outcome = reduce(with_stated_values, criterion.stated_values, _read(criterion))
    for value in outcome.values:
        why = f"required, as {value.cue}" if value.cue else "a note, as no cue makes it the result"
        _log.debug("%s: %s is %s", criterion.key, value.wording, why)
    return outcome


def check_stated_values(features: Sequence[Feature]) -> None:
    """Raises `InputError` for a bad entry in the setting `values`, before any test has run."""
    for feature in features:
        for criterion in feature.criteria:
            if criterion.stated_values:
                read_outcome(criterion)


def error_code_of(criterion: Criterion) -> Expected | None:
    """What a Reject rule gives after its arrow, if that is a code and not a remark."""
    code = criterion.error_code
    if not code or " " in code or code == criterion.id:
        return None
    if re.fullmatch("[0-9]{3}", code) and int(code) in codes.STATUS_CODES:
        value = codes.status(int(code))
    elif may_be_exception(code):
        value = Expected("exception", f"`{code}`", (code,))
    else:
        value = replace(value_of(code), partial=True)
    return replace(value, cue="it is the error code of a Reject rule")


def _read(criterion: Criterion) -> Outcome:
    language = language_of(criterion.text)
    clauses = clauses_of(criterion.result or criterion.text, language)
    if criterion.open_question or not clauses:
        return Outcome(vague=criterion.open_question, promises=(Promise(criterion.text),))
    stated = [(clause, read_values(clause)) for clause in clauses]
    promises = _promises(criterion, stated, language)
    values = [value for promise in promises for value in promise.values]
    code = error_code_of(criterion)
    if code:
        values.insert(0, code)
    kept = prose.kept_state(stated)
    no_raise = any(map(prose.says_no_raise, clauses))
    observable = kept or no_raise or any(value.certain for value in values)
    return Outcome(
        values=_once_each(values),
        kept=shorten(kept, _LONGEST_QUOTED, placeholder=" …"),
        no_raise=no_raise,
        vague=bool(language) and not observable and all(map(prose.is_vague, clauses)),
        bare_success=not code and all(prose.says_only_success(*each) for each in stated),
        foreign=not language,
        promises=promises,
    )


def _promises(
    criterion: Criterion, stated: Sequence[tuple[Clause, list[Expected]]], language: Language | None
) -> tuple[Promise, ...]:
    """An outline's promises keep their placeholders, and hold the values of every row."""
    values_of: dict[str, list[Expected]] = {clause.text: [] for clause, _ in stated}
    conditions = [token for clause, _ in stated for token in clause.conditions]
    for row in criterion.examples or [()]:
        trigger = tokenize(_filled(criterion.trigger, row), language)
        inputs = {*_literals([*trigger, *conditions]), criterion.error_code}
        for clause, values in stated:
            found = values
            if (filled := _filled(clause.text, row)) != clause.text:
                found = [v for each in clauses_of(filled, language) for v in read_values(each)]
            own = (_unless_echoed(value, inputs) for value in _without_contrasts(found))
            values_of[clause.text] += filter(None, own)
    return tuple(Promise(text, _once_each(own)) for text, own in values_of.items())


def _once_each(values: Sequence[Expected]) -> tuple[Expected, ...]:
    """A value that is mentioned twice is required if either mention has a cue."""
    first: dict[Expected, Expected] = {}
    for value in values:
        plain = replace(value, cue="")
        if plain not in first or not first[plain].certain:
            first[plain] = value
    return tuple(first.values())


def _filled(text: str, row: Sequence[tuple[str, str]]) -> str:
    cells = dict(row)
    return _PLACEHOLDER.sub(lambda found: cells.get(found[1], found[0]), text)


def _literals(tokens: Sequence[Token]) -> Iterator[Scalar]:
    """Also those within code, such as the 100 of `--top 100` and the "Ada" of `name="Ada"`."""
    for token in tokens:
        if token.key != "one":
            yield from token.numbers
        if token.is_literal or is_code_word(token):
            yield token.text.strip("\"'")
        if token.kind in ("code", "quote"):
            words = re.split(r"[\s=]+", token.text)
            yield from (number for word in words for number in numbers_in(word))
        if token.kind == "code":
            yield from (option for pair in read_shape(token.text) for option in pair.options)
            yield from (word.strip("\"'") for word in token.text.split())


def _unless_echoed(value: Expected, inputs: set[Scalar]) -> Expected | None:
    """A test is free to choose another input, so what the trigger supplies is no value."""
    if value.kind not in ("text", "number") or value.options[0] not in inputs:
        return value
    _log.debug("%s only echoes the trigger", value.wording)
    if value.field and not value.negated and (value.cue or value.given_as):
        return replace(
            named_field(value.field), cue=value.cue, given_as=value.given_as, about=value.about
        )
    return None


def _without_contrasts(values: Sequence[Expected]) -> Iterator[Expected]:
    """In "is 3, not 0" the first value says it all."""
    required = {(each.kind, each.field) for each in values if each.certain and not each.negated}
    for value in values:
        if not (value.negated and not value.partial and (value.kind, value.field) in required):
            yield value
