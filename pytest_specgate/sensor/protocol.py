"""What the sensor and its worker processes say to each other."""

import binascii
import mmap
import pickle
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO, Any, Literal, get_args

from pytest_specgate.sensor.receipts import Receipt, Watchpoint
from specgate_analyzers.mutants.model import How, Lines

# The points of a pytest run at which a process can wait, and be forked.
# "preloaded" adds the modules of Python's own library that the tests will import.
Stage = Literal["bare", "plugins", "preloaded", "configured", "collected"]
STAGES: tuple[Stage, ...] = get_args(Stage)
Ending = Literal["died", "time", "memory"]
Patterns = tuple[tuple[Any, int], ...]  # regular expressions, each with its flags


@dataclass(frozen=True)
class Launch:
    """The first order to a process. Every path lies in its own folder."""

    root: Path
    directory: Path
    watched: Path  # holds the copy and the temp folder
    private: Path  # the worker's own files
    arguments: tuple[str, ...]
    import_path: tuple[str, ...]
    test_patterns: tuple[str, ...]
    may_fork: bool


@dataclass(frozen=True)
class Fork:
    """The child answers, and takes all orders until it has ended."""


@dataclass(frozen=True)
class Preload:
    """What the tests are known to import and compile. To do that first spares every fork."""

    modules: tuple[str, ...] = ()  # Python's own, and the top of each library
    patterns: Patterns = ()
    submodules: tuple[str, ...] = ()  # imported last, once the project has set the libraries up
    before_conftest: bool = False  # whether libraries may be imported that early


@dataclass(frozen=True)
class Preparation:
    """What a process collects, and sets up before it is forked."""

    nodes: frozenset[str] | None = None  # test files or test functions; None: all
    fixtures: tuple[str, ...] = ()  # of session scope


@dataclass(frozen=True)
class Advance:
    stage: Stage
    selection: Preparation = Preparation()
    for_swaps: bool = False
    preload: Preload = Preload()
    log_calls: bool = False


@dataclass(frozen=True)
class StartTracing:
    """Record lines from here on. It gets no answer."""


@dataclass(frozen=True)
class Swap:
    """One function before and after a mutant, each as a module that defines it on its own lines."""

    file: str
    name: str
    clean: str
    mutated: str


@dataclass(frozen=True)
class Rebuild:
    """The statements that build a module's constants, before and after a mutant."""

    file: str
    clean: tuple[str, ...]
    mutated: tuple[str, ...]
    barred: frozenset[str]  # names whose values other code may have taken at import


@dataclass(frozen=True)
class Trial:
    tests: tuple[str, ...] | None = None  # None: all, in pytest's order
    swap: Swap | Rebuild | None = None
    counted: frozenset[str] | None = None  # if given, other tests may fail
    ignored: frozenset[str] = frozenset()  # these may fail too
    until: Literal["failure", "assertion", "end"] = "failure"
    controls: int = 0  # how often a quick killer must then pass on the clean code
    steady: frozenset[str] = frozenset()  # these have done so before, so once is enough
    scout: bool = False  # a test may be passed over, if a direct call of it passes
    measure: bool = False
    observe: tuple[Watchpoint, ...] | None = None  # if given, record what the tests receive
    in_order: bool = False  # run `tests` in pytest's order rather than as given
    last: frozenset[str] = frozenset()  # with `in_order`: test functions that follow the others
    log_calls: bool = False  # the outcome's usage names each function that ran
    logged_tests: int | None = None  # with `log_calls`: only so many tests, from the first
    stop_at: float | None = None  # by `time.time`; a measuring trial begins no function after it


@dataclass(frozen=True)
class Leave:
    """End the session and the process."""


@dataclass(frozen=True)
class Parked:
    pid: int
    stage: Stage
    can_fork: bool
    imported: frozenset[str]  # of the project's files


@dataclass(frozen=True)
class Ended:
    pid: int
    status: int


@dataclass(frozen=True)
class Failure:
    test: str  # empty if no test was running
    how: How = "crash"
    message: str = ""
    ending: Ending | None = None
    in_collection: bool = False
    in_setup: bool = False  # a fixture or an import failed, so the test checked nothing
    at: tuple[str, int] | None = None  # the innermost line of test code that was running


@dataclass(frozen=True)
class Cost:
    cpu: float = 0.0
    idle: float = 0.0

    @property
    def seconds(self) -> float:
        return self.cpu + self.idle


@dataclass(frozen=True)
class Measures:
    """What a run of the clean suite showed."""

    costs: dict[str, Cost]  # by test, in pytest's order
    start_up: Cost
    skipped: frozenset[str]
    state_setters: dict[str, bool]  # tests that leave something behind; True: beyond their module
    foreign_modules: dict[str, str]  # name to file, of all that came from outside the copy
    peak_bytes: int
    # By test: its session fixtures, where they are slow and live in memory alone.
    slow_fixtures: dict[str, tuple[str, ...]] = field(default_factory=dict)
    # From the log of what was used. The test "" stands for collection.
    usage: dict[str, frozenset[str]] = field(default_factory=dict)
    source_read: dict[str, tuple[str, ...]] = field(default_factory=dict)  # code read as data
    source_only_read: dict[str, tuple[str, ...]] = field(default_factory=dict)  # and never run
    start_processes: frozenset[str] = frozenset()
    unwatched: frozenset[str] = frozenset()  # tests that start a program other than Python
    patterns: Patterns = ()
    at_import: Lines = field(default_factory=dict)
    by_test: dict[str, Lines] = field(default_factory=dict)
    in_call: dict[str, Lines] = field(default_factory=dict)
    in_children: Lines = field(default_factory=dict)  # run by processes that the tests started


@dataclass(frozen=True)
class Usage:
    """What a trial used, as the records of `inside/watching.py`."""

    before: frozenset[str] = frozenset()  # up to the end of collection
    during: frozenset[str] = frozenset()
    by_test: dict[str, frozenset[str]] = field(default_factory=dict)  # of a measuring trial


@dataclass(frozen=True)
class TrialResult:
    failures: tuple[Failure, ...] = ()
    ran: int = 0
    refused: bool = False  # a test is unknown here, or the swap would not be faithful
    import_error: str = ""  # with a refusal: the exception that importing the mutant raises
    pristine: bool = False  # nothing was left behind, so the process can serve again
    left_state: bool = False  # what was left behind is within reach of other tests
    controlled: bool = False  # the killer passed its controls
    wavered: bool = False  # it failed one: by chance, or by state that we cannot see
    measures: Measures | None = None
    cut_short: bool = False  # by `Trial.stop_at`
    is_logged: bool = False  # the usage has the functions that the last test ran
    receipts: dict[str, Receipt] = field(default_factory=dict)  # by test
    usage: Usage = field(default_factory=Usage)


def send(pipe: IO[bytes], message: object) -> None:
    # A line of its own with an end mark: the last writer may have been killed in mid-message.
    pipe.write(b"\n%b.\n" % binascii.b2a_base64(pickle.dumps(message), newline=False))
    pipe.flush()


def receive(pipe: IO[bytes]) -> Any:
    """The next whole message, or None when the other side has gone."""
    for line in pipe:
        if line.endswith(b".\n"):
            return pickle.loads(binascii.a2b_base64(line[:-2]))
    return None


class Pulse:
    """The test that a worker is running, in a file that outlives a hung or dead process."""

    _SIZE = 4096

    def __init__(self, private: Path) -> None:
        with (private / "pulse").open("a+b") as file:
            # Real bytes: on a full disk, a write to a hole in a mapped file is fatal.
            file.write(bytes(self._SIZE - file.tell()))
            file.flush()
            self._cell = mmap.mmap(file.fileno(), self._SIZE)

    def beat(self, test: str) -> None:
        name = test.encode("utf-8", "surrogatepass")[: self._SIZE - 2]
        self._cell[: len(name) + 2] = b"%c%b\0" % ((self._cell[0] + 1) % 256, name)

    def read(self) -> tuple[int, str]:
        """A count that changes with each beat, and the test."""
        cell = self._cell[:]
        return cell[0], cell[1:].partition(b"\0")[0].decode("utf-8", "replace")

    def close(self) -> None:
        self._cell.close()
