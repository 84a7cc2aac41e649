"""Copied as `sitecustomize` for every Python process under a worker, the tests' own too.

It turns imports of the real project to the copy, and starts the modules that are copied beside it.
Any interpreter may load it, so it needs only the standard library.
"""

import json
import os
import sys
from importlib.machinery import ModuleSpec, PathFinder
from importlib.util import module_from_spec, spec_from_file_location
from typing import Any

_SITE = os.path.dirname(os.path.abspath(__file__))
_PRIVATE = os.path.dirname(_SITE)


class _Redirect:
    """Asks the other finders, among them an editable install's, and moves what they find."""

    site = _SITE

    def __init__(self, real: str, copy: str, kept: "list[str]") -> None:
        self._real, self.copy = os.path.join(real, ""), copy
        self._kept = tuple(os.path.join(real, *folder.split("/"), "") for folder in kept)
        self._busy: set[str] = set()

    def moved(self, path: str) -> str:
        real = os.path.join(os.path.realpath(os.path.dirname(path)), os.path.basename(path))
        whole = os.path.join(real, "")
        if not whole.startswith(self._real) or whole.startswith(self._kept):
            return path
        inside = os.path.normpath(os.path.join(self.copy, real[len(self._real) :]))
        return inside if os.path.exists(inside) else path

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> "ModuleSpec | None":
        # A submodule is found through its package, which has been moved already.
        if name in self._busy or (path and not any(self._real in str(each) for each in path)):
            return None
        self._busy.add(name)
        try:
            finders = (each for each in sys.meta_path if hasattr(each, "find_spec"))
            specs = (finder.find_spec(name, path, target) for finder in finders)
            spec = next(filter(None, specs), None)
        finally:
            self._busy.discard(name)
        if spec is None or not spec.has_location or not spec.origin:
            return spec
        origin = self.moved(spec.origin)
        return spec if origin == spec.origin else spec_from_file_location(name, origin)


def _new_watcher() -> Any:
    """It starts at once if the sensor wants to know what this process uses."""
    log = os.path.join(_PRIVATE, "usage")
    watcher = __import__("specgate_watching").Watcher(log, _redirect.copy)
    # A worker's own first process is the only one that starts in its private folder.
    if os.path.exists(log):
        watcher.start(is_child=not os.path.samefile(".", _PRIVATE))
    return watcher


def _run_the_hidden_sitecustomize() -> None:
    others = [entry for entry in sys.path if os.path.abspath(entry) != _SITE]
    spec = PathFinder.find_spec("sitecustomize", others)
    if spec and spec.loader:
        spec.loader.exec_module(module_from_spec(spec))


def _is_first_run() -> bool:
    """The hidden `sitecustomize` may look for a hidden one too, and find this one again."""
    return all(getattr(finder, "site", None) != _SITE for finder in sys.meta_path)


if __name__ == "sitecustomize" and _is_first_run():
    with open(os.path.join(_SITE, "places.json")) as places:
        _redirect = _Redirect(**json.load(places))
    sys.path[:] = map(_redirect.moved, sys.path)
    sys.meta_path.insert(0, _redirect)
    __import__("specgate_placeholders").watch(_PRIVATE)
    __import__("specgate_claims").watch(_PRIVATE)
    watcher = _new_watcher()
    __import__("specgate_child_lines").trace(_PRIVATE, _redirect.copy)
    _run_the_hidden_sitecustomize()
