"""Checks the sensor's verdicts: each sampled patch on a clean copy, with plain pytest.

python benchmarks/sensor_replay.py [SUBJECT ...]
"""

import random
import shutil
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from mutation_subjects import Subject, chosen_subjects
from timing import ONLY_OUR_PLUGIN, PYTEST

SAMPLE = 110  # a subject
HANGS_AFTER_SECONDS = 60


def replay(clean: Path, mutant: dict) -> bool:
    """Whether plain pytest notices the mutant."""
    with tempfile.TemporaryDirectory() as folder:
        root = shutil.copytree(clean, Path(folder, clean.name))
        subprocess.run(["git", "apply"], cwd=root, input=mutant["patch"].encode(), check=True)
        command = [*PYTEST, "-xq", "--tb=no"]
        try:
            done = subprocess.run(
                command,
                cwd=root,
                env=ONLY_OUR_PLUGIN,
                capture_output=True,
                timeout=HANGS_AFTER_SECONDS,
            )
        except subprocess.TimeoutExpired:
            return True
        return done.returncode != 0


def disagreements(subject: Subject, folder: Path) -> int:
    clean = subject.set_up(folder / "clean")
    _, mutants = subject.sense(subject.set_up(folder / "sensed"), operators="all")
    random.Random(0).shuffle(mutants)
    missed = [m for m in mutants if m["status"] in ("survived", "unreached")][: SAMPLE // 2]
    killed = [m for m in mutants if m["status"] == "killed"][: SAMPLE - len(missed)]
    sample = missed + killed
    with ThreadPoolExecutor(2) as threads:
        noticed = list(threads.map(lambda mutant: replay(clean, mutant), sample))
    wrong = [
        m for m, seen in zip(sample, noticed, strict=True) if seen != (m["status"] == "killed")
    ]
    for mutant in wrong:
        print(f"plain pytest disagrees that this is {mutant['status']}:\n{mutant['patch']}")
    counts = f"{len(killed)} killed and {len(missed)} undetected of {len(mutants)}"
    print(f"{subject.name}: replayed {counts}; {len(wrong)} disagree", flush=True)
    return len(wrong)


def main() -> int:
    with tempfile.TemporaryDirectory() as folder:
        return min(sum(disagreements(subject, Path(folder)) for subject in chosen_subjects()), 1)


if __name__ == "__main__":
    sys.exit(main())
