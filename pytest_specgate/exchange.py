"""What a command and the pytest run that it starts hand to each other, through a temp folder."""

import pickle
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from specgate_analyzers.core.settings import Settings
from specgate_analyzers.faults.model import Fault
from specgate_analyzers.faults.placing import Placer
from specgate_analyzers.mutants.model import Survey
from specgate_analyzers.verdict.result import Result

if TYPE_CHECKING:
    from rich.console import Console

    from pytest_specgate.gate import Gate, TestRun


@dataclass(frozen=True)
class Order:
    candidates: tuple[Fault, ...] = ()  # to be run as if they stood in faults.toml
    wants_survey: bool = False
    written_only: bool = False  # the verdict is then of no use, but it comes much sooner


@dataclass(frozen=True)
class Delivery:
    result: Result
    survey: Survey


def put(folder: str, message: Order | Delivery) -> None:
    Path(folder, type(message).__name__).write_bytes(pickle.dumps(message))


def take(folder: str, kind: type[Order | Delivery]) -> Any:
    """None if the other side left nothing."""
    path = Path(folder, kind.__name__)
    return pickle.loads(path.read_bytes()) if path.exists() else None


def settings_for_command(folder: str, settings: Settings) -> Settings:
    order: Order = take(folder, Order) or Order()
    if not order.written_only:
        return settings
    # No fault is derived in an excluded file, while a written one may edit any.
    return replace(settings, sensor="light", source=(), exclude=(".",))


def judge_for_command(folder: str, gate: "Gate", run: "TestRun", console: "Console") -> Result:
    order: Order = take(folder, Order) or Order()
    if order.candidates:
        placer = Placer(gate.tree, gate.specs.features)
        replaced = {(fault.criterion, fault.name) for fault in order.candidates}
        kept = (p for p in gate.faults.placed if (p.fault.criterion, p.fault.name) not in replaced)
        gate.faults = replace(gate.faults, placed=(*kept, *map(placer.place, order.candidates)))
    result = gate.judge(run, console)
    survey = Survey()
    if order.wants_survey:
        survey = gate.sensor.linked_survey(run.tests, result.measured.assessment.judgements)
    put(folder, Delivery(result, survey))
    return result
