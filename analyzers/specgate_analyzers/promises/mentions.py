"""Tokens that may be values, each with the words around it."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import takewhile

from specgate_analyzers.language.tokens import NOTHING, Token
from specgate_analyzers.promises.clauses import Clause, is_small
from specgate_analyzers.promises.spelling import NAME, is_code_word, is_plain_noun
from specgate_analyzers.promises.splitting import PREPOSITIONS

CONSTANTS = ("true", "false", "none", "empty", "nonempty")
# What may stand between a name and its value.
_ASSIGNS = ("be", "to", "of", "as", "set", "modal", "not", "article", "filler", "exactly", "field")
_WIDEST_GAP = 5


@dataclass(frozen=True)
class ValueMention:
    """One possible value, or an enumeration of them, which the same words lead up to.

    In 'reply with the message "full"', the verb is "reply", the preposition "with", and
    "message" is the one noun.
    """

    clause: Clause
    places: tuple[int, ...]

    @property
    def first(self) -> int:
        return self.places[0]

    @property
    def is_enumeration(self) -> bool:
        return len(self.places) > 1

    @property
    def is_subject(self) -> bool:
        return self.clause.is_subject(self.first)

    @property
    def previous(self) -> Token:
        return self.clause[self.first - 1]

    @property
    def following(self) -> Token:
        return self.clause[self.places[-1] + 1]

    @cached_property
    def lead(self) -> Token:
        return self.clause.lead(self.first)

    @cached_property
    def verb(self) -> Token:
        return self.clause.verb(self.first)

    @cached_property
    def phrase(self) -> tuple[Token, ...]:
        """The tokens back to the verb, nearest first."""
        distance = self.first - self.clause.verb_before(self.first) - 1
        return self.clause.before(self.first, min(distance, 3 * _WIDEST_GAP))

    @cached_property
    def preposition(self) -> Token:
        return next((each for each in self.phrase if each.has(*PREPOSITIONS)), NOTHING)

    @cached_property
    def nouns(self) -> list[Token]:
        """The words back to the preposition, verb or "and", nearest first."""
        ends = (*PREPOSITIONS, "and", "or", "not")
        words = takewhile(lambda each: not each.has(*ends) and each.key != ",", self.phrase)
        return [each for each in words if not is_small(each)]

    @property
    def predicate(self) -> list[Token]:
        """Its first words, for a mention that is the subject."""
        opening = self.clause.after(self.clause.predicate - 1, 4)
        return [each for each in opening if not each.has("modal", "not")]

    @cached_property
    def offers_choice(self) -> bool:
        leading = [token.key for token in self.clause.before(self.first)]
        limited = "one" in leading[:4] or (":" in leading[:1] and "only" in leading)
        within = self.clause.tokens[self.first : self.places[-1]]
        return self.is_enumeration and (limited or any(token.has("or") for token in within))

    @cached_property
    def field_place(self) -> int | None:
        return _field_before(self.clause, self.first)

    @cached_property
    def about(self) -> str:
        """What it is the value of: "late count" in "a late count of 0"."""
        links = takewhile(lambda each: each.has(*_ASSIGNS, "money"), self.clause.before(self.first))
        name = ValueMention(self.clause, (self.first - len(list(links)),))
        return " ".join(each.key for each in reversed(name.nouns[:2]) if each.kind == "word")


def mentions_in(clause: Clause) -> Iterator[ValueMention]:
    places: list[int] = []
    for index, token in enumerate(clause.tokens):
        joined = bool(places) and _are_joined(clause, places[-1], index)
        plain = token.kind == "word" and not token.has("and", "or", "article")
        listed = plain and _opens_field_list(clause, places[0] if joined else index)
        if not (listed or _may_be_value(clause, index)):
            continue
        if places and not (joined and _field_before(clause, index) is None):
            yield ValueMention(clause, tuple(places))
            places = []
        places.append(index)
    if places:
        yield ValueMention(clause, tuple(places))


def _may_be_value(clause: Clause, index: int) -> bool:
    token = clause[index]
    if token.text.startswith("[") and clause[index - 1].end == token.start > 0:
        return False  # a subscript: orders[100]
    if token.is_literal or token.numbers or token.key[1:] == "xx":
        return True
    if token.has(*CONSTANTS, "nonzero", "once", "twice", "single") or is_code_word(token):
        return True
    # "raise Overdrawn", "Overdrawn is raised"
    passive = clause[index + 1].has("be") and clause[index + 2].has("raise")
    capital = token.text.istitle() and is_plain_noun(token) and not clause.verb_last
    return capital and (passive or clause.lead(index).has("raise"))


def _opens_field_list(clause: Clause, first: int) -> bool:
    """As "title" does in "the fields title, author and year"."""
    announcer = clause[first - 2] if clause[first - 1].key == ":" else clause[first - 1]
    goes_on = clause[first + 1].key == "," or clause[first + 1].has("and")
    return announcer.has("field") and goes_on and clause[first].kind == "word"


def _are_joined(clause: Clause, previous: int, index: int) -> bool:
    if index - previous > _WIDEST_GAP:
        return False
    between = clause.tokens[previous + 1 : index]
    if clause[previous].kind == "number":  # "404 Not Found or 410", "5 days or 6 days"
        between = between[next((at for at, each in enumerate(between) if each.has("or")), 0) :]
    rest = [token for token in between if token.key != "," and not token.has("and", "or")]
    return len(rest) < len(between) and all(each.has("article", "status", "with") for each in rest)


def _field_before(clause: Clause, index: int) -> int | None:
    """The place of the name in "`days` equal to 21" or "set `days` to 35"."""
    links = list(
        takewhile(lambda each: each.has(*_ASSIGNS) or each.key == ":", clause.before(index))
    )
    at = index - len(links) - 1
    token = clause[at]
    is_name = token.kind == "code" or (token.kind == "word" and "_" in token.text)
    is_name = is_name or (token.kind == "quote" and any(each.has("field") for each in links))
    if not (is_name and NAME.fullmatch(token.text)) or token.text.endswith(".py"):
        return None
    gives = clause.verb(at).has("give", "show") or clause[index].has("none", "true", "false")
    if any(each.has("as") for each in links) and not gives:
        return None  # "save `report` as "x"" gives it a name
    linked = any(each.has("be", "to", "of", "as") or each.key == ":" for each in links)
    is_class = token.text[0].isupper() and not token.text.isupper() and "-" not in token.text
    return at if (linked or not links) and not is_class else None
