"""pytest's settings that decide which tests run. The plugin side reads them, with pytest's code."""

from collections.abc import Callable
from dataclasses import dataclass, field

# In pytest's order of precedence. Whether a file counts is pytest's to say.
CONFIG_FILES = (
    *("pytest.toml", ".pytest.toml", "pytest.ini", ".pytest.ini"),
    *("pyproject.toml", "tox.ini", "setup.cfg"),
)


@dataclass(frozen=True)
class Expression:
    """The argument of `-k` or `-m`."""

    text: str = ""
    # Takes a function that says whether a test has a word, and says whether the test is selected.
    evaluate: Callable[[Callable[..., bool]], bool] = field(
        default=lambda has: True, compare=False, repr=False
    )


@dataclass(frozen=True)
class Addopts:
    """pytest's `addopts`, with its `@file` arguments filled in."""

    words: tuple[str, ...] = ()
    paths: tuple[str, ...] = ()  # files, folders and node IDs; they take the place of `testpaths`
    ignore: tuple[str, ...] = ()
    ignore_glob: tuple[str, ...] = ()
    deselect: tuple[str, ...] = ()
    keyword: Expression = Expression()
    markexpr: Expression = Expression()


@dataclass(frozen=True)
class Collection:
    """pytest's settings of these names, with its defaults."""

    python_files: tuple[str, ...] = ("test_*.py", "*_test.py")
    python_classes: tuple[str, ...] = ("Test",)
    python_functions: tuple[str, ...] = ("test",)
    testpaths: tuple[str, ...] = ()
    norecursedirs: tuple[str, ...] = ("*.egg", ".*", "_darcs", "build", "CVS", "dist", "venv")
    collect_imported_tests: bool = True
    addopts: Addopts = Addopts()
    file: str = field(default="", compare=False)  # the name of the file that holds them
