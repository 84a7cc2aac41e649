"""`pytest-specgate check`: is a report true, and still so?"""

import argparse
from collections import Counter
from dataclasses import replace
from pathlib import Path

from rich.text import Text

from pytest_specgate.commands.plugins import load_project_specs
from pytest_specgate.commands.project import open_project
from pytest_specgate.reports.freshness import Freshness, stamp_of_json
from pytest_specgate.reports.screen import Screen, prose
from pytest_specgate.reports.terminal import console_for
from pytest_specgate.reports.validation.stamp import Stamp, is_conflicted, read_stamp
from pytest_specgate.reports.wording import one_line, tally
from specgate_analyzers.core.errors import InputError, reading
from specgate_analyzers.core.repository import path_from
from specgate_analyzers.specs.decoding import decode_spec
from specgate_analyzers.specs.model import Feature

_COLOURS = {"CONFIRMED": "green", "UNCONFIRMED": "yellow", "CONTRADICTED": "red"}
_USUAL_SPECS = ["spec.md", "requirements.md", "TASK.md", "PLAN.md"]
_RUN_AGAIN = "run `pytest --spec-coverage`"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "reports",
        nargs="*",
        type=Path,
        metavar="REPORT",
        help="a validation.md, its folder, or a JSON report (each feature's validation.md)",
    )


def run(arguments: argparse.Namespace) -> int:
    checker = _Checker(arguments)
    named = [path / "validation.md" if path.is_dir() else path for path in arguments.reports]
    held = [checker.check(path) for path in named] or checker.check_every_feature()
    return 0 if all(held) else 1


class _Checker:
    def __init__(self, arguments: argparse.Namespace) -> None:
        self._tree, self._settings = open_project(arguments, arguments.reports)
        self._screen = Screen(console_for())
        self._freshness = Freshness(self._tree, self._settings, load_project_specs)

    def check_every_feature(self) -> list[bool]:
        features = load_project_specs(self._tree, self._settings).features
        reports = [feature.report_path for feature in features]
        changes = {change.folder for feature in features for change in feature.changes}
        pages = (f"{folder}/validation.md" for folder in sorted(changes))
        reports += (page for page in pages if (self._tree.root / page).exists())
        return [
            self.check(path) if (path := self._tree.root / name).exists() else self._missing(name)
            for name in reports
        ]

    def check(self, path: Path) -> bool:
        name = path_from(self._tree.root, path.absolute()) or str(path)
        with reading(name):
            content = path.read_bytes()
        if path.suffix == ".json" or content.lstrip().startswith(b"{"):
            return self._check_ours(name, stamp_of_json(content, name), untouched=True)
        # A page of ours is UTF-8, and may be larger than a spec is allowed to be.
        page = content.decode("utf-8-sig", "replace")
        if is_conflicted(page):
            self._heading(name, False, f"holds a merge conflict: {_RUN_AGAIN} to write it anew")
            return False
        if ours := read_stamp(page, name):
            return self._check_ours(name, ours[0], untouched=ours[1])
        return self._check_written(name, decode_spec(content, name))

    def _missing(self, name: str) -> bool:
        self._heading(name, False, f"missing: {_RUN_AGAIN}")
        return False

    def _check_ours(self, name: str, stamp: Stamp, untouched: bool) -> bool:
        found = list(self._freshness.objections(stamp))
        if not untouched:
            found.append("it was edited after it was written")
        self._heading(name, not found, "" if found else f"{stamp.verdict}, and up to date")
        for objection in found:
            self._screen.paragraph(Text("    "), prose(objection))
        if found:
            self._screen.paragraph(Text("    fix: "), prose(f"close any gaps, and {_RUN_AGAIN}"))
        return not found

    def _check_written(self, name: str, text: str) -> bool:
        from specgate_analyzers.audit.claims import check_written

        claims = check_written(self._tree, self._feature_of(name), text)
        counts = Counter(claim.verdict.lower() for claim in claims)
        holds = set(counts) == {"confirmed"}
        sentence = tally({verdict.lower(): counts[verdict.lower()] for verdict in _COLOURS})
        self._heading(name, holds, f"not written by the gate; {sentence or 'it claims nothing'}")
        width = min(16, max((len(claim.subject) for claim in claims), default=0))
        for claim in claims:
            where = f" [line {claim.line}]" if claim.line and claim.verdict != "CONFIRMED" else ""
            verdict = (claim.verdict.ljust(14), _COLOURS[claim.verdict])
            lead = Text.assemble(
                "    ", verdict, (one_line(claim.subject).ljust(width), "bold"), "  "
            )
            self._screen.paragraph(lead, prose("; ".join(claim.reasons) + where), indent=18)
        return holds

    def _feature_of(self, name: str) -> Feature:
        """The spec beside a report, also where no setting names that spec."""
        folder, slash, file = name.rpartition("/")
        own = file.partition(".")[0]
        names = [f"{own}.md", f"{own}.feature"] if ".validation" in file else _USUAL_SPECS
        beside = [f"{folder}{slash}{each}" for each in names]
        found = tuple(spec for spec in beside if (self._tree.root / spec).is_file())[:1]
        specs = load_project_specs(
            self._tree, replace(self._settings, paths=found or self._settings.paths)
        )
        if len(specs.features) != 1:
            raise InputError("has no spec beside it, and the project has several: move it", name)
        return specs.features[0]

    def _heading(self, name: str, holds: bool, sentence: str) -> None:
        mark = ("✓ ", "bold green") if holds else ("✗ ", "bold red")
        lead = Text.assemble(mark, (one_line(name), "bold"), "  ")
        self._screen.paragraph(lead, prose(sentence), indent=4)
