"""Calls our pytest hooks from a command, which has no pytest session.

Loading pytest's plugins and conftest files is slow and runs the project's code. So that happens
only where something may implement the hook.
"""

import os
from collections.abc import Callable, Sequence
from functools import cache
from importlib.metadata import entry_points
from typing import TYPE_CHECKING

from specgate_analyzers.core.errors import InputError
from specgate_analyzers.core.settings import Settings
from specgate_analyzers.python.sources import SourceTree
from specgate_analyzers.specs.dialects.dialect import Dialect
from specgate_analyzers.specs.loading import load_specs
from specgate_analyzers.specs.model import Specs

if TYPE_CHECKING:
    import pytest

    from specgate_analyzers.verdict.result import Result


def load_project_specs(tree: SourceTree, settings: Settings, features: Sequence[str] = ()) -> Specs:
    """As the gate reads them: with the dialects that plugins and conftest files add."""
    return load_specs(tree, settings, features, dialects=_project_dialects(tree))


def announce_result(tree: SourceTree, result: "Result") -> None:
    def call(config: "pytest.Config") -> None:
        config.hook.pytest_specgate_result(config=config, result=result)

    _with_plugins(tree, "pytest_specgate_result", call)


@cache
def _project_dialects(tree: SourceTree) -> list[Dialect]:
    dialects: list[Dialect] = []

    def call(config: "pytest.Config") -> None:
        from pytest_specgate.options import added_dialects

        dialects.extend(added_dialects(config))

    _with_plugins(tree, "pytest_specgate_dialects", call)
    return dialects


def _with_plugins(tree: SourceTree, hook: str, call: Callable[["pytest.Config"], None]) -> None:
    in_project = any(f"def {hook}(" in tree.text_or_empty(file) for file in tree.python_files)
    if not in_project and not _has_installed_extension():
        return
    import pytest

    class Caller:
        @pytest.hookimpl(tryfirst=True)
        def pytest_cmdline_main(self, config: pytest.Config) -> int:
            """The plugins and first conftest files are loaded. A status here ends the run."""
            call(config)
            return 0

    folder = os.getcwd()
    os.chdir(tree.root)
    try:
        status = pytest.main([], plugins=[Caller()])
    finally:
        os.chdir(folder)
    if status:
        raise InputError(f"pytest cannot load the plugins that may have `{hook}`: see above")


def _has_installed_extension() -> bool:
    """Whether another pytest plugin depends on this one."""
    distributions = (entry.dist for entry in entry_points(group="pytest11") if entry.dist)
    return any(
        requirement.lower().replace("_", "-").startswith("pytest-specgate")
        for distribution in distributions
        for requirement in distribution.requires or ()
    )
