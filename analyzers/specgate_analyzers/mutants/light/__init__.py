"""The `light` tier: a few mutants aimed at each criterion."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from specgate_analyzers.assertions.model import TestChecks
from specgate_analyzers.judgement.model import Judgement
from specgate_analyzers.mutants.full import every_mutant
from specgate_analyzers.mutants.model import Aim, Lines, Mutant, Survey
from specgate_analyzers.settings import Settings
from specgate_analyzers.sources import SourceTree


def aimed_mutants(
    tree: SourceTree,
    files: Sequence[str],
    judgements: Sequence[Judgement],
    checks: Mapping[str, TestChecks],
    survey: Survey,
    changed: Lines,
) -> tuple[Mutant, ...]:
    pool = [m for f in files for m in every_mutant(tree, f, Settings(operators="specgate"), None)]

    def runners(mutant: Mutant) -> set[str]:
        return {t for t, ran in survey.by_test.items() if mutant.line in ran.get(mutant.file, ())}

    chosen: dict[str, Mutant] = {}
    for judgement in judgements:
        own = [mutant for mutant in pool if runners(mutant).intersection(judgement.tests)]
        for mutant in sorted(own, key=lambda mutant: len(runners(mutant)))[:3]:
            aims = chosen.get(mutant.id, mutant).aims
            chosen[mutant.id] = replace(
                mutant, aims=(*aims, Aim(judgement.criterion.key, "general"))
            )
    return tuple(chosen.values())
