"""Logs what a process uses: the files, folders, variables and functions that a result rests on.

Every Python process under a worker appends to one log as it goes, so the log also covers child
processes and a process that dies. Any interpreter may load this file: it needs only the standard
library. Each record is `kind:name`; paths inside the project are relative to its root.

    file:PATH  dir:PATH  stat:PATH   content, entries or existence
    env:NAME   env:*                 one variable, or all of them at once
    import:NAME                      the last part of a module name that was looked for
    top:FILE   def:FILE::NAME        module-level code, or one function
    code:FILE  code:*                all the code of one file, or of the project
    unwatched:PROGRAM                a program whose reads cannot be seen
    spawn:ID   child:ID              a Python process was started, and it reports here too
    exec:                            the project ran text as code
    test:ID                          what follows belongs to this test
"""

from __future__ import annotations

import os
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import suppress
from types import CodeType, FrameType
from typing import Any

_LIBRARY = os.path.join(os.path.dirname(os.__file__), "")
_SYSTEM = ("/proc/", "/sys/", "/dev/")
# What these read on their own account says nothing about a test.
_OURS = ("pytest_specgate", "specgate_analyzers")
_TOOLS = frozenset({"_pytest", "pluggy", "iniconfig", "coverage", "psutil", *_OURS})
_MACHINERY = (
    "importlib.metadata",
    "traceback",
    "warnings",
    "_py_warnings",
    "fastapi.routing",  # it looks up each endpoint's line, to name it in an error
    "sitecustomize",
    "specgate_placeholders",
    "specgate_claims",
)
_IMPORT_STEPS = frozenset({"get_code", "_fill_cache", "set_data", "_write_atomic"})
_SETTINGS_AND_CODE = (".py", ".ini", ".toml", ".cfg")
# These run programs only to describe the machine.
_MACHINE_QUERIES = frozenset({"platform", "ctypes.util", "uuid"})
_MONITORING_TOOL = 4  # one of the two IDs that no kind of tool has reserved


class Watcher:
    def __init__(self, log: str, root: str) -> None:
        self._log, self._root = log, os.path.join(root, "")
        self._scratch = os.path.dirname(os.path.dirname(log))
        self._started = self._following = False
        self._is_child = False
        self._seen: set[str] = set()
        self._settled_paths: set[tuple[str, str]] = set()  # logged already, or of no interest
        self._not_ours: set[object] = set()
        self._listed: dict[object, object] = {}
        self._tracer = self._on_call
        # Taken now, before a test can mock them.
        self._os = os.open, os.write, os.close, os.getcwd
        self._calls: dict[tuple[str, str], str] = {}
        self.effects = 0  # counts what reached beyond this process's memory

    def start(self, *, is_child: bool = False) -> None:
        if self._started:
            return
        self._started, self._is_child = True, is_child
        if is_child:
            self._write(f"child:{os.getpid()}")
        self._watch_events()
        self._watch_variables()
        self._watch_look_ups()
        sys.meta_path.insert(0, self)

    def begin_test(self, test: str) -> None:
        """Makes this test log all that it uses, also what earlier tests have used."""
        self._seen.clear()
        self._settled_paths.clear()
        self._write(f"test:{test}")
        if linecache := sys.modules.get("linecache"):
            linecache.clearcache()

    def follow_calls(self, wanted: bool) -> None:
        """Turns the logging of the project's functions on or off."""
        was_following, self._following = self._following, False
        if sys.version_info >= (3, 12):
            monitoring, start = sys.monitoring, sys.monitoring.events.PY_START
            if wanted and monitoring.get_tool(_MONITORING_TOOL) is None:
                monitoring.use_tool_id(_MONITORING_TOOL, "specgate-cache")
                monitoring.register_callback(_MONITORING_TOOL, start, self._on_start)
            if wanted != was_following:
                monitoring.set_events(_MONITORING_TOOL, start if wanted else 0)
        else:
            if was_following and sys.gettrace() is not self._tracer:
                self._note("code:*")
            if wanted or was_following:
                tracer: Any = self._tracer if wanted else None
                threading.settrace(tracer)
                sys.settrace(tracer)
        self._following = wanted

    def forget_calls(self) -> frozenset[str]:
        """Returns the functions logged so far. Each is logged again when it next runs."""
        calls, self._calls = self._calls, {}
        if calls and sys.version_info >= (3, 12):
            sys.monitoring.restart_events()
        return frozenset(calls.values())

    def find_spec(self, name: str, path: object = None, target: object = None) -> None:
        self._note(f"import:{name.rpartition('.')[2]}")

    def _on_call(self, frame: FrameType, event: str, argument: object) -> None:
        # `f_code` raises an audit event, which is too slow for each call in a library.
        file = frame.f_globals.get("__file__")
        if file not in self._not_ours:
            if isinstance(file, str) and file.startswith(self._root):
                self._note_call(frame.f_code)
            else:
                self._not_ours.add(file)

    def _on_start(self, code: CodeType, offset: int) -> object:
        self._note_call(code)
        return sys.monitoring.DISABLE  # type: ignore[attr-defined, unused-ignore]

    def _note_call(self, code: CodeType) -> None:
        if code.co_filename.startswith(self._root):
            function = code.co_filename, code.co_name
            if function not in self._calls:
                self._calls[function] = f"def:{self._name(code.co_filename)}::{code.co_name}"
                self._write(self._calls[function])

    def _watch_events(self) -> None:
        handlers: dict[str, Callable[..., None]] = {
            "open": self._on_open,
            "exec": self._on_exec,
            "os.listdir": self._on_listing,
            "os.scandir": self._on_listing,
            "sqlite3.connect": self._on_database,
            "ctypes.dlopen": self._on_native_library,
            "subprocess.Popen": self._on_program,
            "os.posix_spawn": self._on_spawn,
            "os.exec": self._on_program,
            "os.system": lambda _: self._on_program("a shell", ()),
            "os.spawn": lambda _, path, words, env: self._on_program(path, words),
            "socket.connect": self._on_effect,
            "socket.bind": self._on_effect,
            "tempfile.mkdtemp": self._on_effect,
            "sys.settrace": self._on_settrace,
        }

        def hook(event: str, details: tuple[Any, ...]) -> None:
            if event in handlers:
                try:
                    handlers[event](*details)
                except Exception:  # it would be raised in the test
                    self._note(f"unwatched:{event}")

        sys.addaudithook(hook)

    def _on_open(self, path: object, mode: object, flags: int) -> None:
        if path is self._log or isinstance(path, int):  # a descriptor was opened by name before
            return
        name = self._name(path)
        if name is not None and "__pycache__" in name:
            return
        if flags & (os.O_WRONLY | os.O_RDWR):
            self.effects += 1
        if name is None or flags & (os.O_WRONLY | os.O_TRUNC):
            return
        asker = _asker()
        if asker == "hypothesis" and name.endswith(".py") and not os.path.isabs(name):
            self._note(f"code:{name}")  # it draws examples from the literals of the code
        elif (
            asker in _OURS
            or (asker in _TOOLS and name.endswith(_SETTINGS_AND_CODE))
            or (asker in _TOOLS and mode is None)
        ):
            return
        elif asker:
            self._note(f"file:{name}")

    def _on_exec(self, code: object) -> None:
        file = getattr(code, "co_filename", "<")
        if file.startswith("<"):
            caller = next(_stack(), None)
            if caller and caller[0].f_code.co_filename.startswith(self._root):
                self._note("exec:")
        elif name := self._name(file):
            if not file.startswith(self._root):
                self._note(f"file:{name}")
            else:
                self._note(f"code:{name}" if self._is_child else f"top:{name}")

    def _on_listing(self, path: object) -> None:
        # After each trial the sensor itself lists every folder of the copy.
        if not str(sys._getframe(2).f_globals.get("__name__")).startswith(_OURS):
            self._note_path("dir", "." if path is None else path)

    def _on_database(self, path: Any) -> None:
        text = os.fsdecode(path)
        if text and ":memory:" not in text and "mode=memory" not in text:
            self.effects += 1
            self._note_path("file", text.removeprefix("file:").partition("?")[0])

    def _on_native_library(self, path: object) -> None:
        if path and os.sep in str(path):
            self._note_path("file", path)

    def _on_spawn(self, path: object, words: Any, env: object) -> None:
        if "subprocess" not in _modules_on_stack():  # which has told of it already
            self._on_program(path, words)

    def _on_program(self, path: Any, words: Any, *_: object) -> None:
        self.effects += 1
        if not _MACHINE_QUERIES.isdisjoint(_modules_on_stack()):
            return
        program = os.fsdecode(path or (words.split() if isinstance(words, str) else words)[0])
        if _is_python(program):
            self._write(f"spawn:{os.urandom(8).hex()}")
        else:
            self._note(f"unwatched:{os.path.basename(program)}")

    def _on_effect(self, *_: object) -> None:
        self.effects += 1

    def _on_settrace(self) -> None:
        by_new_thread = sys._getframe(2).f_globals.get("__name__") == "threading"
        if self._following and sys.version_info < (3, 12) and not by_new_thread:
            self._note("code:*")

    def _watch_variables(self) -> None:
        kind: Any = type(os.environ)
        get, iterate = kind.__getitem__, kind.__iter__

        def get_noted(environ: object, name: Any) -> object:
            # A copy of the environment asks for each of the very names that it was just given.
            if isinstance(name, (str, bytes)) and self._listed.get(name) is not name:
                self._note(f"env:{os.fsdecode(name)}")
            return get(environ, name)

        def iterate_noted(environ: object) -> Iterator[object]:
            if _asker() not in _TOOLS:
                self._note("env:*")
            self._listed = {name: name for name in iterate(environ)}
            return iter(self._listed)

        kind.__getitem__, kind.__iter__ = get_noted, iterate_noted

    def _watch_look_ups(self) -> None:
        """Asking whether a file exists raises no audit event."""
        supports = (os.supports_fd, os.supports_dir_fd, os.supports_follow_symlinks)
        targets: list[tuple[Any, str]] = [(os, "stat"), (os, "lstat"), (os, "access")]
        if sys.platform == "win32":  # there these do not go through `stat`
            targets += [(os.path, name) for name in ("exists", "isfile", "isdir")]
        for module, name in targets:
            function = getattr(module, name)
            noted = _LookUp(function, self._note_path)
            setattr(module, name, noted)
            for functions in (*supports, os.supports_effective_ids):
                if function in functions:
                    functions.add(noted)

    def _note_path(self, kind: str, path: object) -> None:
        if type(path) is str and (kind, path) in self._settled_paths:
            return
        name = self._name(path)
        if name and f"{kind}:{name}" not in self._seen and "__pycache__" not in name:
            asker = _asker()
            if asker and asker not in _TOOLS:
                self._note(f"{kind}:{name}")
        elif type(path) is str and os.path.isabs(path):
            self._settled_paths.add((kind, path))

    def _name(self, path: Any) -> str | None:
        """None for a descriptor, for Python's own files and for the sensor's temp files."""
        try:
            text = os.fsdecode(path)
            whole = os.path.normpath(text if os.path.isabs(text) else f"{self._os[3]()}/{text}")
        except (TypeError, OSError):
            return None
        if f"{whole}{os.sep}".startswith(self._root):
            return whole[len(self._root) :].replace(os.sep, "/") or "."
        if whole.startswith((self._scratch, *_SYSTEM)) or _is_standard(whole):
            return None
        return whole

    def _note(self, record: str) -> None:
        if record not in self._seen:
            self._seen.add(record)
            self._write(record)

    def _write(self, record: str) -> None:
        open_, write, close, _ = self._os
        # The log is there only while somebody wants it. A test may close any descriptor.
        with suppress(OSError):
            log = open_(self._log, os.O_WRONLY | os.O_APPEND | getattr(os, "O_BINARY", 0))
            try:
                write(log, record.encode("utf-8", "surrogatepass") + b"\0")
            finally:
                close(log)


class _LookUp:
    """An object, as a plain function would become a method where a class holds it."""

    def __init__(self, function: Any, note: Callable[[str, object], None]) -> None:
        self.__wrapped__, self.__name__, self._note = function, function.__name__, note

    def __call__(self, path: object, *rest: object, **options: object) -> object:
        self._note("stat", path)
        return self.__wrapped__(path, *rest, **options)


def _stack() -> Iterator[tuple[FrameType, str]]:
    """The frames outside this file, from the innermost, each with its module's name."""
    frame: FrameType | None = sys._getframe()
    while frame:
        if frame.f_globals is not globals():
            yield frame, str(frame.f_globals.get("__name__"))
        frame = frame.f_back


def _modules_on_stack() -> set[str]:
    """Those of Python's own library that the innermost other code has called into."""
    modules = set()
    for frame, module in _stack():
        if not _is_standard(frame.f_code.co_filename):
            break
        modules.add(module)
    return modules


def _asker() -> str:
    """The package on whose behalf Python's library is at work; empty for imports and the like."""
    for frame, module in _stack():
        code = frame.f_code
        if module.startswith(_MACHINERY) or (
            "importlib" in module and code.co_name in _IMPORT_STEPS
        ):
            return ""
        if not _is_standard(code.co_filename):
            return module.partition(".")[0]
    return "__main__"


def _is_standard(path: str) -> bool:
    if path.startswith(_LIBRARY):
        return "-packages" not in path[len(_LIBRARY) :]
    return path.startswith("<frozen ")


def _is_python(program: str) -> bool:
    """Whether this is an interpreter, or a script for one."""
    if os.path.basename(program).lower().startswith("python"):
        return True
    folders = [""] if os.path.dirname(program) else os.get_exec_path()
    for folder in folders:
        with suppress(OSError), open(os.path.join(folder, program), "rb") as script:
            first_line = script.readline(500)
            return first_line.startswith(b"#!") and b"python" in first_line
    return False
