"""Copies a value in the terms in which a test would read it, and runs none of the user's code."""

import os
import re
import sys
from collections import deque
from collections.abc import Callable, Iterable
from gc import get_referents
from hashlib import sha256
from itertools import islice
from json import dumps, loads
from operator import methodcaller
from types import FunctionType, MethodType, ModuleType, SimpleNamespace
from typing import Any

from pytest_specgate.recording.snapshots import (
    attributes,
    class_attribute,
    module_of,
    mro_of,
    name_of,
    plain_text,
    snapshot,
)
from pytest_specgate.sensor.protocol import Launch
from pytest_specgate.sensor.receipts import Received

_MOST_PARTS = 2_000  # of one value
_MOST_PARTS_A_TEST = 40_000
_DEEPEST = 10
_LONGEST_TEXT = 20_000  # the rest is kept as a digest
_LONGEST_JSON = 1_000_000
_CODE = (ModuleType, FunctionType, MethodType, type)
_SEQUENCES: tuple[Any, ...] = (list, tuple, deque, set, frozenset)
_JSON_TYPES = (str, int, float, bool, type(None), dict, list)
# Two forks of one process give an object the same address, so this noise does not show by itself.
_ADDRESS = re.compile(r"(?<= at )0x[0-9A-Fa-f]+|(?<= id=')\d+")
# Containers that keep their parts in C. By package and class, so never a subclass of the user's.
_CONVERSIONS: dict[tuple[str, str], Callable[[Any], object]] = {
    ("builtins", "dict_keys"): list,
    ("builtins", "dict_values"): list,
    ("builtins", "dict_items"): list,
    ("sqlite3", "Row"): dict,
    ("asyncpg", "Record"): dict,
    ("sqlalchemy", "Row"): tuple,
    ("sqlalchemy", "RowMapping"): dict,
    ("numpy", "ndarray"): methodcaller("tolist"),
    ("pandas", "Series"): methodcaller("to_dict"),
    ("pandas", "DataFrame"): methodcaller("to_dict"),
}
# Where httpx and requests, Django, Starlette, aiohttp and Werkzeug keep a response's body.
_BODIES = ("_content", "_container", "body", "_body", "response")
_DERIVED_HEADERS = frozenset({"content-length", "date", "etag"})

_Pairs = Iterable[tuple[str, object]]


class Copier:
    """Makes the copies of one test, up to a limit."""

    def __init__(self, launch: Launch, temp_folders: Iterable[object]) -> None:
        self._root = os.path.join(launch.root, "")
        self._private = str(launch.private)
        folders = "|".join(re.escape(str(folder)) for folder in temp_folders)
        self._temp_path = re.compile(rf"(?:{folders})[/\\][\w.-]+")
        self._left = _MOST_PARTS_A_TEST
        self._room = 0
        self._open: set[int] = set()  # the containers around the part being copied
        self._scalars: dict[tuple[type, object], Received] = {}
        self._last_copies: dict[str, Received] = {}  # by name
        self.complete = True
        self.mock_names: dict[int, str] = {}

    @property
    def exhausted(self) -> bool:
        return self._left <= 0

    def copy(self, value: object, name: str = "") -> Received:
        self._room = room = max(min(_MOST_PARTS, self._left), 0)
        self._open.clear()
        copied = self._copy(value, name)
        self._left -= room - self._room + 1
        self.complete &= not self.exhausted
        # Most values stay as they are from one statement to the next, and are then sent once.
        if copied != self._last_copies.get(name):
            self._last_copies[name] = copied
        return self._last_copies[name]

    def text(self, text: str) -> str:
        """Without the paths and addresses of this worker, and of bounded length."""
        if self._private in text:
            text = self._temp_path.sub("<tmp>", text).replace(self._root, "")
        if ">" in text:
            text = _ADDRESS.sub("<address>", text)
        if len(text) <= _LONGEST_TEXT:
            return text
        self._left -= len(text) // _LONGEST_TEXT
        return f"{text[:_LONGEST_TEXT]} {_digest(text.encode('utf-8', 'replace'))}"

    def content(self, data: bytes) -> str:
        try:
            return self.text(data.decode())
        except UnicodeDecodeError:
            return _digest(data)

    def is_own(self, cls: type) -> bool:
        """Whether the project or its tests define this class."""
        module = sys.modules.get(module_of(cls))
        file = vars(module).get("__file__") if type(module) is ModuleType else None
        return type(file) is str and file.startswith(self._root)

    def _copy(self, value: Any, name: str) -> Received:
        cls = type(value)
        # Not 0, for the sake of -0.0.
        is_common = cls is str or cls is int or cls is bool or (cls is float and value != 0)
        if (is_common or value is None) and (known := self._scalars.get((cls, value))):
            return known
        if (scalar := self._scalar(value, cls)) is not None:
            copied = Received("scalar", name_of(cls), scalar)
            if is_common or value is None:
                self._scalars[cls, value] = copied
            return copied
        if is_mock(value):
            self.mock_names.setdefault(id(value), name)
        if issubclass(cls, _CODE) or is_mock(value) or id(value) in self._open:
            return Received("object", name_of(cls))
        if convert := _CONVERSIONS.get((module_of(cls).partition(".")[0], name_of(cls))):
            return self._converted(value, convert, name)
        if issubclass(cls, dict):
            entries = ((f"[{self._key(key)}]", part) for key, part in dict.items(value))
            return Received("dict", "dict", parts=self._parts(value, name, entries))
        if issubclass(cls, tuple) and type(fields := class_attribute(cls, "_fields")) is tuple:
            named = zip((f".{field}" for field in fields), tuple.__iter__(value), strict=False)
            return Received("object", name_of(cls), parts=self._parts(value, name, named))
        for base in _SEQUENCES:
            if issubclass(cls, base):
                return self._sequence(value, name, base)
        return Received("object", name_of(cls), parts=self._parts(value, name, self._fields(value)))

    def _converted(self, value: Any, convert: Callable[[Any], object], name: str) -> Received:
        if class_attribute(type(value), "ndim") is not None and value.size > _MOST_PARTS:
            self.complete = False
            return Received("object", name_of(type(value)))
        return self._copy(convert(value), name)

    def _scalar(self, value: Any, cls: type) -> str | None:
        if value is None or cls is bool or cls is float:
            return repr(value)
        if issubclass(cls, str):
            return dumps(self.text(plain_text(value)), ensure_ascii=False)
        if cls is bytes or cls is bytearray:
            return dumps(self.content(bytes(value)), ensure_ascii=False)
        if issubclass(cls, (dict, *_SEQUENCES)):
            return None
        scalar = snapshot(value, 0)[1]  # numbers, dates, paths, UUIDs and members of an enum
        return None if scalar is None else self.text(str(scalar))

    def _key(self, key: object) -> str:
        text = str(self._copy(key, ""))
        if type(key) is tuple and len(key) > 1:
            return f"({text[1:-1]})"
        return text

    def _sequence(self, value: object, name: str, base: Any) -> Received:
        items = ((f"[{index}]", item) for index, item in enumerate(base.__iter__(value)))
        parts = self._parts(value, name, items)
        if base in (set, frozenset):
            in_order = sorted((part for _, part in parts), key=str)
            return Received("scalar", "set", f"{{{', '.join(map(str, in_order))}}}")
        return Received("list", "list", parts=parts)

    def _parts(self, holder: object, name: str, pairs: _Pairs) -> tuple[tuple[str, Received], ...]:
        self._open.add(id(holder))
        room = max(self._room, 0) if len(self._open) <= _DEEPEST else 0
        taken = [*islice(pairs, room + 1)]
        self.complete &= len(taken) <= room
        self._room -= len(taken)
        parts = tuple((suffix, self._copy(part, name + suffix)) for suffix, part in taken[:room])
        self._open.discard(id(holder))
        return parts

    def _fields(self, value: Any) -> _Pairs:
        cls = type(value)
        stored = attributes(value)
        if "_sa_instance_state" in stored:  # SQLAlchemy loads columns in an order of chance
            stored = {key: stored[key] for key in sorted(stored)}
        if issubclass(cls, BaseException):
            stored["args"] = BaseException.__dict__["args"].__get__(value)
        if any(
            name_of(base).endswith("Response") and not self.is_own(base) for base in mro_of(cls)
        ):
            return _response_fields(stored)
        if self.is_own(cls) or cls is SimpleNamespace:
            return [(f".{key}", part) for key, part in stored.items() if self._is_field(key, part)]
        # What a library keeps to itself, and the machinery behind that, is nothing a test reads.
        return [
            (f".{key}", part)
            for key, part in stored.items()
            if not key.startswith("_") and self._is_data(part)
        ]

    def _is_field(self, name: str, value: object) -> bool:
        """An ORM keeps its own notes in a private attribute of the project's objects."""
        if name.startswith("__"):
            return False
        if not name.startswith("_"):
            return True
        return issubclass(type(value), (dict, *_SEQUENCES)) or self._is_data(value)

    def _is_data(self, value: Any) -> bool:
        cls = type(value)
        if cls is dict or cls is list or cls is tuple:
            items = islice(value.values() if cls is dict else value, 5)
            return all(type(item) in _JSON_TYPES or self.is_own(type(item)) for item in items)
        return self.is_own(cls) or self._scalar(value, cls) is not None


def is_mock(value: object) -> bool:
    return class_attribute(type(value), "_extract_mock_name") is not None


def _response_fields(stored: dict[str, Any]) -> _Pairs:
    status = stored.get("status_code", stored.get("_status_code", stored.get("status")))
    yield ".status_code", status
    if (body := _body(stored)) is not None:
        try:
            yield ".json()", loads(body[:_LONGEST_JSON])
        except ValueError:
            yield ".text", body
    kept = attributes(stored.get("headers"))
    pairs = kept.get("_list") or dict.values(kept.get("_store", {}))
    headers = {_decoded(pair[0]).lower(): pair[-1] for pair in pairs}
    yield ".headers", {key: text for key, text in headers.items() if key not in _DERIVED_HEADERS}


def _body(stored: dict[str, Any]) -> bytes | None:
    holders = [stored[name] for name in _BODIES if name in stored]
    # Werkzeug's test client leaves the body in a chain of iterators, which reading would use up.
    for _ in range(8):
        for holder in holders:
            if type(holder) is bytes:
                return holder
            if type(holder) is list and holder and all(type(chunk) is bytes for chunk in holder):
                return b"".join(holder)
        holders = [
            each for each in get_referents(*holders[:50]) if not issubclass(type(each), _CODE)
        ]
    return None


def _decoded(name: str | bytes) -> str:
    return name.decode("latin-1") if isinstance(name, bytes) else name


def _digest(data: bytes) -> str:
    return f"<{len(data)} bytes, {sha256(data).hexdigest()[:8]}>"
