"""What a spec says, whatever its dialect."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from specgate_analyzers.core.findings import Blocker, Finding
from specgate_analyzers.core.places import Place
from specgate_analyzers.core.settings import Kind, StatedValues


@dataclass(frozen=True)
class Criterion:
    feature: str
    id: str
    kind: Kind
    file: str
    line: int
    text: str  # on one line, without its ID and emphasis; backticks and straight quotes stay
    trigger: str = ""  # the GIVEN, WHEN, IF or WHILE part, without the keywords
    result: str = ""  # what follows THEN, or the SHALL sentence; one step or sub-item a line
    aliases: tuple[str, ...] = ()
    title: str = ""  # of a scenario
    story: str = ""
    priority: str = ""  # "P0", "P1", ...
    examples: tuple[tuple[tuple[str, str], ...], ...] = ()  # an outline's rows of (column, cell)
    requirements: tuple[str, ...] = ()  # IDs of the requirements that it cites
    named_tests: tuple[str, ...] = ()  # tests that the spec names for it
    error_code: str = ""  # of a Reject rule
    open_question: bool = False  # a question without an answer
    deferred: bool = False
    elsewhere: str = ""  # where it is tested, if not in this suite; it then counts as deferred
    gates: bool = True
    critical: bool = False
    security: bool = False
    stated_values: tuple[StatedValues, ...] = ()  # from the settings

    @property
    def key(self) -> str:
        return f"{self.feature}:{self.id}"

    @property
    def place(self) -> Place:
        return Place(self.file, self.line, self.text)


@dataclass(frozen=True)
class Group:
    """An ID that names several criteria, such as a table ID that points at a story."""

    id: str
    members: tuple[str, ...]  # criterion IDs


@dataclass(frozen=True)
class Claim:
    """A row of a traceability table, a task or a plan item, and whether it says it is done."""

    id: str
    kind: Literal["row", "task", "item"]
    place: Place
    stated: str  # as written: "Verified", "Pending", "[x]"
    done: bool
    criteria: tuple[str, ...]  # IDs of the criteria that it speaks for


@dataclass(frozen=True)
class ActiveChange:
    """An OpenSpec change that is not archived yet."""

    folder: str
    deltas: tuple[str, ...]  # one file for each capability that it touches
    begun: bool  # else it is only proposed, and does not gate

    @property
    def name(self) -> str:
        return self.folder.rpartition("/")[2]

    @property
    def specs(self) -> str:
        return f"{self.folder}/specs"


@dataclass(frozen=True)
class Feature:
    name: str
    spec: str
    dialect: str
    criteria: tuple[Criterion, ...]
    groups: tuple[Group, ...] = ()
    claims: tuple[Claim, ...] = ()
    companions: tuple[str, ...] = ()  # further files read with the spec, such as tasks.md
    named_by_folder: bool = True  # else its report is <name>.validation.md
    changes: tuple[ActiveChange, ...] = ()  # those that are laid over its spec
    future_spec: str = ""  # of a capability that a change adds: where archiving will put it

    @property
    def files(self) -> tuple[str, ...]:
        return (self.spec, *self.companions)

    @property
    def report_path(self) -> str:
        return self._beside(self.spec, "validation.md")

    @property
    def faults_path(self) -> str:
        return self._beside(self.future_spec or self.spec, "faults.toml")

    def _beside(self, spec: str, name: str) -> str:
        folder, slash, _ = spec.rpartition("/")
        prefix = "" if self.named_by_folder else f"{self.name}."
        return f"{folder}{slash}{prefix}{name}"


@dataclass(frozen=True)
class Specs:
    features: tuple[Feature, ...] = ()  # those to judge
    others: tuple[Feature, ...] = ()  # left out of this run; a link to one is still no error
    findings: tuple[Finding, ...] = ()
    blockers: tuple[Blocker, ...] = ()

    @property
    def all_features(self) -> tuple[Feature, ...]:
        return (*self.features, *self.others)


def criteria_of(features: Iterable[Feature]) -> list[Criterion]:
    return [criterion for feature in features for criterion in feature.criteria]


def files_of(features: Iterable[Feature]) -> list[str]:
    return [file for feature in features for file in feature.files]
