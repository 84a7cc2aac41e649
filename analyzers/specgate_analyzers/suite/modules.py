"""The modules of a project's test code, each read once, with their imports of one another."""

import ast
from collections.abc import Iterator, Sequence

from specgate_analyzers.python.imports import absolute, imported_names, split_dotted
from specgate_analyzers.python.sources import SourceTree, UnreadableSource
from specgate_analyzers.suite.scopes import Function, Module, Scope
from specgate_analyzers.suite.statements import Walk
from specgate_analyzers.suite.terms import Term, const, elements, ref

_SESSION_HOOKS = ("pytest_configure", "pytest_sessionstart")


class Modules:
    def __init__(
        self, tree: SourceTree, helpers: Sequence[str] = (), other_side: SourceTree | None = None
    ) -> None:
        """Two sides of a change must follow the same files, or their terms would differ."""
        self.tree, self.helpers = tree, helpers
        self._sides = [tree, other_side] if other_side else [tree]
        self.unreadable: set[str] = set()
        self._scopes: dict[str, Scope] = {}

    def follows(self, file: str) -> bool:
        """Whether a file is read. A call into project code stays a call."""
        return file.endswith(".py") and any(side.role(file) != "project" for side in self._sides)

    def scope(self, file: str) -> Scope:
        if file not in self._scopes:
            # It is entered first, so that an import circle ends here.
            scope = self._scopes[file] = Scope(file, names={"__name__": const("tests")})
            walk = Walk(self)
            try:
                for node in self.tree.module(file).body:
                    walk.values.steps = 0
                    walk.run([node], scope)
                scope.skips = list(walk.state.skips)
                for hook in map(scope.names.get, _SESSION_HOOKS):
                    if isinstance(hook, Function):
                        walk.values.invoke(hook, [], {})
            except (UnreadableSource, RecursionError):
                self.unreadable.add(file)
            scope.faked = walk.state.faked
        return self._scopes[file]

    def conftests(self, file: str) -> Iterator[Scope]:
        """The conftest files above a module and the plugins that they name, nearest first."""
        folders = file.split("/")[:-1]
        for depth in range(len(folders), -1, -1):
            if (conftest := "/".join([*folders[:depth], "conftest.py"])) in self.tree.imports.known:
                yield (scope := self.scope(conftest))
                plugins = scope.look_up("pytest_plugins")
                for name in elements(plugins) or (plugins,):
                    if name.op == "const" and (plugin := self._find(str(name.value), conftest)):
                        yield self.scope(plugin)

    def bind(self, node: ast.Import | ast.ImportFrom, scope: Scope) -> None:
        for name, dotted in imported_names(node):
            owner, member = split_dotted(dotted)
            source = self._module(owner, scope.file) if owner else None
            offered = source.scope.names if isinstance(source, Module) else {}
            if name == "*":
                scope.names |= {k: v for k, v in offered.items() if not k.startswith("_")}
            elif isinstance(node, ast.ImportFrom) and member in offered:
                scope.names[name] = offered[member]
            else:
                scope.names[name] = self._module(dotted, scope.file)

    def _module(self, dotted: str, importer: str) -> Term:
        file, origin = self._find(dotted, importer), absolute(dotted, importer)
        return Module(self.scope(file), origin) if file else ref(origin)

    def _find(self, dotted: str, importer: str) -> str | None:
        """The file of a module, unless it is project code, which is not followed."""
        file = self.tree.imports.resolve(dotted, importer)
        if file is None or self.follows(file):
            return file
        # A package may only pass on the names of its helpers.
        passed_on = self.tree.imports.files(file) if file.endswith("/__init__.py") else frozenset()
        own = {each for each in passed_on if not each.endswith("/__init__.py")}
        return file if own and all(map(self.follows, own)) else None
