"""The full sensor against mutmut, both cold and with two workers; and a warm gate against pytest.

python benchmarks/sensor_speed.py [SUBJECT ...] [--memory]

Ratios are of CPU time. `--memory` adds a cold run, for the size of a worker against plain pytest.
"""

import re
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from pathlib import Path
from statistics import geometric_mean, median

import psutil
from mutation_subjects import Subject, chosen_subjects
from timing import PYTEST, measure

WARM_RUNS = 3


def worker_megabytes(subject: Subject, root: Path) -> float:
    """The largest worker of a cold run. Sampling costs time, so this run is not the timed one."""
    peak = 0
    with ThreadPoolExecutor(1) as thread:
        run = thread.submit(subject.sense, root)
        while wait([run], timeout=0.05).not_done:
            for process in psutil.Process().children(recursive=True):
                with suppress(psutil.Error):
                    if any("sensor.inside" in word for word in process.cmdline()):
                        peak = max(peak, process.memory_info().rss)
    return peak / 2**20


def compare(subject: Subject, folder: Path) -> float:
    mutmut = (sys.executable, "-m", "mutmut", "run", "--max-children", "2")
    theirs = measure(*mutmut, root=subject.set_up(folder / "mutmut"))
    their_count = int(re.findall(r"(\d+)/\d+ +🎉", theirs.output)[-1])
    root = subject.set_up(folder / "ours")
    ours, mutants = subject.sense(root)
    judged = sum(mutant["status"] != "unmeasured" for mutant in mutants)
    pairs = [(measure(*PYTEST, "-q", root=root), subject.sense(root)[0]) for _ in range(WARM_RUNS)]
    plain, warm = (median(run.cpu_seconds for run in runs) for runs in zip(*pairs, strict=True))
    memory = ""
    if "--memory" in sys.argv:
        megabytes = worker_megabytes(subject, subject.set_up(folder / "sampled"))
        memory = f"{megabytes / pairs[0][0].peak_megabytes:.1f}×"

    speed = (judged / ours.cpu_seconds) / (their_count / theirs.cpu_seconds)
    by_clock = (judged / ours.seconds) / (their_count / theirs.seconds)
    print(
        f"| {subject.name} {subject.version} | {their_count} in {theirs.cpu_seconds:.1f} s "
        f"| {judged} in {ours.cpu_seconds:.1f} s | {speed:.1f}× | {by_clock:.1f}× "
        f"| {memory} | {warm / plain:.1f}× |",
        flush=True,
    )
    return speed


def main() -> None:
    print("| Subject | mutmut | sensor | Mutants a second | By the clock | Memory | Warm gate |")
    print("|---|---|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        speeds = [compare(subject, Path(folder)) for subject in chosen_subjects()]
    print(f"\ngeometric mean {geometric_mean(speeds):.1f}×, least {min(speeds):.1f}×")


if __name__ == "__main__":
    main()
