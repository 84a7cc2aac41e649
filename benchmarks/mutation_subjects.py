"""The three projects that the sensor is measured on, set up alike for mutmut and for us."""

import json
import sys
from dataclasses import dataclass
from pathlib import Path

from subjects import unpack
from timing import PYTEST, Measured, measure


@dataclass(frozen=True)
class Subject:
    name: str
    version: str
    source: str
    tests: str
    import_path: str

    def set_up(self, folder: Path) -> Path:
        """A fresh copy whose pytest settings hold no coverage and no doctests, as mutmut needs."""
        root = unpack(self.name, self.version, folder)
        (root / ".pytest.ini").unlink(missing_ok=True)
        (root / "pytest.ini").write_text(
            f"[pytest]\ntestpaths = {self.tests}\npythonpath = {self.import_path}\n"
        )
        with (root / "pyproject.toml").open("a") as settings:
            settings.write(
                f'\n[tool.mutmut]\nsource_paths = ["{self.source}"]\n'
                'also_copy = ["pytest.ini"]\nprocess_isolation = "forkserver"\n'
            )
        return root

    def sense(self, root: Path, operators: str = "mutmut") -> tuple[Measured, list[dict]]:
        report = root.parent / f"{self.name}.json"
        options = [f"--spec-operators={operators}", f"--spec-source={self.source}"]
        options += ["--spec-sensor=full", "--spec-workers=2", f"--spec-json={report}"]
        run = measure(*PYTEST, "-q", *options, root=root)
        return run, json.loads(report.read_text("utf-8"))["mutants"]


SUBJECTS = (
    Subject("inflection", "0.5.1", "inflection", "test_inflection.py", "."),
    Subject("cachetools", "8.0.0", "src", "tests", "src"),
    Subject("semver", "3.0.4", "src", "tests", "src tests"),
)


def chosen_subjects() -> list[Subject]:
    return [subject for subject in SUBJECTS if subject.name in sys.argv] or list(SUBJECTS)
