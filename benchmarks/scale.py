"""How time and memory grow with the project, and what a warm gate costs beside plain pytest.

    python benchmarks/scale.py [SMALL LARGE]

Each project is generated: a test for each criterion, and 20 criteria to a feature, a module and a
test file. The tests are as quick as tests can be, which is the hardest case for the warm ratio.
"""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

PER_FEATURE = 20
REPEATS = 5
GATE = ("--spec-coverage", "--spec-workers=2")
# Other installed plugins would slow plain pytest, and so flatter the ratio.
ENVIRONMENT = {**os.environ, "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1", "PYTEST_ADDOPTS": "-p specgate"}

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


def run(root: Path, *options: str) -> tuple[float, float]:
    """Seconds on the clock, and the peak memory of the largest process in MB."""
    command = [sys.executable, "-m", "pytest", "-q", *options]
    start = time.perf_counter()
    child = subprocess.Popen(command, cwd=root, env=ENVIRONMENT, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(child.pid, 0)
    if status:
        sys.exit(f"{' '.join(command)} did not pass")
    unit = 2**20 if sys.platform == "darwin" else 2**10
    return time.perf_counter() - start, usage.ru_maxrss / unit


def measure(size: int) -> dict[str, float]:
    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder)
        generate(root, size)
        run(root)
        cold, memory = run(root, *GATE)
        pairs = [(run(root)[0], run(root, *GATE)[0]) for _ in range(REPEATS)]
    plain, warm = (statistics.median(times) for times in zip(*pairs, strict=True))
    return {"plain pytest, s": plain, "cold gate, s": cold, "warm gate, s": warm, "peak MB": memory}


def main(small: int = 200, large: int = 2000) -> None:
    few, many = measure(small), measure(large)
    print(f"{'criteria and tests':20}{small:9}{large:9}   growth")
    for name in few:
        print(f"{name:20}{few[name]:9.2f}{many[name]:9.2f}{many[name] / few[name]:9.1f}")
    ratios = (each["warm gate, s"] / each["plain pytest, s"] for each in (few, many))
    print(f"{'warm / plain':20}", *(f"{ratio:9.2f}" for ratio in ratios), sep="")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
