"""Finds the rules. Each is one file in the `rules` folder of its stage, and defines `RULE`."""

from functools import cache
from importlib import import_module
from pathlib import Path
from types import ModuleType

from specgate_analyzers.core.findings import Rule

_PACKAGE = Path(__file__).parents[1]


@cache
def _modules() -> dict[str, str]:
    """A rule is named as its file is, so listing the rules imports none of them."""
    modules = {}
    for file in _PACKAGE.glob("*/rules/[!_]*.py"):
        stage = file.parents[1].name
        modules[file.stem.replace("_", "-")] = f"{_PACKAGE.name}.{stage}.rules.{file.stem}"
    return modules


def rule_names() -> tuple[str, ...]:
    return tuple(sorted(_modules()))


def rule_named(name: str) -> Rule:
    rule: Rule = import_module(_modules()[name]).RULE
    return rule


def rule_modules(stage: str) -> list[ModuleType]:
    """The rule files of one stage, imported, in the order of their names."""
    prefix = f"{_PACKAGE.name}.{stage}."
    return [import_module(name) for name in sorted(_modules().values()) if name.startswith(prefix)]
