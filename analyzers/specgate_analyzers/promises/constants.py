"""True, false, none and empty, as words."""

from dataclasses import replace

from specgate_analyzers.promises.clauses import Clause
from specgate_analyzers.promises.mentions import Mention
from specgate_analyzers.promises.model import Expected
from specgate_analyzers.promises.shapes import value_of
from specgate_analyzers.promises.spelling import is_plain_noun

RESULT_VERBS = ("give", "show", "contain", "be", "set", "fail", "omit")
# By their first four letters, which several languages share.
_CONTAINERS = {"list": "list", "arra": "list", "dict": "dict", "dici": "dict", "stri": "string"}
_RESULTS = ("results", "matches", "hits", "items")


def read_constant(mention: Mention, index: int) -> list[Expected]:
    token = mention.clause[index]
    if token.has("empty", "nonempty"):
        return _emptiness(mention, index)
    if is_plain_noun(mention.following) or not is_stated(mention):  # "a false alarm"
        return []
    return [value_of(None if token.has("none") else token.has("true"))]


def read_no_results(clause: Clause) -> list[Expected]:
    """As in "return no matches", which None proves too."""
    verb, no, noun = (clause[len(clause.tokens) - back] for back in (3, 2, 1))
    if verb.has("give") and no.key == "no" and noun.key in _RESULTS:
        return [Expected("empty", f"no {noun.text}", (None,))]
    return []


def is_stated(mention: Mention) -> bool:
    """Whether a constant stands where a result does."""
    clause, lead = mention.clause, mention.lead
    if mention.is_subject:
        return mention.following.has("be", "modal") and clause.has("give", "show", "set")
    if clause.verb_last or mention.first == 0 or lead.kind == "code":
        return True
    return lead.has(*RESULT_VERBS, "to", "as", "with", "of", "keep", "not")


def _emptiness(mention: Mention, index: int) -> list[Expected]:
    clause = mention.clause
    previous, following = clause[index - 1], clause[index + 1]
    # "an empty list", and in Romance languages "a list empty"
    postponed = previous.has("collection") and not following.has("collection")
    noun, lead = (previous, clause.lead(index - 1)) if postponed else (following, mention.lead)
    if mention.is_subject:
        stated = clause.has("give")
    else:
        left = mention.verb.has("keep") and mention.ends_clause
        given = lead.has("be", "not", "give", "with", "to", "as", "show", "contain")
        opens = index < 2 or clause.verb_last
        stated = (left or given or opens) and not mention.verb.has("consume")
    if not stated or (following.has("message", "error") and not following.has("collection")):
        return []
    about = _CONTAINERS.get(noun.key[:4], "")
    certain = not is_plain_noun(noun) or lead.has("give", "show")
    value = Expected("empty", f"an empty {about or 'value'}", about=about, certain=certain)
    if clause[index].has("nonempty"):
        return [replace(value, negated=True, wording=f"not {value.wording}")]
    return [value]
