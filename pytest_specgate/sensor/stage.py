"""The sensor's stage of the gate."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

import pytest

from specgate_analyzers.assertions.model import TestChecks
from specgate_analyzers.errors import InputError
from specgate_analyzers.findings import Blocker
from specgate_analyzers.judgement.model import Judgement
from specgate_analyzers.mutants.model import Lines, Sensing, Survey
from specgate_analyzers.records import TestRecord
from specgate_analyzers.settings import Settings
from specgate_analyzers.sources import SourceTree

if TYPE_CHECKING:
    from pathlib import Path

    from rich.console import Console


class Sensor:
    def __init__(self, config: pytest.Config, tree: SourceTree, settings: Settings) -> None:
        self._settings = settings
        for path in settings.source:
            if not (tree.root / path).exists():
                raise InputError(f"the code to mutate does not exist: {path}")

    def __enter__(self) -> "Sensor":
        return self

    def __exit__(self, *_: object) -> None:
        pass

    def survey(self, tests: Sequence[TestRecord]) -> Survey:
        return Survey()

    def survey_of(self, root: "Path") -> Survey | None:
        """The lines that another version of the project runs; None if its suite cannot run."""
        return None

    def sense(
        self,
        tests: Sequence[TestRecord],
        checks: Mapping[str, TestChecks],
        judgements: Sequence[Judgement],
        *,
        changed: Lines | None,
        shard: tuple[int, int] | None,
        console: "Console",
    ) -> Sensing:
        blocker = Blocker("no mutant was run", "use --spec-sensor=off")
        return Sensing(self._settings.sensor, blockers=(blocker,))
