"""The values of one clause, each with its cue, its field, its alternatives and its negation."""

import re
from collections.abc import Iterator
from dataclasses import replace

from specgate_analyzers.language.tokens import NOTHING, Token
from specgate_analyzers.promises import codes, spelling
from specgate_analyzers.promises.clauses import Clause
from specgate_analyzers.promises.cues import cue_of, describes_result, is_labelled
from specgate_analyzers.promises.fields import fields_in_prose, read_field
from specgate_analyzers.promises.figures import read_figure
from specgate_analyzers.promises.mentions import CONSTANTS, Mention, mentions_in
from specgate_analyzers.promises.model import Expected
from specgate_analyzers.promises.shapes import read_literal, read_shape, unescape, value_of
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
            values += _negated(mention, [_placed(mention, value) for value in found])
            continue
        if found and mention.offers_choice:
            found = _either(found)
        values += (_placed(mention, value) for value in found)
    if clause.offers_choice:
        return [replace(value, cue="") for value in values]
    if not any(value.field or value.kind == "text" for value in values):
        values += _no_results(clause) or fields_in_prose(clause)
    return values


def _read(mention: Mention, index: int) -> list[Expected]:
    clause = mention.clause
    token = clause[index]
    if code := codes.read_exit_code(clause, index) or codes.read_status(clause, index):
        return _cued([code], "it is a status or an exit code")
    cue = cue_of(mention)
    if token.numbers or token.has("once", "twice", "single"):
        figure = read_figure(mention, index, cue)
        return [figure] if figure else []
    if exception := codes.read_exception(mention, token):
        return _cued(exception, "it is raised")
    if field := read_field(mention, token):
        return _cued(field, "the result holds this field")
    if token.kind == "quote":
        return _read_text(mention, unescape(token.text), cue)
    if token.kind == "code":
        return _read_code(mention, token.text.strip(), cue)
    if not cue:
        return []
    if token.has("empty", "nonempty"):
        return _read_emptiness(clause, index, cue)
    if token.has(*CONSTANTS):
        is_value = not mention.following.has("of")
        return (
            _cued([value_of(None if token.has("none") else token.has("true"))], cue)
            if is_value
            else []
        )
    if spelling.DATE_OR_VERSION.fullmatch(token.text):
        return _cued([value_of(token.text)], cue)
    return _read_text(mention, token.text, cue) if _is_state_name(mention, token) else []


def _cued(values: list[Expected], cue: str) -> list[Expected]:
    return [replace(value, cue=cue) for value in values]


def _read_text(mention: Mention, text: str, cue: str) -> list[Expected]:
    lead, verb = mention.lead, mention.verb
    if text.startswith("{") and (shape := _read_shape(mention, text)):
        return shape
    if _is_destination(mention, text):
        return [replace(value_of(text), partial=True, cue="it is where a link leads")]
    is_path = spelling.PATH.fullmatch(text) and not lead.has("be", "give", "message", "contain")
    if is_wildcard(text) or is_path or lead.has("format") or mention.following.has("format"):
        return []
    whole = lead.has("be", "give", "to", "as", "state", "of") or verb.has("set")
    in_longer_text = lead.has("message") or verb.has("show", "contain") or text.count(" ") > 1
    value = replace(value_of(text), cue=cue, partial=in_longer_text or not whole)
    return [_anchored(mention, value)]


def _anchored(mention: Mention, value: Expected) -> Expected:
    """As in "starts with", or "starts the code with"."""
    lead = mention.lead
    cues = mention.clause.before(mention.first, 5) if lead.has("with") else (lead,)
    for token in cues:
        if token.has("starts", "ends") and (token is not lead or token.has("contain")):
            return replace(value, anchor="starts" if token.has("starts") else "ends", partial=True)
    return value


def _is_destination(mention: Mention, text: str) -> bool:
    """A path is a means, unless it is where a redirect leads or the URL that is returned."""
    if not _ROUTE.fullmatch(text):
        return False
    if mention.previous.has("to"):
        return mention.verb.key.startswith("redirect") or any(
            each.key.startswith("redirect") for each in mention.phrase
        )
    return mention.verb.has("give") and mention.previous.key in ("url", "link", "location")


def _read_code(mention: Mention, code: str, cue: str) -> list[Expected]:
    if literal := read_literal(code):
        if literal.octets:
            return [_anchored(mention, replace(literal, cue=cue))]
        if literal.kind == "text":
            return _read_text(mention, str(literal.options[0]), cue)
        return _cued([literal], cue) if cue else []
    if _is_destination(mention, code):
        return _read_text(mention, code, cue)
    if spelling.PATH.fullmatch(code.partition(" ")[0]) or spelling.PATH.fullmatch(code):
        return []
    if call := _CALL.fullmatch(code):
        arguments = _read_shape(mention, call[2])
        return [
            replace(each, cue="", given_as="argument", about=call[1])
            for each in arguments
            if each.cue
        ]
    if (header := _HEADER.fullmatch(code)) and (mention.clause.has("field") or "-" in header[1]):
        return _cued([value_of(header[2], header[1])], "a header has it")
    if not _SENTENCE.match(code) and read_shape(code):
        return _read_shape(mention, code)
    if member := _ENUM_MEMBER.fullmatch(code):
        return _read_text(mention, member[1], cue)
    named = spelling.CLASS.fullmatch(code)
    if named and not named["message"] and mention.previous.has("article", "of"):
        alone = mention.following is NOTHING or mention.following.key in ("instance", "object")
        instance = Expected("type", f"a `{named['name']}`", (named["name"],))
        return [instance] if alone and mention.verb.has("give", "be") else []
    return _read_text(mention, code, cue) if cue and _is_bare_text(mention, code) else []


def _read_shape(mention: Mention, code: str) -> list[Expected]:
    if not describes_result(mention):
        return []
    return [
        value if value.given_as else replace(value, cue="a field has it")
        for value in read_shape(code)
    ]


def _is_bare_text(mention: Mention, code: str) -> bool:
    """Backticks also hold the names of variables, classes and settings."""
    if is_labelled(mention) or _SENTENCE.match(code):
        return not re.search(r"[=(\[{]", code) or " " in code
    if not re.fullmatch(r"[\w -]+", code) or spelling.may_be_exception(code):
        return mention.verb.has("show", "contain") and " " in code
    if mention.is_subject or mention.previous.has("article") or mention.preposition.has("of"):
        return False
    if mention.nouns and not mention.verb.has("set"):
        return False
    if mention.lead.has("be", "contain") and "_" in code:
        return mention.clause.has("state", "message", "output", "code")
    stored = mention.lead.has("as") and mention.verb.has("enter") and mention.verb.has("change")
    return not stored or mention.clause.has("state")


def _is_state_name(mention: Mention, token: Token) -> bool:
    """Whether a word without quotes, such as CANCELLED, is a state or an error code."""
    lead, text = mention.lead, token.text
    if not spelling.is_code_word(token) or spelling.may_be_exception(text):
        return False
    if lead.has("state", "code") or ("_" in text and mention.following.has("state")):
        return True
    if "_" in text and text.isupper() and lead.has("give", "with", "message"):
        return True
    sets = mention.clause.has("state") or mention.verb.has("set")
    return sets and lead.has("be", "to", "as") and _is_bare_text(mention, text)


def _read_emptiness(clause: Clause, index: int, cue: str) -> list[Expected]:
    previous, following = clause[index - 1], clause[index + 1]
    # "an empty list", and in Romance languages "a list empty"
    noun = previous if previous.has("collection") and not following.has("collection") else following
    if noun.has("message", "error") and not noun.has("collection"):
        return []
    if spelling.is_plain_noun(noun) and not clause.lead(index).has("give", "show"):
        cue = ""  # "with an empty basket" may mean anything
    about = _CONTAINERS.get(noun.key[:4], "")
    value = Expected("empty", f"an empty {about or 'value'}", about=about, cue=cue)
    return [_negation(value) if clause[index].has("nonempty") else value]


def _no_results(clause: Clause) -> list[Expected]:
    """As in "return no matches", which None satisfies too."""
    verb, no, noun = (clause[len(clause.tokens) - back] for back in (3, 2, 1))
    if verb.has("give") and no.key == "no" and noun.key in ("results", "matches", "hits", "items"):
        return [Expected("empty", f"no {noun.text}", (None,), cue=f'it follows "{verb.text}"')]
    return []


def _placed(mention: Mention, value: Expected) -> Expected:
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


def _negated(mention: Mention, values: list[Expected]) -> Iterator[Expected]:
    """Only "does not show, hold or return X" says that X must be absent."""
    for value in values:
        if value.bound:
            yield value
        elif (
            not value.cue
            or value.kind in ("exception", "count", "list")
            or not (
                mention.is_subject
                or mention.verb.has("contain", "show", "give", "be", "omit", "exit", "set", "keep")
            )
        ):
            continue
        elif value.kind == "boolean":
            yield value_of(not value.options[0], value.field)
        elif value.kind == "field":
            yield _negation(replace(value_of(value.field), partial=True, cue=value.cue))
        else:
            yield _negation(value)


def _negation(value: Expected) -> Expected:
    return replace(value, negated=not value.negated, wording=f"not {value.wording}")
