"""Reads a call that checks something: unittest, mock, numpy, pandas, pytest-check and others."""

import ast
import re
from dataclasses import replace

from specgate_analyzers.checks.claims import UNKNOWN, Claim
from specgate_analyzers.checks.conditions import ConditionReader, scalar
from specgate_analyzers.checks.model import Value
from specgate_analyzers.checks.ownership import givenness
from specgate_analyzers.checks.spelling import arguments_of
from specgate_analyzers.checks.terms import Term
from specgate_analyzers.checks.trace import Callee
from specgate_analyzers.python.asserting_calls import (
    MESSAGE_KEYWORDS,
    OPERATORS,
    Meaning,
    MockAssertion,
    meaning_of,
    mock_assertion,
)
from specgate_analyzers.python.relations import Relation

# A name with one of these words does not say that its arguments are the expected values.
_INDIRECT = re.compile(r"not|^no|never|less|greater|raise|warn|between|differ|missing|absent|lack")


def read_call(reader: ConditionReader, term: Term, callee: Callee) -> list[Claim]:
    call = term.node
    assert isinstance(call, ast.Call)
    name = callee.name.rpartition(".")[2]
    owner = term[call.func.value] if isinstance(call.func, ast.Attribute) else None
    meaning = meaning_of(name)
    if owner and (says := mock_assertion(name)):
        return _of_mock(reader, term, call, owner, says)
    if meaning and meaning.form in ("raises", "warns"):
        return _expecting(reader, term, call, meaning, callee)
    if name in ("match", "assert_match") and owner and call.args:
        first = term[call.args[0]]
        if owner.is_of_error:
            return [reader.relate("matches", owner, first)]
        return [Claim("equals", first, reader.value(first), None, reader.value(first))]
    if name == "assert_that" and callee.module.startswith("assertpy"):
        return []
    if meaning and not any(isinstance(each, ast.Starred) for each in call.args):
        named = (each.value for each in call.keywords if each.arg not in (None, *MESSAGE_KEYWORDS))
        arguments = [term[each] for each in (*call.args, *named)]
        if known := _known(reader, meaning, arguments, reader.keywords(term, call)):
            return known
    return _unknown(reader, term, call, name)


def _known(
    reader: ConditionReader, meaning: Meaning, arguments: list[Term], options: dict[str, Value]
) -> list[Claim]:
    match meaning.form, arguments:
        case "true" | "false", [first, *others]:
            message = reader.value(others[0]) if others and not options else None
            claims = reader.claims(first, meaning.form == "true")
            return [replace(each, message=message) for each in claims]
        case "operator", [first, *_] if meaning.implied:
            relation, wanted = OPERATORS[meaning.operator].relation, scalar(*meaning.implied)
            return [Claim(relation, first, reader.value(first), None, wanted, wanted.is_none)]
        case "operator" | "same-items", [first, second, *_]:
            return reader.compare(first, meaning.operator or "Eq", second)
        case "relation", [first, second, *_]:
            return [reader.relate(meaning.relation, first, second)]
        case "close", [first, second, *_]:
            return reader.near(first, second, options)
    return []


def _unknown(reader: ConditionReader, term: Term, call: ast.Call, name: str) -> list[Claim]:
    """Of a helper that we cannot look into, we assume that it compares with what it is given."""
    arguments = [term[each] for each in call.args]
    named = [(each.arg, term[each.value]) for each in call.keywords if each.arg]
    subjects = (each for each in (*arguments, *(t for _, t in named)) if givenness(each) < 2)
    subject = next(subjects, None) or term
    claims = [Claim("opaque", subject)]
    verb = name.lower().replace("_", "").removeprefix("assert")
    if _INDIRECT.search(verb):
        return claims
    relation: Relation = "contains" if re.search("contain|lines?$", verb) else "equals"
    for keyword, argument in (*(("", each) for each in arguments), *named):
        wanted = reader.value(argument)
        if givenness(argument) >= 2 and keyword not in MESSAGE_KEYWORDS:
            keyed = Value("mapping", None, ("dict", "object"), ((keyword, wanted),))
            claims.append(Claim(relation, subject, UNKNOWN, argument, keyed if keyword else wanted))
    return claims


def _expecting(
    reader: ConditionReader, term: Term, call: ast.Call, meaning: Meaning, callee: Callee
) -> list[Claim]:
    """`raises(E, function, ...)`. As a context manager, it has a probe of its own."""
    arguments = [term[each] for each in call.args]
    wanted, pattern = Value("class", types=("DeprecationWarning",)), UNKNOWN
    if arguments and not callee.name.endswith("deprecated_call"):
        wanted = reader.value(arguments.pop(0))
    if arguments and meaning.pattern:
        pattern = reader.value(arguments.pop(0))
    if meaning.pattern == "text" and isinstance(pattern.scalar, str):
        pattern = replace(pattern, scalar=re.escape(pattern.scalar))
    if not isinstance(term.outline.parent[call], ast.withitem):
        return expectation(arguments[0], wanted, pattern) if arguments else []
    if meaning.pattern == "text":  # Django wraps unittest's manager in one of its own
        return expectation(term, wanted, pattern)
    has_probe = callee.module.startswith(("_pytest", "pytest", "unittest", "numpy"))
    return [] if has_probe else [Claim("opaque", term)]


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


def _of_mock(
    reader: ConditionReader, term: Term, call: ast.Call, mock: Term, says: MockAssertion
) -> list[Claim]:
    how_often = Claim("called", mock, of_mock=True)
    if says.times is not None:
        times = scalar(says.times)
        how_often = Claim("call-count", mock, times, None, times, of_mock=True)
    if says.arguments == "listed":
        wanted = reader.value(term[arguments_of(call)[0]]) if arguments_of(call) else UNKNOWN
    else:
        wanted = _arguments(reader, term, call)
    if not says.arguments or (says.arguments == "listed" and wanted.is_empty):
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
