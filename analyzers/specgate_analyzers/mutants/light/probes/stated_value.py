"""The very value that the spec names is changed where the code defines it."""

from collections.abc import Iterator

from specgate_analyzers.mutants.light.attack import Attack, attack
from specgate_analyzers.mutants.light.reach import Reach
from specgate_analyzers.mutants.light.stated_values import stated_values_of

_RAISES = "assert this very exception with `pytest.raises`, around the real call"
_LITERAL = (
    "assert {} as a literal, on what the code gives: not on a mock, "
    "and not against the code's own constant"
)


def attacks(reach: Reach) -> Iterator[Attack]:
    for expected, hits in stated_values_of(reach).hits.items():
        sure = [hit.mutant for hit in hits if hit.sure]
        if not (expected.certain and sure):
            continue
        advice = _RAISES if expected.kind == "exception" else _LITERAL.format(expected.wording)
        everywhere = list(attack("outcome", expected.wording, advice, (h.mutant for h in hits)))
        yield from everywhere or attack("outcome", expected.wording, advice, sure)
