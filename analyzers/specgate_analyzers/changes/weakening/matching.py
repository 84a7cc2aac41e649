"""Follows each check of the base into the change: kept, changed, weaker or gone."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence, Set
from dataclasses import dataclass, field

from specgate_analyzers.changes.weakening import subjects
from specgate_analyzers.changes.weakening.circumstances import harm
from specgate_analyzers.changes.weakening.implication import Effect, leaves
from specgate_analyzers.changes.weakening.likeness import Likeness, is_whole
from specgate_analyzers.changes.weakening.pairing import WordIndex, are_alike
from specgate_analyzers.changes.weakening.project_names import ProjectNames
from specgate_analyzers.suite.cases import Case
from specgate_analyzers.suite.conditions import Condition
from specgate_analyzers.suite.execution import StaticCheck
from specgate_analyzers.suite.terms import Term, constants, is_literal, walk

Held = tuple[Case, StaticCheck]
Comparer = Callable[[Condition, Condition], Effect | None]
_MOST_COMPARED = 300  # new checks that one old check is held against


@dataclass(frozen=True)
class Loss:
    effect: Effect
    old: StaticCheck
    new: StaticCheck | None = None


@dataclass
class CaseFate:
    """What became of one case of the base."""

    old: Case
    new: Case | None
    open: list[StaticCheck]  # not yet accounted for
    losses: list[Loss] = field(default_factory=list)
    taken_over_by: list[Case] = field(default_factory=list)  # the cases that now have its checks


def follow_checks(
    before: Sequence[Case],
    after: Sequence[Case],
    pairs: Mapping[Case, Case],
    disabled: Set[Case],
    names: ProjectNames,
) -> list[CaseFate]:
    """A check that moves into a `disabled` case is not kept."""
    fates = [CaseFate(old, pairs.get(old), list(old.checks)) for old in before]
    matcher = _Matcher([case for case in after if case not in disabled], names)
    # Surer evidence comes first for all tests, so that a guess cannot take another's check.
    for stage in (
        matcher.as_written,
        matcher.in_successor,
        matcher.elsewhere,
        matcher.by_likeness,
        matcher.in_similar_tests,
    ):
        for fate in fates:
            if fate.open:
                stage(fate)
    for fate in fates:
        matcher.settle(fate)
    return fates


class _Matcher:
    def __init__(self, running: Sequence[Case], names: ProjectNames) -> None:
        self._likeness = Likeness(names)
        self._words = WordIndex(running)
        self._used: set[Held] = set()
        self._by_subject: dict[Term, list[Held]] = defaultdict(list)
        for case in running:
            for check in case.checks:
                self._by_subject[check.condition.subject].append((case, check))

    def as_written(self, fate: CaseFate) -> None:
        if not (new := fate.new):
            return
        same = set(new.checks).intersection(fate.open)
        self._used.update((new, check) for check in same)
        fate.open = [check for check in fate.open if check not in same]
        waiting = defaultdict(list)
        for check in new.checks:
            if check not in same:
                waiting[check.condition].append(check)
        for old in list(fate.open):
            alike = waiting[old.condition]
            if kept := next((each for each in alike if not harm(old, each, new)[0]), None):
                alike.remove(kept)
                self._close(fate, old, (new, kept), Effect.KEPT)

    def in_successor(self, fate: CaseFate) -> None:
        if new := fate.new:
            own = [(new, check) for check in (*new.checks, *new.unpacked)]
            for old in list(fate.open):
                self._keep(fate, old, own)

    def elsewhere(self, fate: CaseFate) -> None:
        """In a test that it was split off into, or merged with."""
        for old in list(fate.open):
            subject = old.condition.subject
            wholes = (subject, *(inner for _, inner in subjects.steps(subject)))
            held = [each for whole in wholes for each in self._by_subject.get(whole, ())]
            self._keep(fate, old, held)

    def by_likeness(self, fate: CaseFate) -> None:
        """The same check on a value that is now built in another way."""
        own, likeness = [fate.new] if fate.new else [], self._likeness
        self._try(fate, own, likeness.same_or_whole, Effect.WEAKER)
        self._parts(fate)
        self._try(fate, own, likeness.same_outline, Effect.KEPT)
        self._try(fate, own, likeness.blurred, Effect.WEAKER)
        self._try(fate, own, likeness.same_expectation, Effect.KEPT)

    def in_similar_tests(self, fate: CaseFate) -> None:
        """Split off or merged, and built in another way too."""
        inputs = {each for check in fate.open for each in constants(check.condition.subject)}
        near = (case for case in self._words.near(fate.old) if case is not fate.new)
        cases = [case for case in near if are_alike(fate.old, case) and inputs <= case.words]
        self._try(fate, cases, self._likeness.same_outline, Effect.KEPT)
        self._try(fate, cases, self._likeness.same_expectation, Effect.KEPT)

    def settle(self, fate: CaseFate) -> None:
        own = [fate.new] if fate.new else []
        self._try(fate, own, self._likeness.same_outline, Effect.WEAKER)
        self._try(fate, own, self._likeness.rewritten, Effect.WEAKER)
        spare = next((check for _, check in self._unused(own)), None)
        for old in fate.open:
            if not is_literal(old.condition.subject):
                fate.losses.append(Loss(Effect.GONE, old, spare))

    def _keep(self, fate: CaseFate, old: StaticCheck, held: Sequence[Held]) -> None:
        """Closes the check if one of these implies it, at the same point of its test or anew."""
        for case, new in held[:_MOST_COMPARED]:
            spent = (case, new) in self._used and new.after != old.after
            if spent and (old.condition.relation, new.condition.relation) != ("type", "raises"):
                continue
            same = self._likeness.same_subject(old.condition, new.condition) is Effect.KEPT
            implied = same or self._likeness.follows(old.condition, new.condition)
            if implied and not harm(old, new, case)[0]:
                self._close(fate, old, (case, new), Effect.KEPT, uses=same)
                return

    def _unused(self, cases: Sequence[Case]) -> Iterator[Held]:
        return (
            held for case in cases for c in case.checks if (held := (case, c)) not in self._used
        )

    def _try(self, fate: CaseFate, cases: Sequence[Case], rule: Comparer, worst: Effect) -> None:
        fresh = list(self._unused(cases))[:_MOST_COMPARED] if fate.open else []
        for old in list(fate.open):
            found = [
                (max(verdict, harm(old, new, case)[0]), position)
                for position, (case, new) in enumerate(fresh)
                if (verdict := rule(old.condition, new.condition)) is not None
            ]
            if found and (best := min(found))[0] <= worst:
                held = fresh[best[1]]
                # One comparison of a whole can stand for several of its parts.
                shared = is_whole(held[1].condition) and not is_whole(old.condition)
                self._close(fate, old, held, best[0], uses=not shared)
                if not shared:
                    del fresh[best[1]]

    def _close(
        self, fate: CaseFate, old: StaticCheck, held: Held, how: Effect, uses: bool = True
    ) -> None:
        fate.open.remove(old)
        fate.taken_over_by.append(held[0])
        if uses:
            self._used.add(held)
        if how is not Effect.KEPT:
            fate.losses.append(Loss(how, old, held[1]))

    def _parts(self, fate: CaseFate) -> None:
        """A comparison of a whole that became comparisons of its parts."""
        for old in [check for check in fate.open if is_whole(check.condition)]:
            parts = [
                held
                for held in self._unused([fate.new] if fate.new else [])
                if subjects.way_between(held[1].condition.subject, old.condition.subject)
            ]
            said = [held[1].condition for held in parts]
            exact = [
                each
                for each in said
                if each.relation == "equals"
                and subjects.projected(old.condition, each.subject)
                and not subjects.blurs(old.condition.subject, each.subject)
            ]
            if exact:
                named = set(
                    walk(*(side for each in exact for side in (each.subject, each.expected)))
                )
                complete = named.issuperset(leaves(old.condition.expected))
                said += (each.condition for each in parts[0][0].unpacked)
                closed = old.condition.expected.op == "call" or any(
                    each.subject.calls("len", "keys", "set") for each in said
                )
                how = (Effect.KEPT if closed else Effect.DOUBTFUL) if complete else Effect.WEAKER
                self._close(fate, old, parts[0], how)
