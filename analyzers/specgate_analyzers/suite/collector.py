"""The tests that pytest would collect, found without running anything.

It follows `pytest --collect-only`, and a test holds the two together. It cannot see a test that a
plugin or a library's decorator makes; where there is a run, pytest's records fill that gap.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from posixpath import dirname, join

from specgate_analyzers.core.records import file_of
from specgate_analyzers.python import syntax
from specgate_analyzers.python.sources import SourceTree
from specgate_analyzers.suite.modules import Modules
from specgate_analyzers.suite.scopes import Class, Function
from specgate_analyzers.suite.selection import Selection, is_under
from specgate_analyzers.suite.terms import TRUE, Term, truth, walk


@dataclass(frozen=True, eq=False)
class StaticTest:
    id: str  # the node ID without a parametrize row; it starts with the module that collects it
    function: Function
    node: syntax.Function
    classes: tuple[Class, ...] = ()  # those in its node ID, the outermost first
    hidden: str = ""  # why pytest does not collect it from this module
    named: bool = True  # whether it and its classes are named or flagged as tests

    @property
    def module(self) -> str:
        return file_of(self.id)

    @property
    def file(self) -> str:
        """Where it is written: another module, if it is imported or inherited from there."""
        return self.function.scope.file

    @property
    def line(self) -> int:
        return syntax.first_line(self.node)

    @property
    def bases(self) -> list[Class]:
        """The classes of the test code that its classes inherit from."""
        return [base for each in self.classes for base in each.lineage()[1:]]

    @property
    def conditional(self) -> bool:
        """Whether it is defined under a condition, and so may not exist."""
        return bool(self.function.guards)


@dataclass(frozen=True)
class _Holder:
    """A module or class, with what holds for all functions in it."""

    id: str
    classes: tuple[Class, ...] = ()
    hidden: str = ""
    named: bool = True


class Collector:
    def __init__(self, tree: SourceTree, modules: Modules | None = None) -> None:
        self.tree, self.selection = tree, Selection(tree)
        self.modules = modules or Modules(tree)
        self.functions_in = cache(self._functions_in)

    def test_modules(self) -> list[str]:
        """Every file that pytest takes for a test module, whether a run comes to it or not."""
        return [file for file in self.tree.python_files if self.selection.takes_file(file)]

    def tests(self) -> list[StaticTest]:
        """Every test that pytest's settings lead to. A module that cannot be parsed gives none."""
        modules = [file for file in self.test_modules() if not self.selection.obstacle(file)]
        modules = [file for file in modules if not self.ignoring_conftest(file)]
        return [test for file in modules for test in self.tests_in(file)]

    def tests_in(self, file: str) -> list[StaticTest]:
        return [test for test in self.functions_in(file) if not test.hidden]

    def ignoring_conftest(self, file: str) -> str | None:
        """The conftest file whose `collect_ignore` or `collect_ignore_glob` holds a module."""
        for conftest in self.modules.conftests(file):
            lists = (conftest.look_up(name) for name in ("collect_ignore", "collect_ignore_glob"))
            paths = (str(each.value) for each in walk(*lists) if each.op == "const")
            if any(is_under(file, join(dirname(conftest.file), path)) for path in paths):
                return conftest.file
        return None

    def _functions_in(self, file: str) -> tuple[StaticTest, ...]:
        """A module's functions and methods, also those that are no tests, each with the reason."""
        if not file.endswith(".py"):
            return ()
        scope = self.modules.scope(file)
        names = scope.names
        if not self.tree.collection.collect_imported_tests:
            names = {name: each for name, each in names.items() if _is_defined_in(each, file)}
        hidden = "its module sets `__test__ = False`" if _opts_out(names) else ""
        return tuple(self._members(_Holder(file, hidden=hidden), names, scope.shadowed))

    def _members(
        self, holder: _Holder, names: Mapping[str, Term], shadowed: Sequence[Function]
    ) -> Iterator[StaticTest]:
        for name, member in (*names.items(), *((each.value, each) for each in shadowed)):
            if isinstance(member, Class) and not any(member is each for each in holder.classes):
                inner = self._enter(holder, name, member)
                yield from self._members(inner, member.members(), member.scope.shadowed)
            elif isinstance(member, Function) and isinstance(member.node, syntax.Function):
                named = self._is_named_as_test(holder, name, member)
                if names.get(name) is not member:
                    hidden = "a later function has the same name"
                elif not named:
                    hidden = "its name does not fit `python_functions`, or it is a fixture"
                elif member.test_flag is False:
                    hidden = "it sets `__test__ = False`"
                else:
                    hidden = holder.hidden
                test_id, named = f"{holder.id}::{name}", named and holder.named
                yield StaticTest(test_id, member, member.node, holder.classes, hidden, named)

    def _is_named_as_test(self, holder: _Holder, name: str, function: Function) -> bool:
        if function.decorator("fixture", "property", "cached_property"):
            return False
        if not holder.classes or not _is_test_case(holder.classes[-1]):
            return self.selection.takes_function(name) or function.test_flag is True
        # unittest's own loader lists the methods of a TestCase.
        if name == "runTest":
            return not any(each.startswith("test") for each in holder.classes[-1].members())
        return name.startswith("test")

    def _enter(self, outer: _Holder, name: str, cls: Class) -> _Holder:
        members = cls.members()
        named = self.selection.takes_class(name) or members.get("__test__") == TRUE
        named = named or _is_test_case(cls)
        if outer.classes and _is_test_case(outer.classes[-1]):
            hidden = f"its class {name} is nested in a TestCase"
        elif not named:
            hidden = f"its class {name} is not named like a test class"
        elif _opts_out(members):
            hidden = "its class sets `__test__ = False`"
        elif _is_abstract(cls):
            hidden = "its class is abstract"
        elif _has_constructor(cls) and not _is_test_case(cls):
            hidden = "its class has a constructor"
        else:
            hidden = outer.hidden
        return _Holder(f"{outer.id}::{name}", (*outer.classes, cls), hidden, named and outer.named)


def _is_defined_in(member: Term, file: str) -> bool:
    return not isinstance(member, Function | Class) or member.scope.file == file


def _opts_out(names: Mapping[str, Term]) -> bool:
    return "__test__" in names and truth(names["__test__"]) is False


def _is_test_case(cls: Class) -> bool:
    bases = (base for each in cls.lineage() for base in each.args)
    return any(base.name.endswith("TestCase") and not isinstance(base, Class) for base in bases)


def _is_abstract(cls: Class) -> bool:
    """`@abstractmethod` counts only in a class that `ABCMeta` makes."""
    methods = (each for each in cls.members().values() if isinstance(each, Function))
    if not any(each.decorator("abstractmethod") for each in methods):
        return False
    heads = [(*each.node.bases, *(k.value for k in each.node.keywords)) for each in cls.lineage()]
    return any(syntax.last_name(part) in ("ABC", "ABCMeta") for head in heads for part in head)


def _has_constructor(cls: Class) -> bool:
    if any(syntax.decorator_named(each.node, "dataclass") for each in cls.lineage()):
        return True
    return not {"__init__", "__new__"}.isdisjoint(cls.members())
