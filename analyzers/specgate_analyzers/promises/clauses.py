"""A result as clauses, each less its examples, asides and conditions."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from specgate_analyzers.language.tokens import NOTHING, Token, tokenize
from specgate_analyzers.language.vocabulary import Language
from specgate_analyzers.promises.splitting import REACH, VERBS, is_finite, split

_SMALL_WORDS = ("article", "filler", "exactly", "modal", "money")
_EDGES = " ,:—"


@dataclass(frozen=True)
class Clause:
    text: str  # word for word, on one line
    tokens: tuple[Token, ...]  # those that state the result
    conditions: tuple[Token, ...]  # those that say when, or of what, it holds
    language: str  # its name; empty if there is no table for it

    def __getitem__(self, index: int) -> Token:
        return self.tokens[index] if 0 <= index < len(self.tokens) else NOTHING

    @property
    def verb_last(self) -> bool:
        """Whether the object comes before its verb."""
        return self.language == "german"

    def has(self, *tags: str) -> bool:
        return not self._tags.isdisjoint(tags)

    def before(self, index: int, reach: int = REACH) -> tuple[Token, ...]:
        """Nearest first."""
        return self.tokens[max(0, index - reach) : index][::-1]

    def after(self, index: int, reach: int = REACH) -> tuple[Token, ...]:
        return self.tokens[index + 1 : index + 1 + reach]

    def lead(self, index: int) -> Token:
        """The word that leads up to a token, past articles and the like."""
        return next((each for each in self.before(index) if not is_small(each)), NOTHING)

    def verb(self, index: int) -> Token:
        """The verb that governs a token."""
        if self.verb_last and self.tokens[-1].has(*VERBS) and not self.tokens[-1].has("be"):
            return self.tokens[-1]
        return self[self.verb_before(index)]

    def verb_before(self, index: int) -> int:
        """The position of the nearest verb, or -1."""
        return self._last_verbs[index - 1] if index > 0 else -1

    def is_subject(self, index: int) -> bool:
        return index < self.predicate and not self.verb_last

    def is_negated(self, index: int) -> bool:
        """By a "not" before it, or in the predicate of which it is the subject."""
        if self.is_subject(index) or self.verb_last:
            onward = self.after(index if self.verb_last else self.predicate - 1, 3)
            if any(each.has("not", "omit", "absent") for each in onward):
                return True
        if self[index + 1].key == "out of":
            return self.verb(index).has("keep")
        for distance, token in enumerate(self.before(index)):
            earlier = self[index - distance - 2]
            if token.has("no", "without"):
                return distance < 3
            if token.has("not", "omit"):
                return not earlier.is_literal or token.has("or")  # not in "404 Not Found"
            of_verb = earlier.has("give", "exit", "fail", "contain")
            if (token.has("with") and not of_verb) or token.has("and") or token.key == ":":
                break
        return False

    @cached_property
    def offers_choice(self) -> bool:
        """As in "returns None or raises", where a test needs to show only one."""
        return any(
            self[at].has("or") and self[at + 1].has("give", "raise", "fail", "show", "exit")
            for at in range(self.predicate + 1, len(self.tokens))
        )

    @cached_property
    def predicate(self) -> int:
        """Where the subject ends."""
        modals = (at for at, token in enumerate(self.tokens) if token.has("modal"))
        return next(modals, next((at for at in self._last_verbs if at >= 0), 0))

    @cached_property
    def _tags(self) -> frozenset[str]:
        return frozenset(tag for token in self.tokens for tag in token.tags)

    @cached_property
    def _last_verbs(self) -> list[int]:
        """For each token, the position of the last verb up to it."""
        positions, last = [], -1
        for index in range(len(self.tokens)):
            if self._is_verb(index, is_first=last < 0):
                last = index
            positions.append(last)
        return positions

    def _is_verb(self, index: int, *, is_first: bool) -> bool:
        token, previous = self[index], self[index - 1]
        if previous.has("article") or previous.key.endswith("'s"):
            return False
        if previous.numbers and not is_finite(token):
            return False  # "3 emails"
        # "count" in "report a late count" is a noun, but not "counts" or "counted".
        in_object = not is_first and self[index - 2].has("article")
        if token.has(*VERBS):
            inflected = token.key.partition(" ")[0].endswith(("s", "ed", "ing"))
            return not in_object or inflected or token.has("be")
        after_modal = previous.has("modal") or (
            previous.has("not") and self[index - 2].has("modal")
        )
        gerund = token.key.endswith("ing") and not (in_object or is_first)
        unknown = token.kind == "word" and not token.tags
        return unknown and not self.verb_last and (after_modal or gerund)


def clauses_of(text: str, language: Language | None) -> list[Clause]:
    name = language.name if language else ""
    clauses = []
    for tokens in split(tokenize(text, language), verb_last=name == "german"):
        stated, conditions = _without_conditions(_without_asides(tokens))
        if any(token.kind != "mark" for token in stated):
            words = " ".join(text[tokens[0].start : tokens[-1].end].split()).strip(_EDGES)
            clauses.append(Clause(words, tuple(stated), tuple(conditions), name))
    return clauses


def is_small(token: Token) -> bool:
    """Whether it can stand between a cue and its value without changing the sense."""
    return token.has(*_SMALL_WORDS) or token.key in (":", "(")


def _without_asides(tokens: Sequence[Token]) -> list[Token]:
    """Brackets explain; only a short one that starts with a value, or with its name, states one."""
    kept: list[Token] = []
    opened: list[int] = []
    for token in tokens:
        if token.key == ")" and opened:
            start = opened.pop()
            short = len(kept) - start <= REACH
            if not (short and _states_value(kept[start + 1 :], kept[max(0, start - 4) : start])):
                del kept[start:]
            continue
        if token.key == "(":
            opened.append(len(kept))
        kept.append(token)
    return kept


def _states_value(inside: Sequence[Token], before: Sequence[Token]) -> bool:
    previous = before[-1] if before else NOTHING
    if not inside or previous.is_literal or any(each.has("example", "be") for each in inside):
        return False
    first = inside[0]
    if first.has("status", "exit") or (first.kind == "code" and re.search("=|: ", first.text)):
        return True
    if first.kind == "number" and any(each.has("fail", "reply") for each in before):
        return True  # "deny access (403)"
    reports = ("error", "message", "fail", "response", "status", "code", "field", "collection")
    return first.is_literal and previous.has(*reports)


def _without_conditions(clause: list[Token]) -> tuple[list[Token], list[Token]]:
    """A condition runs to the next comma or modal verb, an example to the end of the clause."""
    stated: list[Token] = []
    conditions: list[Token] = []
    in_condition = has_value = has_verb = False
    for position, token in enumerate(clause):
        following = clause[position + 1 : position + 4]
        previous = stated[-1] if stated else NOTHING
        if token.has("example") and not (token.has("show") and previous.kind == "word"):
            break  # but "users see" and "we say" are verbs
        if not in_condition:
            in_condition = _opens_condition(token, following, stated, has_value)
        elif _ends_condition(token, following):
            in_condition = False
        elif not has_verb and is_finite(token) and not token.has("be", "contain"):
            in_condition = len(conditions) <= 2  # "a name that no guest has | returns None"
        if in_condition:
            conditions.append(token)
            continue
        has_value = has_value or (bool(stated) and token.is_literal)
        has_verb = has_verb or token.has("modal") or is_finite(token)
        stated.append(token)
    return stated, conditions


def _opens_condition(
    token: Token, following: Sequence[Token], stated: Sequence[Token], has_value: bool
) -> bool:
    lasts = any(each.has("second", "minute", "hour", "day", "week", "times") for each in following)
    coming = following[0] if following else NOTHING
    if token.has("condition", "contrast"):
        goes_on = token.key == "before" and coming.has("raise")  # "retry before raising `Busy`"
        return not (goes_on or (token.key == "after" and lasts and not has_value))
    if token.has("that"):  # "a message that says ..." goes on; "the notes that carry ..." selects
        previous = stated[-1] if stated else NOTHING
        is_text = previous.has("output", "message") or previous.kind == "code"
        says = coming.has("message") or (is_text and coming.has("show", "contain", "be"))
        is_new = any(each.key in ("a", "an") for each in stated[-3:])
        describes = token.key in ("where", "whose") or coming.has("contain")
        return not (says or (is_new and describes))
    return token.has("for") and has_value and not lasts


def _ends_condition(token: Token, following: Sequence[Token]) -> bool:
    if token.key in (",", "—") or token.has("modal"):
        return True
    return token.has("with") and any(each.has("message", "status", "exit") for each in following)
