"""HTTP statuses, exit codes and exceptions."""

import re
from dataclasses import replace
from http import HTTPStatus
from itertools import takewhile

from specgate_analyzers.language.tokens import NOTHING, Token
from specgate_analyzers.promises import spelling
from specgate_analyzers.promises.clauses import Clause
from specgate_analyzers.promises.figures import nouns_after
from specgate_analyzers.promises.mentions import ValueMention
from specgate_analyzers.promises.model import Expected
from specgate_analyzers.promises.shapes import read_literal, read_shape, value_of

STATUS_CODES = frozenset(int(status) for status in HTTPStatus)
_STATUS_TEXT = re.compile(r"(?:HTTP )?([1-5][0-9][0-9])(?: [A-Z][A-Za-z -]+)?")
_STATUS_CLASS = re.compile(r"([1-5])xx")
_STATUS_NAME = re.compile(r"[\w.]*(?:HTTPStatus\.|HTTP_[0-9]{3}_)([A-Z_]+)")


def status(code: int) -> Expected:
    return Expected("status", f"status {code}", (code,))


def is_success_code(value: Expected) -> bool:
    codes = {"status": range(200, 300), "exit": range(1)}.get(value.kind, range(0))
    return not value.negated and bool(value.options) and value.options[0] in codes


def read_exit_code(clause: Clause, index: int) -> Expected | None:
    token = clause[index]
    if token.has("nonzero") and clause.has("exit", "status", "code"):
        return Expected("exit", "an exit code other than 0", (0,), negated=True)
    if token.kind not in ("number", "code") or not re.fullmatch(r"[0-9]{1,3}", token.text):
        return None
    code = int(token.text)
    tags = {
        tag for each in takewhile(_may_lead_to_code, clause.before(index, 6)) for tag in each.tags
    }
    ends = clause.verb(index).has("exit") or (code < 100 and bool(tags & {"pass", "fail"}))
    if "exit" in tags or (ends and tags & {"code", "status"}):
        return Expected("exit", f"exit code {code}", (code,))
    return None


def read_status(clause: Clause, index: int) -> Expected | None:
    text = clause[index].text
    if family := _STATUS_CLASS.fullmatch(text.lower()):
        first = int(family[1]) * 100
        return Expected("status", f"status {family[0]}", tuple(range(first, first + 100)))
    if (name := _STATUS_NAME.fullmatch(text)) and name[1] in HTTPStatus.__members__:
        return status(int(HTTPStatus[name[1]]))
    found = _STATUS_TEXT.fullmatch(text)
    if not found or int(found[1]) not in STATUS_CODES:
        return None
    code = int(found[1])
    return status(code) if found[0] != found[1] or _is_status(clause, index, code) else None


def _is_status(clause: Clause, index: int, code: int) -> bool:
    following = clause[index + 1]
    leads = takewhile(_may_lead_to_code, clause.before(index, 4))
    if any(each.has("status", "code", "error", "fail") for each in leads):
        return True
    names = (HTTPStatus(code).phrase.split()[0].lower(), "redirect", "body", "page")
    if following.has("status", "error", "response", "code") or following.key in names:
        return True
    if nouns_after(clause, index) and not following.text[0].isupper():
        return False  # "200 points"
    verb, lead = clause.verb(index), clause.lead(index)
    if clause[index - 1].key == "(":  # "deny access (403)"
        return verb.has("fail", "reply")
    # "return 100" and "return 300" are likelier to be amounts.
    answers = verb.has("reply") or (verb.has("give", "fail") and code not in (100, 300))
    returned = answers and lead.has("give", "with")
    return returned or index == 0 or (lead.has("be") and clause.has("response"))


def _may_lead_to_code(token: Token) -> bool:
    cues = ("exit", "code", "status", "with", "be", "modal", "article", "of", "error", "not")
    return token.has(*cues, "pass", "fail", "or") or token.key == ":" or token.kind == "number"


def read_exception(mention: ValueMention, token: Token) -> list[Expected]:
    """The class, and what it is given where the spec writes `Full("no room")`."""
    named = spelling.CLASS.fullmatch(token.text)
    if not named or not _is_raised(mention, named["name"], quoted=token.kind == "quote"):
        return []
    exception = Expected("exception", f"`{named['name']}`", (named["name"],))
    arguments = named["arguments"] or ""
    message = (
        value_of(named["message"].strip("\"'")) if named["message"] else read_literal(arguments)
    )
    return (
        [exception, replace(message, partial=True)]
        if message
        else [exception, *read_shape(arguments)]
    )


def _is_raised(mention: ValueMention, name: str, *, quoted: bool) -> bool:
    lead, verb = mention.lead, mention.verb
    if mention.is_subject:
        opening, second, *_ = (*mention.predicate, NOTHING, NOTHING)
        return opening.has("occur") or (opening.has("be") and second.has("raise"))
    if spelling.ERROR_NAME.fullmatch(name):
        if verb.has("wrap") and lead.has("place", "to", "as"):
            return True
        if name.endswith("Warning") and verb.has("show", "call", "produce"):
            return True
        if verb.has("fail", "give") or lead.has("show") or mention.following.has("occur"):
            return True
    if quoted:
        return False
    if verb.has("raise"):
        return lead.has("raise", "error", "of", "state", "former") or mention.clause.verb_last
    is_error = spelling.may_be_exception(name) or mention.following.has("error")
    return verb.has("fail") and lead.has("with") and is_error
