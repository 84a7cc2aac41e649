"""Test modules with a marked, failing test for each criterion."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import count
from textwrap import wrap

from specgate_analyzers.core.errors import InputError
from specgate_analyzers.language.words import words_of
from specgate_analyzers.python.sources import SourceTree
from specgate_analyzers.specs.model import Criterion
from specgate_analyzers.suggestions.spelling import string_literal
from specgate_analyzers.suggestions.words import stems_of
from specgate_analyzers.suite.collector import Collector

_WIDTH = 80
_LONGEST_NAME = 60


def usual_folder(tree: SourceTree) -> str:
    """Where a plain `pytest` will find a new module."""
    configured = (tree.relative(path) for path in tree.collection.testpaths)
    if folder := next((each for each in configured if each and (tree.root / each).is_dir()), None):
        return folder
    folders = Counter(test.module.rpartition("/")[0] or "." for test in Collector(tree).tests())
    if not folders or (tree.root / "tests").is_dir():
        return "tests"
    return folders.most_common(1)[0][0]


def module_name(tree: SourceTree, feature: str, taken: set[str]) -> str:
    """Unlike any file's name in the project, since pytest refuses two modules of one name."""
    patterns = (each.rpartition("/")[2] for each in tree.collection.python_files)
    pattern = next((each for each in patterns if re.fullmatch(r"\w*\*\w*\.py", each)), None)
    if not pattern:
        raise InputError("no new module can match `python_files`: add a pattern such as test_*.py")
    stem = _identifier([*words_of(feature), "spec"])
    names = (pattern.replace("*", each) for each in _numbered(stem))
    return next(name for name in names if name.casefold() not in taken)


def scaffold(tree: SourceTree, criteria: Sequence[Criterion], ids: Mapping[str, str]) -> str:
    pattern = next(iter(tree.collection.python_functions), "test")
    pattern = pattern if "*" in pattern else f"{pattern.rstrip('_')}_*"
    pattern = pattern.replace("test*", "test_*")
    blocks, names = ["import pytest\n"], set[str]()
    for criterion in criteria:
        # Without its figures, so that the name cannot be taken for another criterion's ID.
        words = words_of(criterion.title or criterion.result or criterion.text)
        stem = _identifier([word for word in words if word.isalpha() and stems_of(word)])
        name = next(each for each in _numbered(stem) if each not in names)
        names.add(name)
        function = pattern.replace("*", name, 1).replace("*", "")
        blocks.append(_test(criterion, ids[criterion.key], function))
    return "\n\n".join(blocks)


def _test(criterion: Criterion, marker_id: str, name: str) -> str:
    """The quote is no docstring, where each ID that it mentions would be a link."""
    rows = (", ".join(f"{column} = {cell}" for column, cell in row) for row in criterion.examples)
    quote = "".join(
        f"        {line}\n"
        for text in (criterion.text, *rows)
        for line in wrap(_escaped(text), _WIDTH, break_long_words=False, break_on_hyphens=False)
    )
    return (
        f"@pytest.mark.spec({string_literal(marker_id)})\n"
        f"def {name}():\n"
        f'    pytest.fail(\n        """Not written yet:\n{quote}        """\n    )\n'
    )


def _escaped(text: str) -> str:
    plain = "".join(c if c.isprintable() and c != "\\" else ascii(c)[1:-1] for c in text)
    return re.sub('"{3,}', lambda quotes: '\\"' * len(quotes[0]), plain)


def _identifier(words: Sequence[str]) -> str:
    name = "_".join(word for word in words if f"_{word}".isidentifier())
    if len(name) > _LONGEST_NAME:
        name = name[:_LONGEST_NAME].rsplit("_", 1)[0]
    return name or "criterion"


def _numbered(stem: str) -> Iterator[str]:
    yield stem
    yield from (f"{stem}_{number}" for number in count(2))
