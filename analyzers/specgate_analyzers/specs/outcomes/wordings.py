"""What a quotation, a name or a word such as "empty" stands for in a clause."""

import re
from dataclasses import replace

from specgate_analyzers.specs.outcomes.clauses import Clause
from specgate_analyzers.specs.outcomes.model import Expected
from specgate_analyzers.specs.outcomes.shapes import (
    named_field,
    read_literal,
    read_shape,
    unescape,
    value_of,
)
from specgate_analyzers.specs.outcomes.templates import is_wildcard
from specgate_analyzers.specs.outcomes.tokens import Token

NAME = re.compile(r"[^\W0-9][\w-]*(?:\.[^\W0-9]\w*)*")
_CLASS = re.compile(r"(?:\w+\.)*([A-Z]\w*[a-z]\w*)(\(.*\))?")
_ERROR_NAME = re.compile(r"\w+(?:Error|Exception|Warning|Exit|Interrupt)")
_TWO_HUMPS = re.compile(r"[A-Z]+[a-z0-9]+[A-Z]\w*")
_ENUM_MEMBER = re.compile(r"(?:\w+\.)*[A-Z]\w*\.([A-Z][A-Z0-9_]+)")
_PATH = re.compile(
    r"""(?:[A-Z]{3,7}[ ])?[~.]{0,2}/\S* | \w+://\S+ | --?[a-z]\S* | \.\w+
    | [\w.{}<>-]+/[^ ]*[./][^ ]*
    | [\w/<>{}*.-]+\.(?:py|md|txt|jsonl?|csv|toml|ya?ml|ini|cfg|log|db|html?|xml|pdf|js|ts|sh)
        (?::[0-9-]+)?""",
    re.VERBOSE,
)
_HEADER = re.compile(r"([A-Z][A-Za-z-]+): (.+)")
_CALL = re.compile(r"[\w.]+\(.*\)\S*")
_DATE = re.compile(r"[0-9]{4}-[0-9]{2}-[0-9]{2}|[0-9]{1,2}:[0-9]{2}|[0-9]+\.[0-9]+\.[0-9]+")
_CONTAINERS = {"list": "list", "arra": "list", "dict": "dict", "dici": "dict", "stri": "string"}
_RESULT_VERBS = ("give", "show", "contain", "be", "set", "fail", "omit")


def read_wording(clause: Clause, first: int, index: int, last: int) -> list[Expected]:
    """The values of the token at `index`, which is one of a run from `first` to `last`."""
    token = clause[index]
    if found := _exception(clause, first, token) or _fields(clause, first, token, last):
        return found
    if token.kind == "quote":
        return _text(clause, first, last, unescape(token.text))
    if token.kind == "code":
        return _code(clause, first, last, token.text.strip())
    return _word(clause, first, index, last)


def is_exception_name(name: str) -> bool:
    return bool(_ERROR_NAME.fullmatch(name) or _TWO_HUMPS.fullmatch(name))


def is_code_word(token: Token) -> bool:
    """Whether a word without quotes is spelt as only code is."""
    text = token.text
    if token.kind != "word" or token.has("modal", "and", "or", "not", "no", "status", "record"):
        return False
    shouted = text.isupper() and len(text) > 1 and text.isascii()
    return "_" in text or shouted or is_exception_name(text) or bool(_DATE.fullmatch(text))


def names_a_state(clause: Clause, index: int) -> bool:
    """As the last word of "set the status to shipped"."""
    assigned = clause[index - 1].has("to") and clause[index - 2].key in ("status", "state")
    return assigned and clause[index].kind == "word" and not clause.after(index)


def is_raised(clause: Clause, index: int) -> bool:
    """Whether a word with a capital stands where the name of an exception does."""
    passive = clause[index + 1].has("be") and clause[index + 2].has("raise")
    capital = clause[index].text.istitle() and not clause[index].tags and not clause.verb_last
    return capital and (passive or clause.lead(index).has("raise"))


def _is_plain_noun(token: Token) -> bool:
    return token.kind == "word" and not token.tags and token.text.isascii()


def _exception(clause: Clause, first: int, token: Token) -> list[Expected]:
    named = _CLASS.fullmatch(token.text)
    if not named:
        return []
    verb = clause.verb(first)
    if clause.is_subject(first):
        predicate = [
            each for each in clause.after(clause.predicate - 1, 4) if not each.has("modal", "not")
        ]
        raised = len(predicate) > 1 and predicate[0].has("be") and predicate[1].has("raise")
    else:
        fails = verb.has("fail", "give") and bool(_ERROR_NAME.fullmatch(named[1]))
        fails = fails or (
            verb.has("show") and named[1].endswith("Warning") and named[1] != "Warning"
        )
        refuses = (
            verb.has("fail")
            and is_exception_name(named[1])
            and clause.lead(first).has("with")
            and token.kind != "quote"
        )
        direct = (
            clause.lead(first).has("raise", "error", "of", "state", "former") or clause.verb_last
        )
        raised = (verb.has("raise") and direct and token.kind != "quote") or fails or refuses
    if not raised:
        return []
    arguments = (named[2] or "()")[1:-1]
    message = read_literal(arguments)
    details = [replace(message, partial=True)] if message else read_shape(arguments)
    return [Expected("exception", f"`{named[1]}`", (named[1],)), *details]


def _fields(clause: Clause, first: int, token: Token, last: int) -> list[Expected]:
    name = token.text.removesuffix("[]").strip('"')
    if not NAME.fullmatch(name) or _PATH.fullmatch(name) or read_literal(name):
        return []
    lead, following = clause.lead(first), clause[last + 1]
    holds = clause.verb(first).has("contain", "give", "show", "omit") or clause.has("with")
    if clause.is_subject(first):
        return []
    if lead.has("column") or following.has("column"):
        wanted = holds and token.kind != "word" and not lead.has("by", "place")
        return [replace(value_of(name), partial=True)] if wanted else []
    keyed = name != token.text or token.kind == "quote"
    if (
        lead.has("field")
        or following.has("field")
        or (keyed and following.key in ("array", "list"))
    ):
        start = first - 1 if lead.has("field") else first
        inside = clause.lead(start).has("by", "place", "to", "of", "consume", "for")
        plain = token.kind == "word" and first == last and not is_code_word(token)
        return [named_field(name.rpartition(".")[2])] if holds and not (inside or plain) else []
    if token.kind == "word" and "_" not in name:
        return []
    listed = lead.has("with", "contain", "omit") or (lead.has("give", "enter") and first != last)
    describes = following.has("state", "message") or _is_plain_noun(following)
    if not listed or " with" in lead.key or not name[0].islower() or describes:
        return []
    return _unannounced_field(clause, first, token, last)


def _unannounced_field(clause: Clause, first: int, token: Token, last: int) -> list[Expected]:
    """As in "a card with `holder` and `number`" or "the body includes `id`"."""
    holders = [each for each in clause.before(first) if each.has("record", "output")]
    in_record = bool(holders) and holders[0].has("record")
    if (holders and not in_record) or any(each.has("or") for each in clause.tokens[first:last][:9]):
        return []
    with_it = clause.lead(first).has("with")
    if token.kind == "quote" and not (in_record and first != last):
        return []
    if with_it and (
        clause[first - 2].has("fail", "reply", "error") or (first == last and not in_record)
    ):
        return []
    return [named_field(token.text.removesuffix("[]").rpartition(".")[2])]


def _text(clause: Clause, first: int, last: int, text: str) -> list[Expected]:
    lead, verb, following = clause.lead(first), clause.verb(first), clause[last + 1]
    if is_wildcard(text) or _names_a_format(clause, first, last):
        return []
    if text.startswith("{") and (shape := read_shape(text)):
        return shape
    if _PATH.fullmatch(text) and not lead.has("be", "give", "message", "contain"):
        return []
    announced = lead.has("message", "state") or following.has("message", "state")
    sentence = text.count(" ") > 1
    if clause.is_subject(first):
        predicate = clause.after(clause.predicate - 1, 4)
        told = any(each.has("show", "give", "omit", "contain") for each in predicate)
        certain = told and (announced or sentence or last + 1 == clause.predicate)
    elif verb.has("consume") and not any(
        t.has("as", "to", "with") for t in clause.before(first, 3)
    ):
        return []  # what is stripped, replaced or sorted on goes in, not out
    elif lead.has("place", "by", "for") or lead.key == "same":
        certain = lead.key == "under" and not clause.after(last)
    else:
        describes = _is_plain_noun(following) and clause[first - 1].has("article")
        certain = announced or sentence or not describes
    whole = lead.has("be", "give", "to", "as", "state", "of") or verb.has("set")
    partial = not whole or lead.has("message") or verb.has("show", "contain") or sentence
    return [replace(value_of(text), certain=certain, partial=partial)]


def _names_a_format(clause: Clause, first: int, last: int) -> bool:
    around = (clause.lead(first).key, clause[last + 1].key)
    return any(word.startswith(("format", "pattern", "regex")) for word in around if word) and (
        not clause.lead(first).has("as", "be")
    )


def _code(clause: Clause, first: int, last: int, code: str) -> list[Expected]:
    lead, verb = clause.lead(first), clause.verb(first)
    if literal := read_literal(code):
        if literal.kind == "text":
            return _text(clause, first, last, str(literal.options[0]))
        return [literal] if _is_stated(clause, first) else []
    if _PATH.fullmatch(code.partition(" ")[0]) or _PATH.fullmatch(code):
        return []
    is_call = _CALL.fullmatch(code) and not _CLASS.fullmatch(code)
    if is_call or lead.has("by", "place", "for") or (verb.has("consume") and not lead.has("as")):
        return []
    if (header := _HEADER.fullmatch(code)) and (clause.has("field") or "-" in header[1]):
        return read_shape(code) if " " not in header[2] else [value_of(header[2], header[1])]
    sentence = re.match(r"[A-Z][a-z]+:? \w+(?: |$)", code)
    if not sentence and (shape := read_shape(code)):
        return shape
    if member := _ENUM_MEMBER.fullmatch(code):
        return _text(clause, first, last, member[1])
    if (named := _CLASS.fullmatch(code)) and clause[first - 1].has("article", "of"):
        wanted = verb.has("give", "be") and not clause.is_subject(first)
        return [Expected("type", f"a `{named[1]}`", (named[1],), certain=False)] * wanted
    return _bare_text(clause, first, last, code)


def _bare_text(clause: Clause, first: int, last: int, text: str) -> list[Expected]:
    """Backticks also hold names of things, so a word in them needs a cue to be a value."""
    lead, verb, following = clause.lead(first), clause.verb(first), clause[last + 1]
    if re.search(r"[=(){}\[\]]|\w\.[a-z_]", text) and " " not in text:
        return []
    announced = lead.has("message", "state", "code") or following.has("message", "state", "code")
    direct = lead.has("as") or (lead.has("to") and verb.has("set", "be"))
    direct = direct or (lead is verb and lead.has(*_RESULT_VERBS) and not lead.has("change"))
    if lead.key.startswith("equal") and "_" in text and not clause.has("state"):
        return []  # another variable
    if is_exception_name(text) and not verb.has("show", "contain"):
        return []
    if "_" in text and text.isupper() and verb.has("contain", "be") and not announced:
        return []  # a setting or a constant
    if lead.has("as") and verb.has("enter") and verb.has("change"):
        return [replace(value_of(text), certain=False, partial=True)]  # under that name
    refusal = lead.has("with") and verb.has("fail", "reply")
    named = clause[first - 1].has("article") and not announced
    labels = verb.has("set") and not verb.has("change")
    if not (announced or direct or refusal or labels) or named:
        return []
    if clause.is_subject(first) and not announced:
        return []
    values = _text(clause, first, last, text)
    sure = announced or direct or refusal or not clause.after(last)
    return values if sure else [replace(v, certain=False) for v in values]


def _word(clause: Clause, first: int, index: int, last: int) -> list[Expected]:
    token, lead = clause[index], clause.lead(first)
    if token.has("empty", "nonempty"):
        return _emptiness(clause, index)
    if token.has("true", "false", "none"):
        if _is_plain_noun(clause[last + 1]) or not _is_stated(clause, first):
            return []
        return [value_of(None if token.has("none") else token.has("true"))]
    if _DATE.fullmatch(token.text):
        return [value_of(token.text)] if lead.has("be", "give", "show", "to", "of") else []
    if names_a_state(clause, index) and not is_code_word(token):
        return [replace(value_of(token.text), certain=False)]
    if is_exception_name(token.text) or not is_code_word(token):
        return []
    marked = lead.has("state", "code") or ("_" in token.text and clause[last + 1].has("state"))
    valued = lead.has("be", "to", "as") and (clause.has("state") or clause.verb(first).has("set"))
    spelt = (
        "_" in token.text and lead.has("give", "with", "fail", "message") and token.text.isupper()
    )
    return _bare_text(clause, first, last, token.text) if marked or valued or spelt else []


def _is_stated(clause: Clause, index: int) -> bool:
    if clause.is_subject(index):
        return clause[index + 1].has("be", "modal") and clause.has("give", "show", "set")
    lead = clause.lead(index)
    if lead.has("for", "by", "place", "consume") or clause.verb_last:
        return clause.verb_last
    named = lead.kind == "code" or lead.has("not")
    return index == 0 or named or lead.has(*_RESULT_VERBS, "to", "as", "with", "of", "keep")


def _emptiness(clause: Clause, index: int) -> list[Expected]:
    previous, following = clause[index - 1], clause[index + 1]
    lead = clause.lead(index)
    # "an empty list", and in Romance languages "a list empty"
    postponed = previous.has("collection") and not following.has("collection")
    noun = previous if postponed else following
    if postponed:
        lead = clause.lead(index - 1)
    said = lead.has("be", "not") or (clause.verb(index).has("keep") and not clause.after(index))
    given = lead.has("give", "with", "to", "as", "show", "contain") or index < 2 or clause.verb_last
    if not (said or given or clause.is_subject(index)) or clause.verb(index).has("consume"):
        return []
    if clause.is_subject(index) and not clause.has("give"):
        return []
    if following.has("message", "error") and not following.has("collection"):
        return []
    about = _CONTAINERS.get(noun.key[:4], "")
    named = f"an empty {about or 'value'}"
    certain = noun.has("collection") or noun.kind != "word" or bool(noun.tags) or lead.has("give")
    value = Expected("empty", named, about=about, certain=certain)
    if clause[index].has("nonempty"):
        return [replace(value, negated=True, wording=f"not {named}")]
    return [value]
