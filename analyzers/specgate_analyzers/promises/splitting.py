"""Cuts a result where one clause ends and the next begins.

Each clause is a promise, which written faults quote. In doubt two clauses are left as one: their
values are still read, and no promise is a fragment.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise, takewhile

from specgate_analyzers.language.tokens import NOTHING, Token

VERBS = (
    *("be", "give", "show", "contain", "set", "produce", "raise", "wrap", "fail", "exit", "call"),
    *("change", "keep", "omit", "consume", "adjust", "pass", "admit", "reports", "verb", "handle"),
)
PREPOSITIONS = ("to", "as", "with", "without", "of", "by", "for", "place", "that", "condition")
_GRAMMAR = (*PREPOSITIONS, "and", "or", "not", "article", "filler", "every", "contrast", "example")
_GERUND = ("ing", "ando", "endo", "indo")
REACH = 8  # no cue is looked for further away, which keeps reading linear
_SENTENCE_ENDS = frozenset("\n;.!?。；")


def split(tokens: Sequence[Token], *, verb_last: bool) -> Iterator[list[Token]]:
    """The tokens of each clause, without the "and" or the comma that joins two."""
    clause = _OpenClause(verb_last)
    depth = 0  # of brackets, within which nothing ends
    for position, token in enumerate(tokens):
        following = tokens[position + 1 : position + 1 + 2 * REACH]
        if token.key == "(":
            depth += 1
        elif token.key in (")", "\n"):
            depth = max(0, depth - 1) if token.key == ")" else 0
        if depth:
            clause.tokens.append(token)
        elif clause.ends_at(token, following):
            yield clause.tokens
            clause = _OpenClause(verb_last)
            if token.has("without"):
                clause.add(token, following)
        else:
            clause.add(token, following)
    yield clause.tokens


@dataclass
class _OpenClause:
    """The clause that is being read, and what has been seen of it."""

    verb_last: bool
    tokens: list[Token] = field(default_factory=list)
    has_verb: bool = False
    in_condition: bool = False
    in_list: bool = False

    def add(self, token: Token, following: Sequence[Token]) -> None:
        if token.key == "\n" and self.tokens[-1:] and self.tokens[-1].is_literal:
            token = token._replace(key=",")  # between the items of a list
        elif token.key in _SENTENCE_ENDS:
            return
        if token.key == ",":
            self.in_condition, self.in_list = False, self.has_verb
        elif token.has("if", "that"):
            self.in_condition = True
        elif not self.in_condition and self._is_verb(token, following):
            self.has_verb = True
        self.tokens.append(token)

    def ends_at(self, token: Token, following: Sequence[Token]) -> bool:
        earlier, previous = [NOTHING, NOTHING, *self.tokens[-2:]][-2:]
        if token.key == "\n":  # a line that is one literal goes on from the line before
            first, second, *_ = (*following, NOTHING, NOTHING)
            is_item = first.is_literal and second.key in ("\n", "")
            return not (is_item or previous.key in (":", ","))
        if token.key in _SENTENCE_ENDS:
            return not previous.has("example", "approximate", "at-most")  # as after "e.g"
        if token.text == "AND":
            return True
        if token.has("without"):  # "without changing the queue"
            return self.has_verb and any(e.has("change", "call", "adjust") for e in following[:1])
        if not (is_joint(token) and self.has_verb):
            return False  # in "`id` and `name` are shown", the "and" only lengthens the subject
        following = list(takewhile(lambda each: each.key not in _SENTENCE_ENDS, following))
        if self.verb_last and previous.has(*VERBS):
            return True
        if _opens_with_subject(following, needs_modal=self.in_condition):
            return earlier is not NOTHING
        if previous.has("consume", "verb", "produce", "change") and earlier.has("modal", "consume"):
            return False  # the verbs of "SHALL parse and store the file" share their object
        return _opens_with_verb(token, following, self.in_list)

    def _is_verb(self, token: Token, following: Sequence[Token]) -> bool:
        """Besides the verbs of the tables, a word before an object is taken for one."""
        if token.has("modal") or is_finite(token):
            return True
        previous = self.tokens[-1] if self.tokens else NOTHING
        if token.kind != "word" or previous.has("article"):
            return False
        if token.has(*VERBS):
            return not any(each.has("no") for each in self.tokens[-2:])
        coming = following[0] if following else NOTHING
        has_object = coming.is_literal or coming.has("article", "pronoun")
        has_place = token.key.endswith("s") and coming.has("place")  # "aims at"
        return not token.has(*_GRAMMAR) and (has_object or has_place)


def is_finite(token: Token) -> bool:
    """Whether it is a verb that has a subject of its own, such as "is" or "returns"."""
    if token.has("be"):
        return token.kind == "word" and not token.key.startswith(("equal ", "being"))
    return token.has("give", "show", "contain", "raise", "exit") and token.key.endswith("s")


def is_joint(token: Token) -> bool:
    return token.has("and") or token.key == ","


def _opens_with_verb(joint: Token, following: Sequence[Token], in_list: bool) -> bool:
    """As in "and save it", "and SHALL NOT store" or "and no mail"."""
    words = [each for each in following if not _is_adverb(each)]
    if words and words[0].has("not") and not words[0].has("modal"):
        del words[0]
    first, second, *_ = (*words, NOTHING, NOTHING)
    if first.has("modal", "no"):
        return joint.has("and") or first.has("modal")
    if first.kind != "word" or first.key.endswith(_GERUND) or is_joint(first):
        return False
    if second.has("article", "pronoun", "every", "no"):
        return not first.has(*_GRAMMAR)
    if not first.has(*VERBS) or second is NOTHING or is_joint(second) or second.has("of"):
        return False
    if second.is_literal:
        return not first.has("state", "message")  # in 'name "Ada"' it is a noun
    # "start date" may be an item of a list as well as a verb and its object.
    return second.has(*PREPOSITIONS) or (joint.has("and") and not in_list)


def _is_adverb(token: Token) -> bool:
    return token.kind == "word" and (token.has("filler") or token.key.endswith(("ly", "mente")))


def _opens_with_subject(following: Sequence[Token], *, needs_modal: bool) -> bool:
    """As in "and the list is empty". Within a condition, only a modal verb ends it."""
    for position, (token, coming) in enumerate(pairwise((*following, NOTHING))):
        if token.has("modal"):
            return True
        if token.has("that", "condition", "with", "not", "and") or token.key in (",", "("):
            break
        acts = token.key.endswith("s") and coming.has("article", "pronoun", "not")
        if position and not needs_modal and (is_finite(token) or acts):
            return True
    return False
