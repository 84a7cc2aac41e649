"""The merge base as a source tree in a temp folder, and what the gate asks of it."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest

from pytest_specgate.git.base_files import BaseFiles
from pytest_specgate.git.repository import Repository
from pytest_specgate.pytest_settings import argument_files, compile_expression, read_collection
from specgate_analyzers.changes.change import Change, is_compared, is_compared_spec
from specgate_analyzers.changes.comparison import compare_sources, new_unlinked_tests
from specgate_analyzers.changes.model import Comparison
from specgate_analyzers.changes.rules.not_compared import submodule_not_compared
from specgate_analyzers.changes.spec_change import SpecChange
from specgate_analyzers.changes.strictness import stricter_settings
from specgate_analyzers.changes.weakening.disabling import CurrentRun
from specgate_analyzers.changes.weakening.suite_change import SuiteChange
from specgate_analyzers.core.errors import InputError
from specgate_analyzers.core.records import TestRecord
from specgate_analyzers.core.repository import ways_up
from specgate_analyzers.core.settings import Settings
from specgate_analyzers.core.settings_file import read_settings
from specgate_analyzers.links.model import Linking
from specgate_analyzers.python.sources import SourceTree
from specgate_analyzers.specs.dialects import all_dialects
from specgate_analyzers.specs.dialects.dialect import Dialect
from specgate_analyzers.specs.discovery import fixed_part
from specgate_analyzers.specs.model import Specs


class MergeBase:
    def __init__(
        self,
        tree: SourceTree,
        ref: str,
        settings: Settings,
        folder: Path,
        dialects: Sequence[Dialect],
        config: pytest.Config | None,
    ) -> None:
        repository = Repository(Repository(tree.root).top())
        self._commit = repository.merge_base(ref)
        self._files = BaseFiles(repository, self._commit, tree.root, folder)
        self._files.export(is_compared)
        root = self._files.root
        if files := argument_files(root):
            self._files.export(files.__contains__)
        outer = self._files.export_outer(
            _outer_places(tree, root, settings, dialects), is_compared_spec
        )
        # Options such as -c hold for both sides, unless the change edits pytest's settings.
        collection = read_collection(root, config)
        if collection == read_collection(tree.root, config):
            collection = tree.collection
        before = SourceTree(root, collection)
        self.change = Change(before, tree, self._files.working_files, outer)
        self.specs = SpecChange(self.change, settings, dialects)
        self.settings = stricter_settings(self.specs, settings)
        self.changed_lines = self.change.lines

    def compare(
        self,
        config: pytest.Config,
        specs: Specs,
        linking: Linking,
        tests: Sequence[TestRecord],
    ) -> tuple[Comparison, bool]:
        """Also says whether the change could leave lines unrun, which takes a survey to see."""
        run = CurrentRun(
            tests, _is_whole(config, tests), compile_expression(config.option.markexpr)
        )
        suite = SuiteChange(self.change, self.settings.assertion_helpers, run)
        findings = list(compare_sources(self.change, self.specs, suite))
        findings += map(submodule_not_compared, self._files.unread_submodules)
        if specs.features:
            findings += new_unlinked_tests(suite, self.specs, linking)
        wanted = self.settings.severity.get("coverage-decreased") != "off"
        measurable = wanted and run.whole and bool(linking.links)
        may_lose_lines = measurable and (self.change.touches_code or suite.may_run_less)
        return Comparison(self._commit, *suite.counts, tuple(findings)), may_lose_lines

    def whole_tree(self) -> Path:
        """The folder of the base, with the files too that only running its suite needs."""
        self._files.export(lambda file: not is_compared(file))
        return self._files.root


@contextmanager
def open_base(
    tree: SourceTree,
    ref: str,
    settings: Settings,
    dialects: Sequence[Dialect] = (),
    config: pytest.Config | None = None,
) -> Iterator[MergeBase]:
    with TemporaryDirectory(prefix="specgate-base-") as folder:
        yield MergeBase(tree, ref, settings, Path(folder), dialects, config)


def _outer_places(
    tree: SourceTree, base: Path, settings: Settings, dialects: Sequence[Dialect]
) -> Iterator[str]:
    """The folders outside the rootdir in which either side may keep specs."""
    places = {place.partition("/")[0] for each in all_dialects(dialects) for place in each.places}
    paths = [*settings.paths, *read_settings(tree.root).paths]
    with suppress(InputError):
        paths += read_settings(base).paths
    paths += (way + place for way in {*ways_up(tree.root), *ways_up(base)} for place in places)
    for path in (each.replace("\\", "/") for each in paths if each.startswith("..")):
        # A spec's tasks and written faults lie beside it.
        yield fixed_part(path.rpartition("/")[0] if is_compared_spec(path) else path)


def _is_whole(config: pytest.Config, tests: Sequence[TestRecord]) -> bool:
    """Whether every test had its chance, for all that the command line says."""
    option = config.option
    typed = (str(word) for word in config.invocation_params.args)
    narrowing = any(
        word.startswith(("-k", "--deselect", "--ignore", "--sw", "--stepwise")) for word in typed
    )
    stopped = (
        option.collectonly
        or getattr(option, "lf", False)
        or any(t.outcome == "failed" for t in tests)
    )
    named = [config.invocation_params.dir / each for each in config.args]
    roots = [config.rootpath / each for each in config.getini("testpaths") or ["."]]
    everywhere = config.args_source is pytest.Config.ArgsSource.TESTPATHS or all(
        any(root.is_relative_to(path) for path in named) for root in roots
    )
    return bool(tests) and everywhere and not narrowing and not stopped
