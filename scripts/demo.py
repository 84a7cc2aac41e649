"""Tells the demo's story in four runs of the gate, each in a copy under build/demo."""

import shutil
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

REPOSITORY = Path(__file__).resolve().parents[1]
REPORT = ".specs/features/room-booking/validation.md"


class Step(NamedTuple):
    name: str
    story: str
    suite: str
    left_out: tuple[str, ...]
    expected: int


STEPS = (
    Step(
        "hollow",
        "A green suite with 100% line coverage. The gate fails it, with no help.",
        "hollow",
        ("faults.toml",),
        1,
    ),
    Step(
        "asserted",
        "The suite is repaired, and catches each fault that the gate can derive.",
        "repaired",
        ("faults.toml", "test_running_over.py"),
        0,
    ),
    Step(
        "challenged",
        "The same suite meets faults that were written for each criterion. One gets through.",
        "repaired",
        ("test_running_over.py",),
        1,
    ),
    Step("repaired", "With one more test, every written fault is caught.", "repaired", (), 0),
)


def run_gate(step: Step, copy: Path) -> int:
    shutil.rmtree(copy, ignore_errors=True)
    ignore = shutil.ignore_patterns("__pycache__", ".pytest_cache", "validation.md", *step.left_out)
    shutil.copytree(REPOSITORY / "fixtures" / "demo", copy, ignore=ignore)
    options = ["-o", f"testpaths=tests/{step.suite}", "--spec-coverage", "--spec-html=report.html"]
    return subprocess.run([sys.executable, "-m", "pytest", "-q", *options], cwd=copy).returncode


def main() -> int:
    summary, as_expected = [], True
    for number, step in enumerate(STEPS, 1):
        print(f"\n== {number}. {step.story}\n", flush=True)
        folder = Path("build", "demo", step.name)
        status = run_gate(step, REPOSITORY / folder)
        right = status == step.expected and (REPOSITORY / folder / REPORT).exists()
        as_expected &= right
        summary.append(f"{step.name}: exit {status}, {'as' if right else 'NOT as'} expected")
        summary += [f"    {folder / name}" for name in (REPORT, "report.html")]
    print("\n== Reports\n", *summary, sep="\n")
    return 0 if as_expected else 1


if __name__ == "__main__":
    sys.exit(main())
