"""A result cut into clauses, less its examples, asides and conditions."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import takewhile
from textwrap import shorten

from specgate_analyzers.language.tokens import NOTHING, Token

VERBS = (
    *("be", "give", "show", "contain", "set", "raise", "fail", "exit", "call", "change", "keep"),
    *("omit", "consume", "adjust", "pass", "verb", "handle"),
)
SMALL_WORDS = ("article", "filler", "exactly", "modal")
_REACH = 8  # no cue is looked for further away, which keeps reading linear
_STOPS = frozenset("\n;.!?—。；")


@dataclass(frozen=True)
class Clause:
    tokens: tuple[Token, ...]
    language: str  # "english", "pt" and so on; empty for one that we cannot read

    @property
    def verb_last(self) -> bool:
        """Whether the object comes before its verb."""
        return self.language == "german"

    def __getitem__(self, index: int) -> Token:
        return self.tokens[index] if 0 <= index < len(self.tokens) else NOTHING

    @property
    def text(self) -> str:
        """For a message: a long clause is cut short."""
        words = (f"`{each.text}`" if each.kind == "code" else each.text for each in self.tokens)
        return shorten(" ".join(words).replace(" ,", ","), 80, placeholder=" …")

    def has(self, *tags: str) -> bool:
        return not self._tags.isdisjoint(tags)

    def before(self, index: int, reach: int = _REACH) -> tuple[Token, ...]:
        """Nearest first."""
        return self.tokens[max(0, index - reach) : index][::-1]

    def after(self, index: int, reach: int = _REACH) -> tuple[Token, ...]:
        return self.tokens[index + 1 : index + 1 + reach]

    def lead(self, index: int) -> Token:
        """The word that leads up to a token, past articles and the like."""
        return next((each for each in self.before(index) if not _is_small(each)), NOTHING)

    def verb(self, index: int) -> Token:
        """The verb that governs a token. A word just after an article is taken for a noun."""
        if self.verb_last and self.tokens[-1].has(*VERBS) and not self.tokens[-1].has("be"):
            return self.tokens[-1]
        nearby = range(index - 1, max(-1, index - 1 - 2 * _REACH), -1)
        return next((self[at] for at in nearby if self._is_verb(at)), NOTHING)

    def is_subject(self, index: int) -> bool:
        return index < self.predicate and not self.verb_last

    def is_negated(self, index: int) -> bool:
        """By a "not" before it, or in the predicate of which it is the subject."""
        if self.is_subject(index) or self.verb_last:
            onward = self.after(index if self.verb_last else self.predicate - 1, 3)
            if any(each.has("not", "omit", "absent") for each in onward):
                return True
        if self[index + 1].key == "out of" and self.verb(index).has("keep"):
            return True
        for distance, token in enumerate(self.before(index)):
            if token.has("no", "without"):
                return distance < 3
            if token.has("not", "omit"):
                return not self[index - distance - 2].is_literal or token.has("or")
            of_verb = self[index - distance - 2].has("give", "exit", "fail", "contain")
            if (token.has("with") and not of_verb) or token.has("and") or token.key == ":":
                break
        return False

    @cached_property
    def offers_choice(self) -> bool:
        """As in "returns None or raises", where a test needs to show only one."""
        places = range(self.predicate + 1, len(self.tokens))
        return any(
            self[at].has("or") and self[at + 1].has("give", "raise", "fail", "show", "exit")
            for at in places
        )

    @cached_property
    def predicate(self) -> int:
        """Where the subject ends."""
        places = range(len(self.tokens))
        modal = next((at for at in places if self[at].has("modal")), None)
        if modal is not None:
            return modal
        verbs = [at for at in places if self._is_verb(at)]
        return verbs[0] if verbs else 0

    @cached_property
    def _tags(self) -> frozenset[str]:
        return frozenset(tag for token in self.tokens for tag in token.tags)

    def _is_verb(self, index: int) -> bool:
        return self[index].has(*VERBS) and not self[index - 1].has("article")


def split(tokens: Sequence[Token], language: str) -> tuple[list[Clause], list[Token]]:
    """The clauses of a result, and the tokens of the conditions that were cut from them."""
    clauses: list[Clause] = []
    conditions = []
    previous: list[Token] = []
    for sentence in _sentences(_without_asides(tokens)):
        for part in _parts(sentence, verb_last=language == "german"):
            kept, cut = _without_conditions(part)
            conditions += cut
            if kept:
                clauses.append(Clause(tuple(_with_its_verb(kept, previous)), language))
            previous = part
    return clauses, conditions


def _with_its_verb(part: list[Token], previous: Sequence[Token]) -> list[Token]:
    """'Show "Hi" but not "Admin"' and "return it without the `pin` field" leave theirs out."""
    if len(part) > 1 and part[0].has("not") and part[1].kind == "quote":
        return part[:1] + [each for each in previous if each.has("show", "contain")][:1] + part[1:]
    omits = part[0].has("without") and any(each.has("field") for each in part[1:4])
    # "users without a `mail` field" selects, and "for a request without" describes the input.
    elsewhere = any(each.has("for", "to", "place", "that", "condition") for each in previous)
    if omits and part[1].key not in ("a", "an") and not elsewhere:
        return [each for each in previous if each.has("give", "show")][:1] + part
    return part


def _is_small(token: Token) -> bool:
    return token.has(*SMALL_WORDS) or token.key in (":", "(") or token.has("money")


def _without_asides(tokens: Sequence[Token]) -> list[Token]:
    """Brackets explain; only a short one that starts with a value, or with its name, states one."""
    kept: list[Token] = []
    opened: list[int] = []
    for token in tokens:
        if token.key == ")" and opened:
            start = opened.pop()
            inside = kept[start + 1 :] if len(kept) - start <= _REACH else []
            if len(kept) - start > 2 and kept[start + 2].key == "," and not inside:
                inside = kept[start + 1 : start + 2]
            del kept[start:]
            if _is_bare_status(inside, kept[-4:]):
                kept += [Token("word", "status", "status", frozenset({"status"})), *inside]
            elif _states_value(inside, kept[-1] if kept else NOTHING):
                kept += inside
            continue
        if token.key == "(":
            opened.append(len(kept))
        kept.append(token)
    return kept


def _is_bare_status(inside: Sequence[Token], before: Sequence[Token]) -> bool:
    """As in "deny access (403)"."""
    coded = bool(inside) and re.fullmatch(r"[2-5][0-2][0-9]", inside[0].text) is not None
    answers = any(each.has("fail", "reply") for each in before)
    return coded and answers and all(each.text.istitle() for each in inside[1:])


def _states_value(inside: Sequence[Token], before: Token) -> bool:
    if not inside or before.is_literal or any(each.has("example", "be") for each in inside):
        return False
    first = inside[0]
    if first.has("status", "exit"):
        return True
    if first.kind == "code" and ("=" in first.text or ": " in first.text):
        return True
    reports = before.has("error", "message", "fail", "response", "status", "code", "field")
    return first.is_literal and (reports or before.has("collection"))


def _sentences(tokens: Sequence[Token]) -> Iterator[list[Token]]:
    sentence: list[Token] = []
    for position, token in enumerate(tokens):
        previous = tokens[position - 1] if position else NOTHING
        abbreviated = token.key == "." and previous.has("example", "approximate", "at-most")
        listing = token.key == "\n" and (previous.key in (":", ",") or _is_item(tokens, position))
        if listing and previous.key not in (":", ","):
            sentence.append(Token("mark", ",", ","))
        elif token.key in _STOPS and not (abbreviated or listing):
            yield sentence
            sentence = []
        elif not (abbreviated or listing):
            sentence.append(token)
    yield sentence


def _is_item(tokens: Sequence[Token], newline: int) -> bool:
    """Whether the next line is one bare literal, which goes on from the line before."""
    following = [*tokens[newline + 1 : newline + 3], NOTHING, NOTHING]
    return following[0].is_literal and following[1].key in ("\n", "")


def _parts(sentence: list[Token], verb_last: bool) -> Iterator[list[Token]]:
    start = 0
    for position, token in enumerate(sentence):
        joins = token.has("and") or token.key == ","
        closed = verb_last and position > start and sentence[position - 1].has(*VERBS)
        following = sentence[position + 1 : position + 1 + _REACH]
        names = token.text != "AND" and _lists_names(sentence, start, position)
        goes_on = names or (joins and _prolongs_contrast(sentence, position))
        if joins and not goes_on and (closed or opens_clause(token, following)):
            yield sentence[start:position]
            start = position + 1
        elif token.has("without"):
            yield sentence[start:position]
            start = position
    yield sentence[start:]


def _lists_names(sentence: Sequence[Token], start: int, joint: int) -> bool:
    """Whether the joint stands within a subject, as in "`id` and `name` SHALL be shown"."""
    if not 0 < joint - start <= 2 * _REACH:
        return False
    so_far = sentence[start : joint + 2]
    return all(each.kind == "code" or each.key == "," or each.has("and") for each in so_far)


def _prolongs_contrast(sentence: Sequence[Token], joint: int) -> bool:
    """As in "rather than going on and returning None"."""
    onward = (each.key for each in sentence[joint + 1 : joint + 3] if not each.key.endswith("ly"))
    recent = sentence[max(0, joint - _REACH) : joint]
    contrasts = any(each.has("contrast") for each in recent)
    return contrasts and sentence[joint].has("and") and next(onward, "").endswith("ing")


def opens_clause(joint: Token, following: Sequence[Token]) -> bool:
    if joint.text == "AND" or joint.key == "but":
        return True
    words = list(takewhile(lambda each: not each.has("and", "that") and each.key != ",", following))
    if not words:
        return bool(following) and following[0].has("and") and opens_clause(joint, following[1:])
    if any(each.has("no") for each in words[1:2]):
        return words[0].kind == "word" and not words[0].has("with")
    if words[0].has("not", "no") or (words[0].has(*VERBS) and len(words) > 1):
        return not (words[0].has("state", "message") and words[1].is_literal and joint.key == ",")
    stated = takewhile(lambda each: not each.has("condition", "with"), words)
    return any(each.has("modal") or _is_finite(each) for each in stated)


def _is_finite(token: Token) -> bool:
    if token.has("be"):
        return token.kind == "word" and not token.key.startswith("equal ")
    return token.has("give", "show", "contain", "raise", "exit") and token.key.endswith("s")


def _without_conditions(part: list[Token]) -> tuple[list[Token], list[Token]]:
    """A condition runs to the next comma or modal verb, an example to the end of the clause."""
    kept: list[Token] = []
    cut: list[Token] = []
    cutting = has_value = has_verb = False
    for position, token in enumerate(part):
        following = part[position + 1 : position + 4]
        if token.has("example") and not (token.has("show") and _is_verb_here(kept)):
            break
        resumes = (
            _is_finite(token) and len(cut) > 2 and not has_verb and not token.has("be", "contain")
        )
        if cutting and (resumes or _ends_condition(token, following)):
            cutting = False
        elif not cutting:
            cutting = _opens_condition(token, following, kept, has_value)
        (cut if cutting else kept).append(token)
        if not cutting and len(kept) > 1:
            has_value = has_value or token.is_literal
        has_verb = has_verb or (not cutting and (token.has("modal") or _is_finite(token)))
    return kept, cut


def _is_verb_here(kept: Sequence[Token]) -> bool:
    return bool(kept) and kept[-1].kind == "word"


def _opens_condition(
    token: Token, following: Sequence[Token], kept: Sequence[Token], has_value: bool
) -> bool:
    lasting = any(e.has("second", "minute", "hour", "day", "week", "times") for e in following)
    previous, coming = kept[-1] if kept else NOTHING, following[0] if following else NOTHING
    if token.key == "before" and coming.has("raise") and coming.key.endswith("ing"):
        return False  # "retry twice before raising `Timeout`"
    if token.has("condition", "contrast"):
        return not (token.key == "after" and lasting and not has_value)
    if token.has("that"):  # "a message that says ..." goes on; "the notes that carry ..." selects
        told = previous.has("output", "message") or previous.kind == "code"
        says = coming.has("message") or (told and coming.has("show", "contain", "be"))
        one = any(each.key in ("a", "an") for each in kept[-3:])
        describes = token.key in ("where", "whose") or coming.has("contain")
        return not (says or (one and describes))
    if token.has("with") or (token.has("set") and token.key.endswith("ed")):
        selects = any(each.key == "only" or each.has("omit") for each in kept[-4:])
        return selects and previous.key.endswith("s") and not previous.has(*VERBS)
    return token.has("for") and has_value and not lasting


def _ends_condition(token: Token, following: Sequence[Token]) -> bool:
    if token.key == "," or token.has("modal"):
        return True
    return token.has("with") and any(each.has("message", "status", "exit") for each in following)
