"""The change's code taken back, as one fault for the criteria that the change brings."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from hashlib import sha256

from specgate_analyzers.changes.change import Change
from specgate_analyzers.changes.spec_change import SpecChange, wording
from specgate_analyzers.judgement.model import Judgement
from specgate_analyzers.mutants.model import Aim, Mutant, Splice, is_covered_so_far
from specgate_analyzers.mutants.patches import shared_ends
from specgate_analyzers.python.sources import UnreadableSource


def taken_back(
    change: Change, specs: SpecChange, judgements: Sequence[Judgement]
) -> tuple[Mutant, ...]:
    """None if the change touches no code, as when it only writes down what the code does."""
    if not (specs.touched and change.touches_code):
        return ()
    known = {wording(criterion) for feature in specs.before for criterion in feature.criteria}
    aims = tuple(
        Aim(judgement.criterion.key, "general", tie="taken-back")
        for judgement in judgements
        if is_covered_so_far(judgement) and wording(judgement.criterion) not in known
    )
    splices = list(_splices(change)) if aims else []
    if not splices:
        return ()
    first, *further = splices
    text = change.after.text(first.file)
    line, last_line = (text.count("\n", 0, at) + 1 for at in (first.start, first.end))
    mutant = Mutant(
        id=sha256(repr(splices).encode()).hexdigest()[:12],
        file=first.file,
        line=line,
        operator="taken-back",
        description="the change's code is taken back",
        start=first.start,
        end=first.end,
        replacement=first.replacement,
        statement=(line, last_line),
        aims=aims,
        scope="linked",
        further=tuple(further),
    )
    return (mutant,)


def _splices(change: Change) -> Iterator[Splice]:
    """A new file is left empty, and a removed one stays away."""
    for file in sorted((change.added | change.edited).intersection(change.after.project_code)):
        with suppress(UnreadableSource):
            now = change.after.text(file)
            was = change.before.text_or_empty(change.origin(file))
            head, tail = shared_ends(now, was)
            if now != was:
                yield Splice(file, head, len(now) - tail, was[head : len(was) - tail])
