"""Splits a criterion into what sets it off and what must follow."""

import re
from dataclasses import dataclass
from functools import lru_cache

from specgate_analyzers.specs import vocabulary as words

_QUOTED = re.compile(r'`[^`\n]{0,2000}`|"[^"\n]{0,2000}"')
_KEYWORD = re.compile(
    rf"(?i)(?<![A-Za-zÀ-ÿА-я_'-])(?:(?P<opener>{words.GIVEN}|{words.WHEN})|(?P<condition>"
    rf"{words.CONDITION})|(?P<then>{words.THEN})|(?P<modal>{words.MODAL}))"
    r"(?:(?<=')|(?![A-Za-zÀ-ÿА-я_'-]))[:：]?"
)
_LEADING_AND = re.compile(rf"(?im)^(?:{words.AND}):? ")
_ARTICLE = re.compile(rf"(?i)(?<= )(?:{words.ARTICLE}) ")
_ARROW = re.compile(r"->|→|=>|⇒")
_QUESTION = re.compile(r"[?？](?=[ \n)]|$)|？")
_ANSWER_MARK = re.compile(r"(?i)[\s→⇒:—–]*(?:->|=>|- )?\s*(?:(?:a|r|answer|resposta)[:：])?\s*")
_TITLE = re.compile(r"[^:：\n]{2,80}(?:[:：] |\n| [—–-] )")
_EDGES = " \n,，;"


@dataclass(frozen=True)
class Clauses:
    trigger: str
    result: str
    # A condition or subject with its keyword, which marks a criterion under any heading.
    formal: bool = False
    unanswered: bool = False


@lru_cache(maxsize=256)  # the layout is told from the same lines just before
def split_clauses(text: str) -> Clauses:
    """`text` has one step or sub-item a line."""
    masked = _QUOTED.sub(lambda quoted: "\0" * len(quoted[0]), text)
    keywords = list(_KEYWORD.finditer(masked))
    opener = _opener(masked, keywords)
    return (
        _by_question(text, masked, keywords)
        or _by_then(text, masked, keywords, opener)
        or _by_modal(text, masked, keywords, opener)
        or _by_punctuation(text, masked, opener)
    )


def _opener(masked: str, keywords: list[re.Match[str]]) -> re.Match[str] | None:
    """The WHEN, GIVEN or IF that starts the sentence, at once or after a short title."""
    title = _TITLE.match(masked)
    for keyword in keywords[:8]:
        if keyword.lastgroup in ("opener", "condition"):
            follows_title = title is not None and keyword.start() == title.end()
            if keyword.start() == 0 or (follows_title and keyword[0][0].isupper()):
                return keyword
    return None


def _stands_out(masked: str, keyword: re.Match[str]) -> bool:
    """Written as a keyword, and not as a word of the sentence."""
    return not keyword[0].islower() or masked[keyword.start() - 1 : keyword.start()] in "\n"


def _by_question(text: str, masked: str, keywords: list[re.Match[str]]) -> Clauses | None:
    mark = _QUESTION.search(masked)
    if mark is None or "\n" in masked[: mark.start()]:
        return None
    before = (keyword for keyword in keywords if keyword.start() < mark.start())
    if any(k.lastgroup in ("then", "modal") and _stands_out(masked, k) for k in before):
        return None
    lead = _ANSWER_MARK.match(text, mark.end())
    answer = text[lead.end() if lead else mark.end() :].strip()
    if answer.startswith("(") and answer.rstrip(".").endswith(")"):
        answer = answer[1:].rstrip(".")[:-1]
    open_ended = not re.search(r"\w", answer) or answer.endswith(("?", "？"))
    if open_ended or re.match(r"(?i)\W*(tbd|todo|needs clarification|e\.g\.)", answer):
        return Clauses(text, "", unanswered=True)
    return Clauses(text[: mark.end()], answer)


def _by_then(
    text: str, masked: str, keywords: list[re.Match[str]], opener: re.Match[str] | None
) -> Clauses | None:
    thens = [k for k in keywords if k.lastgroup == "then" and _stands_out(masked, k)]
    starts = [k for k in keywords if k.lastgroup == "opener" and _stands_out(masked, k)]
    if not thens and opener:
        # A lower-case "then" after SHALL only orders two results.
        thens = [k for k in keywords if k.lastgroup in ("then", "modal")][:1]
    if not thens or thens[0].lastgroup != "then":
        return None
    modal = next((k for k in keywords if k.lastgroup == "modal" and k[0].isupper()), None)
    if modal and modal.start() < thens[0].start():
        return None
    if not (opener or starts or thens[0][0].isupper() or thens[0].start() == 0):
        return None
    cuts = {k.start(): k for k in (*starts, *thens, *filter(None, [opener]))}
    ordered = [cuts[at] for at in sorted(cuts) if at <= thens[-1].start()]
    lead = "" if ordered[0] is opener else text[: ordered[0].start()]
    parts: dict[bool, list[str]] = {False: [lead], True: []}
    for keyword, following in zip(ordered, [*ordered[1:], None], strict=True):
        end = following.start() if following else len(text)
        parts[keyword.lastgroup == "then"].append(text[keyword.end() : end])
    return Clauses(_lines(parts[False]), _lines(parts[True]), formal=len(ordered) > 1)


def _by_modal(
    text: str, masked: str, keywords: list[re.Match[str]], opener: re.Match[str] | None
) -> Clauses | None:
    modals = [k for k in keywords if k.lastgroup == "modal"]
    modal = next((k for k in modals if k[0].isupper()), modals[0] if modals else None)
    if modal is None:
        return None
    if opener and opener.end() < modal.start():
        cut = _start_of_subject(masked, opener.end(), modal.start())
        trigger = _lines([text[opener.end() : cut]])
        return Clauses(
            trigger,
            _lines([text[cut:]]),
            formal=opener.lastgroup == "opener" or _is_ears(opener, modal),
        )
    after = (k for k in keywords if k.start() > modal.end() and k[0].isupper())
    condition = next((k for k in after if k.lastgroup in ("opener", "condition")), None)
    formal = modal[0].upper() == "SHALL" or _is_ears(condition, modal)
    if condition and modal is modals[-1] and "\n" not in text:
        result = text[: condition.start()].strip(_EDGES)
        return Clauses(text[condition.end() :].strip(_EDGES), result, formal)
    return Clauses("", _lines([text]), formal)


def _is_ears(condition: re.Match[str] | None, modal: re.Match[str]) -> bool:
    """A condition with a modal verb that is written as a keyword, as EARS has it."""
    return condition is not None and (modal[0].isupper() or modal[0] == "shall")


def _start_of_subject(masked: str, start: int, modal: int) -> int:
    """Where "the system" begins, between a condition and its SHALL."""
    articles = list(_ARTICLE.finditer(masked, start, modal))
    if in_capitals := [each for each in articles if each[0] == "THE "]:
        return in_capitals[-1].start()
    comma = max(masked.rfind(mark, start, modal) for mark in ",，\n")
    if comma >= 0 and not (articles and masked.count(" ", comma, articles[-1].start()) > 4):
        return comma + 1
    if articles and masked.count(" ", articles[-1].start(), modal) <= 4:
        return articles[-1].start()
    return max(masked.rfind(" ", start, modal - 1), start)


def _by_punctuation(text: str, masked: str, opener: re.Match[str] | None) -> Clauses:
    start = opener.end() if opener else 0
    mark = _ARROW.search(masked, start)
    if mark is None and opener:
        mark = re.compile(r"[,:] |，|\n").search(masked, start)
    if mark and text[start : mark.start()].strip() and text[mark.end() :].strip():
        return Clauses(_lines([text[start : mark.start()]]), _lines([text[mark.end() :]]))
    return Clauses("", _lines([text]))


def _lines(parts: list[str]) -> str:
    lines = (line.strip(_EDGES) for part in parts for line in part.split("\n"))
    return _LEADING_AND.sub("", "\n".join(line for line in lines if line))
