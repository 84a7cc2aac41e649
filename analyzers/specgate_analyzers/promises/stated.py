"""Applies the setting `values`, by which users require or ignore a value of a criterion."""

from dataclasses import replace

from specgate_analyzers.core.errors import InputError
from specgate_analyzers.core.settings import StatedValues
from specgate_analyzers.core.settings_file import SETTINGS_FILE
from specgate_analyzers.language.vocabulary import language_named
from specgate_analyzers.promises.clauses import clauses_of
from specgate_analyzers.promises.model import Expected, Outcome
from specgate_analyzers.promises.shapes import read_shape
from specgate_analyzers.promises.spelling import CLASS, NAME
from specgate_analyzers.promises.values import read_values

STATED = "the settings require it"
UNCHANGED = "unchanged state"
_EXAMPLES = 'status 201, "paid", 15 minutes, total = 18, `Full` or the field `id`'


def with_stated_values(outcome: Outcome, stated: StatedValues) -> Outcome:
    """Each entry is worded as `pytest-specgate list` shows a value."""
    known = [value.wording for value in outcome.values]
    if outcome.unchanged:
        known.append(UNCHANGED)
    for wording in stated.ignore:
        if wording not in known:
            read = "; ".join(known) or "no value"
            raise _error(stated, f"ignores {wording}, which the criterion lacks. It has: {read}")
    required = [_required(each, outcome, stated) for each in stated.require if each != UNCHANGED]

    def others(values: tuple[Expected, ...]) -> tuple[Expected, ...]:
        return tuple(v for v in values if v.wording not in (*stated.ignore, *stated.require))

    kept = "" if UNCHANGED in stated.ignore else outcome.kept
    return replace(
        outcome,
        values=(*others(outcome.values), *required),
        promises=tuple(replace(each, values=others(each.values)) for each in outcome.promises),
        kept=kept or (UNCHANGED if UNCHANGED in stated.require else ""),
        vague=outcome.vague and not stated.require,
        ignored=(*outcome.ignored, *stated.ignore),
    )


def _required(wording: str, outcome: Outcome, stated: StatedValues) -> Expected:
    found = [value for value in outcome.values if value.wording == wording][:1]
    name, equals, _ = wording.partition("=")
    if not found and equals and NAME.fullmatch(name.strip()):
        found = [value for value in read_shape(wording) if value.certain]
    elif not found:
        verb = "raise" if CLASS.fullmatch(wording.strip("`")) and "`" in wording else "return"
        clauses = clauses_of(f"it must {verb} {wording}", language_named("english"))
        found = [value for clause in clauses for value in read_values(clause)]
    if len(found) != 1:
        raise _error(stated, f"requires {wording}, which is not one value such as {_EXAMPLES}")
    return replace(found[0], cue=STATED, given_as="")


def _error(stated: StatedValues, what: str) -> InputError:
    return InputError(f"values of {stated.criterion} {what}", SETTINGS_FILE, stated.line)
