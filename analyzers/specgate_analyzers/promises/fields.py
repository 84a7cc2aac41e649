"""The fields that a result is said to hold, by their names in code or in plain words."""

from dataclasses import replace
from itertools import takewhile

from specgate_analyzers.language.tokens import NOTHING, Token
from specgate_analyzers.promises import spelling
from specgate_analyzers.promises.clauses import Clause
from specgate_analyzers.promises.mentions import ValueMention
from specgate_analyzers.promises.model import Expected
from specgate_analyzers.promises.shapes import named_field, read_literal
from specgate_analyzers.promises.splitting import PREPOSITIONS, is_joint

_HOLDING = ("contain", "give", "show", "omit", "enter")
_LONGEST_NAME = 3  # in words


def names_field(mention: ValueMention, token: Token) -> bool:
    """As in "the fields `a` and `b`", "a card with `holder` and `number`" or "includes `id`"."""
    name, lead, following = token.text, mention.lead, mention.following
    if not spelling.NAME.fullmatch(name) or spelling.PATH.fullmatch(name) or read_literal(name):
        return False
    several = mention.is_enumeration and mention.field_place is None
    if lead.has("field") or following.has("field"):
        return (token.kind != "word" or several or "_" in name) and _is_held(mention)
    described = following.has("state", "message", "column") or spelling.is_plain_noun(following)
    if (
        described
        or mention.offers_choice
        or not name[0].islower()
        or "." in name
        or not _is_held(mention)
    ):
        return False
    # "the output contains `done`" speaks of a text, and "the body contains `id`" of a field.
    holders = (
        each for each in mention.clause.before(mention.first) if each.has("record", "output")
    )
    holder = next(holders, NOTHING)
    if token.kind != "code" and "_" not in name:
        return several and holder.has("record")
    if holder is not NOTHING and not holder.has("record"):
        return False
    if lead.has("with"):
        return several or holder.has("record")
    return several or (lead.has("contain", "omit") and not lead.has("starts", "ends"))


def _is_held(mention: ValueMention) -> bool:
    """Unlike the field in "sorted by the `name` field"."""
    preposition, verb = mention.preposition, mention.verb
    if mention.is_subject:  # "`id` and `name` are included"
        return mention.is_enumeration and any(
            e.has("contain", "give") for e in mention.predicate[1:2]
        )
    if preposition.has("without"):
        # "the guests without a `mail` field" selects; "for a request without" is the input.
        elsewhere = any(each.has("for", "to", "place") for each in mention.phrase)
        return verb.has(*_HOLDING) and not elsewhere and mention.previous.key not in ("a", "an")
    if preposition.has("with"):
        return not mention.clause[mention.first - 2].has("fail", "reply", "error")
    return preposition is NOTHING and verb.has(*_HOLDING, "call")


def fields_in_prose(clause: Clause) -> list[Expected]:
    """As in "return its sender, weight and destination". The code may call them otherwise."""
    tokens = clause.tokens
    joint = next((at for at in range(clause.predicate, len(tokens)) if is_joint(tokens[at])), 0)
    if not joint or clause.has("not", "no", "or", "omit", "without"):
        return []
    verb = clause.verb_before(joint)
    if not any(clause[at].has(*_HOLDING) for at in (verb, clause.predicate, clause.predicate + 1)):
        return []
    opening = clause.before(joint, joint - max(verb, clause.predicate) - 1)
    names = [list(takewhile(_is_in_name, opening))[::-1], []]
    for token in clause.after(joint, len(tokens)):
        if is_joint(token):
            names.append([])
        elif _is_in_name(token):
            names[-1].append(token)
        elif not token.has("article") or names[-1]:
            break
    listed = [" ".join(word.text for word in name) for name in names if name]
    if len(listed) < 2 or any(len(name) > _LONGEST_NAME for name in names) or not names[0]:
        return []
    return [replace(named_field(name), given_as="prose") for name in listed]


def _is_in_name(token: Token) -> bool:
    grammar = (*PREPOSITIONS, "and", "article", "every", "be", "modal", "pronoun", "field")
    possessive = token.key.endswith("'s")
    return token.kind == "word" and not (token.has(*grammar) or token.numbers or possessive)
