"""Records which lines of the project each test runs, in this process and in those it starts."""

import os
import subprocess
import sys
from collections import defaultdict
from functools import cache
from pathlib import Path
from typing import Any

from pytest_specgate.sensor.inside import child_lines
from pytest_specgate.sensor.inside.monitored_lines import MonitoredLines
from pytest_specgate.sensor.inside.traced_lines import TracedLines
from pytest_specgate.sensor.protocol import Launch
from specgate_analyzers.python.sources import SourceTree

LineSets = dict[str, set[int]]  # by file


class LineTracer:
    """A context is a phase and a test, such as `call test_a.py::a`."""

    def __init__(self, launch: Launch, tree: SourceTree) -> None:
        self._launch, self._tree = launch, tree
        self._own: MonitoredLines | TracedLines
        if sys.version_info >= (3, 12):
            self._own = MonitoredLines(launch.root)
        else:
            self._own = TracedLines(launch.root)
        self._child_log = launch.private / child_lines.LOG

    def start(self) -> None:
        private, root = str(self._launch.private), str(self._launch.root)
        self._child_log.write_bytes(b"")
        _keep_site_in_children(os.path.join(private, "site"))
        if sys.platform != "win32":
            os.register_at_fork(after_in_child=lambda: child_lines.trace(private, root))
        self._own.start()

    def switch_context(self, context: str) -> None:
        self._own.switch_context(context)

    def stop(self) -> tuple[dict[str, LineSets], LineSets]:
        """The lines by context, and those of them that child processes ran."""
        project_file = cache(self._project_file)
        by_context: dict[str, LineSets] = defaultdict(lambda: defaultdict(set))
        in_children: LineSets = defaultdict(set)
        for context, path, line in self._own.stop():
            if file := project_file(path):
                by_context[context][file].add(line)
        *fields, _ = self._child_log.read_bytes().split(b"\0")
        self._child_log.unlink()
        for test, name, number in zip(fields[::3], fields[1::3], fields[2::3], strict=False):
            if file := project_file(os.fsdecode(name)):
                by_context[f"call {test.decode('utf-8', 'replace')}"][file].add(int(number))
                in_children[file].add(int(number))
        return by_context, in_children

    def _project_file(self, path: str) -> str | None:
        file = self._tree.relative(path)
        return file if file and file.endswith(".py") and not self._tree.is_test_code(file) else None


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
