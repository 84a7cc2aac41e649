"""Tokens that may be values, each with the words around it."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import takewhile

from specgate_analyzers.language.tokens import Token
from specgate_analyzers.promises.clauses import VERBS, Clause
from specgate_analyzers.promises.spelling import NAME, is_code_word

_SPELLED_VALUES = frozenset(
    {"true", "false", "none", "empty", "nonempty", "nonzero", "once", "twice"}
)
_LINKS = ("be", "to", "of", "as", "set", "modal", "not", "article", "filler", "exactly", "field")
_HOLDING = ("starting", "ending", "containing", "having", "matching")
_WIDEST_GAP = 5


@dataclass(frozen=True)
class Mention:
    """One possible value, or an enumeration of them, which the same words lead up to."""

    clause: Clause
    places: tuple[int, ...]

    @property
    def first(self) -> int:
        return self.places[0]

    @property
    def is_enumeration(self) -> bool:
        return len(self.places) > 1

    @cached_property
    def lead(self) -> Token:
        return self.clause.lead(self.first)

    @cached_property
    def verb(self) -> Token:
        return self.clause.verb(self.first)

    @property
    def previous(self) -> Token:
        return self.clause[self.first - 1]

    @property
    def following(self) -> Token:
        return self.clause[self.places[-1] + 1]

    @property
    def is_subject(self) -> bool:
        return self.clause.is_subject(self.first)

    @property
    def ends_clause(self) -> bool:
        return not self.clause.after(self.places[-1])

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

    @property
    def is_refused(self) -> bool:
        """As in "reject 0 and negative amounts", where it is the input that is turned down."""
        verb = self.clause[self.first - 1 - self.previous.has("article")]
        return verb.has("refuse")

    @property
    def may_select(self) -> bool:
        """As in "list the orders in the `paid` state", where a test may compare only IDs."""
        if not self.verb.has("give", "enter", "consume", "omit", "contain") or self.lead.has("as"):
            return False
        clause = self.clause
        for at in range(max(1, self.first - 5), self.first - 1):
            noun, opener, link = clause[at], clause[at - 1], clause[at + 1]
            plural = noun.key.endswith("s") and (
                opener.key in ("the", "all") or opener.has("consume")
            )
            narrows = (
                link.has("with") or link.key in ("in", "aged") or link.key.startswith(_HOLDING)
            )
            if (plural or opener.key in ("every", "each")) and narrows and not noun.has("state"):
                return not clause[at + 2].has("message") and not clause[at + 3].has("message")
        return False

    @cached_property
    def field_place(self) -> int | None:
        return _field_before(self.clause, self.first)

    @cached_property
    def nouns(self) -> list[str]:
        """What it is the value of: "late count" in "a late count of 0"."""
        clause = self.clause
        links = takewhile(lambda each: each.has(*_LINKS, "money"), clause.before(self.first))
        end = self.first - len(list(links))
        nouns = []
        for at in (end - 1, end - 2):
            token = clause[at]
            named = clause[at - 1].has("article") or clause[at - 2].has("article")
            grammar = token.has("article", "with", "place", "modal", "filler", "for", "and", "by")
            if token.kind != "word" or grammar or (token.has(*VERBS) and not named):
                break
            nouns.append(token.key)
        return nouns[::-1]


def mentions_in(clause: Clause) -> Iterator[Mention]:
    places: list[int] = []
    for index, token in enumerate(clause.tokens):
        joined = bool(places) and _are_joined(clause, places[-1], index)
        plain = token.kind == "word" and not token.has("and", "or", "article")
        listed = plain and _lists_fields(clause, places[0] if joined else index)
        if not (listed or _may_be_value(clause, index)):
            continue
        if places and not (joined and _field_before(clause, index) is None):
            yield Mention(clause, tuple(places))
            places = []
        places.append(index)
    if places:
        yield Mention(clause, tuple(places))


def names_a_state(clause: Clause, index: int) -> bool:
    """As the last word of "set the status to shipped"."""
    assigned = clause[index - 1].has("to") and clause[index - 2].key in ("status", "state")
    return assigned and clause[index].kind == "word" and not clause.after(index)


def _may_be_value(clause: Clause, index: int) -> bool:
    token = clause[index]
    if token.is_literal or token.numbers or token.tags & _SPELLED_VALUES or token.key[1:] == "xx":
        return True
    if token.text.isalpha() and token.text.islower():
        return names_a_state(clause, index)
    passive = clause[index + 1].has("be") and clause[index + 2].has("raise")
    capital = token.text.istitle() and not token.tags and not clause.verb_last
    return is_code_word(token) or (capital and (passive or clause.lead(index).has("raise")))


def _lists_fields(clause: Clause, first: int) -> bool:
    """Whether a plain word opens a list of names: "the fields title, author and year"."""
    announced = clause[first - 1 - (clause[first - 1].key == ":")].has("field")
    goes_on = clause[first + 1].key == "," or clause[first + 1].has("and")
    return announced and goes_on and clause[first].kind == "word"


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
    links = list(takewhile(lambda each: each.has(*_LINKS) or each.key == ":", clause.before(index)))
    at = index - len(links) - 1
    token = clause[at]
    is_name = token.kind == "code" or (token.kind == "word" and "_" in token.text)
    is_name = is_name or (token.kind == "quote" and any(each.has("field") for each in links))
    if not (is_name and NAME.fullmatch(token.text)) or token.text.endswith(".py"):
        return None
    gives = clause.verb(at).has("give", "show") or clause[index].has("none", "true", "false")
    if any(each.has("as") for each in links) and not gives:
        return None
    linked = any(each.has("be", "to", "of", "as") or each.key == ":" for each in links)
    is_class = token.text[0].isupper() and not token.text.isupper() and "-" not in token.text
    return at if (linked or not links) and not is_class else None
