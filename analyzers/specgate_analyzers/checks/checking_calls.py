"""Reads a call that checks something: unittest, mock, numpy, pandas, pytest-check and others."""

import ast
import re
from dataclasses import replace

from specgate_analyzers.checks.conditions import ConditionReader, scalar
from specgate_analyzers.checks.drafts import UNKNOWN, DraftFact
from specgate_analyzers.checks.matchers import is_matcher
from specgate_analyzers.checks.model import Value
from specgate_analyzers.checks.outline import walk
from specgate_analyzers.checks.ownership import is_fixed
from specgate_analyzers.checks.spelling import arguments_of
from specgate_analyzers.checks.terms import TracedTerm
from specgate_analyzers.checks.trace import Callee
from specgate_analyzers.python.asserting_calls import (
    MESSAGE_KEYWORDS,
    OPERATORS,
    CallMeaning,
    MockAssertion,
    is_route,
    meaning_of,
    mock_assertion,
)
from specgate_analyzers.python.relations import Relation
from specgate_analyzers.python.syntax import last_name, text_of

# A name with one of these words does not say that its arguments are the expected values.
_INDIRECT = re.compile(r"not|^no|never|less|greater|raise|warn|between|differ|missing|absent|lack")


def read_call(reader: ConditionReader, term: TracedTerm, callee: Callee) -> list[DraftFact]:
    call = term.node
    assert isinstance(call, ast.Call)
    name = callee.name.rpartition(".")[2]
    owner = term[call.func.value] if isinstance(call.func, ast.Attribute) else None
    meaning = meaning_of(name)
    if (
        reader.recorded("manager").types
        and _is_dropped(term)
        and not _runs_a_function(call, meaning)
    ):
        return [DraftFact("unentered", term)]
    if is_route(callee.module, name):
        return request_facts(term)
    if callee.module.startswith("assertpy"):
        return _fluent(reader, term)
    if name == "assert_that" and call.args:
        return _hamcrest(reader, term.arguments)
    if owner and (says := mock_assertion(name)):
        return _of_mock(reader, term, call, owner, says)
    if meaning and meaning.form in ("raises", "warns"):
        return _expecting(reader, term, call, meaning, callee)
    if name in ("match", "assert_match") and owner and call.args:
        first = term[call.args[0]]
        if owner.is_of_error:
            return [reader.relate("matches", owner, first)]
        return [DraftFact("equals", first, reader.value(first), None, reader.value(first))]
    if meaning and not any(isinstance(each, ast.Starred) for each in call.args):
        named = (each.value for each in call.keywords if each.arg not in (None, *MESSAGE_KEYWORDS))
        arguments = [term[each] for each in (*call.args, *named)]
        options = reader.keywords(term, call)
        if known := _known(reader, meaning, arguments, options):
            if status := options.get("status_code"):  # as in Django's `assertContains`
                known.append(
                    DraftFact("equals", arguments[0], status, None, status, key="status_code")
                )
            return known
    return _unknown(reader, term, name)


def _is_dropped(call: TracedTerm) -> bool:
    match call.outline.parent[call.node]:
        case ast.Assign([ast.Name(name)]) if call.frame.function:
            return not call.outline.uses_within(name, call.frame.function)
    return isinstance(call.outline.parent[call.node], ast.Expr)


def _runs_a_function(call: ast.Call, meaning: CallMeaning | None) -> bool:
    """`warns(Warning, function)` hands on whatever the function returns."""
    return meaning is not None and len(call.args) > (2 if meaning.pattern else 1)


def _hamcrest(reader: ConditionReader, arguments: list[TracedTerm]) -> list[DraftFact]:
    subject, *others = arguments
    matcher = reader.value(others[0]) if others else None
    if matcher and "Raises" in matcher.types:
        return expectation(subject, matcher.item("expected"), matcher.item("pattern"))
    if matcher and is_matcher(matcher):
        return reader.matched(subject, reader.value(subject), others[0], matcher)
    if matcher and matcher.kind == "unknown":
        return [DraftFact("opaque", subject)]
    return [replace(each, message=matcher) for each in reader.facts(subject)]


def _fluent(reader: ConditionReader, last: TracedTerm) -> list[DraftFact]:
    """assertpy's `assert_that(fee).is_not_none().is_equal_to(45)`, link by link."""
    *links, start = (each.origin for each in last.lineage if each.origin.callee)
    subject = start.argument_of("assert_that")
    if subject is None or any(last_name(each.node) == "extracting" for each in links):
        return _unknown(reader, last, last_name(last.node))
    reader.assume(subject, "subject")
    facts = []
    for link in links:
        name, arguments = last_name(link.node), link.arguments
        meaning = meaning_of(name)
        if name == "is_close_to" and len(arguments) > 1:
            facts += reader.near(subject, arguments[0], {"abs": reader.value(arguments[1])})
        elif meaning and meaning.form in ("true", "false", "operator", "relation"):
            facts += _known(reader, meaning, [subject, *arguments[:1]], {})
            for further in arguments[1:]:  # `contains(a, b)`
                facts += _known(reader, meaning, [subject, further], {})
        elif name != "described_as":
            facts += _unknown(reader, link, name)
    return facts


def request_facts(route: TracedTerm) -> list[DraftFact]:
    """What a route of `responses` or `respx` asks of the request, once it must be called."""
    call, callee = route.node, route.callee
    assert isinstance(call, ast.Call) and callee
    # With `responses`, all keywords but `match` describe the reply.
    patterns = [
        route[each.value]
        for each in call.keywords
        if each.arg == "match" or (callee.module.startswith("respx") and each.arg != "url")
    ]
    methods = {last_name(each) or text_of(each) or "" for each in (call, *call.args[:1])}
    if not patterns and any(each.lower() in ("post", "put", "patch") for each in methods):
        return [DraftFact("called", route, of_mock=True)]  # with any body
    made = [each.origin for each in patterns]
    tables = [each[node] for each in made for node in walk(each.node) if type(node) is ast.Dict]
    wanted = (each.literal for each in (*route.arguments, *made, *tables))
    pinned = (
        DraftFact("equals", route, wanted=each, of_mock=True) for each in wanted if each.types
    )
    return [DraftFact("opaque", route), *pinned]


def _known(
    reader: ConditionReader,
    meaning: CallMeaning,
    arguments: list[TracedTerm],
    options: dict[str, Value],
) -> list[DraftFact]:
    match meaning.form, arguments:
        case "true" | "false", [first, *others]:
            message = reader.value(others[0]) if others and not options else None
            facts = reader.facts(first, meaning.form == "true")
            return [replace(each, message=message) for each in facts]
        case "operator", [first, *_] if meaning.implied:
            relation, wanted = OPERATORS[meaning.operator].relation, scalar(*meaning.implied)
            return [DraftFact(relation, first, reader.value(first), None, wanted, wanted.is_none)]
        case "operator" | "same-items", [first, second, *_]:
            return reader.compare(first, meaning.operator or "Eq", second)
        case "relation", [first, second, *_]:
            return [reader.relate(meaning.relation, first, second)]
        case "close", [first, second, *_]:
            return reader.near(first, second, options)
    return []


def _unknown(reader: ConditionReader, term: TracedTerm, name: str) -> list[DraftFact]:
    """Of a helper that we cannot look into, we assume that it compares with what it is given."""
    assert isinstance(term.node, ast.Call)
    arguments = term.arguments
    named = [(each.arg, term[each.value]) for each in term.node.keywords if each.arg]
    subjects = (each for each in (*arguments, *(t for _, t in named)) if not is_fixed(each))
    subject = next(subjects, None) or term
    facts = [DraftFact("opaque", subject)]
    verb = name.lower().replace("_", "").removeprefix("assert")
    if _INDIRECT.search(verb):
        return facts
    relation: Relation = "contains" if re.search("contain|lines?$", verb) else "equals"
    for keyword, argument in (*(("", each) for each in arguments), *named):
        wanted = reader.value(argument)
        if is_fixed(argument) and keyword not in MESSAGE_KEYWORDS:
            keyed = Value("mapping", None, ("dict", "object"), ((keyword, wanted),))
            facts.append(
                DraftFact(relation, subject, UNKNOWN, argument, keyed if keyword else wanted)
            )
    return facts


def _expecting(
    reader: ConditionReader, term: TracedTerm, call: ast.Call, meaning: CallMeaning, callee: Callee
) -> list[DraftFact]:
    """`raises(E, function, ...)`. As a context manager, it has a probe of its own."""
    arguments = term.arguments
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
    return [] if has_probe else [DraftFact("opaque", term)]


def expectation(
    subject: TracedTerm, wanted: Value, pattern: Value, checked: bool = False
) -> list[DraftFact]:
    """The facts of something that must raise or warn."""
    if wanted.kind == "sequence" and len(wanted.items) == 1:
        wanted = wanted.items[0][1]
    text = pattern.scalar if isinstance(pattern.scalar, str) else ""
    matched = bool(text.strip(".*^$+"))
    raises = DraftFact("raises", subject, wanted=wanted, of_error=True, narrowed=matched or checked)
    if not matched:
        return [raises]
    return [raises, DraftFact("matches", subject, wanted=pattern, of_error=True)]


def _of_mock(
    reader: ConditionReader, term: TracedTerm, call: ast.Call, mock: TracedTerm, says: MockAssertion
) -> list[DraftFact]:
    how_often = DraftFact("called", mock, of_mock=True)
    if says.times is not None:
        times = scalar(says.times)
        how_often = DraftFact("call-count", mock, times, None, times, of_mock=True)
    if says.arguments == "listed":
        wanted = reader.value(term[arguments_of(call)[0]]) if arguments_of(call) else UNKNOWN
    else:
        wanted = _arguments(reader, term, call)
    if not says.arguments or (says.arguments == "listed" and wanted.is_empty):
        return [how_often]
    return [DraftFact("equals", mock, wanted=wanted, of_mock=True), how_often]


def _arguments(reader: ConditionReader, term: TracedTerm, call: ast.Call) -> Value:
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
