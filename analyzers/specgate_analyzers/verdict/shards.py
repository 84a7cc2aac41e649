"""A shard's measurements in its JSON report, and joining them into one run's."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cache
from typing import TYPE_CHECKING, Any

from specgate_analyzers.core.errors import InputError
from specgate_analyzers.mutants.model import MutantResult
from specgate_analyzers.verdict.result import Measurements

if TYPE_CHECKING:
    from cattrs import Converter


def in_order(results: Iterable[MutantResult]) -> tuple[MutantResult, ...]:
    """The one order of a run's results, however they were shared out."""
    return tuple(
        sorted(results, key=lambda r: (r.mutant.file, r.mutant.line, r.mutant.start, r.mutant.id))
    )


def serialise(measured: Measurements) -> Any:
    return _converter().unstructure(measured)


def deserialise(stored: Any) -> Measurements:
    return _converter().structure(stored, Measurements)


def join(shards: Sequence[tuple[str, Measurements]]) -> Measurements:
    """One run's measurements from every shard's, each with the name of its report."""
    _check_complete(shards)
    ordered = sorted(shards, key=lambda item: item[1].request.shard or ())
    first_name, first = ordered[0]
    for name, shard in ordered[1:]:
        for aspect, value in _aspects(shard).items():
            if value != _aspects(first)[aspect]:
                raise InputError(
                    f"its {aspect} differ from those of {first_name}: "
                    "run every shard on the same commit with the same options",
                    name,
                )
    sensings = [shard.sensing for _, shard in ordered]
    # A test that failed in any shard has failed.
    red = (
        s for _, s in ordered if s.collection_errors or any(t.outcome == "failed" for t in s.tests)
    )
    basis = next(red, first)
    blockers = dict.fromkeys(b for _, shard in ordered for b in shard.assessment.blockers)
    return replace(
        basis,
        request=replace(basis.request, shard=None),
        assessment=replace(basis.assessment, blockers=tuple(blockers)),
        sensing=replace(
            basis.sensing,
            results=in_order(result for sensing in sensings for result in sensing.results),
            blockers=tuple(dict.fromkeys(b for sensing in sensings for b in sensing.blockers)),
        ),
    )


def _check_complete(shards: Sequence[tuple[str, Measurements]]) -> None:
    names: dict[int, str] = {}
    total = None
    for name, shard in shards:
        index, count = shard.request.shard or (1, 1)
        total = total or count
        if count != total:
            raise InputError(f"is shard {index}/{count}, but another is one of {total}", name)
        if index in names and not shard.request.shard:
            raise InputError(f"is the report of the same package as {names[index]}", name)
        if index in names:
            raise InputError(f"is shard {index}/{count}, and so is {names[index]}", name)
        names[index] = name
    if missing := [
        f"{index}/{total}" for index in range(1, (total or 0) + 1) if index not in names
    ]:
        raise InputError(f"the report of shard {', '.join(missing[:10])} is missing")


def _aspects(shard: Measurements) -> dict[str, object]:
    """What must be the same, for the shards to be shares of one set of mutants."""
    return {
        "checksums": shard.checksums,
        "options": (replace(shard.request, shard=None), shard.command),
        "settings": replace(
            shard.settings, workers=None, budget=None, cache=True, start_method="auto"
        ),
        "base commits": shard.comparison and shard.comparison.merge_base,
    }


@cache
def _converter() -> "Converter":
    from cattrs.preconf.json import make_converter

    return make_converter()
