"""Fills the receipt of one test, from the frames that the tracer shows it."""

import dis
import sys
from collections import Counter, defaultdict
from collections.abc import Iterator
from inspect import CO_GENERATOR
from tempfile import gettempdir
from types import CodeType, FrameType
from typing import Any

import pytest

from pytest_specgate.recording.snapshots import attributes, class_attribute, name_of
from pytest_specgate.sensor.inside.observing.files import FileLog
from pytest_specgate.sensor.inside.observing.rows import SENDERS, RowLog
from pytest_specgate.sensor.inside.observing.statements import Statement
from pytest_specgate.sensor.inside.observing.values import Copier, is_mock
from pytest_specgate.sensor.protocol import Launch
from pytest_specgate.sensor.receipts import Channel, Receipt, Received, Slot, Watchpoint

_MOST_INPUTS = 4  # different sets of values for one statement
_MOST_LOOKS = 50  # for those sets
_RETURNS = {code for name, code in dis.opmap.items() if name in ("RETURN_VALUE", "RETURN_CONST")}
_UNREADABLE = object()


class Recorder:
    def __init__(self, launch: Launch, item: pytest.Item) -> None:
        self._item = item
        self._test_name = getattr(item, "originalname", item.name)
        self.copier = Copier(launch, (gettempdir(), item.config.option.basetemp))
        self.rows = RowLog(self._describe)
        self.files = FileLog(self.copier)
        self.modules: dict[str, dict[str, Any]] = {}  # the project's, whose code has run
        self._receipt = Receipt()
        self._visits: Counter[tuple[str, str]] = Counter()
        self._looks: Counter[Watchpoint] = Counter()
        self._texts: dict[tuple[Channel, str], list[str]] = defaultdict(list)
        self._mock_calls: list[tuple[int, str, str, str]] = []

    def variables(self, frame: FrameType, statement: Statement | None) -> None:
        """Those of a statement of test code that has just run; without one, all of the frame's."""
        held = frame.f_locals
        names = statement.variables if statement else [*held]
        for name in names:
            value = held[name] if name in held else frame.f_globals.get(name, _UNREADABLE)
            if value is not _UNREADABLE and name.isidentifier():
                self._keep(name, value, frame.f_code, statement)

    def returned(
        self, frame: FrameType, value: object, passed: dict[str, object], statement: Statement
    ) -> None:
        """What a function gives to the statement of test code that called it."""
        code = frame.f_code
        # A coroutine that waits, and a function that raises, look like a return too.
        gives = code.co_flags & CO_GENERATOR or code.co_code[frame.f_lasti] in _RETURNS
        if gives and frame.f_back:
            self._keep(statement.call_of(code.co_name), value, frame.f_back.f_code, statement)
        for name, argument in passed.items():
            self._keep(name, argument, code, statement)

    def raised(self, frame: FrameType, error: BaseException, statement: Statement | None) -> None:
        if not issubclass(type(error), StopIteration | StopAsyncIteration | GeneratorExit):
            self._keep("excinfo.value", error, frame.f_code, statement)

    def fake_called(self, frame: FrameType) -> None:
        """The project has called a function of the tests, which stands in for a mock."""
        code = frame.f_code
        given = {name: value for name, value in frame.f_locals.items() if name != "self"}
        named = {name: value for name, value in given.items() if name not in code.co_freevars}
        self._texts["mock", code.co_name].append(self._call_text((), named))

    def library_called(self, library: str, frame: FrameType) -> None:
        function = frame.f_code.co_name
        if sender := SENDERS.get((library, function)):
            try:
                connection, sql, parameters = sender(frame.f_locals)
            except (KeyError, AttributeError):  # another function of the same name
                return
            self.rows.note(library, id(connection), sql, parameters)
        elif function == "_increment_mock_call":
            given = frame.f_locals
            self._mock_called(given["self"], self._call_text(given["args"], given["kwargs"]))
        elif function == "callHandlers":
            self._logged(attributes(frame.f_locals["record"]))

    def reached(self, watchpoint: Watchpoint, frame: FrameType, statement: Statement) -> None:
        seen = self._receipt.inputs.setdefault(watchpoint, [])
        self._looks[watchpoint] += 1
        if len(seen) < _MOST_INPUTS and self._looks[watchpoint] <= _MOST_LOOKS:
            text = ", ".join(dict.fromkeys(self._inputs(frame, statement)))
            if text and text not in seen:
                seen.append(text)

    def finish(self) -> Receipt:
        """Called when the test's body has run, and before its fixtures are torn down."""
        values = self._receipt.values
        for root, root_name, path, call in self._mock_calls:
            name = self.copier.mock_names.get(root) or root_name
            self._texts["mock", name + path].append(call)
        for _, stream, text in self._item._report_sections:
            if stream in ("stdout", "stderr"):
                self._texts["output", stream].append(text)
        for table, text in self.rows.tables().items():
            self._texts["rows", table].append(text)
        tmp_path = getattr(self._item, "funcargs", {}).get("tmp_path")
        for file, text in self.files.contents(tmp_path).items():
            self._texts["file", file].append(text)
        for (channel, name), texts in self._texts.items():
            values[Slot(channel, name)] = Received("scalar", "", self.copier.text("\n".join(texts)))
        self._receipt.complete = self.copier.complete and self.rows.complete
        self._keep_module_state()
        return self._receipt

    def _keep(self, name: str, value: object, code: CodeType, statement: Statement | None) -> None:
        if not self.copier.exhausted:
            place = f"{code.co_name}:{statement.node.lineno if statement else 'end'}"
            visit = self._visits[name, place]
            self._visits[name, place] += 1
            slot = Slot("result", name, place, visit, code.co_name != self._test_name)
            self._receipt.values[slot] = self.copier.copy(value, name)

    def _keep_module_state(self) -> None:
        """A project without a database keeps its records in its modules, where a test can look."""
        for module, namespace in sorted(self.modules.items()):
            for variable, value in [*namespace.items()]:
                cls = type(value)
                is_state = issubclass(cls, dict | list | set) or self.copier.is_own(cls)
                if is_state and not variable.startswith("__") and not self.copier.exhausted:
                    name = f"{module.rpartition('.')[2]}.{variable}"
                    slot = Slot("result", name, module, indirect=True)
                    self._receipt.values[slot] = self.copier.copy(value, name)

    def _mock_called(self, mock: object, call: str) -> None:
        path, stored = "", attributes(mock)
        while is_mock(parent := stored.get("_mock_new_parent")):
            step = stored["_mock_new_name"]
            path = (".return_value" if step == "()" else f".{step}") + path
            mock, stored = parent, attributes(parent)
        if not self.copier.exhausted:
            self._mock_calls.append((id(mock), stored.get("_mock_name") or "mock", path, call))

    def _logged(self, record: dict[str, Any]) -> None:
        module = sys.modules.get(record["name"].partition(".")[0])
        from_library = "-packages" in record["pathname"] or (
            module and module.__name__ in sys.stdlib_module_names
        )
        if not from_library and not self.copier.exhausted:
            parts = (record["levelname"], self._describe(record["msg"]))
            arguments = self._describe(record["args"]).removesuffix("[]")
            self._texts["output", "log"].append(" ".join((*parts, arguments)).strip())

    def _inputs(self, frame: FrameType, statement: Statement) -> Iterator[str]:
        for variable, *steps in statement.inputs:
            name = variable
            value = frame.f_locals.get(name, frame.f_globals.get(name, _UNREADABLE))
            for step in steps:
                # A property is not run: the object that has it is shown in its place.
                if step not in (stored := _stored(value)):
                    break
                name, value = f"{name}.{step}", stored[step]
            if value is not _UNREADABLE and self._is_input(value):
                yield f"{name} = {self._describe(value)}"

    def _is_input(self, value: object) -> bool:
        """Data, as against functions, classes, sessions and the like."""
        cls = type(value)
        if class_attribute(cls, "__call__") is not None or name_of(cls) == "module":
            return False
        return self.copier.is_own(cls) or self.copier.copy(value).kind != "object"

    def _call_text(self, positional: tuple[object, ...], named: dict[str, object]) -> str:
        keywords = (f"{name}={self._describe(value)}" for name, value in named.items())
        return f"call({', '.join((*map(self._describe, positional), *keywords))})"

    def _describe(self, value: object) -> str:
        return str(self.copier.copy(value))


def mutable_arguments(frame: FrameType) -> dict[str, object]:
    given = frame.f_locals.items()
    return {name: value for name, value in given if type(value) not in (str, int, float, bool)}


def _stored(value: object) -> dict[str, Any]:
    return vars(value) if type(value) is type(sys) else attributes(value)
