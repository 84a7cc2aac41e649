"""One file a rule. Each defines `RULE`, with its documentation, and the check that raises it."""

from functools import cache
from importlib import import_module
from pkgutil import iter_modules

from specgate_analyzers.findings import Rule


@cache
def rule_names() -> tuple[str, ...]:
    """A rule is named as its file is, so listing the rules imports none of them."""
    modules = (module.name for module in iter_modules(__path__))
    return tuple(sorted(name.replace("_", "-") for name in modules if not name.startswith("_")))


def rule_named(name: str) -> Rule:
    rule: Rule = import_module(f"{__name__}.{name.replace('-', '_')}").RULE
    return rule
