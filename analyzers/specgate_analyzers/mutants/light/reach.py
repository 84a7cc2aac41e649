"""The code that one criterion's tests depend on."""

import ast
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property

from specgate_analyzers.checks.model import Fact, TestChecks
from specgate_analyzers.core.records import function_id
from specgate_analyzers.judgement.model import Judgement
from specgate_analyzers.mutants.light.codebase import Codebase, Site, position
from specgate_analyzers.mutants.light.mentions import Mentions
from specgate_analyzers.mutants.light.words import Wording, Words, words
from specgate_analyzers.mutants.syntax import Function, header, is_constructor, last_name

Statement = Site[ast.stmt]
_CACHING = re.compile(r"(?i)cache|memo")


class Reach:
    def __init__(
        self,
        code: Codebase,
        judgement: Judgement,
        checks: Mapping[str, TestChecks],
        mentions: Mentions,
    ) -> None:
        self.code, self.judgement, self.mentions = code, judgement, mentions
        self.wording = Wording.of(judgement)
        self._checks = [checks[test] for test in judgement.tests if test in checks]
        self.checks = [c for each in self._checks for c in each.checks if c.strength != "void"]
        by_function: dict[str, set[Statement]] = defaultdict(set)
        called: set[Statement] = set()
        for test in judgement.tests:
            lines = code.survey.by_test.get(test, {})
            by_function[function_id(test)].update(code.statements(lines))
            called.update(code.statements(code.survey.in_call.get(test, lines)))
        self.runners = Counter(site for sites in by_function.values() for site in sites)
        self.test_count = len(by_function)
        self._files = tuple({test.partition("::")[0] for test in judgement.tests})
        shared = self._behind(self._called(mentions.shared, self._files))
        cached = self._behind(self._cached_functions({*self.runners, *shared}))
        # Every statement that the tests depend on, and those of the action rather than the set-up.
        self.ran = {*self.runners, *shared, *cached}
        self.acted = (called | cached) if called else self.ran
        self.statements = sorted(self.ran, key=position)
        self.actions = [site for site in self.statements if site in self.acted]

    def _cached_functions(self, ran: set[Statement]) -> list[Site[Function]]:
        used: set[tuple[str, tuple[str, ...]]] = {
            (last_name(node), (site.source.name,)) for site in ran for node in header(site.node)
        }
        used.update((name, self._files) for name in self.mentioned)
        return [
            function
            for name, files in used
            for function in self._callables(name, files)
            if _remembers(function.node)
        ]

    def _behind(self, functions: Iterable[Site[Function]]) -> set[Statement]:
        """What calls of these functions ran at any time: the survey credits one test, or none."""
        found: set[Statement] = set()
        pending = set(functions)
        seen = set(pending)
        while pending:
            function = pending.pop()
            inside = (node for node in ast.walk(function.node) if isinstance(node, ast.stmt))
            ran = self.code.ever_run.intersection(Site(function.source, node) for node in inside)
            found.update(ran)
            nodes = (node for site in ran for node in header(site.node))
            called = self._called(nodes, (function.source.name,))
            pending.update(called - seen)
            seen.update(called)
        return found

    def _called(self, nodes: Iterable[ast.AST], files: tuple[str, ...]) -> set[Site[Function]]:
        calls = (node for node in nodes if isinstance(node, ast.Call))
        names = {last_name(call) for call in calls if not self.code.is_library_call(call, files)}
        return {function for name in names for function in self._callables(name, files)}

    def _callables(self, name: str, files: tuple[str, ...]) -> Iterator[Site[Function]]:
        for site in self.code.named(name, files):
            if isinstance(site.node, Function):
                yield Site(site.source, site.node)
            elif isinstance(site.node, ast.ClassDef):
                for method in site.node.body:
                    if isinstance(method, Function) and is_constructor(method.name):
                        yield Site(site.source, method)

    def named_by_tests(self) -> Iterator[Statement]:
        """The project's classes and constants that the tests' own code uses."""
        for name in sorted(self.mentioned):
            found = self.code.named(name, self._files)
            yield from (site for site in found if not isinstance(site.node, Function))

    @cached_property
    def functions(self) -> list[Site[Function]]:
        """The functions of the action, in source order."""
        found = ((site.source, site.source.function_of(site.node)) for site in self.actions)
        return list(dict.fromkeys(Site(source, node) for source, node in found if node))

    @cached_property
    def mentioned(self) -> frozenset[str]:
        """The names that the tests' own code uses."""
        return frozenset(map(last_name, self.mentions.own)) - {""}

    @cached_property
    def observed(self) -> frozenset[str]:
        """The names in what the tests assert on."""
        subjects = (fact.subject for check in self.checks for fact in check.facts)
        return frozenset(re.findall(r"\w+", " ".join(subjects)))

    @cached_property
    def topics(self) -> tuple[Words, Words]:
        """The words of the tests' names, and of the last call that each makes into the project.

        They tell the action from the calls that prepare it, also where the spec is not in English.
        """
        names = (function_id(test).rpartition("::")[2] for test in self.judgement.tests)
        calls = (each.actions[-1].place.text for each in self._checks if each.actions)
        return words(" ".join(names)), words(" ".join(calls))

    @cached_property
    def expects_nothing(self) -> bool:
        """Whether the tests assert that something is empty."""
        return any(_is_empty(fact) for check in self.checks for fact in check.facts)

    @cached_property
    def has_values(self) -> bool:
        return self.judgement.outcome.basis == "values"

    def function_name(self, site: Site[ast.AST]) -> str:
        function = site.source.function_of(site.node)
        return function.name if function else ""

    def may_mutate(self, site: Site[ast.AST]) -> bool:
        spoken_of = self.wording.logs and site.node in site.source.logging
        return spoken_of or site.source.is_mutable(site.node)

    def specificity(self, site: Statement) -> float:
        """1 for a statement that all of these tests run and no other; toward 0 for a common one."""
        own = self.runners[site] or self.test_count
        return own / max(self.code.runners[site], own) * (1 + own / max(self.test_count, 1)) / 2


def _remembers(function: Function) -> bool:
    """Whether it has a cache's decorator, or only ever returns what it keeps in one global."""
    if any(_CACHING.search(last_name(each)) for each in function.decorator_list):
        return True
    nodes = list(ast.walk(function))
    given = [node.value for node in nodes if isinstance(node, ast.Return)]
    kept = {last_name(each.value if isinstance(each, ast.Subscript) else each) for each in given}
    declared = {name for node in nodes if isinstance(node, ast.Global) for name in node.names}
    filled = {
        node.value.id
        for node in nodes
        if isinstance(node, ast.Subscript)
        and isinstance(node.ctx, ast.Store)
        and isinstance(node.value, ast.Name)
    }
    refuses = any(isinstance(node, ast.Raise) for node in nodes)
    is_global = any(name.startswith("_") or name.isupper() for name in kept & filled)
    return len(kept) == 1 and (is_global or kept <= declared) and not refuses


def _is_empty(fact: Fact) -> bool:
    value = fact.expected
    if fact.relation != "equals":
        return fact.relation == "falsy"
    if fact.subject.startswith("len("):
        return value.scalar == 0
    return value.kind in ("sequence", "mapping") and not value.items
