"""What the spelling of a name gives away."""

import re

from specgate_analyzers.language.tokens import Token

NAME = re.compile(r"[^\W0-9][\w-]*(?:\.[^\W0-9]\w*)*")
CLASS = re.compile(
    r"(?:\w+\.)*(?P<name>[A-Z][A-Z0-9_]*[a-z]\w*)(?:\((?P<arguments>.*)\)|: (?P<message>.+))?"
)
ERROR_NAME = re.compile(r"\w+(?:Error|Exception|Warning|Exit|Interrupt)")
DATE_OR_VERSION = re.compile(r"\d{4}-\d\d-\d\d|\d{1,2}:\d\d|\d+\.\d+\.\d+")
PATH = re.compile(
    r"""(?:[A-Z]{3,7}[ ])?(?:[~.]{0,2}/|\w+://)\S* | --?[a-z]\S* | \.\w+
    | [\w.{}<>-]+/[^ ./]*[./][^ ]*
    | [\w/<>{}*.-]+\.(?:py|md|txt|jsonl?|csv|toml|ya?ml|ini|cfg|log|db|html?|xml|pdf|js|ts|sh)
        (?::[0-9-]+)?""",
    re.VERBOSE,
)
_TWO_HUMPS = re.compile(r"[A-Z]+[a-z0-9]+[A-Z]\w*")


def may_be_exception(name: str) -> bool:
    return bool(ERROR_NAME.fullmatch(name) or _TWO_HUMPS.fullmatch(name))


def is_code_word(token: Token) -> bool:
    """Whether a word without quotes is spelt as only code is."""
    text = token.text
    if token.kind != "word" or token.has("modal", "and", "or", "not", "no", "status", "record"):
        return False
    shouted = text.isupper() and len(text) > 1 and text.isascii()
    return "_" in text or shouted or may_be_exception(text) or bool(DATE_OR_VERSION.fullmatch(text))


def is_plain_noun(token: Token) -> bool:
    return token.kind == "word" and not token.tags and token.text.isascii()
