"""The entry to the merge gate. Every run imports this, so the rest loads only with a base."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

import pytest

from specgate_analyzers.core.settings import Settings
from specgate_analyzers.python.sources import SourceTree

if TYPE_CHECKING:
    from pytest_specgate.git.merge_base import MergeBase
    from specgate_analyzers.specs.dialects.dialect import Dialect


@contextmanager
def open_base(
    tree: SourceTree,
    ref: str,
    settings: Settings,
    dialects: Sequence["Dialect"] = (),
    config: pytest.Config | None = None,
) -> Iterator["MergeBase"]:
    from pytest_specgate.git.merge_base import MergeBase

    with TemporaryDirectory(prefix="specgate-base-") as folder:
        yield MergeBase(tree, ref, settings, Path(folder), dialects, config)
