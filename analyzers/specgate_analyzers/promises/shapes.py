"""Values that are written as code: literals, lists, JSON shapes and `name=value` pairs."""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import takewhile

from specgate_analyzers.promises.model import Expected, Scalar
from specgate_analyzers.promises.templates import is_wildcard

_PIECE = re.compile(
    r"""b?"(?:[^"\\]|\\.){0,600}"|b?'[^']{0,600}'|<[^<>]{1,60}>|\.\.\.|==|[\w.+/-]+|\S"""
)
_NUMBER = re.compile(r"-?(?:0|[1-9][0-9_]{0,30})(\.[0-9]{1,30})?")
_DECIMAL = re.compile(r"""(?:decimal\.)?Decimal\(["']?(-?[0-9.]+)["']?\)""")
_BYTE_ESCAPE = re.compile(rb"\\x([0-9a-fA-F]{2})")
_NAME = re.compile(r"[^\W0-9][\w.-]*")
_CONSTANTS: dict[str, Scalar] = {"true": True, "false": False, "none": None, "null": None}
_TYPES = re.compile(
    r"(?i)str(ing)?|int(eger)?|float|number|bool(ean)?|list|array|dict|object|any|uuid|date(time)?"
)
_EMPTY = {"[]": "list", "()": "list", "{}": "dict"}
_ESCAPES = {"n": "\n", "r": "\r", "t": "\t", '"': '"', "\\": "\\"}


def unescape(text: str) -> str:
    return re.sub(r"\\(.)", lambda found: _ESCAPES.get(found[1], found[0]), text)


def value_of(scalar: Scalar, field: str = "") -> Expected:
    shown = json.dumps(scalar, ensure_ascii=False) if isinstance(scalar, str) else str(scalar)
    wording = f"{field} = {shown}" if field else shown
    if scalar is None:
        return Expected("none", wording, (None,), field)
    if isinstance(scalar, bool):
        return Expected("boolean", wording, (scalar,), field)
    if scalar == "":
        return Expected("empty", wording, field=field, about="string")
    return Expected("text" if isinstance(scalar, str) else "number", wording, (scalar,), field)


def named_field(name: str) -> Expected:
    return Expected("field", f"the field `{name}`", field=name)


def _wildcard(name: str) -> Expected:
    return replace(named_field(name), given_as="wildcard")


def read_literal(code: str, field: str = "") -> Expected | None:
    """A number, `Decimal`, string, bytes, constant, empty container or flat list."""
    if decimal := _DECIMAL.fullmatch(code):
        code = decimal[1]
    pieces = _PIECE.findall(code)
    if len(pieces) == 1:
        return _scalar(pieces[0], field)
    prefix = f"{field} = " if field else ""
    if about := _EMPTY.get("".join(pieces)):
        return Expected("empty", prefix + "".join(pieces), field=field, about=about)
    if pieces and pieces[0] + pieces[-1] in ("[]", "()") and set(pieces[2:-1:2]) <= {","}:
        items = [_scalar(piece, "") for piece in pieces[1:-1:2]]
        scalars = tuple(item.options[0] for item in items if item and item.options)
        if len(scalars) == len(items):
            return Expected("list", prefix + code, field=field, items=scalars)
    return None


def read_shape(code: str) -> list[Expected]:
    """Each `name: value` or `name=value`, however deep it stands."""
    pieces = _PIECE.findall(code)
    if pieces[:1] == ["{"] and len(pieces) > 3 and set(pieces[2:-1:2]) == {","}:
        names = (piece.strip("\"'") for piece in pieces[1:-1:2])
        found = [named_field(name) for name in names if _NAME.fullmatch(name)]
    else:
        found = list(_pairs(pieces, bare_words=":" in pieces and "{" not in pieces))
    return [each if each.given_as else replace(each, cue="a field has it") for each in found]


def _pairs(pieces: Sequence[str], *, bare_words: bool) -> Iterator[Expected]:
    for position in range(1, len(pieces) - 1):
        name = pieces[position - 1].strip("\"'")
        if pieces[position] in (":", "=", "==") and _NAME.fullmatch(name):
            following = pieces[position + 1 : position + 41]
            if found := _pair(name.rpartition(".")[2], following, bare_words):
                yield found


def _pair(name: str, following: Sequence[str], bare_words: bool) -> Expected | None:
    first = following[0]
    if first in "[{":
        inside = list(takewhile(lambda piece: piece not in "]}", following))
        closed = " ".join(following[: len(inside) + 1]).replace(" ,", ",")
        literal = read_literal(closed.replace("[ ", "[").replace(" ]", "]"), name)
        return literal or (None if ":" in inside else _wildcard(name))
    own = list(takewhile(lambda piece: piece not in ",)]}", following))
    choices = [_scalar(piece, name) for piece in own[::2]]
    known = [choice for choice in choices if choice]
    if known and len(known) == len(choices) and set(own[1::2]) <= {"|", "or"}:
        options = tuple(option for choice in known for option in choice.options)
        wording = " or ".join(choice.wording for choice in known)
        return Expected(known[0].kind, wording, options, name, about=known[0].about)
    if bare_words and len(own) == 1 and first[0].isalpha() and not _TYPES.fullmatch(first):
        return value_of(first, name)
    return _wildcard(name)


def _scalar(piece: str, field: str) -> Expected | None:
    if piece[:2] in ('b"', "b'"):
        return _bytes(piece, field)
    if len(piece) > 1 and piece[0] in "\"'":
        text = unescape(piece[1:-1])
        return None if is_wildcard(text) or (field and text == "string") else value_of(text, field)
    if piece.lower() in _CONSTANTS:
        return value_of(_CONSTANTS[piece.lower()], field)
    if number := _NUMBER.fullmatch(piece):
        digits = piece.replace("_", "")
        return value_of(float(digits) if number[1] else int(digits), field)
    return None


def _bytes(literal: str, field: str) -> Expected:
    text = unescape(literal[2:-1])
    octets = _BYTE_ESCAPE.sub(lambda found: bytes([int(found[1], 16)]), text.encode())
    value = value_of(text, field)
    if not octets:
        return value
    # The values that a test compared are recorded as text, which is decoded in this way.
    return replace(value, options=(octets.decode("utf-8", "replace"),), octets=octets)
