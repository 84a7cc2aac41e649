"""The modules of a project's test code, each read once, with their imports of one another."""

import ast
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from posixpath import commonpath

from specgate_analyzers.python.sources import SourceTree, UnreadableSource
from specgate_analyzers.suite.scopes import Module, Scope
from specgate_analyzers.suite.statements import Walk
from specgate_analyzers.suite.terms import Term, const, elements, ref

_SUPPORT = re.compile(r"testing|test_?(util|support|kit)|helpers|assert(s|ions)")


class Modules:
    def __init__(self, tree: SourceTree, helpers: Sequence[str] = ()) -> None:
        self.tree, self.helpers = tree, helpers
        self.unreadable: set[str] = set()
        self._scopes: dict[str, Scope] = {}
        self.files = frozenset(tree.test_code).union(_support_code(tree))
        self._by_name: dict[str, list[str]] = defaultdict(list)
        for file in sorted(self.files):
            parts = file.removesuffix(".py").removesuffix("/__init__").split("/")
            for start in range(len(parts)):
                self._by_name[".".join(parts[start:])].append(file)

    def scope(self, file: str) -> Scope:
        if file not in self._scopes:
            # It is entered first, so that an import circle ends here.
            scope = self._scopes[file] = Scope(file, names={"__name__": const("tests")})
            walk = Walk(self)
            try:
                for node in self.tree.module(file).body:
                    walk.steps = 0
                    walk.run([node], scope)
            except (UnreadableSource, RecursionError):
                self.unreadable.add(file)
            scope.skips = walk.skips
        return self._scopes[file]

    def conftests(self, file: str) -> Iterator[Scope]:
        """The conftest files above a module and the plugins that they name, nearest first."""
        folders = file.split("/")[:-1]
        for depth in range(len(folders), -1, -1):
            if (conftest := "/".join([*folders[:depth], "conftest.py"])) in self.files:
                yield (scope := self.scope(conftest))
                plugins = scope.look_up("pytest_plugins")
                for name in elements(plugins) or (plugins,):
                    if name.op == "const" and (plugin := self._find(str(name.value), conftest)):
                        yield self.scope(plugin)

    def bind(self, node: ast.Import | ast.ImportFrom, scope: Scope) -> None:
        if isinstance(node, ast.Import):
            for each in node.names:
                dotted = each.name if each.asname else each.name.partition(".")[0]
                scope.names[each.asname or dotted] = self._module(dotted, scope.file)
            return
        package = scope.file.split("/")[: -node.level] if node.level else []
        source = self._module(".".join([*package, *filter(None, [node.module])]), scope.file)
        offered = source.scope.names if isinstance(source, Module) else {}
        for each in node.names:
            if each.name == "*":
                scope.names |= {k: v for k, v in offered.items() if not k.startswith("_")}
            else:
                found = offered.get(each.name)
                dotted = f"{source.origin}.{each.name}".removeprefix(".")
                scope.names[each.asname or each.name] = found or self._module(dotted, scope.file)

    def _module(self, dotted: str, importer: str) -> Term:
        file = self._find(dotted, importer)
        return Module(self.scope(file), dotted) if file else ref(dotted)

    def _find(self, dotted: str, importer: str) -> str | None:
        files = (file for file in self._by_name.get(dotted, ()) if file != importer)
        return max(files, key=lambda file: len(commonpath([file, importer])), default=None)


def _support_code(tree: SourceTree) -> Iterator[str]:
    """Helpers of the tests in a top module or folder that is not named as test code is."""
    return (file for file in tree.project_code if _SUPPORT.search(file.partition("/")[0]))
