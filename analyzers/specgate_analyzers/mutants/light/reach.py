"""The code that one criterion's tests depend on."""

import ast
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from functools import cached_property

from specgate_analyzers.assertions.model import TestChecks
from specgate_analyzers.judgement.model import Judgement
from specgate_analyzers.mutants.light.codebase import Codebase, Site, position
from specgate_analyzers.mutants.light.mentions import Mentions
from specgate_analyzers.mutants.light.words import Wording
from specgate_analyzers.mutants.syntax import Function, header, last_name
from specgate_analyzers.records import function_id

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
        by_function: dict[str, set[Statement]] = defaultdict(set)
        called: set[Statement] = set()
        for test in judgement.tests:
            lines = code.survey.by_test.get(test, {})
            by_function[function_id(test)].update(code.statements(lines))
            called.update(code.statements(code.survey.in_call.get(test, lines)))
        self.runners = Counter(site for sites in by_function.values() for site in sites)
        self.test_count = len(by_function)
        shared = self._behind(map(last_name, mentions.shared))
        cached = self._behind(self._cached_functions({*self.runners, *shared}))
        # Every statement that the tests depend on, and those of the action rather than the set-up.
        self.ran = {*self.runners, *shared, *cached}
        self.acted = (called | cached) if called else self.ran
        self.statements = sorted(self.ran, key=position)
        self.actions = [site for site in self.statements if site in self.acted]

    def _cached_functions(self, ran: set[Statement]) -> set[str]:
        nodes = (*self.mentions.own, *(node for site in ran for node in header(site.node)))
        return {
            name
            for name in set(map(last_name, nodes))
            for function in self.code.functions(name)
            if any(_CACHING.search(last_name(each)) for each in function.node.decorator_list)
        }

    def _behind(self, names: Iterable[str]) -> set[Statement]:
        """What calls of these names ran at any time: the survey credits it to one test or none."""
        found: set[Statement] = set()
        seen = set(names)
        pending = list(seen)
        for name in pending:
            for function in self._callables(name):
                inside = (n for n in ast.walk(function.node) if isinstance(n, ast.stmt))
                ran = self.code.ever_run.intersection(Site(function.source, n) for n in inside)
                found.update(ran)
                calls = (n for site in ran for n in header(site.node) if isinstance(n, ast.Call))
                fresh = set(map(last_name, calls)) - seen
                seen.update(fresh)
                pending.extend(fresh)
        return found

    def _callables(self, name: str) -> list[Site[Function]]:
        constructors = [
            Site(site.source, method)
            for site in self.code.named(name)
            if isinstance(site.node, ast.ClassDef)
            for method in site.node.body
            if isinstance(method, Function) and method.name in ("__init__", "__post_init__")
        ]
        return self.code.functions(name) + constructors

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
        checks = (check for each in self._checks for check in each.checks)
        subjects = (f.subject for check in checks if check.strength != "void" for f in check.facts)
        return frozenset(re.findall(r"\w+", " ".join(subjects)))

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
