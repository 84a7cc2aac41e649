"""Code that a plain line tracer misses must not look as if nothing ran it."""

import sys

import pytest

from sensing import FULL, assert_fates_as_commented

# Nothing is asserted, so a function's mutants survive if it is seen, and are unreached if not.
BODIES = {
    "after_a_switch": """
        import greenlet
        main = greenlet.getcurrent()
        signals.after_a_switch(greenlet.greenlet(lambda: (lambda: main.switch())()).switch)
    """,
    "under_another_tracer": """
        sys.settrace(lambda *_: None)
        signals.under_another_tracer()
        sys.settrace(None)
    """,
    "after_another_tracer": "signals.after_another_tracer()",
    "in_a_killed_child": """
        code = "import signals; print(signals.in_a_killed_child(), flush=True); input()"
        with subprocess.Popen([sys.executable, "-c", code], stdin=PIPE, stdout=PIPE) as child:
            child.stdout.readline()
            child.kill()
    """,
}
SIGNALS = """
    def after_a_switch(switch):
        switch()
        return 1  # survived
    def under_another_tracer():
        return 2  # survived
    def after_another_tracer():
        return 3  # survived
    def in_a_killed_child():
        return 4  # survived
    def never():
        return 5  # unreached
"""


def test_lines_are_seen_past_greenlets_other_tracers_and_a_childs_death(project):
    pytest.importorskip("greenlet")
    tests = "import subprocess, sys, signals\nfrom subprocess import PIPE\n" + "".join(
        f"def test_{name}():\n        {body.strip()}\n" for name, body in BODIES.items()
    )
    project.write({"signals.py": SIGNALS, "test_signals.py": tests})
    assert_fates_as_commented(project, project.gate(*FULL, "--spec-workers=1"))


@pytest.mark.skipif(sys.platform == "win32", reason="has no fork server")
def test_a_fork_servers_child_counts_for_the_test_that_is_running(project):
    tests = """
        import multiprocessing, signals

        def run(work):
            child = multiprocessing.get_context("forkserver").Process(target=work)
            child.start()
            child.join()

        def test_first():
            run(int)

        def test_second():
            run(signals.green)
    """
    project.write({"signals.py": "def green():\n    return 1\n", "test_signals.py": tests})
    mutant = project.gate(*FULL, "--spec-workers=1").report["mutants"][0]
    shown = project.command("show", mutant["id"]).output
    assert "test_second" in shown and "test_first" not in shown


def test_numba_is_told_to_leave_its_functions_in_python(project):
    numba = """
        import os

        def njit(function):
            return function if os.environ.get("NUMBA_DISABLE_JIT") == "1" else lambda: 1
    """
    project.write(
        {
            "../numba.py": numba,
            "signals.py": "import numba\n\n@numba.njit\ndef green():\n    return 1  # killed\n",
            "test_signals.py": "import signals\n\ndef test_a():\n    assert signals.green() == 1\n",
        }
    )
    run = project.gate(*FULL, "--spec-workers=1", env={"PYTHONPATH": str(project.root.parent)})
    assert_fates_as_commented(project, run)
