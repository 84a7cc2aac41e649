"""Whether an expression spells a value of the spec, and a wrong value to put in its place."""

import ast
import re
from decimal import Decimal, InvalidOperation
from http import HTTPStatus

from specgate_analyzers.mutants.mutable_file import Edit, MutableFile
from specgate_analyzers.promises.model import Expected
from specgate_analyzers.python.syntax import is_none, last_name, number_of, text_of

WRONG_TEXT = '"XX"'
PRIMARY = ast.Name | ast.Attribute | ast.Subscript | ast.Call  # needs no brackets as an operand
_HOLE = "\0"
_SPEC_HOLE = re.compile(r"<[^<>]+>|\{[^{}]*\}|\.\.\.|…")
_CODE_HOLE = re.compile(r"\{[^{}]*\}|%(?:\(\w+\))?[\d.]*[sdrf]")
_LEAST_FIXED_TEXT = 4
_FILLED = {ast.List: f"[{WRONG_TEXT}]", ast.Tuple: f"({WRONG_TEXT},)"}
_CALL_TYPES = {
    **dict.fromkeys(("str", "repr", "join", "format", "upper", "lower", "strip", "dumps"), "str"),
    **dict.fromkeys(("len", "sum", "round", "int", "float", "abs"), "int"),
    **dict.fromkeys(("bool", "any", "all", "isinstance", "startswith", "endswith"), "bool"),
    **dict.fromkeys(("sorted", "list"), "list"),
}
_NODE_TYPES: dict[type, str] = {
    ast.Compare: "bool",
    ast.JoinedStr: "str",
    ast.Dict: "dict",
    ast.DictComp: "dict",
    ast.List: "list",
    ast.ListComp: "list",
}


def wrong_value(source: MutableFile, node: ast.expr, expected: Expected) -> Edit | None:
    if expected.kind == "text":
        replacement = WRONG_TEXT if _spells_text(node, expected) else None
    elif expected.kind in ("status", "exit", "number", "count"):
        replacement = _wrong_number(source, node, expected)
    else:
        replacement = _wrong_plain_value(node, expected)
    if replacement is None:
        return None
    parent = source.parents[node]
    fills_template = isinstance(parent, ast.BinOp) and isinstance(parent.op, ast.Mod)
    if isinstance(parent, ast.expr) and (
        last_name(parent) == "value" or (fills_template and expected.kind == "text")
    ):
        node = parent
    return Edit(node, "outcome-value", replacement)


def says_exactly(node: ast.expr, expected: Expected) -> bool:
    """Whether a text is the spec's, or holds more than one word of it, which chance would not."""
    text = (text_of(node) or "").strip().casefold()
    options = [str(option).strip().casefold() for option in expected.options]
    return any(option == text or " " in option for option in options)


def _spells_text(node: ast.expr, expected: Expected) -> bool:
    if isinstance(node, ast.JoinedStr):
        template = "".join(text_of(part) or _HOLE for part in node.values)
    else:
        template = _CODE_HOLE.sub(_HOLE, text_of(node) or "")
    template = template.strip().casefold()
    for option in expected.options:
        text = _SPEC_HOLE.sub(_HOLE, str(option)).strip().casefold()
        if template and template == text:
            return True
        if _fits(text, template, r"(?s).*(?<!\w){}(?!\w).*") or _fits(template, text, "(?s){}"):
            return True
    return False


def _fits(template: str, text: str, frame: str) -> bool:
    parts = template.split(_HOLE)
    if sum(char.isalnum() for char in template) < _LEAST_FIXED_TEXT or len(parts) > 6:
        return False
    return bool(re.fullmatch(frame.format(".*".join(map(re.escape, parts))), text))


def _wrong_number(source: MutableFile, node: ast.expr, expected: Expected) -> str | None:
    number = number_of(node)
    in_decimal = last_name(source.parents[node]) == "Decimal" and text_of(node) is not None
    if in_decimal:
        number = _decimal(text_of(node) or "")
    elif expected.kind == "status" and number is None:
        number = _named_status(node)
    if number is None or not any(number == o and not isinstance(o, bool) for o in expected.options):
        return None
    # Frameworks refuse a status that HTTP does not have.
    wrong = 418 if expected.kind == "status" and number >= 400 else number + 1
    while wrong in expected.options:
        wrong += 1
    return repr(str(wrong)) if in_decimal else repr(wrong)


def _decimal(text: str) -> float | None:
    try:
        return float(Decimal(text))
    except (InvalidOperation, ValueError):
        return None


def _named_status(node: ast.expr) -> int | None:
    if isinstance(node, ast.Attribute) and last_name(node.value) in ("HTTPStatus", "codes"):
        return HTTPStatus.__members__.get(node.attr.upper())
    numbered = isinstance(node, ast.Name | ast.Attribute) and re.match(
        r"HTTP_(\d{3})_", last_name(node)
    )
    return int(numbered[1]) if numbered else None


def _wrong_plain_value(node: ast.expr, expected: Expected) -> str | None:
    value = node.value if isinstance(node, ast.Constant) else None
    if expected.kind == "boolean":
        return str(not value) if isinstance(value, bool) and value in expected.options else None
    if expected.kind == "none":
        return WRONG_TEXT if is_none(node) else None
    if expected.kind == "empty":
        if isinstance(node, ast.Dict) and not node.keys:
            return f"{{{WRONG_TEXT}: None}}"
        if isinstance(node, ast.List | ast.Tuple) and not node.elts:
            return _FILLED[type(node)]
        return WRONG_TEXT if value == "" else None
    if expected.kind == "list" and isinstance(node, ast.List | ast.Tuple) and node.elts:
        items = tuple(each.value if isinstance(each, ast.Constant) else ... for each in node.elts)
        return _FILLED[type(node)] if items == expected.items else None
    return None


def wrong_result(source: MutableFile, statement: ast.Return, expects_nothing: bool) -> Edit | None:
    """Another result of the same type, where the type can be told."""
    value, function = statement.value, source.function_of(statement)
    if value is None or function is None or function.name == "__hash__":
        return None
    wrong = other_of_type(source, value, type_name(function.returns) or _type_of(value))
    if wrong is None:
        return None
    if wrong in ("[]", "{}") and (expects_nothing or wrong == source.code(value)):
        wrong = "[None]" if wrong == "[]" else f"{{{WRONG_TEXT}: None}}"
    return Edit(value, "return-value", wrong)


def other_of_type(source: MutableFile, value: ast.expr, kind: str) -> str | None:
    code = source.code(value)
    number = number_of(value)
    operand = code if isinstance(value, PRIMARY) else f"({code})"
    if kind == "bool":
        is_literal = isinstance(value, ast.Constant)
        return str(not ast.literal_eval(value)) if is_literal else f"not ({code})"
    if kind in ("int", "float", "decimal"):
        return f"{operand} + 1" if number is None else repr(number + 1)
    if kind in ("date", "datetime"):
        return f"{operand}.replace(year=1996)"  # a leap year, which has every day
    return {"str": WRONG_TEXT, "list": "[]", "dict": "{}"}.get(kind)


def type_name(annotation: ast.expr | None) -> str:
    """In lower case: `list` for `List[int]`, and `int` for `int | None` or `Mapped[int]`."""
    if isinstance(annotation, ast.BinOp):
        return type_name(annotation.left)
    if isinstance(annotation, ast.Subscript):
        wraps = last_name(annotation.value) in ("Optional", "Mapped")
        return type_name(annotation.slice if wraps else annotation.value)
    return last_name(annotation).lower()


def _type_of(value: ast.expr) -> str:
    if isinstance(value, ast.Constant):
        return type(value.value).__name__
    if isinstance(value, ast.Call):
        return _CALL_TYPES.get(last_name(value), "")
    return _NODE_TYPES.get(type(value), "")
