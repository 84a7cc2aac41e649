"""Runs a test with what pytest puts around it: fixtures, setup and teardown."""

from collections.abc import Iterator, Mapping, Sequence, Set
from dataclasses import dataclass

from specgate_analyzers.suite.execution import Execution, skip_of
from specgate_analyzers.suite.modules import Modules
from specgate_analyzers.suite.scopes import Class, Function, Instance
from specgate_analyzers.suite.statements import Walk
from specgate_analyzers.suite.terms import NONE, TRUE, Term

_MODULE_SETUP = ("setup_module", "setUpModule", "setup_function")
_SETUP = ("setUpClass", "setup_class", "setUp", "asyncSetUp", "setup_method")
_TEARDOWN = ("teardown_method", "asyncTearDown", "tearDown")


@dataclass(frozen=True)
class Fixture:
    function: Function
    options: Mapping[str, Term]
    in_class: bool
    overridden: "Fixture | None"


Fixtures = dict[str, Fixture]


def fixtures_of(names: Mapping[str, Term], outer: Fixtures, in_class: bool = False) -> Fixtures:
    found = dict(outer)
    for name, member in names.items():
        if isinstance(member, Function) and (decorator := member.decorator("fixture")):
            options = decorator.keywords
            public = str(options["name"].value) if "name" in options else name
            found[public] = Fixture(member, options, in_class, outer.get(public))
    return found


class Setup:
    def __init__(
        self,
        modules: Modules,
        fixtures: Fixtures,
        of: Class | None,
        test: Function,
        marks: Sequence[Term],
    ) -> None:
        self._modules, self._fixtures, self._of, self._test = modules, fixtures, of, test
        self._patches = [mark for mark in marks if _is_patch(mark)]
        self._automatic = [n for n, f in fixtures.items() if f.options.get("autouse") == TRUE]
        used = (mark.positional for mark in marks if mark.calls("usefixtures"))
        self._used = [str(name.value) for names in used for name in names]

    def fixture_params(self, without: Set[str]) -> Iterator[tuple[str, Term]]:
        """The `params` of each fixture that the test needs."""
        waiting = [*self._test.parameters, *self._used, *self._automatic]
        seen = set(without)
        while waiting:
            if (name := waiting.pop(0)) not in seen and (fixture := self._fixtures.get(name)):
                seen.add(name)
                waiting += fixture.function.parameters
                if "params" in fixture.options and f"{name}.param" not in without:
                    yield f"{name}.param", fixture.options["params"]

    def run(self, row: Mapping[str, Term]) -> Execution:
        run = _Run(Walk(self._modules), self._fixtures, row, self._of)
        try:
            for scope in (*self._modules.conftests(self._test.scope.file), self._test.scope):
                run.walk.state.faked |= scope.faked
            for name in self._automatic:
                run.value(name)
            for setup in map(self._test.scope.names.get, _MODULE_SETUP):
                if isinstance(setup, Function):
                    run.walk.values.invoke(setup, [], {})
            # What every test shares does not tell one from another.
            run.walk.state.history = run.walk.state.last = NONE
            run.methods(_SETUP)
            for action in (*self._patches, *map(run.value, self._used)):
                run.walk.state.act(action)
            test = self._test.bound_to(run.instance) if run.instance else self._test
            # Each patch without a replacement passes its mock, the innermost first.
            mocks = [patch for patch in reversed(self._patches) if _passes_a_mock(patch)]
            named = {name: run.value(name) for name in test.parameters[len(mocks) :]}
            run.walk.values.invoke(_wrapped(test, run.walk), mocks, named)
            if not run.walk.state.checks and run.walk.state.last != NONE:
                run.walk.state.act(run.walk.state.last)
            run.methods(_TEARDOWN)
        except RecursionError:
            run.walk.state.act(Term("unreadable"))
        return run.walk.state


class _Run:
    def __init__(
        self, walk: Walk, fixtures: Fixtures, row: Mapping[str, Term], of: Class | None
    ) -> None:
        self.walk, self._fixtures, self._values = walk, fixtures, dict(row)
        self.instance = Instance(of, Term("self"), {}) if of else None

    def methods(self, names: Sequence[str]) -> None:
        if self.instance is None:
            return
        for each in reversed(self.instance.of.lineage()):
            for method in map(each.scope.names.get, names):
                if isinstance(method, Function):
                    self.walk.values.invoke(method.bound_to(self.instance), [], {})

    def value(self, name: str) -> Term:
        if name not in self._values:
            self._values[name] = Term("fixture", value=name)
            if fixture := self._fixtures.get(name):
                self._values[name] = self._set_up(name, fixture)
        return self._values[name]

    def _set_up(self, name: str, fixture: Fixture) -> Term:
        function = fixture.function
        if fixture.in_class and self.instance:
            function = function.bound_to(self.instance)
        given = {}
        for needed in function.parameters:
            if needed == name and fixture.overridden:
                given[needed] = self._set_up(name, fixture.overridden)
            else:
                given[needed] = self.value(needed)
        if "request" in given and (param := self._values.get(f"{name}.param")):
            given["request"] = Term("request", [param])
        yielded: list[Term] = []
        returned = self.walk.values.invoke(function, [], given, on_yield=yielded.append)
        return yielded[0] if yielded else returned


def _wrapped(test: Function, walk: Walk) -> Function:
    """The test inside those of its decorators that are test code, which may catch its failure."""
    for decorator, site in reversed(test.decorators):
        if isinstance(decorator, Function):
            result = walk.values.invoke(decorator, [test], {})
            if isinstance(result, Function):
                test = result
            elif result.op == "call" and (skip := skip_of(result.args[0], site)):
                walk.state.skips.append(skip)
    return test


def _is_patch(mark: Term) -> bool:
    return mark.op == "call" and "patch" in mark.args[0].origin.split(".")


def _passes_a_mock(patch: Term) -> bool:
    targets = {"patch": 1, "object": 2}.get(patch.name)
    return targets is not None and patch.argument(targets, "new") is None
