"""The `full` tier: every mutant of a file."""

from specgate_analyzers.core.settings import Settings
from specgate_analyzers.mutants.model import Mutant
from specgate_analyzers.mutants.mutable_file import MutableFile
from specgate_analyzers.mutants.operators import specgate_edits
from specgate_analyzers.python.sources import SourceTree


def every_mutant(
    tree: SourceTree, file: str, settings: Settings, changed: frozenset[int] | None
) -> tuple[Mutant, ...]:
    catalogues = []
    if settings.operators != "mutmut":
        catalogues.append(specgate_edits)
    if settings.operators != "specgate":
        from specgate_analyzers.mutants.mutmut_adapter import mutmut_edits  # loads libcst

        catalogues.append(mutmut_edits)
    source = MutableFile(tree, file)
    nodes = [
        node
        for node in source.nodes
        if source.is_mutable(node) and (changed is None or source.touches(node, changed))
    ]
    found: dict[str, Mutant] = {}
    for node in nodes:
        for edits in catalogues:
            for mutant in filter(None, map(source.mutant, edits(source, node))):
                found.setdefault(mutant.id, mutant)
    return tuple(sorted(found.values(), key=lambda mutant: (mutant.start, mutant.id)))
