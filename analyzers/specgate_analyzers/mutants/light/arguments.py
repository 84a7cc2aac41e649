"""Trigger mutants for an argument or option: the code acts as if it had not been given."""

import ast
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from specgate_analyzers.mutants.light.attack import Attack, attacks
from specgate_analyzers.mutants.light.codebase import Site
from specgate_analyzers.mutants.light.guards import Guard, narrows
from specgate_analyzers.mutants.light.reach import Reach
from specgate_analyzers.mutants.light.words import spelling, words, words_in
from specgate_analyzers.mutants.source_file import Edit, SourceFile
from specgate_analyzers.mutants.syntax import Function, header, last_name, parameters, text_of

_OPERATOR = "trigger-argument"
_OPTION_HOLDERS = frozenset({"args", "options", "opts", "ns", "namespace", "arguments", "parsed"})
_QUERY_HOLDERS = _OPTION_HOLDERS | {"params", "query", "query_params", "GET", "kwargs", "filters"}
_DECLARERS = frozenset({"Option", "Query", "option"})
_ORDERING = frozenset({"sorted", "sort", "reverse", "reversed", "order_by"})


@dataclass(frozen=True)
class _Argument:
    name: str
    default: ast.expr | None
    function: Site[Function]
    edit: Edit

    @property
    def is_switch(self) -> bool:
        return isinstance(self.default, ast.Constant) and isinstance(self.default.value, bool)


def argument_attacks(reach: Reach, guards: Sequence[Guard]) -> Iterator[Attack]:
    outcome = reach.judgement.outcome
    if reach.wording.refuses or outcome.bare_success:
        return
    by_name = defaultdict(list)
    for argument in (*_parameters(reach), *_lookups(reach)):
        if _is_given(reach, argument):
            by_name[argument.name.strip("_").replace("-", "_")].append(argument)
    for name, arguments in by_name.items():
        if any(_shapes_result(reach, guards, each, alone=len(by_name) == 1) for each in arguments):
            mutants = (each.function.source.mutant(each.edit) for each in arguments)
            yield from attacks("trigger", f"`{name}`", mutants)


def _parameters(reach: Reach) -> Iterator[_Argument]:
    for function in reach.functions:
        source = function.source
        first = next((each for each in function.node.body if each not in source.inert), None)
        if first is None or isinstance(first, ast.Global | ast.Nonlocal | Function | ast.ClassDef):
            continue
        for arg, declared in parameters(function.node):
            default = _default(function.node, arg.arg, declared)
            if default is not None and reach.wording.names(arg.arg):
                reset = f"{arg.arg} = {ast.unparse(default)}{_separator(source, first)}"
                text = f"`{function.node.name}` ignores `{arg.arg}`"
                edit = Edit(first, _OPERATOR, reset + source.code(first), text)
                yield _Argument(arg.arg, default, function, edit)


def _default(function: Function, name: str, declared: ast.expr | None) -> ast.expr | None:
    """What an optional parameter holds when it is left out, also with click, Typer and FastAPI."""
    flag = "--" + name.strip("_").replace("_", "-")
    for call in (declared, *function.decorator_list):
        if not isinstance(call, ast.Call) or last_name(call) not in _DECLARERS:
            continue
        given = {keyword.arg: keyword.value for keyword in call.keywords}
        if call is declared:
            declared = call.args[0] if call.args else given.get("default")
        elif {flag, name}.intersection(map(text_of, call.args)) and "required" not in given:
            unset = (
                ast.Tuple([])
                if "multiple" in given
                else ast.Constant(False if "is_flag" in given else None)
            )
            declared = given.get("default", unset)
    is_literal = isinstance(declared, ast.Constant) and declared.value is not ...
    is_constant = isinstance(declared, ast.Name) and declared.id.isupper()
    return declared if is_literal or is_constant or isinstance(declared, ast.Tuple) else None


def _separator(source: SourceFile, statement: ast.stmt) -> str:
    line = source.lines[statement.lineno - 1]
    indent = line[: len(line) - len(line.lstrip())]
    starts_line = len(indent) == statement.col_offset
    return source.lines[0][len(source.lines[0].rstrip("\r\n")) :] + indent if starts_line else "; "


def _lookups(reach: Reach) -> Iterator[_Argument]:
    """`args.label` of argparse, and `request.args.get("label")` of a web framework."""
    for site in filter(reach.may_mutate, reach.actions):
        function = site.source.function_of(site.node)
        for node in header(site.node) if function else ():
            name, default = _looked_up(site.source, node)
            if function and isinstance(node, ast.expr) and reach.wording.names(name):
                unset = ast.unparse(default) if default else "None"
                edit = Edit(node, _OPERATOR, unset, f"{site.source.quote(node)} is ignored")
                yield _Argument(name, default, Site(site.source, function), edit)


def _looked_up(source: SourceFile, node: ast.AST) -> tuple[str, ast.expr | None]:
    if isinstance(node, ast.Call) and isinstance(node.func, ast.Attribute) and node.args:
        if node.func.attr == "get" and last_name(node.func.value) in _QUERY_HOLDERS:
            defaults = [*node.args[1:2], *(k.value for k in node.keywords if k.arg == "default")]
            return text_of(node.args[0]) or "", next(iter(defaults), None)
    elif isinstance(node, ast.Attribute) and last_name(node.value) in _OPTION_HOLDERS:
        return _declared_option(source, node.attr) if isinstance(node.ctx, ast.Load) else ("", None)
    return "", None


def _declared_option(source: SourceFile, name: str) -> tuple[str, ast.expr | None]:
    flag = "--" + name.replace("_", "-")
    for call in source.nodes:
        if isinstance(call, ast.Call) and last_name(call) == "add_argument":
            given = {keyword.arg: keyword.value for keyword in call.keywords}
            if flag in map(text_of, call.args) and "required" not in given:
                is_switch = text_of(given.get("action")) == "store_true"
                return name, ast.Constant(False) if is_switch else given.get("default")
    return "", None


def _is_given(reach: Reach, argument: _Argument) -> bool:
    """Whether the trigger sets the argument apart, with another value than its default."""
    trigger, name = reach.wording.trigger, spelling(argument.name)
    default = argument.default.value if isinstance(argument.default, ast.Constant) else None
    usual = re.escape(str(default))
    beside = rf"(?i)\b{name}\W+(?:(?:is|of|set to) \W*)?{usual}\b|\b{usual}\W+{name}\b"
    if default is not None and re.search(beside, trigger):
        return False
    if reach.judgement.outcome.foreign:
        return bool(re.search(rf"`[^`]*\w --{name}\b[^`]*`", trigger))
    if default is True:
        return bool(re.search(rf"(?i)\b{name}\W+(?:is )?\W*(?:false|off)", trigger))
    if not reach.wording.affirms(argument.name):
        return False
    if re.search(rf"--{name}\b|\b{name}=", trigger):
        return True
    is_own = argument.function.node.name in reach.mentioned
    if is_own and re.search(rf"(?i)\b(?:with|by) (?:an? |the )?`{name}`", trigger):
        return True
    cued = reach.wording.sets_apart(argument.name) or argument.is_switch or reach.wording.selects
    return cued and _is_passed(reach, argument)


def _is_passed(reach: Reach, argument: _Argument) -> bool:
    """Whether the tests themselves give it: in a call, on a command line or in a query."""
    function = argument.function.node
    names = [arg.arg for arg in (*function.args.posonlyargs, *function.args.args)]
    names = names[1:] if names[:1] in (["self"], ["cls"]) else names
    in_text = re.compile(rf"(?:^|--|[?&]){spelling(argument.name)}(?:$|[= ])")
    calls = [
        n for n in reach.mentions.own if isinstance(n, ast.Call) and last_name(n) == function.name
    ]
    if not calls:
        return any(in_text.search(text_of(node) or "") for node in reach.mentions.own)
    return any(
        argument.name in (*names[: len(call.args)], *(keyword.arg for keyword in call.keywords))
        for call in calls
    )


def _shapes_result(reach: Reach, guards: Sequence[Guard], argument: _Argument, alone: bool) -> bool:
    """Whether the stated result depends on the argument; a trigger may name one by the way."""
    wording = reach.wording
    governed = set(_governed(reach, argument.name))
    calls = {last_name(node) for node in governed if isinstance(node, ast.Call)}
    filters = any(map(narrows, governed)) or any(
        guard.passing is not None and guard.test in governed for guard in guards
    )
    is_named = wording.selects or words(argument.name) <= words(wording.result)
    if reach.has_values:
        return filters and is_named
    if filters or is_named or (wording.orders and calls & _ORDERING):
        return True
    shared = words_in(governed) & words(wording.result) - words(wording.trigger)
    return argument.is_switch and bool(shared or (alone and not reach.judgement.outcome.foreign))


def _governed(reach: Reach, name: str) -> Iterator[ast.AST]:
    """The nodes of the statements that read a name, with the blocks that they head."""
    for site in reach.actions:
        if any(last_name(node) == name for node in header(site.node)):
            yield from ast.walk(site.node)
