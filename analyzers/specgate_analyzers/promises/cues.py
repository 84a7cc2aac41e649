"""The words that make a literal the result: it is returned, shown or set, or a field has it.

A literal without such a cue may be an input, a name or an illustration, so no test needs to
assert it. There is no list of those: whatever is not matched here has no cue.
"""

from specgate_analyzers.language.tokens import NOTHING, Token
from specgate_analyzers.promises.mentions import ValueMention
from specgate_analyzers.promises.spelling import is_plain_noun
from specgate_analyzers.promises.splitting import REACH

# The object of these is the result.
_GIVING = ("give", "show", "contain", "omit")
# These make or send a thing, which "with" then describes.
_MAKING = (*_GIVING, "set", "produce", "change", "call", "raise", "fail", "exit", "be")
_LABELS = ("message", "state", "code")


def cue_of(mention: ValueMention) -> str:
    """Why a text, a figure or a constant is the result; empty if nothing says so."""
    if mention.is_subject:
        return _as_subject(mention)
    if _selects(mention) or _is_in_denial(mention):
        return ""
    if mention.field_place is not None:
        name = ValueMention(mention.clause, (mention.field_place,))
        return "a field has it" if name.is_subject or describes_result(name) else ""
    if _is_modifier(mention):
        return ""
    reader = _is_object if mention.preposition is NOTHING else _follows_preposition
    if reader(mention) or _is_announced(mention):
        words = (mention.verb.text, mention.preposition.text)
        return f'it follows "{" ".join(filter(None, words))}"'
    return ""


def describes_result(mention: ValueMention) -> bool:
    """Whether `name = value` or a JSON shape is said of the result, and not of an input."""
    clause, preposition = mention.clause, mention.preposition
    if mention.is_subject:
        return any(each.has("give", "show", "set", "call") for each in mention.predicate)
    if _selects(mention) or preposition.has("by", "for", "without"):
        return False
    if mention.previous.key == ":" and not mention.verb.has("consume", "fail"):
        return True  # "the defaults apply: `size=3`"
    if preposition.has("to", "place") and not (mention.nouns or mention.verb.has("set")):
        return False
    return mention.verb.has(*_MAKING, "keep") or (mention.verb is NOTHING and not clause.predicate)


def is_labelled(mention: ValueMention) -> bool:
    """Whether a noun beside it says that it is a message, a state or a code."""
    return mention.lead.has(*_LABELS) or mention.following.has(*_LABELS)


def _as_subject(mention: ValueMention) -> str:
    """As in '"Saved" is shown' or "60 points are awarded"."""
    verbs = (*_GIVING, "absent", "raise", "produce")
    verb = next((each for each in mention.predicate if each.has(*verbs)), None)
    opening = mention.predicate[0] if mention.predicate else NOTHING
    passive = opening.has("be") or opening.key.startswith("appear")
    heads = mention.clause[mention.first].numbers or not is_plain_noun(mention.following)
    if verb and passive and heads and (mention.preposition is NOTHING or is_labelled(mention)):
        return f'it is the subject of "{verb.text}"'
    return ""


def _selects(mention: ValueMention) -> bool:
    """Whether it picks the things that are acted on, so that a test may compare only their IDs.

    As in 'list the orders with status "late"' and 'reject a name starting with "_"'.
    """
    clause = mention.clause
    if mention.preposition.has("with") and not mention.lead.has("message"):
        position = mention.phrase.index(mention.preposition)
        noun, opener, *_ = (*mention.phrase[position + 1 :], NOTHING, NOTHING)
        is_reason = mention.verb.has("fail") and not mention.nouns
        if (_is_plural(noun) or opener.has("every")) and not is_reason:
            return True
    position = clause.verb_before(mention.first)
    noun, action = clause[position - 1], clause.verb(position)
    participle = clause[position].key.partition(" ")[0].endswith(("ing", "ed", "equal"))
    if not participle or action is NOTHING or action.has("be", "raise") or noun.kind == "mark":
        return False
    if noun.has("be", "not", "filler", "and", "by", "message", "error", "output"):
        return False  # it follows no noun, or one that is itself a text
    many = _is_plural(noun) or clause[position - 2].has("every")
    return many or action.has("fail") or not action.has(*_MAKING)


def _is_in_denial(mention: ValueMention) -> bool:
    """As in "no score is set to 0": the "not" is of more than the literal, so it says nothing."""
    clause = mention.clause
    for index in range(mention.first - 1, max(-1, mention.first - 2 * REACH), -1):
        if clause[index].has("and") or clause[index].key == ":":
            break
        if clause[index].has("not", "no") and not clause[index - 1].numbers:  # "404 Not Found"
            return not clause.is_negated(mention.first)
    return False


def _is_plural(token: Token) -> bool:
    is_noun = token.kind == "word" and not token.has("be", "filler", "article", "status")
    return is_noun and token.key.endswith("s") and not token.key.endswith("ss")


def _is_modifier(mention: ValueMention) -> bool:
    """As in 'the "Returns" shelf' or "a false alarm"; but 'show a "New" badge' shows the word."""
    token = mention.clause[mention.places[-1]]
    names_a_thing = is_plain_noun(mention.following) or mention.following.key in ("array", "list")
    if token.numbers or token.has("empty", "nonempty") or not names_a_thing:
        return False
    if token.kind != "quote":
        return True
    displayed = mention.verb.has("show", "omit") and not mention.following.key.endswith("s")
    return not (displayed or token.text.count(" ") > 1)


def _is_object(mention: ValueMention) -> bool:
    verb, clause = mention.verb, mention.clause
    if mention.nouns and not _nouns_name_it(mention):
        return False
    if verb.has("be"):
        # In "a message saying the list is empty", only the message is the result.
        position = clause.verb_before(mention.first)
        earlier = clause.verb_before(position)
        reported = earlier > 0 and clause[earlier].has("show", "reports")
        if verb.key.endswith("ing"):  # 'for being "late"', "the remaining 3"
            return False
        is_direct = not mention.nouns and (verb.kind == "mark" or not reported)
        return is_direct or clause[mention.first].kind == "quote"
    if verb.has("reports") or (verb.has("fail") and verb.key.endswith("ed")):  # 'is rejected "x"'
        return clause[mention.first].kind in ("quote", "code")
    if verb.has("keep"):  # 'keep the order "packed"', 'keep "secret" out of the log'
        return bool(mention.phrase) or clause.is_negated(mention.first)
    if verb.has("set") and not verb.has(*_GIVING):  # in 'rename "a" to "b"' the result is "b"
        has_object = bool(mention.phrase) or verb.key.endswith("ed")
        return has_object and not mention.following.has("to", "as", "with", "place")
    if verb.has("produce") and not verb.has(*_GIVING):
        token = clause[mention.first]
        return bool(token.numbers) or token.kind == "quote" or is_labelled(mention)
    return verb.has(*_GIVING)


def _nouns_name_it(mention: ValueMention) -> bool:
    """As in 'print the greeting "Hi"'. In 'and discard "Mr"' the word may be an unknown verb."""
    for token in mention.phrase:
        if token.has("article", *_LABELS):
            return True
        if token.has("and", "or") or token.key == ",":
            return False
    return True


def _follows_preposition(mention: ValueMention) -> bool:
    verb, preposition, nouns = mention.verb, mention.preposition, mention.nouns
    is_figure = bool(mention.clause[mention.first].numbers)
    if preposition.has("with"):
        if nouns:  # 'a book with title "Emma"'
            return verb.has(*_MAKING) and not verb.has("fail")
        refuses = verb.has("fail", "raise", "exit") and not is_figure
        return refuses or verb.has("give", "show", "contain", "set", "starts", "ends")
    if nouns:
        return False
    if preposition.has("of"):  # "a fine of 0.70"
        described = verb.has(*_MAKING) and any(each.has("with") for each in mention.phrase)
        return described or verb.has("give", "show", "contain", "set", "produce", "be")
    if preposition.has("to") and is_figure:  # "heat to 220", but not "send it to 3 people"
        return verb.has("set") or not is_plain_noun(mention.following)
    if preposition.has("as"):
        return not verb.has("fail")
    if preposition.has("to"):
        return verb.has("set", "be", "wrap")
    return preposition.key in ("at", "under", "into") and verb.has("set", "be", "keep")


def _is_announced(mention: ValueMention) -> bool:
    """By a noun such as "message" or by a colon, wherever in the clause it stands."""
    verb = mention.verb
    if mention.clause[mention.first].numbers and not mention.lead.has("code"):
        return False
    if mention.previous.key == ":":
        return verb.has(*_GIVING, "fail", "raise")
    if any(each.has(*_LABELS) for each in mention.nouns[:2]):
        if mention.preposition is NOTHING:
            return verb.has(*_MAKING)
        return mention.preposition.has("with", "as") and not verb.has("consume")
    token = mention.clause[mention.first]
    is_sentence = token.kind == "quote" and token.text.count(" ") > 1
    return is_sentence and verb.has("give", "show", "raise", "fail")
