"""The settings of `[tool.pytest-specgate]`, as checked values."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import date
from typing import Literal, get_args

TIERS = ("off", "light", "full")  # of the sensor, the weakest first
Kind = Literal["acceptance", "edge", "requirement", "task"]
LinkSource = Literal["marker", "name", "docstring", "comment", "title", "spec", "bdd", "module"]


@dataclass(frozen=True)
class Waiver:
    reason: str
    owner: str
    ticket: str
    expires: date  # the last day on which it holds
    criterion: str | None = None
    rule: str | None = None
    test: str | None = None
    mutant: str | None = None

    @property
    def target(self) -> str:
        parts = (self.rule, self.criterion, self.test, self.mutant)
        return " of ".join(part for part in parts if part)


@dataclass(frozen=True)
class StatedValues:
    """What a criterion's tests must assert, or need not, whatever is read from its words."""

    criterion: str
    require: tuple[str, ...] = ()
    ignore: tuple[str, ...] = ()
    line: int | None = field(default=None, compare=False, repr=False)


@dataclass(frozen=True)
class Settings:
    # Specs and links
    paths: tuple[str, ...] = ()  # none: the usual places
    require: tuple[Kind, ...] | None = None  # None: each spec's usual kinds
    deferred: tuple[str, ...] = ()
    tested_elsewhere: Mapping[str, str] = field(default_factory=dict)  # a pattern, and where
    critical: tuple[str, ...] = ()
    security: tuple[str, ...] = ()
    challenge: tuple[str, ...] = ()
    values: tuple[StatedValues, ...] = ()
    links: tuple[LinkSource, ...] = get_args(LinkSource)
    assertion_helpers: tuple[str, ...] = ()
    # The sensor
    sensor: Literal["off", "light", "full"] = "light"
    source: tuple[str, ...] = ()  # none: the project's own code that the tests run
    exclude: tuple[str, ...] = ()
    operators: Literal["all", "specgate", "mutmut"] = "all"
    min_score: float | None = None  # in percent
    workers: int | None = None  # None: one a core
    budget: float | None = None  # in seconds
    cache: bool = True
    start_method: Literal["auto", "fork", "spawn"] = "auto"
    # The verdict
    strict: bool = False
    severity: Mapping[str, Literal["error", "warning", "off"]] = field(default_factory=dict)
    waivers: tuple[Waiver, ...] = ()
