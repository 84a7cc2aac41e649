"""The kind of each promise of a criterion, which says what breaking it looks like.

These are heuristics over a few cue words. A promise without a cue has no kind.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from specgate_analyzers.language.cues import CuedText
from specgate_analyzers.language.stems import content_stems
from specgate_analyzers.language.tokens import Token
from specgate_analyzers.language.vocabulary import Language
from specgate_analyzers.promises.limits import Limit, read_limits, unit_seconds
from specgate_analyzers.promises.trigger import Stems

Kind = Literal[
    "write",  # something is saved, changed or removed
    "store",  # a write that keeps the values which were given
    "forbidden-write",
    "answer",  # something is returned, shown or sent
    "denial",  # something is not done
    "selection",  # some things are kept, and others left out
    "every",
    "order",
    "total",
    "log",
]
_GRAMMAR = (
    *("modal", "be", "not", "no", "without", "and", "or", "article", "of", "to", "as", "with"),
    *("by", "for", "place", "that", "condition", "every"),
)
_BEFORE_A_NOUN = ("article", "of", "every", "with", "place", "by", "for", "no")
_BEFORE_A_BARE_VERB = ("modal", "be", "not", "and", "or", "to", "filler")
_PARTICIPLES = ("ed", "ado", "ada", "ados", "adas", "ido", "ida", "idos", "idas")
_NOT_ITEMS = ("field", "column", "times", "second", "minute", "hour", "day", "week", "response")
_LONGEST_NAME = 4


@dataclass(frozen=True)
class Figure:
    """A number of the result that the code may define, such as a duration or a page size."""

    wording: str
    number: float
    step: int  # the way in which it is wrong: up, unless it is a lower bound
    unit_seconds: int
    is_bound: bool


@dataclass(frozen=True)
class TypedPromise:
    text: str
    kinds: frozenset[Kind]
    stems: Stems
    quoted: frozenset[str]  # its names and texts in backticks or quotes
    calls: frozenset[str]  # the functions of the calls that it quotes with their arguments
    listed: tuple[Stems, ...]  # the items of "its sender, weight and destination"
    every: Stems  # what "all" or "each" is said of
    is_plainly_all: bool  # "all" or "every", since "each" and "per" also give rates and occasions
    figures: tuple[Figure, ...]
    limits: tuple[Limit, ...]


def read_promise(text: str, language: Language | None) -> TypedPromise:
    words = CuedText(text, language)
    kinds = set(_kinds(words))
    quantifier = next(_quantifiers(words), None)
    every: Stems = frozenset()
    if quantifier is not None and "denial" not in kinds:
        kinds.add("every")
        every = _stems(noun_after(words, quantifier))
    quoted = [token.text for token in words.tokens if token.kind in ("code", "quote")]
    callees = (text.partition("(")[0] for text in quoted if "(" in text[1:])
    return TypedPromise(
        text=text,
        kinds=frozenset(kinds),
        stems=content_stems(text),
        quoted=frozenset(quoted),
        calls=frozenset(callee.rpartition(".")[2] for callee in callees),
        listed=tuple(_listed(words)),
        every=every,
        is_plainly_all=quantifier is not None
        and words[quantifier].key not in ("each", "per", "cada"),
        figures=() if "denial" in kinds else tuple(_figures(words)),
        limits=read_limits(text, language),
    )


def noun_after(words: CuedText, at: int) -> list[Token]:
    """The words of the noun that follows, past its article."""
    noun: list[Token] = []
    for token in words.after(at, _LONGEST_NAME + 2):
        if not noun and (token.has("article", "of") or token.numbers):
            continue
        if token.kind == "mark" or token.has(*_GRAMMAR) or len(noun) == _LONGEST_NAME:
            break
        noun.append(token)
    return noun


def _kinds(words: CuedText) -> Iterator[Kind]:
    verb = next(
        (at for at in words.where("@store", "@write", "@answer") if _is_verb(words, at)), None
    )
    comma = next(
        (at for at, token in enumerate(words.tokens) if token.key == ","), len(words.tokens)
    )
    denied = any(at <= (comma if verb is None else verb + 1) for at in words.where("not", "no"))
    denied = denied or words[0].has("without")
    if denied or words.where("unchanged"):
        yield "denial"
    if verb is not None and words[verb].has("@store", "@write"):
        yield "forbidden-write" if denied else "write"
        if words[verb].has("@store") and not denied:
            yield "store"
    elif verb is not None:
        yield "selection" if denied else "answer"
    if words.where("@select") or any(_selects(words, at) for at in words.where("@only")):
        yield "selection"
    if not denied and _orders(words):
        yield "order"
    if words.where("@total"):
        yield "total"
    if any(words[at + 1].key not in ("in", "out", "on", "off") for at in words.where("@log")):
        yield "log"


def _is_verb(words: CuedText, at: int) -> bool:
    """Unlike "the record", "a full set", "updates are sent" and "the payments recorded for it"."""
    if words[at - 1].has(*_BEFORE_A_NOUN) and not words[at - 1].has("be"):
        return False
    is_subject = words[at + 1].has("be", "modal") or (at == 0 and words[at + 1].has("and"))
    if is_subject or words[at - 1].numbers:
        return False
    if words[at].key.endswith(_PARTICIPLES):
        return at == 0 or any(each.has("be") for each in words.before(at, 3))
    if words.is_english and not words[at].key.endswith("s"):
        before = words[at - 1]
        return at == 0 or before.has(*_BEFORE_A_BARE_VERB) or before.key.endswith("ly")
    return True


def _selects(words: CuedText, only: int) -> bool:
    """Unlike "only once", "only if", "by its score only" and "the only one"."""
    following = words[only + 1]
    if following.kind == "mark" and words[only].key.isascii():
        return False
    counts = following.has("once", "condition") or following.key == "one"
    return not (counts or words[only - 1].key == "the")


def _orders(words: CuedText) -> bool:
    if any(not words[at - 1].has("article") for at in words.where("@sorted")):
        return True
    for at in words.where("@order"):
        is_verb = words[at - 1].has("modal") and any(each.has("by") for each in words.after(at, 4))
        if is_verb or (words[at].key == "order" and words[at - 1].key == "in"):
            return True
    extremes = words.where("@extreme")
    return any(each.key in ("first", "last") for at in extremes for each in words.after(at, 3))


def _quantifiers(words: CuedText) -> Iterator[int]:
    for at, token in enumerate(words.tokens):
        exactly_those = token.key == "exactly" and words[at + 1].key in ("those", "these", "the")
        if exactly_those or (token.has("every") and token.key not in ("any", "qualquer")):
            noun = noun_after(words, at)
            if noun and not any(each.has(*_NOT_ITEMS) for each in noun):
                yield at


def _listed(words: CuedText) -> Iterator[Stems]:
    """The noun on each side of a comma or an "and"."""
    for at, token in enumerate(words.tokens):
        if token.key == "," or token.has("and"):
            last = words[at - 2] if words[at - 1].key == "," else words[at - 1]
            lead = words[at - 2]
            is_part = lead.kind == "word" and not lead.tags and not lead.key.endswith("'s")
            yield _stems([lead, last] if is_part else [last])
            yield _stems(noun_after(words, at))


def _figures(words: CuedText) -> Iterator[Figure]:
    for at, token in enumerate(words.tokens):
        lead = words.before(at, 3)
        is_label = any(each.has("reference", "status", "code", "exit") for each in lead[:1])
        is_loose = any(each.has("example", "approximate") for each in lead)
        if token.numbers and abs(token.numbers[0]) > 1 and not (is_label or is_loose):
            step = -1 if words[at - 1].has("at-least") else 1
            first = at - 1 if words[at - 1].has("at-least", "at-most") else at
            seconds = unit_seconds(words[at + 1])
            yield Figure(
                words.quote(first, at + bool(seconds)), token.numbers[0], step, seconds, first < at
            )


def _stems(tokens: list[Token]) -> Stems:
    return content_stems(" ".join(token.text for token in tokens))
