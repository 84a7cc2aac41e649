"""Surveys and results as JSON. A warm gate reads these, and must not pay for importing cattrs."""

from collections.abc import Callable
from dataclasses import asdict
from typing import Any, TypeVar

from specgate_analyzers.core.places import Place
from specgate_analyzers.mutants.model import (
    Aim,
    Difference,
    Lines,
    Mutant,
    MutantResult,
    Observation,
    Splice,
    Survey,
)

Built = TypeVar("Built")


def store_lines(lines: Lines) -> dict[str, list[int]]:
    return {file: sorted(numbers) for file, numbers in lines.items()}


def load_lines(stored: dict[str, list[int]]) -> Lines:
    return {file: frozenset(numbers) for file, numbers in stored.items()}


def store_survey(survey: Survey) -> Any:
    by_test = {test: store_lines(lines) for test, lines in survey.by_test.items()}
    in_call = {test: store_lines(lines) for test, lines in survey.in_call.items()}
    return [by_test, store_lines(survey.at_import), in_call]


def load_survey(stored: Any) -> Survey:
    by_test, at_import, in_call = stored
    return Survey(
        {test: load_lines(lines) for test, lines in by_test.items()},
        load_lines(at_import),
        {test: load_lines(lines) for test, lines in in_call.items()},
    )


def store_mutant(mutant: Mutant) -> dict[str, Any]:
    aims, further = list(map(vars, mutant.aims)), list(map(vars, mutant.further))
    return {**vars(mutant), "aims": aims, "further": further}


def load_mutant(fields: dict[str, Any]) -> Mutant:
    aims = tuple(Aim(**aim) for aim in fields["aims"])
    further = tuple(Splice(**splice) for splice in fields["further"])
    return _build(Mutant, fields, aims=aims, further=further)


def store_results(results: tuple[MutantResult, ...]) -> Any:
    """Many mutants are reached by the same tests, so each list of tests is stored once."""
    lists: dict[tuple[str, ...], int] = {}
    rows = [
        {
            **vars(each),
            "mutant": store_mutant(each.mutant),
            "caught_at": each.caught_at and asdict(each.caught_at),
            "observations": list(map(asdict, each.observations)),
            "tests": lists.setdefault(each.tests, len(lists)),
        }
        for each in results
    ]
    return [rows, list(lists)]


def load_results(stored: Any) -> tuple[MutantResult, ...]:
    rows, lists = stored[0], [tuple(tests) for tests in stored[1]]
    results = []
    for row in rows:
        parts = {
            "mutant": load_mutant(row["mutant"]),
            "tests": lists[row["tests"]],
            "caught_at": row["caught_at"] and _build(Place, row["caught_at"]),
            "observations": tuple(map(load_observation, row["observations"])),
        }
        results.append(_build(MutantResult, row, **parts))
    return tuple(results)


def load_observation(fields: dict[str, Any]) -> Observation:
    differences = tuple(_build(Difference, each) for each in fields["differences"])
    return _build(Observation, fields, differences=differences)


def _build(kind: Callable[..., Built], fields: dict[str, Any], **parts: object) -> Built:
    plain = {name: tuple(v) if isinstance(v, list) else v for name, v in fields.items()}
    return kind(**plain | parts)
