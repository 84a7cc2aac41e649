"""Finds the operators and the probes: each is one file in its folder."""

import pkgutil
from functools import cache
from importlib import import_module
from types import ModuleType


@cache
def modules_in(package: str) -> tuple[ModuleType, ...]:
    """In the order of their names."""
    found = pkgutil.iter_modules(import_module(package).__path__)
    return tuple(import_module(f"{package}.{name}") for name in sorted(each.name for each in found))
