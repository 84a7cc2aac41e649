"""pytest-bdd's bindings of scenarios to tests."""

import ast
import posixpath
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import chain

from specgate_analyzers.core.places import Place
from specgate_analyzers.links.catalog import title_key
from specgate_analyzers.specs.gherkin_text import bare_title
from specgate_analyzers.specs.model import Criterion, Feature
from specgate_analyzers.suite.collector import Collector, StaticTest


class Scenarios:
    def __init__(self, features: Iterable[Feature]) -> None:
        self._by_file: dict[str, dict[str, list[Criterion]]] = {}
        for feature in (each for each in features if each.dialect == "gherkin"):
            titles = self._by_file[feature.spec] = defaultdict(list)
            for criterion in feature.criteria:
                titles[title_key(criterion.title)].append(criterion)

    def named(self, file: str, title: str) -> list[Criterion]:
        return self._by_file.get(file, {}).get(title_key(bare_title(title)), [])

    def bound_to(self, test: StaticTest) -> list[Criterion]:
        """By `@scenario("cart.feature", "An empty cart")`."""
        for decorator in test.node.decorator_list:
            match decorator:
                case ast.Call(
                    ast.Name("scenario") | ast.Attribute(_, "scenario"),
                    [ast.Constant(str(path)), ast.Constant(str(title)), *_],
                ):
                    files = self._files(path, test.file)
                    return [each for file in files for each in self.named(file, title)]
        return []

    def generated_in(
        self, collector: Collector, module: str
    ) -> Iterator[tuple[str, Criterion, Place]]:
        """The tests that `scenarios("features")` would add, by their would-be node IDs."""
        if not self._by_file:
            return
        for path, place in _loads(collector.tree.body_or_empty(module), module):
            bound = {each for test in collector.tests_in(module) for each in self.bound_to(test)}
            titles = (self._by_file[file].values() for file in self._files(path, module))
            for criterion in chain.from_iterable(chain.from_iterable(titles)):
                if criterion not in bound:
                    name = re.sub(r"\W", "", criterion.title.replace(" ", "_")).lower()
                    yield f"{module}::test_{name}", criterion, place

    def _files(self, path: str, module: str) -> list[str]:
        """A path is read from the module's folder, or else from a base folder in the settings."""
        beside = posixpath.normpath(posixpath.join(posixpath.dirname(module), path))
        near = [f for f in self._by_file if beside in (f, ".") or f.startswith(f"{beside}/")]
        tail = f"/{posixpath.normpath(path)}/"
        return near or [file for file in self._by_file if tail in f"/{file}/"]


def _loads(body: list[ast.stmt], module: str) -> Iterator[tuple[str, Place]]:
    for statement in body:
        match statement:
            case ast.Expr(ast.Call(ast.Name("scenarios") | ast.Attribute(_, "scenarios"), paths)):
                place = Place(module, statement.lineno, ast.unparse(statement))
                yield from ((str(p.value), place) for p in paths if isinstance(p, ast.Constant))
