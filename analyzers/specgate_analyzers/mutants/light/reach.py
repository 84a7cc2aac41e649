"""The code that one criterion's tests depend on."""

import ast
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property

from specgate_analyzers.checks.model import Fact, TestChecks
from specgate_analyzers.core.records import NodeId, file_of, function_id
from specgate_analyzers.judgement.model import Judgement
from specgate_analyzers.mutants.light.codebase import Codebase, InFile, Statement, position
from specgate_analyzers.mutants.light.mentions import Mentions
from specgate_analyzers.mutants.light.names import stems, with_like_verbs
from specgate_analyzers.promises.meaning import read_meaning
from specgate_analyzers.promises.trigger import Stems
from specgate_analyzers.python.syntax import Function, header, last_name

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
        self.meaning = read_meaning(judgement.criterion, judgement.outcome)
        self._checks = [checks[test] for test in judgement.tests if test in checks]
        self.checks = [c for each in self._checks for c in each.checks if c.strength != "void"]
        self.facts = [fact for check in self.checks for fact in check.facts]
        by_function: dict[str, set[Statement]] = defaultdict(set)
        called: set[Statement] = set()
        for test in judgement.tests:
            lines = code.survey.by_test.get(test, {})
            by_function[function_id(test)].update(code.statements(lines))
            called.update(code.statements(code.survey.in_call.get(test, lines)))
        self.runners = Counter(site for sites in by_function.values() for site in sites)
        self.test_count = len(by_function)
        self._files = tuple(sorted({file_of(test) for test in judgement.tests}))
        shared = self._behind(self._called(mentions.shared, self._files))
        cached = self._behind(self._cached_functions({*self.runners, *shared}))
        # Every statement that the tests depend on, and those of the action rather than the set-up.
        self.ran = {*self.runners, *shared, *cached}
        self.acted = (called | cached) if called else self.ran
        self.statements = sorted(self.ran, key=position)
        self.actions = [site for site in self.statements if site in self.acted]

    def _cached_functions(self, ran: set[Statement]) -> list[InFile[Function]]:
        used: set[tuple[str, tuple[str, ...]]] = {
            (last_name(node), (site.source.name,)) for site in ran for node in header(site.node)
        }
        used.update((name, self._files) for name in self.mentioned)
        return [
            function
            for name, files in used
            for function in self.code.callables(name, files)
            if _remembers(function.node)
        ]

    def _behind(self, functions: Iterable[InFile[Function]]) -> set[Statement]:
        """What calls of these functions ran at any time: the survey credits one test, or none."""
        found: set[Statement] = set()
        pending = set(functions)
        seen = set(pending)
        while pending:
            function = pending.pop()
            inside = (node for node in ast.walk(function.node) if isinstance(node, ast.stmt))
            sites = {InFile(function.source, node) for node in inside}
            ran = sites & self.code.ever_run
            # The survey may lack the test that first ran it, or that filled its cache.
            if not ran or _remembers(function.node):
                ran = sites.intersection(self.code.in_file(function.source.name))
            found.update(ran)
            nodes = (node for site in ran for node in header(site.node))
            called = self._called(nodes, (function.source.name,))
            pending.update(called - seen)
            seen.update(called)
        return found

    def _called(self, nodes: Iterable[ast.AST], files: tuple[str, ...]) -> set[InFile[Function]]:
        calls = (node for node in nodes if isinstance(node, ast.Call))
        return {function for call in calls for function in self.code.callees(call, files)}

    def named_by_tests(self) -> Iterator[Statement]:
        """The project's classes and constants that the tests' own code uses."""
        for name in sorted(self.mentioned):
            found = self.code.named(name, self._files)
            yield from (site for site in found if not isinstance(site.node, Function))

    @cached_property
    def functions(self) -> list[InFile[Function]]:
        """The functions of the action, in source order."""
        return list(dict.fromkeys(filter(None, (site.function for site in self.actions))))

    @cached_property
    def mentioned(self) -> frozenset[str]:
        """The names that the tests' own code uses."""
        return frozenset(map(last_name, self.mentions.own)) - {""}

    @cached_property
    def observed(self) -> frozenset[str]:
        """The names in what the tests assert on."""
        return frozenset(
            name for fact in self.facts for name in (*fact.functions, *fact.fields, *fact.path)
        )

    @cached_property
    def expects_nothing(self) -> bool:
        """Whether the tests assert that something is empty, false or `None`."""
        return any(map(_is_nothing, self.facts))

    @cached_property
    def expressions(self) -> list[InFile[ast.expr]]:
        """Those of the action that may take a fault, in source order."""
        found = (InFile(site.source, node) for site in self.actions for node in header(site.node))
        return [
            InFile(each.source, each.node)
            for each in found
            if isinstance(each.node, ast.expr) and self.may_mutate(each)
        ]

    @cached_property
    def calls(self) -> dict[Statement, set[InFile[Function]]]:
        """For each statement of the action, the other functions of the action that it calls."""
        functions = set(self.functions)
        return {
            site: self._called(header(site.node), (site.source.name,)) & functions - {site.function}
            for site in self.actions
        }

    def may_mutate(self, site: InFile[ast.AST]) -> bool:
        if site.node in site.source.logging:
            return bool(self.meaning.of_kind("log"))
        return site.source.is_mutable(site.node)

    def relevance(self, site: InFile[ast.AST]) -> float:
        """A guess at how much a node is of this criterion's action, and not of what prepares it.

        It rests on this criterion's tests alone, so that no other test can change its faults.
        """
        statement = InFile(site.source, site.source.statement_of(site.node))
        runners = self.runners[statement] or self.test_count
        return (1 + self.shared_words(site.function_name)) * (1 + runners / max(self.test_count, 1))

    def shared_words(self, name: str) -> int:
        return sum(len(stems(name) & topic) for topic in self._topics)

    @cached_property
    def _topics(self) -> tuple[Stems, ...]:
        """The tests' names and last calls serve also where spec and code differ in language."""
        names = " ".join(NodeId.parse(test).name for test in self.judgement.tests)
        calls = " ".join(each.actions[-1].place.text for each in self._checks if each.actions)
        topics = (self.meaning.stems, stems(names), stems(calls))
        # Nearly every criterion has a user, and nearly every test signs one in first.
        return tuple(with_like_verbs(topic) - stems("user") for topic in topics)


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


def _is_nothing(fact: Fact) -> bool:
    value = fact.expected
    if fact.relation == "falsy" or value.is_none or value.is_empty:
        return True
    return value.kind == "scalar" and not value.scalar
