"""Runs the tests on each supported Python, on pytest 8 and 9, and on old and new dependencies.

    python scripts/matrix.py [ROW ...] [-- PYTEST ARGUMENTS]

uv finds each Python on PATH, or downloads it.
"""

import os
import subprocess
import sys
from pathlib import Path

REPOSITORY = Path(__file__).resolve().parents[1]
UV = (sys.executable, "-m", "uv", "--quiet")
# Name: Python, how the declared dependencies are resolved, and which pytest.
ROWS = {
    "3.10-oldest": ("3.10", "lowest-direct", "pytest"),
    "3.11-pytest8": ("3.11", "highest", "pytest<9"),
    "3.12-newest": ("3.12", "highest", "pytest"),
    "3.13-newest": ("3.13", "highest", "pytest"),
    "3.14-newest": ("3.14", "highest", "pytest"),
}


def succeeds(*command: str | Path) -> bool:
    return subprocess.run(command, cwd=REPOSITORY).returncode == 0


def passes(row: str, pytest_arguments: list[str]) -> bool:
    version, resolution, pytest = ROWS[row]
    venv = REPOSITORY / "build" / "matrix" / row
    python = venv / ("Scripts" if os.name == "nt" else "bin") / "python"
    pins = venv / "pins.txt"
    # Only what we declare is pinned; the test tools take the newest versions that fit.
    pin = ("pyproject.toml", "--no-deps", f"--resolution={resolution}", "--output-file", pins)
    narrow = ("--constraint", pins) if resolution != "highest" else ()
    return (
        succeeds(*UV, "venv", "--clear", "--seed", f"--python={version}", venv)
        and succeeds(*UV, "pip", "compile", "--python", python, *pin)
        and succeeds(*UV, "pip", "install", "--python", python, *narrow, pytest, "-e", ".[dev]")
        and succeeds(python, "-m", "pytest", "-q", "-n", "auto", *pytest_arguments)
    )


def main(words: list[str]) -> int:
    split = words.index("--") if "--" in words else len(words)
    rows, pytest_arguments = words[:split] or list(ROWS), words[split + 1 :]
    if unknown := [row for row in rows if row not in ROWS]:
        sys.exit(f"no row {unknown[0]}; the rows are {', '.join(ROWS)}")
    results = {}
    for row in rows:
        print(f"\n== {row}", flush=True)
        results[row] = passes(row, pytest_arguments)
    print(*(f"{row}: {'passed' if ok else 'FAILED'}" for row, ok in results.items()), sep="\n")
    return 0 if all(results.values()) else 1


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
