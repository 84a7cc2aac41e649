"""The code acts as if an argument or option that the trigger names had not been given."""

import ast
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from specgate_analyzers.language.stems import content_stems
from specgate_analyzers.mutants.light.attack import Attack, attack
from specgate_analyzers.mutants.light.emptying import prefixed
from specgate_analyzers.mutants.light.guards import guards_of
from specgate_analyzers.mutants.light.names import is_named, stems, stems_in
from specgate_analyzers.mutants.light.queries import terms_of
from specgate_analyzers.mutants.light.reach import Reach
from specgate_analyzers.mutants.model import Mutant
from specgate_analyzers.mutants.mutable_file import Edit, MutableFile
from specgate_analyzers.python.syntax import Function, header, last_name, parameters, text_of

_OPERATOR = "trigger-argument"
_ADVICE = (
    "pass `{}` with data on which it makes a difference, such as a record that it must leave out, "
    "and assert that difference"
)
_OPTION_HOLDERS = frozenset({"args", "options", "opts", "ns", "namespace", "arguments", "parsed"})
_QUERY_HOLDERS = _OPTION_HOLDERS | {"params", "query", "query_params", "GET", "kwargs", "filters"}
_DECLARERS = frozenset({"Option", "Query", "option"})
_ORDERING = frozenset({"sorted", "sort", "reverse", "reversed", "order_by"})
_SEPARATORS = str.maketrans("?&=", "   ")


@dataclass(frozen=True)
class _Argument:
    name: str
    default: ast.expr | None
    function: Function
    ignored: Mutant | None

    @property
    def default_value(self) -> object:
        return self.default.value if isinstance(self.default, ast.Constant) else None


def attacks(reach: Reach) -> Iterator[Attack]:
    if reach.meaning.refuses or reach.judgement.outcome.bare_success:
        return
    by_name = defaultdict(list)
    for argument in (*_parameters(reach), *_lookups(reach)):
        if _is_given(reach, argument):
            by_name[argument.name.strip("_").replace("-", "_")].append(argument)
    for name, arguments in by_name.items():
        if any(_shapes_result(reach, each, alone=len(by_name) == 1) for each in arguments):
            mutants = (each.ignored for each in arguments)
            yield from attack("trigger", f"`{name}`", _ADVICE.format(name), mutants)


def _parameters(reach: Reach) -> Iterator[_Argument]:
    for function in reach.functions:
        for arg, declared in parameters(function.node):
            default = _default(function.node, arg.arg, declared)
            if default is not None and is_named(arg.arg, reach.meaning.trigger.stems):
                reset = f"{arg.arg} = {ast.unparse(default)}"
                description = f"`{function.node.name}` ignores `{arg.arg}`"
                mutant = prefixed(function, reset, _OPERATOR, description)
                yield _Argument(arg.arg, default, function.node, mutant)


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
            unset: ast.expr = ast.Constant(False if "is_flag" in given else None)
            if "multiple" in given:
                unset = ast.Tuple([])
            declared = given.get("default", unset)
    is_literal = isinstance(declared, ast.Constant) and declared.value is not ...
    is_constant = isinstance(declared, ast.Name) and declared.id.isupper()
    return declared if is_literal or is_constant or isinstance(declared, ast.Tuple) else None


def _lookups(reach: Reach) -> Iterator[_Argument]:
    """`args.label` of argparse, and `request.args.get("label")` of a web framework."""
    for site in reach.expressions:
        name, default = _looked_up(site.source, site.node)
        if is_named(name, reach.meaning.trigger.stems) and (function := site.function):
            unset = ast.unparse(default) if default else "None"
            edit = Edit(site.node, _OPERATOR, unset, f"{site.source.quote(site.node)} is ignored")
            yield _Argument(name, default, function.node, site.source.mutant(edit))


def _looked_up(source: MutableFile, node: ast.expr) -> tuple[str, ast.expr | None]:
    owner = getattr(getattr(node, "func", None), "value", None)
    is_query = last_name(node) == "get" and last_name(owner) in _QUERY_HOLDERS
    if isinstance(node, ast.Call) and is_query and node.args:
        defaults = [*node.args[1:2], *(k.value for k in node.keywords if k.arg == "default")]
        return text_of(node.args[0]) or "", next(iter(defaults), None)
    is_read = isinstance(getattr(node, "ctx", None), ast.Load)
    if isinstance(node, ast.Attribute) and is_read and last_name(node.value) in _OPTION_HOLDERS:
        return _declared_option(source, node.attr)
    return "", None


def _declared_option(source: MutableFile, name: str) -> tuple[str, ast.expr | None]:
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
    trigger, name, default = reach.meaning.trigger, stems(argument.name), argument.default_value
    if default is not None and trigger.gives_value(name, default):
        return False
    if default is True:
        return trigger.gives_value(name, False) or trigger.gives_value(name, "off")
    is_option = content_stems(argument.name) in trigger.options
    if reach.judgement.outcome.foreign:
        return is_option and trigger.has_command  # a bare option may be denied in unknown words
    if not trigger.affirms(name):
        return False
    if is_option or (argument.function.name in reach.mentioned and trigger.quotes(name)):
        return True
    cued = trigger.singles_out(name) or default is False or reach.meaning.of_kind("selection")
    return bool(cued) and _is_passed(reach, argument)


def _is_passed(reach: Reach, argument: _Argument) -> bool:
    """Whether the tests themselves give it: in a call, on a command line or in a query."""
    function, own = argument.function, reach.mentions.own
    calls = [
        node for node in own if isinstance(node, ast.Call) and last_name(node) == function.name
    ]
    if not calls:
        name = argument.name.strip("_").replace("-", "_")
        texts = ((text_of(node) or "").replace("--", " ").replace("-", "_") for node in own)
        return any(name in text.translate(_SEPARATORS).split() for text in texts)
    names = [arg.arg for arg, _ in parameters(function) if arg.arg not in ("self", "cls")]
    return any(
        argument.name in (*names[: len(call.args)], *(keyword.arg for keyword in call.keywords))
        for call in calls
    )


def _shapes_result(reach: Reach, argument: _Argument, alone: bool) -> bool:
    """Whether the stated result depends on the argument; a trigger may name one by the way."""
    meaning, outcome = reach.meaning, reach.judgement.outcome
    governed = set(_governed(reach, argument.name))
    filters = any(term.site.node in governed for term in terms_of(reach)) or any(
        guard.passing is not None and guard.test in governed for guard in guards_of(reach)
    )
    is_said = bool(meaning.of_kind("selection")) or is_named(argument.name, meaning.result_stems)
    if outcome.basis == "values":
        return filters and is_said
    calls = {last_name(node) for node in governed if isinstance(node, ast.Call)}
    if filters or is_named(argument.name, meaning.result_stems):
        return True
    if meaning.of_kind("order") and calls & _ORDERING:
        return True
    shared = stems_in(governed) & meaning.result_stems - meaning.trigger.stems
    is_switch = isinstance(argument.default_value, bool)
    return is_switch and bool(shared or (alone and not outcome.foreign))


def _governed(reach: Reach, name: str) -> Iterator[ast.AST]:
    """The nodes of the statements that read a name, with the blocks that they head."""
    for site in reach.actions:
        if any(last_name(node) == name for node in header(site.node)):
            yield from ast.walk(site.node)
