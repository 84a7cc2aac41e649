"""Runs the gate on both demo suites, each in a copy under build/demo, and names the reports."""

import shutil
import subprocess
import sys
from pathlib import Path

REPOSITORY = Path(__file__).resolve().parents[1]
REPORT = ".specs/features/room-booking/validation.md"
SUITES = (
    ("hollow", "A green suite with 100% line coverage. The gate must fail it.", 1),
    ("repaired", "The same suite, repaired. The gate must pass it.", 0),
)


def run_gate(suite: str, copy: Path) -> int:
    shutil.rmtree(copy, ignore_errors=True)
    leftovers = shutil.ignore_patterns("__pycache__", ".pytest_cache", "validation.md")
    shutil.copytree(REPOSITORY / "fixtures" / "demo", copy, ignore=leftovers)
    options = ["-q", "-o", f"testpaths=tests/{suite}", "--spec-coverage", "--spec-html=report.html"]
    return subprocess.run([sys.executable, "-m", "pytest", *options], cwd=copy).returncode


def main() -> int:
    summary, as_expected = [], True
    for suite, story, expected in SUITES:
        print(f"\n== {story}\n", flush=True)
        folder = Path("build", "demo", suite)
        status = run_gate(suite, REPOSITORY / folder)
        right = status == expected and (REPOSITORY / folder / REPORT).exists()
        as_expected &= right
        summary.append(f"{suite}: exit {status}, {'as expected' if right else 'NOT as expected'}")
        summary += [f"    {folder / name}" for name in (REPORT, "report.html")]
    print("\n== Reports\n", *summary, sep="\n")
    return 0 if as_expected else 1


if __name__ == "__main__":
    sys.exit(main())
