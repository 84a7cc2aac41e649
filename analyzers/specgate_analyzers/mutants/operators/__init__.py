"""Our own operators for the `full` tier.

Each file defines `edits(source, node)`, which yields the edits of one node or none, and `ADVICE`,
which says for each operator's name how a test comes to notice it.
"""

from collections.abc import Iterator

from specgate_analyzers.mutants.discovery import modules_in
from specgate_analyzers.mutants.mutable_file import Edit, MutableFile
from specgate_analyzers.python.syntax import Located


def specgate_edits(source: MutableFile, node: Located) -> Iterator[Edit]:
    for module in modules_in(__name__):
        yield from module.edits(source, node)


def advice_for(operator: str) -> str:
    for module in modules_in(__name__):
        if operator in module.ADVICE:
            return str(module.ADVICE[operator])
    return "assert a result that this change alters"
