"""The project, and the criteria in it that the command was asked about."""

import argparse
import sys
from collections.abc import Sequence
from pathlib import Path

from pytest_specgate.commands.gate_run import run_gate
from pytest_specgate.commands.plugins import load_project_specs
from pytest_specgate.commands.project import open_project, with_spec_paths
from pytest_specgate.exchange import Delivery, Order
from specgate_analyzers.core.errors import InputError, did_you_mean
from specgate_analyzers.faults.model import Fault
from specgate_analyzers.faults.placing import Placer
from specgate_analyzers.faults.vetting import Vetting
from specgate_analyzers.specs.gating import named_ids


class ChosenCriteria:
    def __init__(self, arguments: argparse.Namespace) -> None:
        self.tree, settings = open_project(arguments)
        self._options: list[str] = [f"--rootdir={self.tree.root}", *arguments.pytest_arguments]
        paths = [each for each in arguments.names if Path(each).exists() and _is_path(each)]
        self._options += [f"--spec-path={path}" for path in paths]
        settings = with_spec_paths(settings, self.tree, paths)
        specs = load_project_specs(self.tree, settings, arguments.feature)
        self.features = specs.features
        self.placer = Placer(self.tree, specs.all_features)
        self.vetting = Vetting(self.placer)
        self.named = self._named([each for each in arguments.names if each not in paths])

    def run_gate(self, criteria: Sequence[str], candidates: Sequence[Fault] = ()) -> Delivery:
        """For the features of these criteria. Without candidates, the lines are recorded too."""
        print("Running the tests ...", file=sys.stderr, flush=True)
        features = sorted({self.placer.criteria[key].feature for key in criteria})
        options = ["--spec-coverage", *self._options]
        if len(features) < len(self.placer.features):
            options += [f"--spec-feature={name}" for name in features]
        order = Order(tuple(candidates), wants_survey=not candidates, written_only=True)
        return run_gate(options, order)

    def _named(self, patterns: Sequence[str]) -> list[str]:
        keys = []
        for pattern in patterns:
            found = [f"{f.name}:{id}" for f in self.features for id in named_ids(f, [pattern])]
            if not found:
                hint = did_you_mean(pattern, self.placer.criteria)
                raise InputError(f"{pattern!r} is neither a criterion nor a spec.{hint}")
            keys += found
        return keys


def _is_path(name: str) -> bool:
    """A feature is often named as its package is, and then the feature is meant."""
    return Path(name).is_file() or not any(Path(name).glob("*.py"))
