"""The ways in which a change makes the gate easier to pass."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import suppress
from difflib import get_close_matches

from specgate_analyzers.changes.change import Change
from specgate_analyzers.changes.evasion import softening
from specgate_analyzers.changes.quoting import at_base, content, settings_line
from specgate_analyzers.changes.rules.gate_relaxed import gate_relaxed
from specgate_analyzers.changes.spec_change import SpecChange
from specgate_analyzers.changes.strictness import LEVELS
from specgate_analyzers.core.baseline import BASELINE_FILE, Baseline, read_baseline
from specgate_analyzers.core.errors import InputError
from specgate_analyzers.core.findings import Finding
from specgate_analyzers.core.places import Place
from specgate_analyzers.core.settings import TIERS, Settings
from specgate_analyzers.core.text import first_few
from specgate_analyzers.python.collection_settings import Collection
from specgate_analyzers.specs.model import Criterion
from specgate_analyzers.suite.selection import is_under

_PRAGMA = re.compile(rb"(?i)#[^\n'\"`]*\bpragma:?[^\n'\"`]*\bno (?:mutate|cover)\b")
_HOLDS = "; the base's setting holds for this run"


def find_relaxations(change: Change, specs: SpecChange) -> Iterator[Finding]:
    if specs.base_problem:
        what = f"starts from settings that cannot be read or kept: {specs.base_problem}"
        yield gate_relaxed(what, settings_line(change.after, "specgate"))
    if specs.touched:
        for word, what in _settings(specs.settings_before, specs.settings_after):
            was = settings_line(change.before, word)
            before = (at_base(was),) if was.line else ()
            yield gate_relaxed(what, settings_line(change.after, word), before)
        yield from _criteria(specs)
    yield from _pragmas(change)
    yield from _baseline(change)
    yield from _options(change.before.collection, change.after.collection)


def _settings(old: Settings, new: Settings) -> Iterator[tuple[str, str]]:
    """Each relaxation, with the word by which its line is found."""
    for waiver in new.waivers:
        earlier = [w for w in old.waivers if w.target == waiver.target]
        if all(each.expires < waiver.expires for each in earlier):
            how = "extends the" if earlier else "adds a"
            what = f"{how} waiver for {waiver.target} until {waiver.expires}"
            yield waiver.ticket, f"{what} ({waiver.ticket}, {waiver.owner}: {waiver.reason})"
    for rule in sorted({*old.severity, *new.severity}):
        was, now = old.severity.get(rule), new.severity.get(rule)
        if LEVELS.index(now) < LEVELS.index(was):
            yield (
                rule,
                f"lowers {rule} from {was or 'its default'} to {now or 'its default'}{_HOLDS}",
            )
    for name in ("security", "critical", "challenge"):
        for pattern in sorted(set(getattr(old, name)) - set(getattr(new, name))):
            yield name, f"takes {pattern!r} out of `{name}`{_HOLDS}"
    for name in ("deferred", "tested_elsewhere", "exclude", "assertion_helpers"):
        for entry in sorted(set(getattr(new, name)) - set(getattr(old, name))):
            yield name, f"adds {entry!r} to `{name}`"
    for name in ("paths", "source"):
        if _narrows(getattr(old, name), getattr(new, name)):
            yield name, f"narrows `{name}` to {', '.join(getattr(new, name))}"
    yield from _stated_values(old, new)
    yield from _demands(old, new)


def _stated_values(old: Settings, new: Settings) -> Iterator[tuple[str, str]]:
    def entries(settings: Settings, key: str) -> set[tuple[str, str]]:
        return {(each.criterion, value) for each in settings.values for value in getattr(each, key)}

    for criterion, value in sorted(entries(new, "ignore") - entries(old, "ignore")):
        yield criterion, f"ignores the value {value} of {criterion}"
    for criterion, value in sorted(entries(old, "require") - entries(new, "require")):
        yield criterion, f"no longer requires the value {value} of {criterion}"


def _demands(old: Settings, new: Settings) -> Iterator[tuple[str, str]]:
    usual = ("acceptance", "edge")
    if dropped := sorted(set(old.require or usual) - set(new.require or usual)):
        yield "require", f"no longer requires criteria of the kind {', '.join(dropped)}"
    if TIERS.index(new.sensor) < TIERS.index(old.sensor):
        yield "sensor", f"lowers the sensor from {old.sensor} to {new.sensor}"
    if new.operators not in ("all", old.operators):
        yield "operators", f"narrows `operators` to {new.operators}"
    if new.min_score is not None and new.min_score < (
        100 if old.min_score is None else old.min_score
    ):
        yield "min_score", f"lowers `min_score` to {new.min_score:g}"
    if more := sorted(set(new.links) - set(old.links)):
        yield "links", f"adds {', '.join(more)} to `links`"
    if old.strict and not new.strict:
        yield "strict", "turns `strict` off"


def _narrows(old: tuple[str, ...], new: tuple[str, ...]) -> bool:
    return bool(new) and not all(any(is_under(was, now) for now in new) for was in old or ["."])


def _criteria(specs: SpecChange) -> Iterator[Finding]:
    features = {feature.name: feature for feature in specs.after}
    gone: dict[str, list[Criterion]] = defaultdict(list)
    for old, new in specs.successors.items():
        if old.deferred or not old.gates:
            continue
        if new is None:
            gone[old.feature].append(old)
        elif what := _relaxing_edit(old, new, specs.settings_before, specs.settings_after):
            yield gate_relaxed(f"{what} {new.key}", new.place, (at_base(old.place),), new.feature)
    for name, olds in gone.items():
        if name not in features:
            what = f"removes the feature {name}, or takes it out of the gate"
            before = tuple(at_base(old.place) for old in olds[:3])
            yield gate_relaxed(what, Place(olds[0].file, 0), before)
            continue
        for old in olds:
            kind = "security criterion" if old.security else "criterion"
            what = f"removes the {kind} {old.key}"
            yield gate_relaxed(what, Place(features[name].spec, 0), (at_base(old.place),), name)


def _relaxing_edit(old: Criterion, new: Criterion, before: Settings, after: Settings) -> str:
    """What the spec itself gave up. What a setting did is reported at the setting."""

    def same(*names: str) -> bool:
        return all(getattr(before, name) == getattr(after, name) for name in names)

    if new.deferred:
        return softening(old, new) if same("deferred", "tested_elsewhere") else ""
    if not new.gates:
        return softening(old, new) if same("require") else ""
    if old.security and not new.security and same("security"):
        return "takes the security mark, which still holds for this run, off"
    if old.critical and not new.critical and same("critical", "security"):
        return "lowers the priority, which still holds for this run, of"
    return softening(old, new)


def _pragmas(change: Change) -> Iterator[Finding]:
    """Those that only moved, or whose line was edited, are no news."""
    files = sorted(file for file in change.files if file.endswith(".py"))
    known: Counter[bytes] = Counter()
    found = []
    for file in (each for each in files if not change.after.is_test_code(each)):
        known.update(line for _, line in _pragma_lines(content(change.before, file)))
        found += [(file, *each) for each in _pragma_lines(content(change.after, file))]
    surplus = len(found) - known.total()
    for file, number, line in sorted(found, key=lambda f: f[1] in change.lines.get(f[0], ())):
        if known[line] > 0:
            known[line] -= 1
        elif surplus > 0 or not get_close_matches(line, list(+known), n=1):
            text = line.decode("utf-8", "replace")
            yield gate_relaxed("hides code behind a pragma", Place(file, number, text), detail=text)


def _pragma_lines(source: bytes) -> list[tuple[int, bytes]]:
    if b"pragma" not in source:
        return []
    lines = enumerate(source.splitlines(), 1)
    return [(number, line.strip()) for number, line in lines if _PRAGMA.search(line)]


def _baseline(change: Change) -> Iterator[Finding]:
    if BASELINE_FILE not in change.files:
        return
    before = Baseline()
    with suppress(InputError):
        before = read_baseline(change.before.root)
    added = [
        f"{entry.rule} of {entry.subject}"
        for key, entry in read_baseline(change.after.root).entries.items()
        if key not in before.entries or before.entries[key].count < entry.count
    ]
    if added:
        what = f"adds to the baseline: {first_few(sorted(added), 3)}"
        yield gate_relaxed(what, Place(BASELINE_FILE, 0))


def _options(old: Collection, new: Collection) -> Iterator[Finding]:
    was, now = ({w for w in each.addopts.words if w.startswith("--spec-")} for each in (old, new))
    dropped = was & {"--spec-coverage", "--spec-lint", "--spec-strict"} - now
    narrowing = re.compile(r"--spec-(feature|path|task|source|shard|operators|sensor(?!=full))")
    for word in sorted(dropped | set(filter(narrowing.match, now - was))):
        what = f"takes {word} out of `addopts`" if word in was else f"adds {word} to `addopts`"
        yield gate_relaxed(what, Place(new.file or old.file, 0))
