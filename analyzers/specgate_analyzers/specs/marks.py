"""What stands around a criterion's sentence: its ID, the IDs that it cites, and status marks."""

import re

from specgate_analyzers.core.settings import Kind
from specgate_analyzers.specs import vocabulary as words
from specgate_analyzers.specs.ids import ID, find_mentions, key_of

_LEADING = re.compile(
    rf"[^\w\[(`\"'~$-]{{0,6}}(?P<open>[\[(`])?(?P<id>{ID}|R:[A-Za-z_]\w{{0,79}}"
    r"|\d{1,3}(?:\.\d{1,3}){1,2}(?![\w%]))"
    r"(?(open)[\])`])(?P<mark> ?[:：]|[.)](?= )| [—–·|-](?= )|$)? ?"
)
_STANDARDS = re.compile(r"(?:HTTP|UTF|SHA|ISO|RFC|TLS|AES|IPV|MD|CVE|PEP|PDF-1\.|S3$|EC2$|P\d+$)")
_KEYWORD = re.compile(rf"(?i)(?:{words.GIVEN}|{words.WHEN}|if|while|where|the)\b")
_KINDS: dict[str, Kind] = {
    **dict.fromkeys(("ac", "ca", "as", "ak"), "acceptance"),
    **dict.fromkeys(("e", "ec", "edge"), "edge"),
    **dict.fromkeys(("fr", "nfr", "req", "rf", "rnf", "br", "rn", "m", "r"), "requirement"),
}
_CITING = r"(?i:(?:req(?:uirement|uisito)?s?|validates|covers|refs?|traces?|maps to)[.:]{0,2} )"
_LIST = (
    rf"(?:{ID}|{_CITING}[\d.]{{1,9}})"
    rf"(?:(?:[,;+/&]|\.\.|–| |and){{1,4}}(?:{ID}|\d{{1,4}}(?:\.\d{{1,4}})?)){{0,20}}"
)
_TRAILING = re.compile(
    rf" ?(?:(?:[—–-] )?[\[(`](?:→ |-> )?{_CITING}?(?P<enclosed>{_LIST})[\])`]"
    rf"|(?:→|->|[—–#]|{_CITING}) ?(?P<pointed>{_LIST}))\.?$"
)
_LATER = r"v\d|phase|next|later|future|release|p\d|milestone|sprint|m\d|#|post|a (?:later|future)"
_PUT_OFF = (
    r"(?:deferred|postponed|descoped|out of scope|won'?t (?:do|fix|have)|not in (?:scope|v\d|mvp)"
    r"|post-mvp|adiad[oa]|diferid[oa]|aplazad[oa]|pospuest[oa]|fora d[eo] escopo|fuera de alcance"
    r"|reporté|différé|zurückgestellt|verschoben)"
)
_UNTIL = rf"(?= ?(?:[\])]|\.?$)| (?:to|until|for|para|a|à|auf) (?:{_LATER}))"
_WITHDRAWN = (
    r"(?:removed|dropped|reserved|obsolete|superseded|withdrawn|cancell?ed|future|removido)"
)
_DEFERRED = re.compile(
    rf"(?i:(?:^\W{{0,4}}|[\[(]|[—–] ?| - ){_PUT_OFF}{_UNTIL}|[\[(](?:deferred|postponed) ?[:;,—–]"
    rf"|^\W{{0,4}}(?:{_PUT_OFF} ?[:;—–]|status: ?{_PUT_OFF}))"
    rf"|(?i:^\W{{0,4}}[\[(]{_WITHDRAWN}\b|\[{_WITHDRAWN}\]|^\W{{0,4}}status: ?{_WITHDRAWN})"
    rf"|(?:^\W{{0,4}}|[\[(]|[—–] ?){_WITHDRAWN.upper()}(?= ?(?:[\]):—–]|$))"
)
_LITERAL = re.compile(r'`[^`]{0,2000}`|"[^"]{0,2000}"')
_STRUCK = re.compile(r"~~[^~]{0,5000}~~")
_BLANK = re.compile(
    r"\[[^\W\d][^\[\]]{2,200}\]|<[^\W\d][^<>]{2,200}>|\{\{[^{}]{1,200}\}\}|\b(?:TBD|TODO)\b"
)
_TEMPLATE_WORDS = re.compile(
    rf"(?i)\b(?:{words.GIVEN}|{words.WHEN}|{words.CONDITION}|{words.THEN}|{words.AND}"
    rf"|{words.MODAL}|{words.ARTICLE}|system|sistema|système|users?|be able to|what happens"
    r"|how does|handle|scenario|not)\b"
)
_NONE = re.compile(
    r"(?i)\W{0,9}(?:n/a|not applicable|none(?: (?:identified|known|apply|foreseen|so far|yet))?)"
    r"(?:[.,]|$| [(—–-])"
)
_DENIAL = re.compile(
    r"(?i)(?:\S+ ){0,4}?\W{0,4}\b(?:no|not|none|não|nenhum|sem|ningún|sin|aucun|pas|keine)\b"
)
_DEMAND = re.compile(rf"(?i)\b(?:{words.MODAL}|{words.THEN}|may)\b|→|->")
SECURITY = re.compile(r"(?i)`?\[security\]`?")
NEEDS_CLARIFICATION = re.compile(r"\[(?:NEEDS[ _]CLARIFICATION|TBD)\b[^\[\]]{0,400}\]?")


def leading_id(text: str, bold: bool = False) -> re.Match[str] | None:
    """The ID at the start. A word such as `UTF-8` or `S3` that opens a sentence is none."""
    found = _LEADING.match(text)
    if found is None:
        return None
    name, before_keyword = found["id"], _KEYWORD.match(text, found.end())
    if name[0].isdigit():
        return found if before_keyword or bold or text[found.end() :][:1].isupper() else None
    if _STANDARDS.match(name) and not re.fullmatch(r"[A-Z]+-0\d+", name):
        return found if name == "S3" and found["mark"] else None
    set_off = found["mark"] is not None or found["open"] in ("[", "(") or bold or before_keyword
    return found if set_off or kind_of(name) or ("-" in name and not found["open"]) else None


def kind_of(name: str) -> Kind | None:
    """The kind that an ID's prefix stands for by custom."""
    key = key_of(name)
    return _KINDS.get(str(key[0])) if key else None


def cut_trailing_ids(text: str) -> tuple[str, list[str]]:
    """Takes `(AC2)`, `[AUTH-01]` or `→ FR-1, FR-2` off the end."""
    found = _TRAILING.search(text, max(0, len(text) - 300))
    if found is None or not found.start():
        return text, []
    names = [each.id for each in find_mentions(found["enclosed"] or found["pointed"])]
    # `(P0)` is a priority, and `→ HTTP-404` or `E100` in backticks may well be the result.
    customary = all(kind_of(name) or name[0].isdigit() for name in names)
    in_code = found[0].rstrip(".").endswith("`")
    after_dash = re.fullmatch(r" ?[—–] ?[A-Z-]+-0\d+\.?", found[0])
    loose = (
        (found["pointed"] and not after_dash) or in_code or not all("-" in name for name in names)
    )
    if any(map(_STANDARDS.match, names)) or (loose and not customary):
        return text, []
    if found["pointed"] or in_code:
        codes = any(re.fullmatch(r"[A-Z]\d{3,}", name) for name in names)
        return (text, []) if codes else (text[: found.start()], names)
    return text[: found.start()], names


def says_deferred(text: str) -> bool:
    return _DEFERRED.search(_LITERAL.sub("", text)) is not None


def says_no_edge_cases(text: str) -> bool:
    """A remark such as "None known" or "There are no edge cases", which promises nothing."""
    sentence = text[:300].partition(". ")[0]
    if found := _NONE.match(text):
        # "None - the name is blank" may be about Python's None.
        is_bare_none = found[0].lower().strip(" (—–-,") == "none" and found.end() < len(text)
        return not is_bare_none and not _DEMAND.search(sentence)
    denial = _DENIAL.match(sentence)
    is_about_them = denial is not None and words.role_of(sentence[denial.end() :]) == "edge"
    return is_about_them and not _DEMAND.search(sentence)


def unstrike(text: str) -> tuple[str, bool]:
    """Struck-out words go. If they were the statement itself, they stay, and it is deferred."""
    if "~~" not in text:
        return text, False
    kept = " ".join(_STRUCK.sub("", text).split())
    opening = leading_id(text)
    from_start = text[opening.end() if opening else 0 :].startswith("~~")
    restated = re.search(rf"\b(?:{words.MODAL}|{words.THEN})\b", kept, re.IGNORECASE)
    rest = kept[opening.end() if opening else 0 :].lstrip()
    mostly = len(rest) < len(text) / 2 or not rest[:1].isalnum()
    if kept != text and from_start and (mostly or says_deferred(kept)) and not restated:
        return text.replace("~~", ""), True
    return kept, False


def is_placeholder(text: str) -> bool:
    """A template's line: blanks, with only keywords around them."""
    filled, blanks = _BLANK.subn(" ", NEEDS_CLARIFICATION.sub("unknown", text))
    return blanks > 0 and not re.search(r"[^\W\d_]{2}", _TEMPLATE_WORDS.sub("", filled))
