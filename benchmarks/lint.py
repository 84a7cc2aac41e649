"""What `--spec-lint` costs and finds on the suites of mature libraries.

    python benchmarks/lint.py [--repeats N] [--findings] [NAME...]

The first pair of runs warms the bytecode caches and shows whether every test ends as it does
without us. The timed runs then alternate, and their medians are compared.
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path
from xml.etree import ElementTree

from subjects import unpack

SUBJECTS = {
    "attrs": "26.1.0",
    "cachetools": "8.0.0",
    "click": "8.5.1",
    "itsdangerous": "2.2.0",
    "jinja2": "3.1.6",
    "packaging": "26.4",
}
THEIR_TEST_NEEDS = ("cloudpickle", "freezegun", "pretend", "pympler", "tomli-w", "trio")


def run_pytest(root: Path, needs: Path, *options: str) -> float:
    """Other installed plugins would slow plain pytest, and so flatter the ratio."""
    environment = {
        **os.environ,
        "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1",
        "PYTEST_ADDOPTS": "-p specgate",
        "PYTHONPATH": os.pathsep.join((str(root / "src"), str(needs))),
        "PYTHONDONTWRITEBYTECODE": "",
    }
    started = time.perf_counter()
    command = [sys.executable, "-m", "pytest", "-q", "tests", *options]
    subprocess.run(command, cwd=root, env=environment, capture_output=True)
    return time.perf_counter() - started


def endings(junit: Path) -> Counter[tuple[str, ...]]:
    """Without the rows' IDs, since some hold a memory address."""
    return Counter(
        (case.get("classname", ""), case.get("name", "").partition("[")[0], *(c.tag for c in case))
        for case in ElementTree.parse(junit).iter("testcase")
        if "specgate" not in case.get("classname", "")
    )


def measure(name: str, folder: Path, needs: Path, options: argparse.Namespace) -> None:
    root = unpack(name, SUBJECTS[name], folder)
    run_pytest(root, needs, "--junitxml=plain.xml")
    run_pytest(root, needs, "--junitxml=lint.xml", "--spec-lint", "--spec-json=lint.json")
    before, after = endings(root / "plain.xml"), endings(root / "lint.xml")
    findings = json.loads((root / "lint.json").read_text("utf-8"))["findings"]
    counts = Counter(each["severity"] for each in findings if each["category"] == "shallow")
    pairs = [
        (run_pytest(root, needs), run_pytest(root, needs, "--spec-lint"))
        for _ in range(options.repeats)
    ]
    plain, lint = (statistics.median(each) for each in zip(*pairs, strict=True))
    print(
        f"| {name} {SUBJECTS[name]} | {before.total()} | {(before - after).total()} "
        f"| {counts['error']} | {counts['warning']} | {plain:.1f} s | {lint:.1f} s "
        f"| {lint / plain:.2f} |",
        flush=True,
    )
    for each in findings if options.findings else ():
        print(f"    {each['severity']} {each['file']}:{each['line']} {each['rule']}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(SUBJECTS))
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--findings", action="store_true", help="list the findings too")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        needs = Path(folder, "needs")
        pip = [sys.executable, "-m", "pip", "install", "--quiet", f"--target={needs}"]
        subprocess.run([*pip, *THEIR_TEST_NEEDS], check=True)
        print("| Suite | Tests | Other result | Errors | Warnings | Plain | Lint | Ratio |")
        print("|---|--:|--:|--:|--:|--:|--:|--:|")
        for name in options.names or SUBJECTS:
            measure(name, Path(folder), needs, options)


if __name__ == "__main__":
    main()
