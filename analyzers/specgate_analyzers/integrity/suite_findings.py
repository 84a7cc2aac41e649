"""Turns what became of each test into findings, in the light of what became of its criteria."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from specgate_analyzers.findings import Finding
from specgate_analyzers.integrity.implication import Effect, leaves, strength
from specgate_analyzers.integrity.matching import Fate, Loss
from specgate_analyzers.integrity.model import Edit
from specgate_analyzers.integrity.quoting import Site, at_base, quote
from specgate_analyzers.integrity.spec_change import SpecChange, wording
from specgate_analyzers.integrity.subjects import outline, way_between
from specgate_analyzers.integrity.suite.cases import Case
from specgate_analyzers.integrity.suite.conditions import Condition
from specgate_analyzers.integrity.suite.terms import NONE, Term, constants, sequence, show, walk
from specgate_analyzers.integrity.suite_change import SuiteChange
from specgate_analyzers.places import Place
from specgate_analyzers.rules.assertion_weakened import assertion_weakened
from specgate_analyzers.rules.expectation_changed import expectation_changed
from specgate_analyzers.rules.test_deleted import deleted
from specgate_analyzers.rules.test_disabled import disabled
from specgate_analyzers.specs.gating import named_ids
from specgate_analyzers.specs.model import Criterion

_PHRASES = {
    "equals": "equal to {}",
    "differs": "other than {}",
    "contains": "holding {}",
    "lacks": "without {}",
    "has-key": "having {}",
    "starts": "starting with {}",
    "ends": "ending with {}",
    "matches": "matching {}",
    "one-of": "one of {}",
    "at-least": "at least {}",
    "at-most": "at most {}",
    "above": "above {}",
    "below": "below {}",
    "truthy": "anything true",
    "falsy": "anything false",
    "type": "any {}",
    "raises": "raising {}",
    "called": "passing {}",
}


class SuiteFindings:
    def __init__(self, suite: SuiteChange, specs: SpecChange) -> None:
        self._suite, self._specs, self._change = suite, specs, suite.change
        self._rows: dict[str, list[Case]] = defaultdict(list)
        for case in suite.after:
            self._rows[case.id].append(case)

    def find(self) -> Iterator[Finding]:
        """One edit to a helper or a module's marks touches many tests, and is one finding."""
        groups: dict[tuple[object, ...], list[Finding]] = defaultdict(list)
        for fate in self._suite.fates:
            for finding in self._of(fate):
                shared = finding.rule == "test-disabled"
                where = finding.place if shared else finding.related[0]
                groups[finding.rule, finding.severity, where].append(finding)
        for group in groups.values():
            first = max(group, key=self._guards_security)
            others = len({each.test for each in group}) - 1
            alike = len({each.message for each in group}) - 1
            more = f"; likewise in {others} more test{'s' * (others > 1)}" if others else ""
            more = more or f"; and {alike} more like it" * bool(alike)
            yield replace(first, message=first.message + more)

    def _guards_security(self, finding: Finding) -> bool:
        criteria = (each for feature in self._specs.after for each in feature.criteria)
        return any(each.security and each.key == finding.criterion_key for each in criteria)

    def _of(self, fate: Fate) -> Iterator[Finding]:
        old, new = fate.old, fate.new
        disabling = new and self._suite.disablings.of(old, new)
        unchanged = new and not fate.losses and not disabling and new.behaviour == old.behaviour
        if (
            unchanged
            or (not new and old.checks and not fate.losses)
            or self._goes_with_criteria(old)
        ):
            return
        if new and disabling:
            edit = self._edit(fate, old.site, disabling.site or new.site, disabling.sure)
            yield disabled(edit, f"`{new.name}` {disabling.how}")
        elif not new or self._is_replaced(fate, new):
            if not (new and self._rewordings(old)):
                yield self._deleted(fate)
        elif not old.checks and new.history == NONE != old.history and not new.checks:
            edit = self._edit(fate, old.site, new.site)
            yield assertion_weakened(edit, f"`{new.name}` no longer runs anything")
        else:
            yield from filter(None, (self._lost(fate, new, loss) for loss in fate.losses))

    def _successors(self, case: Case) -> dict[Criterion, Criterion | None]:
        linked = self._specs.links_before.get(case.id, ())
        return {old: self._specs.successors[old] for old in linked}

    def _goes_with_criteria(self, case: Case) -> bool:
        successors = self._successors(case) if self._specs.touched else {}
        return bool(successors) and all(
            new is None or (new.deferred and not self._deferred_by_setting(new))
            for new in successors.values()
        )

    def _deferred_by_setting(self, criterion: Criterion) -> bool:
        feature = next(each for each in self._specs.after if each.name == criterion.feature)
        return criterion.id in named_ids(feature, self._specs.settings_after.deferred)

    def _rewordings(self, case: Case) -> list[tuple[str, str]]:
        pairs = self._successors(case).items() if self._specs.touched else ()
        texts = ((wording(old), wording(new) if new else "") for old, new in pairs)
        return [(was, now) for was, now in texts if was != now]

    def _left_the_spec(self, case: Case, term: Term) -> bool:
        """Whether the spec named one of these values, and no longer does."""
        values = (show(each).strip("'\"").lower() for each in leaves(term))
        patterns = [re.compile(rf"(?<![\w.]){re.escape(v)}(?!\.?\w)") for v in values if v]
        texts = self._rewordings(case)
        return any(p.search(was) and not p.search(now) for p in patterns for was, now in texts)

    def _is_replaced(self, fate: Fate, new: Case) -> bool:
        """A successor that tries other input: the old case is no longer tried."""
        old = fate.old
        if old.row == new.row and (old.row or old.name == new.name):
            return False
        wanted = set(walk(*(check.condition.expected for check in old.checks)))
        given = old.row or (old.history, *(check.condition.subject for check in old.checks))
        inputs = constants(*given) - wanted
        kept = new.words.union(walk(*new.row), *(heir.words for heir in fate.heirs))
        return not inputs <= kept and bool(old.row or fate.losses)

    def _deleted(self, fate: Fate) -> Finding:
        old, new = fate.old, fate.new
        staying = self._rows.get(old.id) or [each for each in (new,) if each]
        row, was = sequence(old.row), old.rows_site if staying else old.site
        sure = not self._suite.disablings.is_off_before(old)
        if staying and old.row:
            what = f"the row {show(row)} of `{old.name}` is gone"
            same_columns = len(staying[0].row) in (0, len(old.row))
            sure = sure and same_columns and not self._left_the_spec(old, row)
        else:
            what = f"`{old.name}` is gone"
            if fate.heirs and not new:
                what += ", and other tests keep only some of its checks"
        if new:
            instead = show(sequence(new.row)) if new.row else f"`{new.name}`"
            what += f"; {instead} tries other values"
            # Test data gets edited for many reasons. A criterion that stands still gives none.
            sure = sure and bool(self._successors(old))
        elif not self._successors(old) and self._suite.may_be_rewritten(old):
            what, sure = f"{what}; new tests of the same code may stand for it", False
        elif all(loss.effect < Effect.WEAKER for loss in fate.losses) and old.checks:
            sure = False
        edit = self._edit(fate, was, staying[0].rows_site if staying else None, sure, row.key.hex())
        return deleted(edit, what)

    def _lost(self, fate: Fate, new: Case, loss: Loss) -> Finding | None:
        was, now = loss.old.condition, loss.new and loss.new.condition
        reworded = bool(self._rewordings(fate.old))
        held = bool(self._successors(fate.old)) and not reworded
        sure = loss.effect >= (
            Effect.SWAPPED if held else Effect.WEAKER
        ) and not self._suite.disablings.is_off_before(fate.old)
        sure = sure and not self._left_the_spec(fate.old, was.expected)
        sure = sure and (bool(self._successors(fate.old)) or not _has_stand_in(fate, new, loss))
        # A branch that a row may never have taken is no sure loss.
        sure = sure and not (fate.old.row and was.guards)
        site = loss.new.site if loss.new else new.site
        edit = self._edit(fate, loss.old.site, site, sure, was.subject.key.hex())
        if loss.effect in (Effect.GONE, Effect.SWAPPED) or not now:
            return assertion_weakened(edit, f"`{new.name}` no longer checks {_described(was)}")
        change = f"{_expectation(was)} became {_expectation(now)}"
        if loss.effect is Effect.CHANGED:
            if was.relation == now.relation == "equals" and was.tolerance == now.tolerance:
                change = "`{}` became `{}`".format(*map(show, _parting(was.expected, now.expected)))
            return None if reworded else expectation_changed(edit, f"in `{new.name}`, {change}")
        if len(now.guards) > len(was.guards):
            change = f"the check of {_described(was)} may no longer be reached"
        elif not strength(now):
            change = f"the check of {_described(was)} can no longer fail"
        elif now.subject != was.subject:
            change = f"{_described(was)} became {_described(now)}"
        if loss.effect is Effect.DOUBTFUL:
            return (
                None
                if reworded
                else assertion_weakened(edit, f"`{new.name}` may accept more: {change}")
            )
        return assertion_weakened(edit, f"`{new.name}` accepts more than before: {change}")

    def _edit(
        self, fate: Fate, was: Site, now: Site | None, sure: bool = True, detail: str = ""
    ) -> Edit:
        criteria: Sequence[Criterion] = list(filter(None, self._successors(fate.old).values()))
        return Edit(
            test=(fate.new or fate.old).id,
            before=at_base(quote(self._change.before, was)),
            after=quote(self._change.after, now) if now else Place(fate.old.file, 0),
            criterion=max(criteria, key=lambda each: each.security, default=None),
            sure=sure,
            detail=detail,
        )


def _has_stand_in(fate: Fate, new: Case, loss: Loss) -> bool:
    """Whether the test gained a check as strong as the lost one, of a value that is new to it."""
    was, now = loss.old.condition, loss.new and loss.new.condition
    if loss.effect is not Effect.GONE and now and now.subject == was.subject:
        return False
    known = {outline(check.condition.subject) for check in fate.old.checks}
    gained = (c.condition for c in new.checks if loss.effect is Effect.GONE or c is not loss.new)
    return any(
        strength(each) >= max(strength(was), 2)
        and outline(each.subject) not in known
        and not way_between(each.subject, was.subject)
        for each in gained
    )


def _parting(old: Term, new: Term) -> tuple[Term, Term]:
    """The smallest parts of two long values that hold all that differs."""
    while (old.op, old.value, len(old.args)) == (new.op, new.value, len(new.args)):
        differing = [pair for pair in zip(old.args, new.args, strict=True) if pair[0] != pair[1]]
        if len(differing) != 1:
            break
        old, new = differing[0]
    return old, new


def _expectation(condition: Condition) -> str:
    expected = show(condition.expected)
    if condition.relation in ("raises", "type"):
        expected = " or ".join(sorted(map(show, condition.expected.args)))
    within = ""
    if condition.tolerance:
        named = zip(("rel", "abs"), condition.tolerance, strict=True)
        within = " within " + ", ".join(f"{n}={show(t)}" for n, t in named if t.value != 0)
    return _PHRASES[condition.relation].format(f"`{expected}`") + within


def _described(condition: Condition) -> str:
    return f"`{show(condition.subject)}` {_expectation(condition)}"
