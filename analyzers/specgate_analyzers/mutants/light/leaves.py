"""The expressions that a statement hands on as results, followed into the constants they name."""

import ast
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import lru_cache

from specgate_analyzers.mutants.light.codebase import Codebase, InFile
from specgate_analyzers.mutants.mutable_file import MutableFile
from specgate_analyzers.python.syntax import (
    Assignment,
    Function,
    last_name,
    number_of,
    parameters,
    targets,
    text_of,
)

# Their first argument says where to look, and is no result.
_LOOKUPS = frozenset({"get", "pop", "getenv", "setdefault", "execute", "open", "field", "Column"})
_NO_RESULTS = frozenset(
    {
        "add_argument",
        "add_parser",
        "startswith",
        "endswith",
        "split",
        "strip",
        "range",
        "isinstance",
    }
    | {"hasattr", "sleep", "compile", "match", "fullmatch", "search", "count", "index", "quantize"}
)
_NO_RESULT_KEYWORDS = frozenset({"help", "description", "summary", "indent", "timeout", "maxsize"})
_WRAPPERS = frozenset({"Decimal", "int", "float", "str", "timedelta", "exit", "Exit", "SystemExit"})


@dataclass(frozen=True)
class Leaf:
    source: MutableFile
    node: ast.expr
    origin: InFile[ast.stmt]  # the statement that hands it on
    label: str = ""  # the key, keyword or attribute that holds it
    constants: tuple[str, ...] = ()  # the names by which it came
    whole: bool = True  # it is all that is handed on, not a part of it
    default: bool = False  # it is handed on only if the caller gives nothing else


class Leaves:
    def __init__(self, code: Codebase) -> None:
        self._code = code
        self._known: dict[InFile[ast.stmt], list[Leaf]] = {}

    def of(self, site: InFile[ast.stmt]) -> list[Leaf]:
        if site not in self._known:
            self._known[site] = [leaf for root in self._roots(site) for leaf in self._follow(root)]
        return self._known[site]

    def _roots(self, site: InFile[ast.stmt]) -> Iterator[Leaf]:
        source, node = site.source, site.node
        if isinstance(node, Function):
            for arg, value in parameters(node):
                if value:
                    yield Leaf(source, value, site, arg.arg, whole=False, default=True)
            for decorator in node.decorator_list:
                if not isinstance(decorator, ast.Call):
                    continue
                for keyword in decorator.keywords:
                    if keyword.arg not in _NO_RESULT_KEYWORDS:
                        yield Leaf(source, keyword.value, site, keyword.arg or "", whole=False)
        elif isinstance(node, ast.ClassDef):
            yield from self._attributes(site, Leaf(source, ast.Constant(None), site))
        elif isinstance(node, Assignment | ast.AugAssign) and node.value:
            target = node.target if isinstance(node, ast.AugAssign) else targets(node)[0]
            key = text_of(target.slice) if isinstance(target, ast.Subscript) else last_name(target)
            constants = () if source.function_of(node) else (last_name(target),)
            is_field = _is_field(site, last_name(target))
            yield Leaf(source, node.value, site, key or "", constants, False, is_field)
        elif isinstance(node, ast.Return | ast.Expr) and node.value:
            yield Leaf(source, node.value, site)
        elif isinstance(node, ast.Raise) and node.exc:
            yield Leaf(source, node.exc, site)

    def _follow(self, root: Leaf) -> Iterator[Leaf]:
        pending, seen = [root], set()
        for leaf in pending:
            if leaf.node not in seen:
                seen.add(leaf.node)
                yield leaf
                pending.extend(self._parts(leaf))

    def _parts(self, leaf: Leaf) -> Iterator[Leaf]:
        node = leaf.node
        if isinstance(node, ast.Name | ast.Attribute):
            yield from self._defined(leaf)
        if isinstance(node, ast.Call):
            yield from self._arguments(leaf, node)
        elif isinstance(node, ast.Dict):
            for key, value in zip(node.keys, node.values, strict=True):
                yield replace(leaf, node=value, label=text_of(key) or "", whole=False)
        elif isinstance(node, ast.IfExp):
            yield from (replace(leaf, node=branch) for branch in (node.body, node.orelse))
        elif isinstance(node, ast.JoinedStr):
            holes = (part.value for part in node.values if isinstance(part, ast.FormattedValue))
            yield from (replace(leaf, node=hole, whole=False) for hole in holes)
        elif not isinstance(node, ast.Compare) and number_of(node) is None:
            for field in ("value", "elt", "elts", "values", "left", "right", "body"):
                inner = getattr(node, field, None)
                for part in inner if isinstance(inner, list) else [inner]:
                    if isinstance(part, ast.expr):
                        whole = leaf.whole and isinstance(node, ast.Await | ast.Yield)
                        yield replace(leaf, node=part, whole=whole)

    def _defined(self, leaf: Leaf) -> Iterator[Leaf]:
        parent = leaf.source.parents[leaf.node]
        for site in self._code.definitions(leaf.source, leaf.node):
            if isinstance(site.node, Assignment) and site.node.value:
                name = last_name(leaf.node)
                yield replace(
                    leaf,
                    source=site.source,
                    node=site.node.value,
                    constants=(*leaf.constants, name),
                    default=leaf.default or _is_field(site, name),
                )
            elif not isinstance(parent, ast.Attribute):
                yield from self._attributes(site, leaf)

    def _attributes(self, site: InFile[ast.stmt], leaf: Leaf) -> Iterator[Leaf]:
        for owner in self._code.lineage(site):
            for field in owner.node.body:
                if isinstance(field, Assignment) and field.value:
                    name = last_name(targets(field)[0])
                    yield Leaf(owner.source, field.value, leaf.origin, name, (), False, True)

    def _arguments(self, leaf: Leaf, call: ast.Call) -> Iterator[Leaf]:
        name = last_name(call)
        if name in _NO_RESULTS:
            return
        part = replace(leaf, whole=leaf.whole and name in _WRAPPERS)
        yield replace(leaf, node=call.func, whole=False, label="")
        fields = self._field_names(leaf.source, call)
        for at, argument in enumerate(call.args):
            if at or name not in _LOOKUPS:
                label = leaf.label if name in _WRAPPERS else ""
                yield replace(
                    part,
                    node=argument,
                    label=fields[at] if at < len(fields) else label,
                    default=leaf.default or name in _LOOKUPS,
                )
        for keyword in call.keywords:
            if keyword.arg not in _NO_RESULT_KEYWORDS:
                keeps_label = keyword.arg == "default" or name in _WRAPPERS
                label = leaf.label if keeps_label else keyword.arg or ""
                yield replace(part, node=keyword.value, label=label)

    def _field_names(self, source: MutableFile, call: ast.Call) -> list[str]:
        """What a dataclass calls its positional arguments."""
        for site in self._code.definitions(source, call.func):
            if isinstance(site.node, ast.ClassDef) and len(self._code.lineage(site)) == 1:
                return [last_name(f.target) for f in site.node.body if isinstance(f, ast.AnnAssign)]
        return []


@lru_cache(maxsize=1)
def leaves_of(code: Codebase) -> Leaves:
    return Leaves(code)


def _is_field(site: InFile[ast.stmt], name: str) -> bool:
    """A class attribute that an instance may replace."""
    return isinstance(site.source.parents[site.node], ast.ClassDef) and name.islower()
