"""Joins tests to the criteria that they claim."""

import logging
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from pathlib import PurePosixPath
from typing import get_args

from specgate_analyzers.core.findings import Finding
from specgate_analyzers.core.places import Place
from specgate_analyzers.core.records import TestRecord, file_of
from specgate_analyzers.core.settings import LinkSource, Settings
from specgate_analyzers.links.bdd import Scenarios
from specgate_analyzers.links.candidates import Linkable, RunRecords
from specgate_analyzers.links.catalog import Catalog, Target
from specgate_analyzers.links.markers import Marker
from specgate_analyzers.links.model import Link, Linking
from specgate_analyzers.links.named import NamedTests
from specgate_analyzers.links.notes import Note
from specgate_analyzers.links.pointers import Pointer, Pointers
from specgate_analyzers.links.rules.ambiguous_link import ambiguous_links
from specgate_analyzers.links.rules.named_test_missing import named_test_missing
from specgate_analyzers.links.rules.never_collected import module_uncollected, not_a_test
from specgate_analyzers.links.rules.unknown_criterion import unknown_criterion
from specgate_analyzers.links.rules.unlinked_test import unlinked_test
from specgate_analyzers.links.strays import marked_non_tests
from specgate_analyzers.python.sources import SourceTree
from specgate_analyzers.specs.model import Criterion, Specs
from specgate_analyzers.suite.collector import Collector

_log = logging.getLogger(__name__)
_FIRST_ROW = re.compile(r"([A-Za-z_]+)0\b")
_SOURCE_ORDER = get_args(LinkSource)
_PROJECT_MARKS = (
    *("pyproject.toml", "pytest.ini", "pytest.toml", "setup.py", "setup.cfg", "tox.ini"),
    *(".specs", ".kiro", ".git"),
)

# A node ID, and one name on or around that test.
Claimed = tuple[str, Pointer]


def link_tests(
    tree: SourceTree, specs: Specs, tests: Sequence[TestRecord], settings: Settings
) -> Linking:
    """Without records, as for `list` or the merge base, all links come from the source."""
    linking = _Linker(tree, specs, tests, settings).link()
    for link in linking.links:
        how = "a group that holds it" if link.via_group else "it"
        message = "%s is linked to %s: the %s at %s names %s"
        _log.debug(message, link.test, link.criterion, link.source, link.place, how)
    return linking


class _Linker:
    def __init__(
        self, tree: SourceTree, specs: Specs, tests: Sequence[TestRecord], settings: Settings
    ) -> None:
        self._tree, self._specs, self._sources = tree, specs, settings.links
        self._features = {each.name: each for each in specs.all_features}
        self._judged = {c.key: c for feature in specs.features for c in feature.criteria}
        self._pointers = Pointers(tree, Catalog(self._features.values()))
        self._scenarios = Scenarios(self._features.values())
        self._collector = Collector(tree)
        self._obstacle = self._collector.selection.obstacle
        self._run = RunRecords(self._collector, tests)

    def link(self) -> Linking:
        modules = sorted({*self._collector.test_modules(), *self._run.modules})
        reached = [m for m in modules if m in self._run.modules or not self._obstacle(m)]
        beyond = sorted(set(modules).difference(reached))
        beyond = [module for module in beyond if not _in_nested_project(self._tree, module)]
        candidates = [
            each for module in (*reached, *beyond) for each in self._run.candidates(module)
        ]
        claimed = [each for candidate in candidates for each in self._claims(candidate)]
        claimed += (each for module in (*reached, *beyond) for each in self._generated(module))
        by_spec, missing = self._named_by_specs(candidates)
        claimed = [each for each in claimed + by_spec if each[1].source in self._sources]

        far = set(beyond)
        near = [each for each in claimed if file_of(each[0]) not in far]
        links = self._links(near)
        far_links = self._links(each for each in claimed if file_of(each[0]) in far)
        waiting, uncollected = self._uncollected(far_links, {link.criterion for link in links})
        links += waiting
        linked = {link.criterion for link in links}
        findings = (
            *self._unresolved(near),
            *uncollected,
            *self._strays(candidates),
            *(named_test_missing(c, names) for c, names in missing.items() if c.key not in linked),
            *_unlinked([c for c in candidates if c.module not in far], near, links),
        )
        return Linking(tuple(links), tuple(dict.fromkeys(findings)), tuple(reached))

    def _claims(self, candidate: Linkable) -> Iterator[Claimed]:
        pointers, module, test = self._pointers, candidate.module, candidate.static
        written = pointers.markers.markers_of(test) if test else []
        shared = list(pointers.in_words(test)) if test else []
        if test and not candidate.records:
            shared += pointers.in_markers(module, test, written)
            bound = self._scenarios.bound_to(test)
            shared += (_pointer(each, "bdd", Place(test.file, test.line)) for each in bound)
        yield from ((test_id, each) for test_id in candidate.node_ids for each in shared)
        places = {marker.name: marker.place for marker in reversed(written)}
        numbered = _numbered_arguments(candidate)
        for record in candidate.records:
            own = Place(record.file, record.line)
            markers = (Marker(name, places.get(name, own)) for name in record.markers)
            yield from ((record.id, each) for each in pointers.in_markers(module, test, markers))
            if not record.id.startswith(numbered):
                yield from ((record.id, each) for each in self._of_record(candidate, record))

    def _of_record(self, candidate: Linkable, record: TestRecord) -> Iterator[Pointer]:
        bound = self._scenarios.named(*record.scenario) if record.scenario else []
        yield from (_pointer(each, "bdd", Place(record.file, record.line)) for each in bound)
        row = record.id[len(candidate.id) + 1 : -1]
        # pytest makes a row's ID from its values, so only an ID at its start is meant as one.
        text = record.scenario[1] if record.scenario and not bound else row
        if text and not bound and (record.scenario or text[:1].isalpha()):
            note = Note("title" if record.scenario else "name", text, record.file, record.line)
            found = self._pointers.in_note(candidate.module, candidate.static, note)
            yield from (each for each in found if record.scenario or text.startswith(each.name))

    def _generated(self, module: str) -> Iterator[Claimed]:
        if module not in self._run.modules:
            for test_id, criterion, place in self._scenarios.generated_in(self._collector, module):
                yield self._run.skipped_with(test_id) or test_id, _pointer(criterion, "bdd", place)

    def _named_by_specs(
        self, candidates: Sequence[Linkable]
    ) -> tuple[list[Claimed], dict[Criterion, list[str]]]:
        naming = [c for f in self._features.values() for c in f.criteria if c.named_tests]
        if not naming or "spec" not in self._sources:
            return [], {}
        by_id = {each.id: each for each in candidates}
        named = NamedTests((each.static for each in candidates if each.static), self._pointers)
        claimed: list[Claimed] = []
        missing: dict[Criterion, list[str]] = defaultdict(list)
        for criterion, name in ((c, name) for c in naming for name in c.named_tests):
            tests = named.find(name, criterion)
            if len({test.module for test in tests}) == 1:
                pointer = _pointer(criterion, "spec", criterion.place)
                claimed += ((node, pointer) for test in tests for node in by_id[test.id].node_ids)
            elif criterion.key in self._judged and not criterion.deferred:
                missing[criterion].append(name)
        return claimed, missing

    def _links(self, claimed: Iterable[Claimed]) -> list[Link]:
        """One link for each test and criterion: a direct one if there is any."""
        resolved = [(test, each) for test, each in claimed if len(each.targets) == 1]
        best: dict[tuple[str, str], Link] = {}
        for test, pointer in sorted(resolved, key=lambda e: _SOURCE_ORDER.index(e[1].source)):
            target = pointer.targets[0]
            grouped = len(target.members) > 1 or pointer.one_of_many
            for key in (f"{target.feature}:{member}" for member in target.members):
                known = best.get((key, test))
                if key in self._judged and (known is None or (known.via_group and not grouped)):
                    best[key, test] = Link(test, key, pointer.source, pointer.place, grouped)
        return [best[pair] for pair in sorted(best)]

    def _uncollected(
        self, links: Sequence[Link], linked: set[str]
    ) -> tuple[list[Link], list[Finding]]:
        """Tests in a spec's own folder are meant to run. Others matter if they are all it has."""
        waiting, of_module = [], defaultdict(list)
        for link in links:
            criterion, module = self._judged[link.criterion], file_of(link.test)
            feature = self._features[criterion.feature]
            home = feature.spec.rpartition("/")[0] if feature.named_by_folder else feature.spec[:-3]
            if at_home := module.startswith(f"{home}/"):
                waiting.append(link)
            if at_home or not (link.criterion in linked or link.via_group or criterion.deferred):
                of_module[module, criterion.feature].append(link)
        findings = [
            module_uncollected(module, feature, each, self._obstacle(module))
            for (module, feature), each in of_module.items()
        ]
        return waiting, findings

    def _unresolved(self, claimed: Sequence[Claimed]) -> Iterator[Finding]:
        unknown = {pointer: test for test, pointer in reversed(claimed) if not pointer.targets}
        features = tuple(self._features.values())
        yield from (unknown_criterion(p.name, p.place, t, features) for p, t in unknown.items())
        judged = {feature.name for feature in self._specs.features}
        shared = {
            pointer: None
            for _, pointer in claimed
            if len(pointer.targets) > 1 and any(t.feature in judged for t in pointer.targets)
        }
        if shared:
            yield ambiguous_links([(p.name, p.place, p.targets) for p in shared])

    def _strays(self, candidates: Sequence[Linkable]) -> Iterator[Finding]:
        if "marker" in self._sources:
            tests = [each.static for each in candidates if each.static]
            strays = marked_non_tests(self._collector, tests, self._pointers.markers)
            yield from (not_a_test(name, place, why) for name, place, why in strays)


def _numbered_arguments(candidate: Linkable) -> tuple[str, ...]:
    """pytest calls the rows of an argument `req` req0, req1 and so on, and none means REQ-1."""
    start = f"{candidate.id}["
    rows = (each.id.removeprefix(start) for each in candidate.records if not each.scenario)
    names = {found[1] for row in rows if (found := _FIRST_ROW.match(row))}
    arguments = candidate.static.node.args.args if candidate.static else []
    names.update(each.arg for each in arguments)
    return tuple(f"{start}{name}{digit}" for name in names for digit in range(10))


def _pointer(criterion: Criterion, source: LinkSource, place: Place) -> Pointer:
    return Pointer(criterion.id, (Target(criterion.feature, (criterion.id,)),), source, place)


def _in_nested_project(tree: SourceTree, file: str) -> bool:
    """A sample project or a second checkout has specs of its own, and its IDs are theirs."""
    folders = (tree.root / each for each in PurePosixPath(file).parents if each.name)
    return any((folder / mark).exists() for folder in folders for mark in _PROJECT_MARKS)


def _unlinked(
    candidates: Sequence[Linkable], claimed: Sequence[Claimed], links: Sequence[Link]
) -> Iterator[Finding]:
    features: dict[str, set[str]] = defaultdict(set)
    for link in links:
        features[file_of(link.test)].add(link.criterion.partition(":")[0])
    claiming = {test for test, _ in claimed}
    for each in candidates:
        if each.static and each.module in features and claiming.isdisjoint(each.node_ids):
            place = Place(each.static.file, each.static.node.lineno, f"def {each.static.node.name}")
            yield unlinked_test(each.id, place, min(features[each.module]))
