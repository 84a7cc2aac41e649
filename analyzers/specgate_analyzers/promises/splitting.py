"""Cuts a criterion's result into its promises, each word for word as it was written."""

import re
from collections.abc import Iterator, Sequence

from specgate_analyzers.language.tokens import NOTHING, Token, tokenize
from specgate_analyzers.language.vocabulary import Language
from specgate_analyzers.promises.clauses import opens_clause
from specgate_analyzers.promises.model import Promise

_SENTENCE_ENDS = frozenset("\n;.!?。；")
_LOOKAHEAD = 8
_EDGES = " \n,;.。；"


def split_promises(result: str, language: Language | None) -> tuple[Promise, ...]:
    tokens = tokenize(result, language)
    starts = list(_starts(result, tokens))
    texts, start = [], 0
    for position in _joints(tokens):
        texts.append(result[start : starts[position]])
        start = starts[position] + len(tokens[position].text)
    texts.append(result[start:])
    stated = (" ".join(text.strip(_EDGES).split()) for text in texts if re.search(r"\w", text))
    return tuple(map(Promise, dict.fromkeys(stated)))


def _starts(text: str, tokens: Sequence[Token]) -> Iterator[int]:
    position = 0
    text = text.replace("’", "'").replace("‘", "'")
    for token in tokens:
        if (start := text.find(token.text, position)) >= 0:
            position = start + len(token.text)
        yield max(start, 0)


def _joints(tokens: Sequence[Token]) -> Iterator[int]:
    """The positions of the marks and words that stand between two promises."""
    depth = 0
    has_predicate = False
    for position, token in enumerate(tokens):
        previous = tokens[position - 1] if position else NOTHING
        following = tokens[position + 1 : position + 1 + _LOOKAHEAD]
        if token.key == "(":
            depth += 1
        elif token.key in (")", "\n"):
            depth = 0
        if depth:
            continue
        if token.key in _SENTENCE_ENDS:
            if previous.key != ":" and not previous.has("example", "approximate", "at-most"):
                has_predicate = False
                yield position
        elif token.has("and") or token.key == ",":
            if has_predicate and _starts_promise(token, following):
                yield position
        elif token.kind == "word" and not token.has("article"):
            # In "`id` and `name` are shown", the first "and" only lengthens the subject.
            has_predicate = True


def _starts_promise(joint: Token, following: Sequence[Token]) -> bool:
    """A heuristic: besides the verbs that we know, a word before an article is taken for one."""
    first, second = [*following, NOTHING, NOTHING][:2]
    if first.has("and"):
        return False  # of ", and", the word is the joint
    unknown_verb = first.kind == "word" and not first.tags and second.has("article")
    return unknown_verb or opens_clause(joint, following)
