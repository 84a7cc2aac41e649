"""How the gate's CPU time grows with the project, and what it costs warm and after an edit.

    python benchmarks/scale.py [CRITERIA ...]

Each project is generated: a test for each criterion, and 20 criteria to a feature, a module and a
test file. The tests are as quick as tests can be, which is the hardest case for the warm ratio.
"""

import sys
import tempfile
from pathlib import Path
from statistics import median

from timing import PYTEST, Measured, measure

PER_FEATURE = 20
REPEATS = 3
GATE = ("--spec-coverage", "--spec-workers=2")

CRITERION = (
    "{item}. **FEE-{n}** WHEN a parcel for zone {n} weighs more than {limit} kilos "
    "THEN the service SHALL charge {fee} cents\n"
)
FUNCTION = """
def fee_{n}(kilos):
    if kilos > {limit}:
        return {fee}
    return 0
"""
TEST = """
@pytest.mark.spec("FEE-{n}")
def test_fee_{n}():
    assert {module}.fee_{n}({limit} + 1) == {fee}
    assert {module}.fee_{n}({limit}) == 0
"""


def generate(root: Path, size: int) -> None:
    files = {"pytest.ini": "[pytest]\npythonpath = .\n"}
    for first in range(0, size, PER_FEATURE):
        module = f"zones_{first}"
        rows = [
            {"n": n, "item": n - first + 1, "limit": 5 + n % 30, "fee": 5000 + n, "module": module}
            for n in range(first, min(first + PER_FEATURE, size))
        ]
        parts = (
            (
                f".specs/features/{module}/spec.md",
                "# Fees\n\n### P1: Charge by weight\n\n**Acceptance Criteria**:\n\n",
                CRITERION,
            ),
            (f"{module}.py", "", FUNCTION),
            (f"tests/test_{module}.py", f"import pytest\n\nimport {module}\n", TEST),
        )
        for name, head, template in parts:
            files[name] = head + "".join(template.format(**row) for row in rows)
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text, "utf-8")


def run(root: Path, *options: str) -> Measured:
    done = measure(*PYTEST, "-q", *options, root=root)
    if done.exit:
        sys.exit(f"pytest {' '.join(options)} did not pass:\n{done.output}")
    return done


def after_edit(root: Path, file: str, old: str, new: str) -> float:
    path = root / file
    text = path.read_text("utf-8") if path.exists() else ""
    path.write_text(text.replace(old, new, 1), "utf-8")
    return run(root, *GATE).cpu_seconds


def report(root: Path, size: int) -> None:
    generate(root, size)
    run(root)
    cold = run(root, *GATE)
    pairs = [(run(root).cpu_seconds, run(root, *GATE).cpu_seconds) for _ in range(REPEATS)]
    plain, warm = (median(times) for times in zip(*pairs, strict=True))
    print(f"{size} criteria: plain pytest takes {plain:.2f} s of CPU time")
    print(f"  cold: {cold.cpu_seconds / plain:.1f}× plain, in {cold.peak_megabytes:.0f} MB")
    print(f"  warm: {warm / plain:.1f}× plain", flush=True)
    edits = {
        "a README": ("README.md", "", "# Fees\n"),
        "a comment": ("zones_0.py", "def ", "# By weight.\ndef "),
        "an edit to one function": ("zones_0.py", "    if ", "    kilos = abs(kilos)\n    if "),
    }
    for name, edit in edits.items():
        print(f"  after {name}: {after_edit(root, *edit) / warm:.1f} warm runs", flush=True)


def main(*sizes: str) -> None:
    for size in map(int, sizes or ("400", "2000")):
        with tempfile.TemporaryDirectory() as folder:
            report(Path(folder), size)


if __name__ == "__main__":
    main(*sys.argv[1:])
