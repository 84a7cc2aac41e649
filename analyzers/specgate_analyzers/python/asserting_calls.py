"""What comparison operators and asserting calls say.

There are two readers of assertions: `checks` reads those that ran, and `suite` reads source alone.
Both look a name up here, so that they cannot disagree on its meaning.
"""

import ast
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from specgate_analyzers.python.relations import Relation
from specgate_analyzers.python.syntax import last_name, statement_call


class Operator(NamedTuple):
    relation: Relation  # of the left side to the right
    mirrored: str  # the operator that says the same with the sides swapped
    negated: str


# By the name of its class in `ast`.
OPERATORS = {
    "Eq": Operator("equals", "Eq", "NotEq"),
    "NotEq": Operator("differs", "NotEq", "Eq"),
    "Is": Operator("equals", "Is", "IsNot"),
    "IsNot": Operator("differs", "IsNot", "Is"),
    "Lt": Operator("below", "Gt", "GtE"),
    "LtE": Operator("at-most", "GtE", "Gt"),
    "Gt": Operator("above", "Lt", "LtE"),
    "GtE": Operator("at-least", "LtE", "Lt"),
    "In": Operator("one-of", "", "NotIn"),
    "NotIn": Operator("differs", "", "In"),
}
AFFIXES: dict[str, Relation] = {"startswith": "starts", "endswith": "ends"}
RELATIVE_TOLERANCE = ("rel_tol", "rtol", "rel")
ABSOLUTE_TOLERANCE = ("abs_tol", "atol", "abs", "delta")
MESSAGE_KEYWORDS = ("msg", "message", "err_msg", "msg_prefix", "reason")
# The classes that a failed `assert` is caught as.
CATCH_ASSERTIONS = frozenset({"AssertionError", "failureException", "Exception", "BaseException"})


@dataclass(frozen=True)
class CallMeaning:
    """What a call says of its first argument. The second is what it expects."""

    form: Literal["true", "false", "operator", "relation", "close", "same-items", "raises", "warns"]
    operator: str = ""
    relation: Relation = "equals"
    implied: tuple[int | None, ...] = ()  # the expected value, where the name gives it
    pattern: Literal["", "regex", "text"] = ""  # what follows the class of an expected error


# By the name in lower case, without `assert`, underscores and a closing `to`, `than`, `of` or `as`.
_CALLS = {
    verb: meaning
    for verbs, meaning in {
        "true istrue isnotempty": CallMeaning("true"),
        "false isfalse isempty": CallMeaning("false"),
        "is issame": CallMeaning("operator", "Is"),
        "isnot isnotsame": CallMeaning("operator", "IsNot"),
        "none isnone": CallMeaning("operator", "Is", implied=(None,)),
        "notnone isnotnone": CallMeaning("operator", "IsNot", implied=(None,)),
        "iszero": CallMeaning("operator", "Eq", implied=(0,)),
        "isnotzero": CallMeaning("operator", "NotEq", implied=(0,)),
        "ispositive": CallMeaning("operator", "Gt", implied=(0,)),
        "isnegative": CallMeaning("operator", "Lt", implied=(0,)),
        "in isin inhtml": CallMeaning("operator", "In"),
        "notin isnotin": CallMeaning("operator", "NotIn"),
        "greater isgreater": CallMeaning("operator", "Gt"),
        "greaterequal isgreaterthanorequal": CallMeaning("operator", "GtE"),
        "less isless arrayless": CallMeaning("operator", "Lt"),
        "lessequal islessthanorequal": CallMeaning("operator", "LtE"),
        "isinstance istype": CallMeaning("relation", relation="type"),
        "regex matches": CallMeaning("relation", relation="matches"),
        "startswith": CallMeaning("relation", relation="starts"),
        "endswith": CallMeaning("relation", relation="ends"),
        "hasattr containskey": CallMeaning("relation", relation="has-key"),
        "contains": CallMeaning("relation", relation="contains"),
        "notcontains doesnotcontain": CallMeaning("relation", relation="lacks"),
        "countequal": CallMeaning("same-items"),
        "raises": CallMeaning("raises"),
        "raisesregex raisesregexp": CallMeaning("raises", pattern="regex"),
        "raisesmessage": CallMeaning("raises", pattern="text"),
        "warns deprecatedcall": CallMeaning("warns"),
        "warnsregex": CallMeaning("warns", pattern="regex"),
        "warnsmessage": CallMeaning("warns", pattern="text"),
    }.items()
    for verb in verbs.split()
}


def meaning_of(name: str) -> CallMeaning | None:
    """Of a function of unittest, pytest, Django, numpy, pandas, pytest-check or assertpy."""
    verb = re.sub(r"^_?assert|_(to|than|of|as)$|_", "", name.lower())
    if verb in _CALLS:
        return _CALLS[verb]
    if name == "assert_":
        return CallMeaning("true")
    # Each library has its own family of these, such as `assertListEqual` and `assert_frame_equal`.
    if not verb.endswith(("equal", "equals", "close")) or "between" in verb:
        return None
    if "not" in verb:
        return CallMeaning("operator", "NotEq")
    return (
        CallMeaning("close")
        if re.search("almost|approx|close", verb)
        else CallMeaning("operator", "Eq")
    )


def expects_error(name: str) -> bool:
    """Whether this is `raises`, `warns` or one of their kin."""
    meaning = meaning_of(name)
    return meaning is not None and meaning.form in ("raises", "warns")


class MockAssertion(NamedTuple):
    times: int | None  # None for once or more
    arguments: Literal["", "last", "any", "listed"] = ""  # the calls whose arguments it pins


MOCK_COUNTS = ("call_count", "await_count")
MOCK_RECORDS = ("call_args", "call_args_list", "mock_calls", "method_calls", "await_args")
_MOCK_ASSERTIONS = {
    "assert_called": MockAssertion(None),
    "assert_not_called": MockAssertion(0),
    "assert_called_once": MockAssertion(1),
    "assert_called_with": MockAssertion(None, "last"),
    "assert_called_once_with": MockAssertion(1, "last"),
    "assert_any_call": MockAssertion(None, "any"),
    "assert_has_calls": MockAssertion(None, "listed"),
}


def mock_assertion(name: str) -> MockAssertion | None:
    return _MOCK_ASSERTIONS.get(name.replace("await", "call"))


_ASSERTING_NAME = re.compile(r"_?assert|fail(Unless|If)|(raises|warns|deprecated_call)$")
_LIKELY_CHECK = re.compile(
    r"_*(assert|(check|verify|expect)(?!_call|_output)(_|$))|(no_)?(fn|re_)match_line"
)
_LIBRARY_CHECK = re.compile(
    r"""pytest_check\.check_functions\.(?!fail|check_func)
      | _pytest\.\S*\.(ExceptionInfo\.match|WarningsRecorder\.pop)
      | _pytest\.\S*\.LineMatcher\.(no_)?(fn|re_)match_line
      | (assertpy|sure|expects)\.\S*\.(is_|has_|does_|contains|starts_|ends_|matches|to|equal)
      | playwright\.\S*Assertions\.
      | pytest_regressions\.\S*\.check$
      | approvaltests\.\S*\.verify
      | testfixtures\.\S*\.(compare|check|check_present)$""",
    re.VERBOSE,
)


def is_asserting_name(name: str) -> bool:
    return _ASSERTING_NAME.match(name) is not None


def sounds_like_a_check(name: str) -> bool:
    """A heuristic, for a method whose code and library are both unknown."""
    return _LIKELY_CHECK.match(name) is not None


def is_library_check(dotted: str) -> bool:
    """By the module and qualified name of a function that lies outside the test code."""
    return is_asserting_name(dotted.rpartition(".")[2]) or _LIBRARY_CHECK.match(dotted) is not None


def is_route(module: str, name: str) -> bool:
    """Whether a function tells a mock of `responses` or `respx` which request to expect."""
    verbs = ("get", "head", "post", "put", "patch", "delete", "add", "route", "request")
    return module.partition(".")[0] in ("responses", "respx") and name.rpartition(".")[2] in verbs


def is_check(node: ast.AST) -> bool:
    """Whether a node is written as a check: an `assert`, or a call such as `assertEqual`."""
    called = isinstance(node, ast.Call) and is_asserting_name(last_name(node))
    return called or isinstance(node, ast.Assert)


def is_failure(statement: ast.stmt) -> bool:
    """Whether a statement's whole purpose is to fail the test."""
    match statement:
        case ast.Assert(ast.Constant(value)):
            return not value
        case ast.Raise(error):
            return "Assert" in last_name(error) or last_name(error) == "failureException"
    call = statement_call(statement)
    if call is None or last_name(call) != "fail":
        return False
    owner = call.func.value if isinstance(call.func, ast.Attribute) else None
    return owner is None or last_name(owner) in ("pytest", "self", "check", "case", "test", "tc")


def stops(block: Sequence[ast.stmt]) -> bool:
    """Whether a block always fails the test or raises."""
    return any(is_failure(each) or isinstance(each, ast.Raise) for each in block)


def passing_branch(node: ast.If, later: Sequence[ast.stmt]) -> bool | None:
    """For an `if` that stands between passing and failing: what its condition must be to pass."""
    if stops(node.body):
        return None if stops(node.orelse) else False
    if stops(node.orelse):
        return True
    leaves = isinstance(node.body[-1], ast.Return | ast.Break)
    return True if leaves and any(map(is_failure, later)) else None
