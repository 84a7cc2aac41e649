"""What a figure in a clause stands for: a status, an exit code, a count, a quantity, or nothing."""

import re
from dataclasses import replace
from http import HTTPStatus
from itertools import takewhile

from specgate_analyzers.language.tokens import Token
from specgate_analyzers.promises.clauses import VERBS, Clause
from specgate_analyzers.promises.model import Bound, Expected
from specgate_analyzers.promises.spelling import is_plain_noun

STATUS_CODES = frozenset(int(status) for status in HTTPStatus)
SECONDS = {
    "millisecond": 0.001,
    "second": 1,
    "minute": 60,
    "hour": 3600,
    "day": 86400,
    "week": 604800,
}
_SIZES: dict[str, list[float]] = {
    **{f"{prefix}b": [1000**power, 1024**power] for power, prefix in enumerate("kmg", 1)},
    **{f"{prefix}ib": [1024**power] for power, prefix in enumerate("kmg", 1)},
    **{unit: [1000] for unit in ("kg", "km")},
}
_STATUS_TEXT = re.compile(r"(?:HTTP )?([1-5][0-9][0-9])(?: [A-Z][A-Za-z -]+)?")
_STATUS_CLASS = re.compile(r"([1-5])xx")
_STATUS_NAME = re.compile(r"[\w.]*(?:HTTPStatus\.|HTTP_[0-9]{3}_)([A-Z_]+)")
_JOINTS = ("and", "or", "with", "to", "for", "place", "as", "of", "by", "be", "modal", "article")
_CONVERTS = ("round", "rounds", "convert", "converts", "clamp", "clamps", "truncate", "truncates")
_ANSWERS = ("redirect", "body", "page")
_BOUND_IN_CJK = re.compile(
    r"(이상|최소|초과|以上|至少|最少)|이하|이내|최대|미만|以下|以内|最多|最大|不超过"
)


def read_figure(clause: Clause, index: int) -> Expected | None:
    token = clause[index]
    if code := _exit_code(clause, index) or _status(clause, index):
        return code
    spelled = token.kind == "word"
    numbers = token.numbers or tuple(
        n for n, tag in enumerate(("once", "twice"), 1) if token.has(tag)
    )
    if not numbers or _is_no_result(clause, index):
        return None
    value = _count(clause, index, numbers[0]) or _quantity(clause, index, numbers)
    if spelled and value.kind != "count":
        certain = _is_spelled_result(clause, index)
        sent = clause[index - 1].has("call") and len(clause.after(index)) == 1
        counted = sent or clause[index - 1].has("exactly")
        if token.numbers == (1,) and not (certain or counted):
            return None  # as good as "a"
        value = replace(value, certain=certain)
    if not clause.language:  # a small figure in mid-sentence may be a step or a difference
        ends = not clause.after(index) and not _is_unspaced(clause[index - 1])
        value = replace(value, certain=numbers[0] not in range(10) or ends)
    if bound := _bound(clause, index):
        wording = f"{bound.replace('-', ' ')} {value.wording}"
        return replace(value, wording=wording, bound=bound, certain=False)
    return replace(value, certain=False) if _is_indirect(clause, index) else value


def _is_spelled_result(clause: Clause, index: int) -> bool:
    """A number in words mostly just describes: "each of the four cities"."""
    token, previous = clause[index], clause[index - 1]
    if clause.lead(index).has("give", "be", "to", "of") and not _nouns_after(clause, index):
        return not clause[index + 1].has("of")
    counted = previous.has("give") and token.numbers != (1,)
    exact = previous.key == "exactly" and clause.verb(index).has(
        "give", "call", "change", "enter", "show"
    )
    return (exact or token.numbers == (0,) or counted) and not clause.is_subject(index)


def _is_unspaced(token: Token) -> bool:
    """Chinese and Japanese have no spaces, so their whole sentence is one token."""
    return token.text[:1] >= "\u3000"


def _exit_code(clause: Clause, index: int) -> Expected | None:
    token = clause[index]
    cues = list(takewhile(_may_lead_to_code, clause.before(index, 6)))
    named = any(each.has("code", "status") for each in cues)
    leaves = any(each.has("exit") for each in cues) or (named and clause.verb(index).has("exit"))
    if token.has("nonzero") and clause.has("exit", "status", "code"):
        return Expected("exit", "an exit code other than 0", (0,), negated=True)
    if token.kind not in ("number", "code") or not re.fullmatch(r"[0-9]{1,3}", token.text):
        return None
    code = int(token.text)
    ends = named and any(each.has("pass", "fail") for each in cues) and code < 100
    return Expected("exit", f"exit code {code}", (code,)) if leaves or ends else None


def _may_lead_to_code(token: Token) -> bool:
    cues = ("exit", "code", "status", "with", "be", "modal", "article", "of", "error", "not")
    return token.has(*cues, "pass", "fail", "or") or token.key == ":" or token.kind == "number"


def _status(clause: Clause, index: int) -> Expected | None:
    token = clause[index]
    if family := _STATUS_CLASS.fullmatch(token.text.lower()):
        first = int(family[1]) * 100
        return Expected("status", f"status {family[0]}", tuple(range(first, first + 100)))
    if (named_code := _STATUS_NAME.fullmatch(token.text)) and named_code[
        1
    ] in HTTPStatus.__members__:
        code = int(HTTPStatus[named_code[1]])
        return Expected("status", f"status {code}", (code,))
    found = _STATUS_TEXT.fullmatch(token.text)
    if not found or int(found[1]) not in STATUS_CODES:
        return None
    following = clause[index + 1]
    counts = bool(_nouns_after(clause, index)) and not following.text[0].isupper()
    named = following.has("status", "error", "response", "code") or following.key in _ANSWERS
    leads = takewhile(_may_lead_to_code, clause.before(index, 4))
    cued = any(each.has("status", "code", "error", "fail") for each in leads)
    verb, lead = clause.verb(index), clause.lead(index)
    answers = lead.has("give", "with", "fail") and verb.has("give", "fail", "reply")
    answers = answers and (
        verb.has("reply") or int(found[1]) % 100 != 0 or int(found[1]) in (200, 400, 500)
    )
    reason = HTTPStatus(int(found[1])).phrase.split()[0].lower() == following.key
    bare = index == 0 or (lead.has("be") and clause.has("response"))
    if named or cued or reason or found[0] != found[1] or ((answers or bare) and not counts):
        return Expected("status", f"status {found[1]}", (int(found[1]),))
    return None


def _is_no_result(clause: Clause, index: int) -> bool:
    previous, following = clause[index - 1], clause[index + 1]
    if any(each.has("approximate") for each in (previous, clause.lead(index), following)):
        return True
    if previous.has("reference") and not clause[index - 2].has("article", "set"):
        return True
    if previous.text.isupper() and len(previous.text) > 2 and not previous.tags:
        return True  # a standard, such as "ECMA 262"
    ranged = _spans(following) and clause[index + 2].kind == "number"
    if clause[index - 2].kind == "number" and previous.has("and"):
        return clause[index - 3].key == "between"
    if clause[index - 2].kind == "number" and _spans(previous):
        if clause[index - 3].key in _CONVERTS and previous.has("to"):
            return False
        return clause[index - 3].key != "from" or not clause.verb(index - 3).has("set", "adjust")
    arithmetic = {previous.key, following.key} & {"+", "*", "×", "^"}
    return (
        (previous.has("position") and not _is_a_selection(clause, index))
        or bool(arithmetic)
        or ranged
    )


def _is_a_selection(clause: Clause, index: int) -> bool:
    """As in "return the first 10 results", which says how many come back."""
    counted = clause[index - 2].has("article") and is_plain_noun(clause[index + 1])
    return clause.verb(index).has("give", "keep", "enter") and (
        counted or clause[index + 1].has("collection")
    )


def _spans(token: Token) -> bool:
    return token.has("to") or token.key in ("a", "bis", "-", "–", "through")


def _count(clause: Clause, index: int, number: int | float) -> Expected | None:
    token = clause[index]
    if not (token.has("once", "twice") or clause[index + 1].has("times")):
        return None
    retries = any(each.key.startswith("retr") for each in (clause.verb(index), clause[index + 1]))
    wording = token.text if token.has("once", "twice") else f"{token.text} {clause[index + 1].text}"
    options = (number, number + 1) if retries else (number,)  # with or without the first try
    demanded = number > 1 and clause.has("modal") and not clause.is_subject(index)
    certain = token.kind == "number" or demanded or clause.verb(index).has("call")
    # "twice the rate" and "3 times as long" multiply.
    following = clause[index + 1 + clause[index + 1].has("times")]
    multiplies = following.has("article", "as")
    return Expected("count", wording, options, certain=certain and not multiplies)


def _quantity(clause: Clause, index: int, numbers: tuple[int | float, ...]) -> Expected:
    token, previous, following = clause[index], clause[index - 1], clause[index + 1]
    nouns = _nouns_after(clause, index)
    unit = ""
    factors: list[float] = []
    if seconds := next((size for tag, size in SECONDS.items() if following.has(tag)), 0):
        unit, factors = (
            "time",
            [seconds, seconds * 1000, {3600: 60, 604800: 7}.get(int(seconds), 1)],
        )
    elif following.has("money") or previous.has("money"):
        unit, factors = "money", [0.01 if following.key.startswith(("cent", "pence")) else 100]
    elif following.has("percent"):
        unit, factors = "percent", [0.01]
    elif following.key in _SIZES:
        unit, factors = "size", _SIZES[following.key]
    elif nouns:
        unit = "length" if following.has("length") else "items"
    converted = (round(number * factor, 9) for number in numbers for factor in factors)
    options = (*numbers, *(int(each) if each == int(each) else each for each in converted))
    wording = previous.text * (previous.kind == "mark" and previous.has("money")) + token.text
    if unit and not previous.has("money"):
        wording += following.text if following.kind == "mark" else f" {following.text}"
    value = Expected("number", wording, tuple(dict.fromkeys(options)), unit=unit)
    return replace(value, seconds=numbers[0] * seconds, about=" ".join(nouns[:2]))


def _nouns_after(clause: Clause, index: int) -> list[str]:
    onward = clause.after(index)
    nouns = list(takewhile(lambda each: each.kind == "word" and not each.has(*_JOINTS), onward))
    if clause.verb_last and nouns and nouns[-1].has(*VERBS, "filler"):
        nouns.pop()
    return [each.key for each in nouns]


def _bound(clause: Clause, index: int) -> Bound:
    previous = clause.lead(index)
    if previous.has("of", "be"):
        previous = clause[index - 2]
    trailing = [each for each in clause.after(index, 2) if each.key.startswith("or ")]
    for token in (previous, *trailing):
        if token.has("at-least", "at-most"):
            upper = token.has("at-most") != clause.is_negated(index)
            return "at-most" if upper else "at-least"
    if found := _BOUND_IN_CJK.search(
        previous.text + " ".join(t.text for t in clause.after(index, 2))
    ):
        return "at-least" if found[1] else "at-most"
    return ""


def _is_indirect(clause: Clause, index: int) -> bool:
    """Whether a right test may assert only what follows from the figure, such as the new total."""
    lead, verb = clause.lead(index), clause.verb(index)
    if lead.has("by", "for", "condition"):
        return True
    if lead.key in ("extra", "additional", "further", "another"):
        return True
    if any(each.has("relative") for each in clause.after(index, 2)):
        return not (verb.has("give", "show") and clause[index + 3].key == "page")
    measure = clause[index + 1]
    if (
        measure.has(*SECONDS, "length")
        and clause[index - 1].has("article")
        and measure.key[-1] != "s"
    ):
        return True  # "the 24-hour clock", "a 6-digit code"
    if measure.has(*SECONDS) and verb.has("call") and is_plain_noun(lead):
        return True  # "send a reminder 24 hours before the start"
    if measure.has("percent"):
        return not (lead.has("be", "to") or (verb.has("give", "show") and verb.key[:3] != "giv"))
    if lead.has("place") and lead.key != "at":
        return True
    if clause.is_subject(index) and clause[index + 1].kind != "word":
        return not clause.has("give", "show")
    return verb.has("adjust", "consume") and not lead.has("to", "be")
