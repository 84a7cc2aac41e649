"""Reads a call that checks something: unittest, mock, numpy, pandas, pytest-check and others."""

import ast
import re
from dataclasses import replace

from specgate_analyzers.checks.claims import UNKNOWN, Claim
from specgate_analyzers.checks.conditions import ConditionReader, Operator
from specgate_analyzers.checks.model import Value
from specgate_analyzers.checks.operands import number
from specgate_analyzers.checks.ownership import givenness
from specgate_analyzers.checks.terms import Term
from specgate_analyzers.checks.trace import Callee
from specgate_analyzers.python.relations import Relation

# Each table is by the function's name in lower case, without `assert` and underscores.
_OPERATORS: dict[str, Operator] = {
    **dict.fromkeys(("is",), ast.Is),
    **dict.fromkeys(("isnot",), ast.IsNot),
    **dict.fromkeys(("in", "isin", "inhtml"), ast.In),
    **dict.fromkeys(("notin", "isnotin"), ast.NotIn),
    **dict.fromkeys(("greater",), ast.Gt),
    **dict.fromkeys(("greaterequal",), ast.GtE),
    **dict.fromkeys(("less", "arrayless"), ast.Lt),
    **dict.fromkeys(("lessequal",), ast.LtE),
}
_RELATIONS: dict[str, Relation] = {
    "isinstance": "type",
    "regex": "matches",
    "startswith": "starts",
    "endswith": "ends",
    "hasattr": "has-key",
    "contains": "contains",
    "notcontains": "lacks",
}
_TRUTHS = {"true": True, "istrue": True, "": True, "false": False, "isfalse": False}
_NONE = Value("scalar", None, ("NoneType", "object"))
# A name with one of these words does not say that its arguments are the expected values.
_INDIRECT = re.compile(r"not|^no|never|less|greater|raise|warn|between|differ|missing|absent|lack")
_MESSAGE_KEYWORDS = ("msg", "message", "err_msg", "msg_prefix", "reason")


def read_call(reader: ConditionReader, term: Term, callee: Callee) -> list[Claim]:
    call = term.node
    assert isinstance(call, ast.Call)
    name = callee.name.rpartition(".")[2]
    verb = name.lower().replace("_", "").removeprefix("assert")
    owner = term[call.func.value] if isinstance(call.func, ast.Attribute) else None
    if callee.module.endswith("mock") and owner:
        return _mock_claims(reader, term, call, owner, verb)
    if verb.startswith(("raises", "warns")) or verb == "deprecatedcall":
        return _expecting(reader, term, call, verb, callee)
    if verb == "match" and owner and call.args:
        first = term[call.args[0]]
        if owner.is_of_error:
            return [reader.relate("matches", owner, first)]
        return [Claim("equals", first, reader.value(first), None, reader.value(first))]
    if verb == "that" and len(call.args) == 1 and callee.module.startswith("assertpy"):
        return []
    starred = any(isinstance(each, ast.Starred) for each in call.args)
    named = (each.value for each in call.keywords if each.arg not in (None, *_MESSAGE_KEYWORDS))
    arguments = [] if starred else [term[each] for each in (*call.args, *named)]
    return _known(reader, term, call, verb, arguments) or _unknown(reader, term, call, verb, owner)


def _known(
    reader: ConditionReader, term: Term, call: ast.Call, verb: str, arguments: list[Term]
) -> list[Claim]:
    if not arguments:
        return []
    first = arguments[0]
    if verb in _TRUTHS:
        message = reader.value(arguments[1]) if len(call.args) > 1 else None
        return [replace(each, message=message) for each in reader.claims(first, _TRUTHS[verb])]
    if verb in ("isnone", "isnotnone"):
        relation: Relation = "equals" if verb == "isnone" else "differs"
        return [Claim(relation, first, reader.value(first), None, _NONE, by_identity=True)]
    return (
        _binary(reader, first, arguments[1], verb, reader.keywords(term, call))
        if arguments[1:]
        else []
    )


def _binary(
    reader: ConditionReader, first: Term, second: Term, verb: str, options: dict[str, Value]
) -> list[Claim]:
    if verb in _OPERATORS:
        return reader.compare(first, _OPERATORS[verb], second)
    if verb in _RELATIONS:
        return [reader.relate(_RELATIONS[verb], first, second)]
    if not re.search(r"(equals?|close)$", verb) or "between" in verb:
        return []
    if "not" in verb:
        return reader.compare(first, ast.NotEq, second)
    if re.search("almost|approx|close", verb):
        return reader.near(first, second, options)
    return reader.compare(first, ast.Eq, second)


def _unknown(
    reader: ConditionReader, term: Term, call: ast.Call, verb: str, owner: Term | None
) -> list[Claim]:
    """Of a helper that we cannot look into, we assume that it compares with what it is given."""
    arguments = [term[each] for each in call.args]
    named = [(each.arg, term[each.value]) for each in call.keywords if each.arg]
    subjects = (each for each in (*arguments, *(t for _, t in named)) if givenness(each) < 2)
    subject = next(subjects, None) or term
    claims = [Claim("opaque", subject)]
    if _INDIRECT.search(verb):
        return claims
    relation: Relation = "contains" if re.search("contain|lines?$", verb) else "equals"
    for keyword, argument in (*(("", each) for each in arguments), *named):
        wanted = reader.value(argument)
        if givenness(argument) >= 2 and keyword not in _MESSAGE_KEYWORDS:
            keyed = Value("mapping", None, ("dict", "object"), ((keyword, wanted),))
            claims.append(Claim(relation, subject, UNKNOWN, argument, keyed if keyword else wanted))
    return claims


def _expecting(
    reader: ConditionReader, term: Term, call: ast.Call, verb: str, callee: Callee
) -> list[Claim]:
    """`raises(E, function, ...)`. As a context manager, it has a probe of its own."""
    arguments = [term[each] for each in call.args]
    has_pattern = verb.endswith(("regex", "regexp", "message"))
    kinds = 0 if verb == "deprecatedcall" else 1
    entered = isinstance(term.outline.parent[call], ast.withitem)
    if len(arguments) <= kinds + has_pattern and not (entered and verb.endswith("message")):
        known = callee.module.startswith(("_pytest", "pytest", "unittest", "numpy"))
        return [Claim("opaque", term)] if entered and not known else []
    subject = term if entered else arguments[kinds + has_pattern]
    wanted = reader.value(arguments[0]) if kinds else Value("class", types=("DeprecationWarning",))
    pattern = reader.value(arguments[1]) if has_pattern else UNKNOWN
    if verb.endswith("message") and isinstance(pattern.scalar, str):
        pattern = replace(pattern, scalar=re.escape(pattern.scalar))
    return expectation(subject, wanted, pattern)


def expectation(subject: Term, wanted: Value, pattern: Value, checked: bool = False) -> list[Claim]:
    """The claims of something that must raise or warn."""
    if wanted.kind == "sequence" and len(wanted.items) == 1:
        wanted = wanted.items[0][1]
    text = pattern.scalar if isinstance(pattern.scalar, str) else ""
    matched = bool(text.strip(".*^$+"))
    raises = Claim("raises", subject, wanted=wanted, of_error=True, narrowed=matched or checked)
    return (
        [raises, Claim("matches", subject, wanted=pattern, of_error=True)] if matched else [raises]
    )


def _mock_claims(
    reader: ConditionReader, term: Term, call: ast.Call, mock: Term, verb: str
) -> list[Claim]:
    def counted(times: int) -> Claim:
        return Claim("call-count", mock, number(times), None, number(times), of_mock=True)

    if verb.startswith("not"):
        return [counted(0)]
    how_often = counted(1) if "once" in verb else Claim("called", mock, of_mock=True)
    if verb.startswith("has"):
        given = call.args[0] if call.args else call.keywords[0].value
        wanted = reader.value(term[given])
        if wanted.is_empty:
            return [how_often]
    elif verb.endswith("with") or verb.startswith("any"):
        wanted = _arguments(reader, term, call)
    else:
        return [how_often]
    return [Claim("equals", mock, wanted=wanted, of_mock=True), how_often]


def _arguments(reader: ConditionReader, term: Term, call: ast.Call) -> Value:
    positional: list[Value] = []
    for each in call.args:
        if isinstance(each, ast.Starred):
            unpacked = reader.value(term[each.value])
            known = unpacked.kind == "sequence"
            positional += [part for _, part in unpacked.items] if known else [UNKNOWN]
        else:
            positional.append(reader.value(term[each]))
    items = [(str(index), value) for index, value in enumerate(positional)]
    for keyword in call.keywords:
        value = reader.value(term[keyword.value])
        items += [(keyword.arg, value)] if keyword.arg else value.items
    return Value("mapping", None, ("dict", "object"), tuple(items))
