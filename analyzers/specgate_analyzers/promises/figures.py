"""A figure as a count of calls or as a quantity, with its unit and its bound."""

from dataclasses import replace
from itertools import takewhile

from specgate_analyzers.language.numbers import Number, whole_if_possible
from specgate_analyzers.language.tokens import Token
from specgate_analyzers.promises.clauses import Clause
from specgate_analyzers.promises.mentions import ValueMention
from specgate_analyzers.promises.model import Bound, Expected
from specgate_analyzers.promises.splitting import PREPOSITIONS, VERBS

SECONDS = {
    "millisecond": 0.001,
    "second": 1,
    "minute": 60,
    "hour": 3600,
    "day": 86400,
    "week": 604800,
}
_NEXT_SMALLER_UNIT: dict[float, int] = {3600: 60, 604800: 7}  # hours in minutes, weeks in days
_SIZES: dict[str, list[float]] = {
    **{f"{prefix}b": [1000**power, 1024**power] for power, prefix in enumerate("kmg", 1)},
    **{f"{prefix}ib": [1024**power] for power, prefix in enumerate("kmg", 1)},
    **{unit: [1000] for unit in ("kg", "km")},
}
_WORDED_COUNTS = {"single": 1, "once": 1, "twice": 2}


def read_figure(mention: ValueMention, index: int, cue: str) -> Expected | None:
    clause = mention.clause
    token = clause[index]
    numbers = token.numbers or tuple(n for tag, n in _WORDED_COUNTS.items() if token.has(tag))
    if not numbers or _is_no_amount(clause, index):
        return None
    exact = clause[index - 1].has("precisely") and not mention.verb.has("consume")
    if token.has("once", "twice") or clause[index + 1].has("times"):
        value = _count(clause, index, numbers[0])
        cue = "it says how often" if exact or _is_demanded_count(mention, index) else ""
    else:
        value = _quantity(clause, index, numbers)
        if exact and (cue or mention.verb.has("call", "change", "keep")):
            cue = f'it follows "{clause[index - 1].text}"'
        elif not _is_plain_amount(mention, index, value):
            cue = ""
        if numbers == (1,) and token.kind == "word" and not cue and len(clause.after(index)) != 1:
            return None  # "one email with the address" says no more than "an email"
    if bound := _bound(clause, index):
        return replace(value, wording=f"{bound.replace('-', ' ')} {value.wording}", bound=bound)
    return replace(value, cue=cue)


def nouns_after(clause: Clause, index: int) -> list[str]:
    ends = (*PREPOSITIONS, "and", "or", "be", "modal", "article")
    nouns = list(
        takewhile(lambda each: each.kind == "word" and not each.has(*ends), clause.after(index))
    )
    if clause.verb_last and nouns and nouns[-1].has(*VERBS, "filler"):
        nouns.pop()
    return [each.key for each in nouns]


def _is_no_amount(clause: Clause, index: int) -> bool:
    """A rough figure, a reference such as "RFC 3339", or one end of a range or a formula."""
    previous, following = clause[index - 1], clause[index + 1]
    if any(each.has("approximate") for each in (previous, clause.lead(index), following)):
        return True
    if previous.has("reference") and not clause[index - 2].has("article", "set"):
        return True
    if {previous.key, following.key} & {"+", "*", "×", "^", "-", "–"}:
        return True
    if _spans(following) and clause[index + 2].numbers:
        return True
    if _spans(previous) and clause[index - 2].numbers:  # but "from 10 to 7" may be a change
        return not (previous.key == "to" and clause.verb(index).has("set", "adjust"))
    return "between" in (previous.key, clause[index - 3].key)


def _spans(token: Token) -> bool:
    return token.has("to") or token.key in ("a", "bis", "through")


def _is_plain_amount(mention: ValueMention, index: int, value: Expected) -> bool:
    """Whether a test would see this very figure, and not only what follows from it."""
    clause, verb = mention.clause, mention.verb
    token, previous = clause[index], clause[index - 1]
    if any(each.has("relative", "position") for each in (previous, *clause.after(index, 2))):
        return False  # "5 more points", "the last 4 digits"
    if previous.has("article") and value.unit != "money":
        return False  # "the 5 cancels", "a 90 second lockout"
    if token.kind == "word" and token.numbers != (0,):  # a number in words mostly describes
        if nouns_after(clause, index):
            return previous.has("give") and token.numbers != (1,)
        return previous.has("give", "be", "to", "of") and not clause[index + 1].has("of")
    assigned = verb.has("be") or mention.preposition.has("to") or mention.field_place is not None
    if value.unit in ("time", "percent"):
        if verb.has("set"):  # "set a wait of 5 days", but not "reset it 5 days later"
            return mention.preposition.has(*PREPOSITIONS)
        return assigned or (verb.has("give", "show") and not verb.has("produce"))
    return assigned or not verb.has("adjust")


def _is_demanded_count(mention: ValueMention, index: int) -> bool:
    clause = mention.clause
    token = clause[index]
    following = clause[index + 2] if clause[index + 1].has("times") else clause[index + 1]
    if following.has("article", "as") or mention.lead.has(*PREPOSITIONS) or mention.is_subject:
        return False  # "twice the rate", "3 times as long", "after 3 attempts"
    if token.kind == "number" or mention.verb.has("call"):
        return not mention.verb.has("consume")
    return clause.has("modal") and not (token.has("once") or clause.has("without"))


def _count(clause: Clause, index: int, number: Number) -> Expected:
    token, following = clause[index], clause[index + 1]
    retries = any(each.key.startswith("retr") for each in (clause.verb(index), following))
    wording = token.text if token.has("once", "twice") else f"{token.text} {following.text}"
    # "Retry twice" makes two calls or three, as the first try is counted or not.
    return Expected("count", wording, (number, number + 1) if retries else (number,))


def _quantity(clause: Clause, index: int, numbers: tuple[Number, ...]) -> Expected:
    token, previous, following = clause[index], clause[index - 1], clause[index + 1]
    nouns = nouns_after(clause, index)
    seconds = next((size for tag, size in SECONDS.items() if following.has(tag)), 0)
    unit = ""
    factors: list[float] = []  # to the other units in which code may hold it
    if seconds:
        unit, factors = "time", [seconds, seconds * 1000, _NEXT_SMALLER_UNIT.get(seconds, 1)]
    elif following.has("money") or previous.has("money"):
        unit, factors = "money", [0.01 if following.key.startswith(("cent", "pence")) else 100]
    elif following.has("percent"):
        unit, factors = "percent", [0.01]
    elif following.key in _SIZES:
        unit, factors = "size", _SIZES[following.key]
    elif nouns:
        unit = "length" if following.has("length") else "items"
    wording = token.text
    if previous.has("money"):
        wording = previous.text + wording if previous.kind == "mark" else wording
    elif unit:
        wording += following.text if following.kind == "mark" else f" {following.text}"
    converted = (whole_if_possible(number * factor) for number in numbers for factor in factors)
    options = tuple(dict.fromkeys((*numbers, *converted)))
    about = " ".join(nouns[:2])
    return Expected(
        "number", wording, options, unit=unit, seconds=numbers[0] * seconds, about=about
    )


def _bound(clause: Clause, index: int) -> Bound:
    lead = clause.lead(index)
    if lead.has("of", "be"):  # "a maximum of 5"
        lead = clause[index - 2]
    following = clause.after(index, 2)
    for token in (lead, *(each for each in following if each.key.startswith("or "))):
        if token.has("at-least", "at-most"):
            return "at-most" if token.has("at-most") != clause.is_negated(index) else "at-least"
    return ""
