"""Whether what stands in quotes or backticks is the result, or names something else."""

import re
from dataclasses import replace

from specgate_analyzers.language.tokens import Token
from specgate_analyzers.promises import spelling
from specgate_analyzers.promises.constants import RESULT_VERBS, is_stated
from specgate_analyzers.promises.mentions import Mention, names_a_state
from specgate_analyzers.promises.model import Expected
from specgate_analyzers.promises.shapes import read_literal, read_shape, value_of
from specgate_analyzers.promises.templates import is_wildcard

_ENUM_MEMBER = re.compile(r"(?:\w+\.)*[A-Z]\w*\.([A-Z][A-Z0-9_]+)")
_HEADER = re.compile(r"([A-Z][A-Za-z-]+): (.+)")
_ROUTE = re.compile(r"(?:https?://[\w.-]+)?/\w[\w/-]*")  # with no placeholder and no query
_CALL = re.compile(r"[\w.]+\(.*\)\S*")
_SENTENCE = re.compile(r"[A-Z][a-z]+:? \w+(?: |$)")
_DATE_NOUNS = ("date", "day", "deadline", "version")
_PRESCRIBES = ("requires", "specifies", "defines", "describes", "says", "does", "already")
_STATEMENT = re.compile(r"^(?:import |from \S+ import |[≤≥]|\w+\[\w+, |_[a-z]\w*$)")
_EXPRESSION = re.compile(r"[=(){}\[\]]|\w\.[a-z_]")


def read_text(mention: Mention, text: str) -> list[Expected]:
    lead, verb = mention.lead, mention.verb
    if is_wildcard(text) or _names_a_format(mention) or _goes_in(mention):
        return []
    if text.startswith("{") and (shape := read_shape(text)):
        return shape
    if _is_destination(mention, text):
        return [replace(value_of(text), partial=True)]
    if spelling.PATH.fullmatch(text) and not lead.has("be", "give", "message", "contain"):
        return []
    sentence = text.count(" ") > 1
    whole = lead.has("be", "give", "to", "as", "state", "of") or verb.has("set")
    partial = not whole or lead.has("message") or verb.has("show", "contain") or sentence
    value = replace(value_of(text), certain=_is_the_result(mention, sentence), partial=partial)
    # "starts with", or "starts the code with"
    for cue in mention.clause.before(mention.first, 5) if lead.has("with") else [lead]:
        if cue.has("starts", "ends") and (cue is not lead or cue.has("contain")):
            return [replace(value, anchor="starts" if cue.has("starts") else "ends", partial=True)]
    return [value]


def _is_destination(mention: Mention, text: str) -> bool:
    """A path is a means, unless it is where a redirect leads or the URL that is returned."""
    if not _ROUTE.fullmatch(text):
        return False
    if mention.previous.has("to"):
        return any(each.key.startswith("redirect") for each in mention.clause.before(mention.first))
    return mention.verb.has("give") and mention.previous.key in ("url", "link", "location")


def _names_a_format(mention: Mention) -> bool:
    around = (mention.lead.key, mention.following.key)
    named = any(word.startswith(("format", "pattern", "regex")) for word in around)
    return named and not mention.lead.has("as", "be")


def _goes_in(mention: Mention) -> bool:
    """What is stripped, replaced or sorted on is input, unlike what it is replaced with."""
    turned = any(each.has("as", "to", "with") for each in mention.clause.before(mention.first, 3))
    is_reason = [each.key for each in mention.clause.before(mention.first, 2)] == ["being", "for"]
    return is_reason or (mention.verb.has("consume") and not (turned or mention.is_subject))


def _is_the_result(mention: Mention, sentence: bool) -> bool:
    lead, following = mention.lead, mention.following
    announced = sentence or lead.has("message", "state") or following.has("message", "state")
    if mention.is_subject:
        told = any(
            each.has("show", "give", "omit", "absent", "contain", "raise")
            for each in mention.predicate
        )
        return told and (announced or following.has("modal", "be", "show"))
    if lead.has("place", "by", "for") or lead.key == "same":
        return following.key in ("state", "status") or (lead.key == "under" and mention.ends_clause)
    if mention.verb.has("omit") and spelling.is_plain_noun(following) and following.key[-1] == "s":
        return False  # 'exclude "draft" orders'
    names_a_thing = spelling.is_plain_noun(following) and mention.previous.has("article")
    new = mention.previous.key in ("a", "an") and mention.verb.has("show")  # 'a "New" badge'
    return announced or new or not names_a_thing


def read_code(mention: Mention, code: str) -> list[Expected]:
    if literal := read_literal(code):
        if literal.kind == "text":
            return read_text(mention, str(literal.options[0]))
        return [literal] if is_stated(mention) else []
    if _is_destination(mention, code):
        return read_text(mention, code)
    if _is_means(mention, code) or is_wildcard(code):
        return []
    if (header := _HEADER.fullmatch(code)) and (mention.clause.has("field") or "-" in header[1]):
        return read_shape(code) if " " not in header[2] else [value_of(header[2], header[1])]
    if not _SENTENCE.match(code) and (shape := read_shape(code)):
        return shape
    if member := _ENUM_MEMBER.fullmatch(code):
        return read_text(mention, member[1])
    if (
        (named := spelling.CLASS.fullmatch(code))
        and mention.previous.has("article", "of")
        and not named["message"]
    ):
        instance = Expected("type", f"a `{named['name']}`", (named["name"],), certain=False)
        alone = mention.ends_clause or mention.following.key in ("instance", "object")
        return [instance] if alone and mention.verb.has("give", "be") else []
    return _read_unquoted(mention, code)


def _is_means(mention: Mention, code: str) -> bool:
    """A path, a command, a call or an input: how the result comes about."""
    is_path = spelling.PATH.fullmatch(code.partition(" ")[0]) or spelling.PATH.fullmatch(code)
    is_call = _CALL.fullmatch(code) and not spelling.CLASS.fullmatch(code)
    is_statement = _STATEMENT.search(code)
    is_input = mention.verb.has("consume") and not mention.lead.has("as")
    is_authority = mention.lead.has("as") and mention.following.key in _PRESCRIBES
    return (
        bool(is_path or is_call or is_statement or is_authority)
        or is_input
        or mention.lead.has("by", "place", "for")
    )


def read_word(mention: Mention, token: Token) -> list[Expected]:
    """A word with neither quotes nor backticks, such as a date or CANCELLED."""
    lead, text = mention.lead, token.text
    if spelling.DATE_OR_VERSION.fullmatch(text):
        named = mention.previous.key in _DATE_NOUNS and mention.verb.has("give", "show")
        return [value_of(text)] if named or lead.has("be", "give", "show", "to", "of") else []
    if not spelling.is_code_word(token):
        state = names_a_state(mention.clause, mention.first)
        return [replace(value_of(text), certain=False)] if state else []
    marked = lead.has("state", "code") or ("_" in text and mention.following.has("state"))
    sets = mention.clause.has("state") or mention.verb.has("set")
    is_code = "_" in text and text.isupper() and lead.has("give", "with", "fail", "message")
    wanted = marked or is_code or (sets and lead.has("be", "to", "as"))
    return _read_unquoted(mention, text) if wanted and not spelling.may_be_exception(text) else []


def _read_unquoted(mention: Mention, text: str) -> list[Expected]:
    """Backticks also hold the names of things, so a word in them needs a cue to be a value."""
    lead, verb = mention.lead, mention.verb
    announced = any(each.has("message", "state", "code") for each in (lead, mention.following))
    if _is_identifier(mention, text, announced):
        return []
    stored = lead.has("as") and verb.has("enter") and verb.has("change")  # under that name
    if stored and not mention.clause[mention.first - 2].has("state"):
        return [replace(value_of(text), certain=False, partial=True)]
    cued = (
        announced
        or lead.has("as")
        or (lead.has("to") and verb.has("set", "be"))
        or (lead.has("with") and verb.has("fail", "reply"))
        or (lead is verb and lead.has(*RESULT_VERBS) and not lead.has("change"))
    )
    labels = verb.has("set") and not verb.has("change")
    values = read_text(mention, text) if cued or labels else []
    return values if cued or mention.ends_clause else [replace(v, certain=False) for v in values]


def _is_identifier(mention: Mention, text: str, announced: bool) -> bool:
    """Whether it names a variable, a class or a setting."""
    if _EXPRESSION.search(text) and " " not in text and mention.following.key != "event":
        return True
    if spelling.may_be_exception(text) and not mention.verb.has("show", "contain"):
        return True
    if "_" in text and mention.lead.key.startswith("equal") and not mention.clause.has("state"):
        return True
    is_setting = "_" in text and text.isupper() and mention.verb.has("contain", "be")
    is_setting = is_setting or ("_" in text and spelling.is_plain_noun(mention.following))
    return not announced and (is_setting or mention.is_subject or mention.previous.has("article"))
