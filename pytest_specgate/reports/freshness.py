"""Whether a report of ours still describes the project, and passes."""

import json
from collections.abc import Callable, Iterator, Mapping
from dataclasses import asdict, replace
from datetime import date
from functools import cache, cached_property

from pytest_specgate.reports.formats.json import SCHEMA
from pytest_specgate.reports.validation.inputs import PageInputs
from pytest_specgate.reports.validation.stamp import DAMAGE, PageTrace, Stamp
from specgate_analyzers.core.errors import InputError
from specgate_analyzers.core.records import file_of
from specgate_analyzers.core.settings import TIERS, Settings
from specgate_analyzers.links.linker import link_tests
from specgate_analyzers.python.provenance import Checksums, checksum_of, take_checksums
from specgate_analyzers.python.sources import SourceTree
from specgate_analyzers.specs.model import Feature, Specs, files_of

_CHANGES = {
    "spec": "the spec has changed",
    "faults": "the written faults have changed",
    "tests": "the tests have changed",
    "code": "the code has changed",
    "data": "a template or data file has changed",
    "settings": "the settings or the baseline have changed",
}


def stamp_of_json(content: bytes, file: str) -> Stamp:
    try:
        report = json.loads(content)
        if report["schema"] > SCHEMA:
            raise InputError("was written by a newer pytest-specgate: upgrade it", file)
        return Stamp.from_json({**report, "specs": [each["spec"] for each in report["features"]]})
    except DAMAGE as error:
        line = error.lineno if isinstance(error, json.JSONDecodeError) else None
        raise InputError("is not a whole report of --spec-json", file, line) from error


class Freshness:
    def __init__(
        self, tree: SourceTree, settings: Settings, load: Callable[[SourceTree, Settings], Specs]
    ) -> None:
        self._tree, self._settings, self._load = tree, settings, load
        self._inputs = PageInputs(tree)
        self._specs_at = cache(self._read_specs)
        self._linked_modules = cache(self._find_linked_modules)

    def objections(self, stamp: Stamp) -> Iterator[str]:
        yield from (f"stale: {_CHANGES[part]} since" for part in self._changed_parts(stamp))
        if stamp.verdict not in ("PASS", "RISK-ACCEPTED"):
            yield f"its verdict is {stamp.verdict}"
        wanted = self._settings.sensor
        if wanted != "off" and stamp.sensor not in TIERS[TIERS.index(wanted) :]:
            yield f"its sensor was {stamp.sensor}, which is weaker than the settings' {wanted}"
        if stamp.holds_until and stamp.holds_until < date.today().isoformat():
            yield f"it rests on a waiver that expired on {stamp.holds_until}"

    def _changed_parts(self, stamp: Stamp) -> list[str]:
        # The usual specs are read and linked once for all pages. Others were named by --spec-path.
        usual = {feature.spec for feature in self._specs_at(self._settings.paths).features}
        paths = self._settings.paths if usual.issuperset(stamp.specs) else stamp.specs
        features = [each for each in self._specs_at(paths).features if each.spec in stamp.specs]
        if stamp.trace is None:
            now = self._of_whole_project(features, "faults" in stamp.checksums)
        elif features:
            now = self._of_features(features, stamp.trace, paths)
        else:
            return ["spec"]
        return [part for part in now if now[part] != stamp.checksums.get(part)]

    def _of_whole_project(self, features: list[Feature], with_faults: bool) -> Mapping[str, str]:
        spec = checksum_of(self._tree, files_of(features))
        now = asdict(replace(self._python_checksums, spec=spec))
        if with_faults:
            now["faults"] = checksum_of(self._tree, (each.faults_path for each in features))
        return now

    def _of_features(
        self, features: list[Feature], trace: PageTrace, paths: tuple[str, ...]
    ) -> Mapping[str, str]:
        """A module that has come to link to them since is among their tests now."""
        modules = self._linked_modules(paths)
        tests = set(trace.tests).union(*(modules.get(each.name, ()) for each in features))
        return self._inputs.checksums(features, replace(trace, tests=tuple(sorted(tests))))

    @cached_property
    def _python_checksums(self) -> Checksums:
        return take_checksums(self._tree, ())

    def _read_specs(self, paths: tuple[str, ...]) -> Specs:
        try:
            return self._load(self._tree, replace(self._settings, paths=paths))
        except InputError:
            return Specs()

    def _find_linked_modules(self, paths: tuple[str, ...]) -> dict[str, set[str]]:
        """By feature. Only a run tells whether a link to a group counts, so those are left out."""
        modules: dict[str, set[str]] = {}
        for link in link_tests(self._tree, self._specs_at(paths), (), self._settings).links:
            if not link.via_group:
                modules.setdefault(link.criterion.partition(":")[0], set()).add(file_of(link.test))
        return modules
