"""The `full` tier: every mutant of a file."""

from specgate_analyzers.core.settings import Settings
from specgate_analyzers.mutants.model import Mutant
from specgate_analyzers.mutants.mutmut_adapter import mutmut_edits
from specgate_analyzers.mutants.operators import specgate_edits
from specgate_analyzers.mutants.source_file import SourceFile
from specgate_analyzers.python.sources import SourceTree

_CATALOGUES = {
    "all": (specgate_edits, mutmut_edits),
    "specgate": (specgate_edits,),
    "mutmut": (mutmut_edits,),
}


def every_mutant(
    tree: SourceTree, file: str, settings: Settings, changed: frozenset[int] | None
) -> tuple[Mutant, ...]:
    source = SourceFile(tree, file)
    nodes = [
        node
        for node in source.nodes
        if source.is_mutable(node) and (changed is None or source.touches(node, changed))
    ]
    found: dict[str, Mutant] = {}
    for node in nodes:
        for edits in _CATALOGUES[settings.operators]:
            for mutant in filter(None, map(source.mutant, edits(source, node))):
                found.setdefault(mutant.id, mutant)
    return tuple(sorted(found.values(), key=lambda mutant: (mutant.start, mutant.id)))
