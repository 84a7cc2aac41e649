"""Which emptied functions a criterion's tests must face.

They only show that the tests notice some fault. So one kill is enough, and beside a stated fault
none is needed: that one is either noticed or an error.
"""

from collections.abc import Sequence

from specgate_analyzers.mutants.model import Mutant


def is_emptied(mutant: Mutant) -> bool:
    return any(aim.tie == "emptied" for aim in mutant.aims)


def hold_back(mutants: Sequence[Mutant], *, has_ruling: bool) -> tuple[list[Mutant], list[Mutant]]:
    """One criterion's mutants: those to run, and spares in case the first emptied one is missed.

    A `harmless` ruling may take a stated fault away, and then the floor decides after all.
    """
    emptied = [mutant for mutant in mutants if is_emptied(mutant)]
    is_stated = any(aim.tie == "stated" for mutant in mutants for aim in mutant.aims)
    if is_stated and not has_ruling:
        return [mutant for mutant in mutants if mutant not in emptied], []
    spares = emptied[1:]
    return [mutant for mutant in mutants if mutant not in spares], spares
