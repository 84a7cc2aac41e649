"""The calls that `instrument` plants in test code. Each hands back its last argument untouched.

A probe never stands between a caller and its callee, so tracebacks, `stacklevel` and the order
of evaluation stay as they were.
"""

# Bound now, so that a test's mock of a builtin neither sees nor steers us.
from builtins import id, len, type
from marshal import dumps
from sys import _getframe, maxsize
from threading import get_ident
from types import CoroutineType, FrameType, FunctionType, MemberDescriptorType, MethodType
from typing import Any, NamedTuple, TypeVar

from pytest_specgate.recording.callees import Callees, demands_request
from pytest_specgate.recording.snapshots import attributes, class_attribute, shape_of, snapshot
from specgate_analyzers.checks.trace import (
    IN_FUTURE,
    IN_LOOP,
    IN_THREAD,
    Phase,
    RawCallee,
    RawValue,
    Stack,
)

T = TypeVar("T")


class Detail(NamedTuple):
    rounds: int  # of one check in one test; a loop may pass it a million times
    parts: int  # of one value
    characters: int  # of all the long texts in one value


THOROUGH = Detail(rounds=250, parts=200, characters=50_000)
FRUGAL = Detail(rounds=8, parts=200, characters=2000)
GLANCE = Detail(rounds=8, parts=8, characters=2000)

_MOST_BYTES = 250_000  # for the rounds of one check in one test
_ASYNC = 0x80 | 0x200  # the flags of a coroutine's code, and of an async generator's
_DEEPEST_STACK = 200
# Where pytest and unittest call a test or a fixture: what lies beyond is of no interest.
_RUNNERS = frozenset({"pytest_pyfunc_call", "_callTestMethod", "call_and_report"})
_LOOP_FRAMES = frozenset({"<listcomp>", "<setcomp>", "<dictcomp>", "<genexpr>"})
# The context managers that expect something: class, and where it keeps the class and the pattern.
_EXPECTING = {
    "RaisesExc": ("expected_exceptions", "match"),
    "RaisesGroup": ("expected_exceptions", "match"),
    "RaisesContext": ("expected_exception", "match_expr"),
    "WarningsChecker": ("expected_warning", "match_expr"),
    "CheckRaisesContext": ("expected_excs", ""),
    "_AssertRaisesContext": ("expected", "expected_regex"),
    "_AssertWarnsContext": ("expected", "expected_regex"),
}


class Recording:
    """What the probes have seen of one test."""

    def __init__(self, callees: Callees, detail: Detail) -> None:
        self.callees, self.detail = callees, detail
        self.phase: Phase = "setup"
        self.thread = get_ident()
        self.calls: dict[str, tuple[Any, ...]] = {}
        self.checks: dict[tuple[Any, ...], int] = {}  # with the number of calls before each
        self.checkers: dict[str, RawCallee] = {}
        self.operands: dict[str, dict[str, tuple[RawValue, int]]] = {}
        self.rounds: dict[str, int] = {}
        self.sizes: dict[str, int] = {}

    def copy(self, value: object) -> tuple[RawValue, int]:
        return snapshot(value, self.detail.parts, self.detail.characters), id(value)

    def note_call(self, site: str, callee: RawCallee, target: object = None) -> None:
        stack = self.stack(_getframe(2)) if callee[0] != "test" else ()
        self.calls[site] = (site, callee, self.phase, stack)
        if demands_request(target, callee):
            # It holds when the mock is closed, after all that the test does.
            self.checks[site, callee, "teardown", stack, (), False] = maxsize

    def note_check(self, site: str, callee: RawCallee | None) -> None:
        seen = self.operands.pop(site, {})
        self.rounds[site] = self.rounds.get(site, 0) + 1
        values = (*[(key, value) for key, (value, _) in seen.items()],)
        same_object = len({identity for _, identity in seen.values()}) < len(seen)
        raw = (site, callee, self.phase, self.stack(_getframe(2)), values, same_object)
        if raw not in self.checks:
            self.checks[raw] = len(self.calls)
            self.sizes[site] = self.sizes.get(site, 0) + len(dumps(values))

    def wants(self, site: str) -> bool:
        return (
            self.rounds.get(site, 0) < self.detail.rounds and self.sizes.get(site, 0) < _MOST_BYTES
        )

    def stack(self, frame: FrameType | None) -> Stack:
        found: list[tuple[str, int]] = []
        in_future = relayed = False
        while frame is not None:
            code = frame.f_code
            origin, file = self.callees.home(code.co_filename)
            if file:
                if code.co_name not in _LOOP_FRAMES and len(found) < _DEEPEST_STACK:
                    found.append((file, frame.f_lineno))
            elif code.co_name in _RUNNERS:
                return (*found,)
            elif code.co_name == "_worker" or "anyio" in code.co_filename:
                in_future = True
            elif code.co_name == "_run" and code.co_filename.endswith("events.py") and not relayed:
                return (*found, IN_LOOP)
            # A task keeps the error of its coroutine, and a library may pass one on.
            relayed = (
                relayed or (code.co_flags & _ASYNC) != 0 or (origin == "library" and found != [])
            )
            frame = frame.f_back
        if get_ident() != self.thread:
            found.append(IN_FUTURE if in_future else IN_THREAD)
        return (*found,)


current: Recording | None = None


def calls(site: str, target: T) -> T:
    if (recording := current) is not None and site not in recording.calls:
        recording.note_call(site, recording.callees.describe(target), target)
    return target


def may_check(site: str, target: T) -> T:
    """As `calls`, where the call may turn out to be a check, such as `assertEqual`."""
    if (recording := current) is None:
        return target
    first = site not in recording.calls
    if first or (site in recording.checkers and recording.wants(site)):
        callee = recording.callees.describe(target)
        if first:
            recording.note_call(site, callee, target)
        recording.operands.pop(site, None)
        if recording.callees.is_check(callee):
            recording.checkers[site] = callee
            recording.operands[site] = {}
            method: Any = target
            if type(method) is MethodType and callee[1].startswith("assertpy"):
                subject = attributes(method.__self__).get("val")
                recording.operands[site]["subject"] = recording.copy(subject)
    return target


def given(site: str, key: str, first_only: bool, value: T) -> T:
    """An argument of a call that may be a check."""
    if (recording := current) is not None:
        seen = recording.operands.get(site)
        if seen is not None and not (first_only and key in seen):
            seen[key] = recording.copy(value)
    return value


def returned(site: str, result: T) -> T:
    recording = current
    if recording is not None and site in recording.operands and type(result) is not CoroutineType:
        if class_attribute(type(result), "__enter__") is not None:
            recording.operands[site]["manager"] = recording.copy(result)
        recording.note_check(site, recording.checkers[site])
    return result


def saw(site: str, key: str, first_only: bool, value: T) -> T:
    """An operand of a condition."""
    if (recording := current) is not None and recording.wants(site):
        seen = recording.operands.setdefault(site, {})
        if not (first_only and key in seen):
            seen[key] = recording.copy(value)
    return value


def held(site: str) -> None:
    if (recording := current) is not None and recording.wants(site):
        recording.note_check(site, None)


def enters(site: str, manager: T) -> T:
    """A context manager, which may be `pytest.raises` by any name or from a parametrize row."""
    if (recording := current) is not None and recording.wants(site):
        for name in shape_of(type(manager)).types:
            if name in _EXPECTING:
                stored = attributes(manager)
                expected, pattern = (stored.get(field) for field in _EXPECTING[name])
                recording.operands[site] = {
                    "expected": (snapshot(expected), 0),
                    "pattern": (snapshot(pattern), 1),
                    "check": (snapshot(stored.get("check") is not None), 2),
                }
                recording.note_check(site, ("library", "", name, "", 0))
                break
    return manager


def stores(site: str, name: str, holder: T) -> T:
    """The object of `holder.name = ...`, which is a call where its class has a setter."""
    if (recording := current) is not None and site not in recording.calls:
        slot, hook = (class_attribute(type(holder), each) for each in (name, "__setattr__"))
        has_setter = type(slot) is not MemberDescriptorType and (
            class_attribute(type(slot), "__set__") is not None
        )
        is_mock = "NonCallableMock" in shape_of(type(holder)).types
        if not is_mock and (has_setter or type(hook) is FunctionType):
            recording.note_call(site, recording.callees.describe(type(holder)))
    return holder
