"""The fields that a result is said to hold, by their names in code or in plain words."""

from dataclasses import replace
from itertools import takewhile

from specgate_analyzers.language.tokens import NOTHING, Token
from specgate_analyzers.promises import spelling
from specgate_analyzers.promises.clauses import Clause
from specgate_analyzers.promises.mentions import Mention
from specgate_analyzers.promises.model import Expected
from specgate_analyzers.promises.shapes import named_field, read_literal, value_of
from specgate_analyzers.promises.splitting import PREPOSITIONS

_HOLDING = ("contain", "give", "show", "omit", "enter")
_LONGEST_NAME = 3  # in words


def read_field(mention: Mention, token: Token) -> list[Expected]:
    name = token.text.removesuffix("[]").strip('"')
    if not spelling.NAME.fullmatch(name) or spelling.PATH.fullmatch(name) or read_literal(name):
        return []
    around = (mention.lead, mention.following)
    if mention.is_subject:  # "`id` and `name` are included"
        opening, verb, *_ = (*mention.predicate, NOTHING, NOTHING)
        listed = mention.is_enumeration and token.kind == "code" and not mention.offers_choice
        held = listed and opening.has("be") and verb.has("contain", "give") and name[0].islower()
    elif any(each.has("column") for each in around):  # a heading, which is asserted as text
        held = token.kind != "word" and _is_held(mention)
        return [replace(value_of(name), partial=True)] if held else []
    elif any(each.has("field") for each in around) or _is_named_list(mention, token):
        is_name = token.kind != "word" or mention.is_enumeration or spelling.is_code_word(token)
        held = is_name and _is_held(mention)
    else:
        held = name[0].islower() and _is_listed_name(mention, token)
    return [named_field(name.rpartition(".")[2])] if held else []


def _is_named_list(mention: Mention, token: Token) -> bool:
    """As in 'a "warnings" array'."""
    is_key = token.kind == "quote" or token.text.endswith(("[]", '"'))
    return is_key and mention.following.key in ("array", "list")


def _is_held(mention: Mention) -> bool:
    """As in "the fields `a` and `b`", but not "sorted by the `a` field"."""
    preposition, verb = mention.preposition, mention.verb
    if preposition.has("without"):
        # "the guests without a `mail` field" selects; "for a request without" is the input.
        elsewhere = any(each.has("for", "to", "place") for each in mention.phrase)
        return verb.has(*_HOLDING) and not elsewhere and mention.previous.key not in ("a", "an")
    return preposition.has("with") or (preposition is NOTHING and verb.has(*_HOLDING, "call"))


def _is_listed_name(mention: Mention, token: Token) -> bool:
    """As in "a card with `holder` and `number`" or "the body includes `id`"."""
    lead, following, several = mention.lead, mention.following, mention.is_enumeration
    if several and lead.key.endswith("'s"):  # "with the guest's `id` and `name`"
        lead = mention.clause.lead(mention.first - 1)
    if following.has("state", "message") or spelling.is_plain_noun(following):
        return False
    before = mention.clause.before(mention.first)
    holder = next((each for each in before if each.has("record", "output")), NOTHING)
    in_record = holder.has("record") or (holder.has("message") and several)
    if mention.offers_choice or not (in_record or holder is NOTHING) or lead.has("starts", "ends"):
        return False
    if token.kind != "code" and "_" not in token.text and not (in_record and several):
        return False
    if lead.has("with"):
        answers = mention.clause[mention.first - 2].has("fail", "reply", "error")
        return not answers and (several or in_record)
    return lead.has("contain", "omit") or (several and lead.has("give", "enter"))


def fields_in_prose(clause: Clause) -> list[Expected]:
    """As in "return its sender, weight and destination". The code may call them otherwise."""
    tokens = clause.tokens
    joint = next(
        (at for at, each in enumerate(tokens) if _is_joint(each) and at > clause.predicate), None
    )
    if joint is None or clause.has("not", "no", "or", "omit", "without"):
        return []
    verb = clause.verb_before(joint)
    if not any(clause[at].has(*_HOLDING) for at in (verb, clause.predicate, clause.predicate + 1)):
        return []
    opening = clause.before(joint, joint - max(verb, clause.predicate) - 1)
    names = [list(takewhile(_is_in_name, opening))[::-1], []]
    for token in clause.after(joint, len(tokens)):
        if _is_joint(token):
            names.append([])
        elif _is_in_name(token):
            names[-1].append(token)
        elif not token.has("article") or names[-1]:
            break
    listed = [" ".join(word.text for word in name) for name in names if name]
    if len(listed) < 2 or any(len(name) > _LONGEST_NAME for name in names) or not names[0]:
        return []
    return [replace(named_field(name), given_as="prose") for name in listed]


def _is_joint(token: Token) -> bool:
    return token.key == "," or token.has("and")


def _is_in_name(token: Token) -> bool:
    grammar = (*PREPOSITIONS, "and", "article", "every", "be", "modal", "pronoun", "field")
    possessive = token.key.endswith("'s")
    return token.kind == "word" and not (token.has(*grammar) or token.numbers or possessive)
