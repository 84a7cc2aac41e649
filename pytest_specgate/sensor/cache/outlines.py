"""Compares two versions of a Python file function by function, without comments and layout."""

import ast
import builtins
import re
import warnings
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from specgate_analyzers.python.sources import SourceTree
from specgate_analyzers.python.syntax import Function, first_line, outer_functions

_TOP = ""  # the part of a module that runs as it is imported
_PRAGMA = re.compile(r"^.*#\s*pragma:\s*no\s*mutate", re.MULTILINE)  # the one comment that counts


@dataclass
class FileChange:
    """What became of one file."""

    changed: set[str]  # records, as in `inside/watching.py`
    moved: dict[int, set[int]] = field(default_factory=dict)  # where unchanged code now stands


def compare(file: str, old: str, new: str, *, holds_tests: bool) -> FileChange:
    """`file:` is not among the records: the caller knows whether the bytes differ."""
    try:
        before, after = _parts(old, holds_tests), _parts(new, holds_tests)
    except (SyntaxError, ValueError, RecursionError):
        return rewritten(file)
    if _PRAGMA.findall(old) != _PRAGMA.findall(new):
        return rewritten(file)
    edit = FileChange(set(), defaultdict(set))
    for name in before.keys() | after.keys():
        if before[name].tokens == after[name].tokens:
            for old_line, new_line in zip(before[name].lines, after[name].lines, strict=True):
                edit.moved[old_line].add(new_line)
            continue
        edit.changed |= {f"code:{file}", "code:*"}
        edit.changed.add(f"top:{file}" if name == _TOP else f"def:{file}::{name}")
        if not (holds_tests and name.startswith("test")):
            edit.changed.add(f"support:{file}")
    return edit


def rewritten(file: str) -> FileChange:
    """Whatever rests on a function of a file also rests on its top, so this covers it all."""
    return FileChange({f"top:{file}", f"code:{file}", f"support:{file}", "code:*"})


def functions_by_line(tree: SourceTree, file: str) -> dict[int, str]:
    """The name of the outermost function in whose body each line lies."""
    module = ast.Module(tree.body_or_empty(file), [])
    return {
        line: function.name
        for function, _ in outer_functions(module)
        for line in range(function.body[0].lineno, (function.end_lineno or 0) + 1)
    }


def records_at(tree: SourceTree, file: str, lines: Iterable[int]) -> set[str]:
    """The records that an edit to these lines would outdate."""
    functions = functions_by_line(tree, file)
    records = {f"def:{file}::{functions[n]}" if n in functions else f"top:{file}" for n in lines}
    return {*records, f"file:{file}", f"code:{file}", "code:*"} if records else records


@dataclass
class _Part:
    tokens: list[object] = field(default_factory=list)
    lines: list[int] = field(default_factory=list)  # of each node that has one

    def add(self, values: Iterable[object], standalone: Iterable[ast.AST] | None = None) -> None:
        """With `standalone`, those functions are left out, and so are the bodies of the others."""
        skipped = set(standalone or ())
        pending = list(values)
        while pending:
            value = pending.pop()
            if isinstance(value, list):
                items = [item for item in value if item not in skipped]
                self.tokens.append(len(items))
                pending += items
            elif isinstance(value, ast.AST):
                self.tokens.append(type(value))
                if line := getattr(value, "lineno", None):
                    self.lines.append(line)
                if standalone is not None and isinstance(value, Function):
                    pending += _head(value)
                else:
                    pending += (child for _, child in ast.iter_fields(value))
            else:
                self.tokens.append(repr(value))  # `==` would take 1 for True


def _parts(text: str, holds_tests: bool) -> defaultdict[str, _Part]:
    """The module's top, and its functions by bare name: a running process knows no more."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        module = ast.parse(text)
    parts: defaultdict[str, _Part] = defaultdict(_Part)
    bound = Counter(_bound_names(module))
    standalone = []
    for function, owner in outer_functions(module):
        parts[function.name].add([function])
        parts[function.name].lines.append(first_line(function))
        if (holds_tests and function.name.startswith("test") and not _is_fixture(function)) or (
            bound[function.name] == 1 and _is_plain_helper(function, owner)
        ):
            standalone.append(function)
    parts[_TOP].add([module], standalone)
    return parts


def _head(function: Function) -> list[object]:
    """What other code can see of a function without running it."""
    yields = any(isinstance(node, ast.Yield | ast.YieldFrom) for node in ast.walk(function))
    docstring = ast.get_docstring(function, clean=False)
    return [
        function.name,
        function.decorator_list,
        function.args,
        function.returns,
        docstring,
        yields,
    ]


def _is_plain_helper(function: Function, owner: ast.AST) -> bool:
    """Adding such a function changes nothing until other code is edited to call it."""
    name, arguments = function.name, function.args
    is_private = name.startswith("_") and not name.endswith("_") and not hasattr(builtins, name)
    may_override = isinstance(owner, ast.ClassDef) and bool(owner.bases)
    runs_code = function.decorator_list or arguments.defaults or any(arguments.kw_defaults)
    has_doctest = ">>>" in (ast.get_docstring(function) or "")
    return is_private and not (may_override or runs_code or has_doctest)


def _is_fixture(function: Function) -> bool:
    return any("fixture" in ast.unparse(decorator) for decorator in function.decorator_list)


def _bound_names(module: ast.Module) -> Iterator[str]:
    for node in ast.walk(module):
        if isinstance(node, Function | ast.ClassDef):
            yield node.name
        elif isinstance(node, ast.alias):
            yield node.asname or node.name
        elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            yield node.id
