"""Records which lines of the project each test runs, in this process and in those it starts."""

import os
import subprocess
import sys
import threading
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache
from importlib import import_module
from pathlib import Path
from types import CodeType, FrameType
from typing import Any

from pytest_specgate.sensor.inside import child_lines
from pytest_specgate.sensor.protocol import Launch
from specgate_analyzers.python.sources import SourceTree

LineSets = dict[str, set[int]]  # by file


class LineTracer:
    """coverage.py does the work. A context is a phase and a test, such as `call test_a.py::a`."""

    def __init__(self, launch: Launch, tree: SourceTree) -> None:
        self._launch, self._tree = launch, tree
        self._coverage = _new_coverage(launch.root, self._on_greenlet_switch)
        self._child_log = launch.private / child_lines.LOG
        self._context = ""
        self._owner: tuple[int, int] | None = None  # the process and thread that are traced
        self._displaced = False
        # By context, the functions that ran unseen. Each of their lines may have run.
        self._unseen: dict[str, set[CodeType]] = defaultdict(set)

    def start(self) -> None:
        private, root = str(self._launch.private), str(self._launch.root)
        self._child_log.write_bytes(b"")
        _keep_site_in_children(os.path.join(private, "site"))
        if sys.platform != "win32":
            os.register_at_fork(after_in_child=lambda: child_lines.trace(private, root))
        sys.addaudithook(self._on_audit_event)
        self._resume()

    def switch_context(self, context: str) -> None:
        if self._displaced:
            self._pause()
            self._resume()
        self._context = context
        self._coverage.switch_context(context)

    def stop(self) -> tuple[dict[str, LineSets], LineSets]:
        """The lines by context, and those of them that child processes ran."""
        self._pause()
        project_file = cache(self._project_file)
        by_context: dict[str, LineSets] = defaultdict(lambda: defaultdict(set))
        in_children: LineSets = defaultdict(set)
        for context, path, line in self._own_lines():
            if file := project_file(path):
                by_context[context][file].add(line)
        *fields, _ = self._child_log.read_bytes().split(b"\0")
        self._child_log.unlink()
        for test, name, number in zip(fields[::3], fields[1::3], fields[2::3], strict=False):
            if file := project_file(os.fsdecode(name)):
                by_context[f"call {test.decode('utf-8', 'replace')}"][file].add(int(number))
                in_children[file].add(int(number))
        return by_context, in_children

    def _own_lines(self) -> Iterator[tuple[str, str, int]]:
        data = self._coverage.get_data()
        for path in data.measured_files():
            for line, contexts in data.contexts_by_lineno(path).items():
                yield from ((context, path, line) for context in contexts)
        for context, functions in self._unseen.items():
            for code in functions:
                # The first line is that of the definition, which runs at import.
                lines = {line for _, _, line in code.co_lines() if line}
                for line in lines - {code.co_firstlineno} or lines:
                    yield context, code.co_filename, line

    def _resume(self) -> None:
        self._coverage.start()
        self._owner = os.getpid(), threading.get_ident()

    def _pause(self) -> None:
        self._owner = None
        if self._displaced:
            self._displaced = False
            sys.setprofile(None)
        self._coverage.stop()

    def _on_audit_event(self, event: str, details: object) -> None:
        """While a test has a tracer of its own, only calls can be seen."""
        if event == "sys.settrace" and self._owner == (os.getpid(), threading.get_ident()):
            self._displaced = True
            sys.setprofile(self._on_profile_event)

    def _on_profile_event(self, frame: FrameType, event: str, argument: object) -> None:
        if event == "call":
            self._note_unseen(frame)

    def _on_greenlet_switch(self, *_: object) -> None:
        """coverage.py notices a switch only at the next call or return."""
        if resumed := sys._getframe().f_back:
            self._note_unseen(resumed)

    def _note_unseen(self, frame: FrameType) -> None:
        if frame.f_code.co_filename.startswith(str(self._launch.root)):
            self._unseen[self._context].add(frame.f_code)

    def _project_file(self, path: str) -> str | None:
        file = self._tree.relative(path)
        return file if file and file.endswith(".py") and not self._tree.is_test_code(file) else None


def _new_coverage(root: Path, on_switch: Callable[..., None]) -> Any:
    import coverage

    # Any character may stand in the root's name, and coverage reads a pattern.
    pattern = "".join("?" if char in "[]*" else char for char in str(root))
    # SQLAlchemy's async API, gevent and eventlet all switch between greenlets.
    concurrency = ["thread"]
    with suppress(ImportError):
        greenlet = import_module("greenlet")
        greenlet.settrace(on_switch)
        _keep_main_greenlets(greenlet.getcurrent)
        concurrency.append("greenlet")
    tracer = coverage.Coverage(
        data_file=None, config_file=False, include=[f"{pattern}/*"], concurrency=concurrency
    )
    tracer.set_option("run:core", "ctrace")  # `sysmon` credits a line only to its first test
    tracer.set_option("run:disable_warnings", ["no-data-collected", "no-ctracer", "trace-changed"])
    return tracer


def _keep_main_greenlets(current: Callable[[], object]) -> None:
    """Keeps each thread's greenlet alive, so that coverage's weak reference to it never fires.

    It would fire in a pending call of the interpreter. If a second thread ends just then, a traced
    Python 3.11 loops for ever.
    """
    kept = []

    def on_first_event(*_: object) -> None:
        kept.append(current())
        sys.setprofile(None)

    threading.setprofile(on_first_event)


def _keep_site_in_children(site: str) -> None:
    """A test that gives Python an environment of its own would hide that process's lines."""
    start: Any = subprocess.Popen.__init__

    def start_with_site(self: Any, args: Any, *rest: Any, **options: Any) -> None:
        program = args[0] if isinstance(args, list | tuple) and args else ""
        env = options.get("env")
        if env is not None and Path(str(program)).parent == Path(sys.executable).parent:
            python_path = os.pathsep.join(filter(None, (site, str(env.get("PYTHONPATH", "")))))
            options["env"] = {**env, "PYTHONPATH": python_path}
        start(self, args, *rest, **options)

    subprocess.Popen.__init__ = start_with_site  # type: ignore[method-assign]
