"""The values of one clause, each with its cue, its field, its alternatives and its negation."""

import re
from dataclasses import replace

from specgate_analyzers.language.tokens import Token
from specgate_analyzers.promises import codes, spelling
from specgate_analyzers.promises.clauses import Clause
from specgate_analyzers.promises.cues import cue_of, describes_result, is_labelled
from specgate_analyzers.promises.fields import fields_in_prose, names_field
from specgate_analyzers.promises.figures import read_figure
from specgate_analyzers.promises.mentions import CONSTANTS, ValueMention, mentions_in
from specgate_analyzers.promises.model import Expected
from specgate_analyzers.promises.shapes import (
    named_field,
    read_literal,
    read_shape,
    unescape,
    value_of,
)
from specgate_analyzers.promises.templates import is_wildcard

_ENUM_MEMBER = re.compile(r"(?:\w+\.)*[A-Z]\w*\.([A-Z][A-Z0-9_]+)")
_HEADER = re.compile(r"([A-Z][A-Za-z-]+): (.+ .+)")
_ROUTE = re.compile(r"(?:https?://[\w.-]+)?/\w[\w/-]*")  # with no placeholder and no query
_CALL = re.compile(r"(?:\w+\.)*([a-z_]\w*)\((.*)\)")
_SENTENCE = re.compile(r"[A-Z][a-z]+:? \w+(?: |$)")
# By their first four letters, which several languages share.
_CONTAINERS = {"list": "list", "arra": "list", "dict": "dict", "dici": "dict", "stri": "string"}


def read_values(clause: Clause) -> list[Expected]:
    mentions = list(mentions_in(clause))
    field_places = {mention.field_place for mention in mentions}
    values: list[Expected] = []
    for mention in mentions:
        places = (index for index in mention.places if index not in field_places)
        found = [value for index in places for value in _read(mention, index)]
        if clause.is_negated(mention.first):
            values += filter(None, (_absence(mention, _placed(mention, each)) for each in found))
            continue
        if found and mention.offers_choice:
            found = _either(found)
        values += (_placed(mention, value) for value in found)
    if clause.offers_choice:
        return _cued(values, "")
    if not any(value.field or value.kind == "text" for value in values):
        values += fields_in_prose(clause)
    return values


def _read(mention: ValueMention, index: int) -> list[Expected]:
    clause = mention.clause
    token = clause[index]
    if code := codes.read_exit_code(clause, index) or codes.read_status(clause, index):
        return _cued([code], "it is a status or an exit code")
    if exception := codes.read_exception(mention, token):
        return _cued(exception, "it is raised")
    if names_field(mention, token):
        return _cued([named_field(token.text.rpartition(".")[2])], "the result holds this field")
    is_code = token.kind == "code" or token.text.startswith("{")
    if is_code and (pairs := _read_pairs(mention, token.text.strip())):
        return pairs if describes_result(mention) else []
    cue = cue_of(mention)
    if token.numbers or token.has("once", "twice", "single"):
        value = read_figure(mention, index, cue)
    elif token.has("empty", "nonempty"):
        value = _read_emptiness(clause, index, cue)
    else:
        value = _read_literal(mention, token, cue)
    return [value] if value else []


def _cued(values: list[Expected], cue: str) -> list[Expected]:
    return [replace(value, cue=cue) for value in values]


def _read_pairs(mention: ValueMention, code: str) -> list[Expected]:
    """Each `name = value` of a JSON shape, a header or a call."""
    if call := _CALL.fullmatch(code):
        arguments = (each for each in read_shape(call[2]) if each.cue)
        return [replace(each, cue="", given_as="argument", about=call[1]) for each in arguments]
    if (header := _HEADER.fullmatch(code)) and (mention.clause.has("field") or "-" in header[1]):
        return _cued([value_of(header[2], header[1])], "a header has it")
    if _SENTENCE.match(code) or spelling.PATH.fullmatch(code.partition(" ")[0]):
        return []
    is_one_name = re.fullmatch(r"[\w:.-]+", code)  # such as `python:3.12`
    return [] if is_one_name or read_literal(code) else read_shape(code)


def _read_literal(mention: ValueMention, token: Token, cue: str) -> Expected | None:
    text = token.text
    if token.kind == "quote":
        return _as_text(mention, value_of(unescape(text)), cue)
    if _ROUTE.fullmatch(text):
        return _as_text(mention, value_of(text), cue)
    if not cue or mention.following.has("of"):
        return None
    if token.has(*CONSTANTS):
        return replace(value_of(None if token.has("none") else token.has("true")), cue=cue)
    if literal := read_literal(text.strip()):
        return (
            _as_text(mention, literal, cue) if literal.kind == "text" else replace(literal, cue=cue)
        )
    if member := _ENUM_MEMBER.fullmatch(text):
        return _as_text(mention, value_of(member[1]), cue)
    if (named := spelling.CLASS.fullmatch(text)) and mention.previous.has("article", "of"):
        alone = mention.following.key in ("", "instance", "object")
        is_returned = alone and mention.verb.has("give", "be") and token.kind == "code"
        return Expected("type", f"a `{named['name']}`", (named["name"],)) if is_returned else None
    return _as_text(mention, value_of(text), cue) if _is_unquoted_text(mention, token) else None


def _as_text(mention: ValueMention, value: Expected, cue: str) -> Expected | None:
    """With how much of the asserted text it is: all of it, a part, its start or its end."""
    lead, verb = mention.lead, mention.verb
    text = "".join(map(str, value.options))
    if _ROUTE.fullmatch(text) and mention.previous.has("to") and verb.has("redirect"):
        return replace(value, partial=True, cue="it is where a redirect leads")
    is_place = spelling.PATH.fullmatch(text) and not (cue and verb.has("be", "give", "contain"))
    if is_place or is_wildcard(text) or lead.has("format") or mention.following.has("format"):
        return None
    edge = verb if lead.has("with") else lead
    if edge.has("starts", "ends") and (lead.has("with") or edge.has("contain")):
        return replace(
            value, cue=cue, partial=True, anchor="starts" if edge.has("starts") else "ends"
        )
    whole = lead.has("be", "give", "to", "as", "state", "of") or verb.has("set", "be")
    in_longer_text = lead.has("message") or verb.has("show", "contain") or text.count(" ") > 1
    return replace(value, cue=cue, partial=in_longer_text or not whole)


def _is_unquoted_text(mention: ValueMention, token: Token) -> bool:
    """Backticks and capitals also mark the names of variables, classes and settings."""
    text, lead = token.text, mention.lead
    if spelling.DATE_OR_VERSION.fullmatch(text) or _SENTENCE.match(text):
        return True
    if spelling.may_be_exception(text) or not re.fullmatch(r"[\w .:!-]+", text):
        return False
    if is_labelled(mention):
        return token.kind == "code" or "_" in text or lead.has("state", "code")
    if (
        mention.is_subject
        or mention.previous.has("article", "of", "former")
        or re.search(r"\w\.\w", text)
    ):
        return False
    if token.kind == "word":  # "is CANCELLED" may be a state, "return JSON" is none
        is_code = "_" in text and text.isupper() and lead.has("give", "with")
        return is_code or (lead.has("be", "to", "as") and mention.clause.has("state", "set"))
    if lead.has("be", "contain") and "_" in text:
        assigned = mention.field_place is not None and not lead.key.startswith("equal")
        return assigned or mention.clause.has("state", "message", "output", "code")
    return not mention.nouns or (mention.verb.has("set") and not mention.is_enumeration)


def _read_emptiness(clause: Clause, index: int, cue: str) -> Expected | None:
    previous, following = clause[index - 1], clause[index + 1]
    # "an empty list", and in Romance languages "a list empty"
    noun = previous if previous.has("collection") and not following.has("collection") else following
    if not cue or (noun.has("message", "error") and not noun.has("collection")):
        return None
    if spelling.is_plain_noun(noun) and not clause.lead(index).has("give", "show"):
        cue = ""  # "with an empty basket" may mean anything
    about = _CONTAINERS.get(noun.key[:4], "")
    value = Expected("empty", f"an empty {about or 'value'}", about=about, cue=cue)
    if clause[index].key.startswith("no "):  # None is "no matches" too
        return replace(value, wording=clause[index].text, options=(None,))
    return _negation(value) if clause[index].has("nonempty") else value


def _placed(mention: ValueMention, value: Expected) -> Expected:
    """The value with the name that holds it, or else with the nouns that it describes."""
    if value.field or value.kind in ("exception", "type", "count"):
        return value
    if mention.field_place is not None:
        name = mention.clause[mention.field_place].text.rpartition(".")[2]
        if name in ("status", "status_code") and codes.STATUS_CODES & set(value.options):
            return Expected("status", f"status {value.options[0]}", value.options, cue=value.cue)
        return replace(value, field=name, wording=f"{name} = {value.wording}")
    if value.kind in ("number", "text", "boolean", "none"):
        return replace(value, about=f"{mention.about} {value.about}".strip())
    return value


def _either(values: list[Expected]) -> list[Expected]:
    if not all(value.options for value in values):
        return _cued(values, "")
    options = tuple(dict.fromkeys(option for value in values for option in value.options))
    code = next((value for value in values if value.kind in ("status", "exit")), None)
    if code:
        others = (str(value.options[0]) for value in values if value is not code)
        return [replace(code, wording=" or ".join([code.wording, *others]), options=options)]
    wording = " or ".join(value.wording for value in values)
    return [replace(values[0], wording=wording, options=options)]


def _absence(mention: ValueMention, value: Expected) -> Expected | None:
    """Only "does not show, hold or return X" says that X must be absent."""
    if value.bound:
        return value
    holds = mention.verb.has("contain", "show", "give", "be", "omit", "exit", "set", "keep")
    if not value.cue or not (holds or mention.is_subject):
        return None
    if value.kind == "boolean":
        return value_of(not value.options[0], value.field)
    if value.kind == "field":
        return _negation(replace(value_of(value.field), partial=True, cue=value.cue))
    return None if value.kind in ("exception", "count", "list") else _negation(value)


def _negation(value: Expected) -> Expected:
    return replace(value, negated=not value.negated, wording=f"not {value.wording}")
