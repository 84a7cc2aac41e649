"""Whether reading and linking grow no faster than the spec: 500 criteria against 5,000.

    python benchmarks/spec_reading.py

Each criterion has a traceability row and a test. The figures are CPU time, the best of three.
"""

import sys
import tempfile
import time
from pathlib import Path

from specgate_analyzers.core.settings import Settings
from specgate_analyzers.links.linker import link_tests
from specgate_analyzers.python.sources import SourceTree
from specgate_analyzers.specs.loading import load_specs

SIZES = (500, 5000)
PER_STORY = 5
LIMIT = 12


def write_project(root: Path, size: int) -> None:
    spec, rows, tests = ["# Fares"], [], []
    for number in range(1, size + 1):
        story, item = divmod(number - 1, PER_STORY)
        if not item:
            spec.append(f"\n### P1: Zone {story}\n\n**Acceptance Criteria**:\n")
        spec.append(
            f"{item + 1}. **FARE-{number}** WHEN a rider buys ticket `t{number}` THEN the system\n"
            f"   SHALL charge {number} cents"
        )
        rows.append(f"| ROW-{number} | P1: Zone {story} | Verified |")
        tests.append(f'def test_t{number}():\n    """FARE-{number}: the price."""\n')
    spec += ["\n## Requirement Traceability\n", "| ID | Story | Status |", "|-|-|-|", *rows]
    folder = root / ".specs/features/fares"
    folder.mkdir(parents=True)
    (folder / "spec.md").write_text("\n".join(spec), "utf-8")
    (root / "test_fares.py").write_text("\n".join(tests), "utf-8")


def measure(root: Path, size: int) -> tuple[float, float]:
    tree, start = SourceTree(root), time.process_time()
    specs = load_specs(tree, Settings())
    read = time.process_time()
    linking = link_tests(tree, specs, (), Settings())
    linked = time.process_time()
    assert len(specs.features[0].criteria) == len(linking.links) == size
    return read - start, linked - read


def main() -> int:
    best = []
    for size in SIZES:
        with tempfile.TemporaryDirectory() as folder:
            write_project(Path(folder), size)
            runs = [measure(Path(folder), size) for _ in range(3)]
        best.append([min(times) for times in zip(*runs, strict=True)])
    ratios = []
    for stage, small, large in zip(("reading", "linking"), *best, strict=True):
        ratios.append(large / small)
        print(f"{stage}: {small:.2f} s, then {large:.2f} s: {ratios[-1]:.1f} times")
    return int(max(ratios) > LIMIT)


if __name__ == "__main__":
    sys.exit(main())
