"""Names that are results: the exception that is raised, the fields that a record holds."""

from dataclasses import replace

from specgate_analyzers.language.tokens import Token
from specgate_analyzers.promises import spelling
from specgate_analyzers.promises.mentions import Mention
from specgate_analyzers.promises.model import Expected
from specgate_analyzers.promises.shapes import named_field, read_literal, read_shape, value_of


def read_exception(mention: Mention, token: Token) -> list[Expected]:
    """The class, and what it is given where the spec writes `Full("no room")`."""
    named = spelling.CLASS.fullmatch(token.text)
    if not named or not _is_raised(mention, named["name"], quoted=token.kind == "quote"):
        return []
    arguments = named["arguments"] or ""
    message = (
        value_of(named["message"].strip("\"'")) if named["message"] else read_literal(arguments)
    )
    details = [replace(message, partial=True)] if message else read_shape(arguments)
    return [Expected("exception", f"`{named['name']}`", (named["name"],)), *details]


def _is_raised(mention: Mention, name: str, *, quoted: bool) -> bool:
    lead, verb = mention.lead, mention.verb
    if mention.is_subject:
        opening = mention.predicate
        passive = len(opening) > 1 and opening[0].has("be") and opening[1].has("raise")
        return passive or any(each.key.startswith(("occur", "propagat")) for each in opening[:1])
    ends = lead.has("with") and verb.key.startswith("stop")
    told = lead.key in ("get", "gets", "report", "reports")
    if spelling.ERROR_NAME.fullmatch(name) and (verb.has("fail", "give") or ends or told):
        return True
    if quoted:
        return False
    turned = lead.has("place", "to", "as") and any(
        each.has("wrap") for each in mention.clause.before(mention.first)
    )
    if spelling.ERROR_NAME.fullmatch(name) and (turned or mention.following.key == "propagate"):
        return True
    if verb.has("raise"):
        return lead.has("raise", "error", "of", "state", "former") or mention.clause.verb_last
    if name.endswith("Warning") and name != "Warning":
        return verb.has("show", "call") or verb.key.startswith("issu")
    is_error = spelling.may_be_exception(name) or mention.following.has("error")
    return verb.has("fail") and lead.has("with") and is_error


def read_field(mention: Mention, token: Token) -> list[Expected]:
    name = token.text.removesuffix("[]").strip('"')
    is_name = spelling.NAME.fullmatch(name) and not spelling.PATH.fullmatch(name)
    if not is_name or read_literal(name):
        return []
    if mention.is_subject:  # "`id` and `name` are included"
        held = any(each.has("contain", "give") for each in mention.predicate[1:2])
        listed = mention.is_enumeration and token.kind == "code" and not mention.offers_choice
        passive = held and mention.predicate[0].has("be") and name[0].islower()
        return [named_field(name)] if listed and passive else []
    lead, following = mention.lead, mention.following
    holds = mention.verb.has("contain", "give", "show", "omit", "call", "enter")
    holds = holds or mention.clause.has("with")
    if lead.has("column") or following.has("column"):  # a heading, which is asserted as text
        wanted = holds and token.kind != "word" and not lead.has("by", "place")
        return [replace(value_of(name), partial=True)] if wanted else []
    is_key = (name != token.text or token.kind == "quote") and following.key in ("array", "list")
    if lead.has("field") or following.has("field") or is_key:
        wanted = holds and _is_announced_field(mention, token)
    else:
        wanted = name[0].islower() and _is_unannounced_field(mention, token)
    return [named_field(name.rpartition(".")[2])] if wanted else []


def _is_announced_field(mention: Mention, token: Token) -> bool:
    """As in "the fields `a` and `b`", but not "sorted by the `a` field"."""
    way_in = mention.clause.lead(mention.first - mention.lead.has("field"))
    plain = token.kind == "word" and not (mention.is_enumeration or spelling.is_code_word(token))
    return not (plain or way_in.has("by", "place", "to", "of", "consume", "for"))


def _is_unannounced_field(mention: Mention, token: Token) -> bool:
    """As in "a card with `holder` and `number`" or "the body includes `id`"."""
    clause, lead, following = mention.clause, mention.lead, mention.following
    several = mention.is_enumeration
    if several and lead.key.endswith("'s"):  # "with the guest's `id` and `name`"
        lead = clause.lead(mention.first - 1)
    handed = lead.has("give", "enter") or lead.key.startswith(("pass", "provid", "suppl"))
    handed = handed or (
        mention.verb.key.startswith(("giv", "send")) and not lead.has("place", "to")
    )
    listed = lead.has("with", "contain", "omit") or (several and handed)
    describes = following.has("state", "message") or spelling.is_plain_noun(following)
    if not listed or " with" in lead.key or describes or mention.offers_choice:
        return False
    holder = next((t for t in clause.before(mention.first) if t.has("record", "output")), None)
    if holder and not (holder.has("record") or (holder.has("message") and several)):
        return False
    if token.kind == "quote":
        return bool(holder) and several
    if token.kind == "word" and "_" not in token.text:
        return False
    refuses = clause[mention.first - 2].has("fail", "reply", "error")
    return not lead.has("with") or (not refuses and (several or bool(holder)))
