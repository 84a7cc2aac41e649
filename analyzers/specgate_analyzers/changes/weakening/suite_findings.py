"""Turns what became of each test into findings, in the light of what became of its criteria."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from specgate_analyzers.changes.model import SuiteEdit
from specgate_analyzers.changes.quoting import at_base, quote
from specgate_analyzers.changes.rules.assertion_weakened import assertion_weakened
from specgate_analyzers.changes.rules.expectation_changed import expectation_changed
from specgate_analyzers.changes.rules.test_deleted import deleted
from specgate_analyzers.changes.rules.test_disabled import disabled
from specgate_analyzers.changes.spec_change import SpecChange
from specgate_analyzers.changes.weakening.implication import Effect, leaves, strength
from specgate_analyzers.changes.weakening.matching import CaseFate, Loss
from specgate_analyzers.changes.weakening.phrases import describe_loss
from specgate_analyzers.changes.weakening.subjects import outline, way_between
from specgate_analyzers.changes.weakening.suite_change import SuiteChange
from specgate_analyzers.core.findings import Finding
from specgate_analyzers.core.places import Place
from specgate_analyzers.specs.model import Criterion
from specgate_analyzers.suite.cases import Case
from specgate_analyzers.suite.scopes import Site
from specgate_analyzers.suite.terms import NONE, Term, constants, sequence, show, walk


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
            more = ""
            if others:
                more = f"; likewise in {others} more {'tests' if others > 1 else 'test'}"
            elif alike:
                more = f"; and {alike} more like it"
            yield replace(first, message=first.message + more)

    def _guards_security(self, finding: Finding) -> bool:
        criteria = (each for feature in self._specs.after for each in feature.criteria)
        return any(each.security and each.key == finding.criterion_key for each in criteria)

    def _of(self, fate: CaseFate) -> Iterator[Finding]:
        old, new = fate.old, fate.new
        disabling = new and self._suite.disablings.of(old, new)
        unchanged = new and not fate.losses and not disabling and new.behaviour == old.behaviour
        if unchanged or (not new and old.checks and not fate.losses) or self._specs.retires(old.id):
            return
        if new and disabling:
            edit = self._edit(fate, old.site, disabling.site or new.site, disabling.sure)
            yield disabled(edit, f"`{new.name}` {disabling.how}")
            if disabling.sure:
                return
        if not new or self._is_replaced(fate, new):
            if not (new and self._specs.rewordings_of(old.id)):
                yield self._deleted(fate)
        elif not old.checks and new.history == NONE != old.history and not new.checks:
            edit = self._edit(fate, old.site, new.site)
            yield assertion_weakened(edit, f"`{new.name}` no longer runs anything")
        else:
            yield from filter(None, (self._lost(fate, new, loss) for loss in fate.losses))

    def _left_the_spec(self, case: Case, term: Term) -> bool:
        """Whether the spec named one of these values, and no longer does."""
        values = (show(each).strip("'\"").lower() for each in leaves(term))
        patterns = [re.compile(rf"(?<![\w.]){re.escape(v)}(?!\.?\w)") for v in values if v]
        texts = self._specs.rewordings_of(case.id)
        return any(p.search(was) and not p.search(now) for p in patterns for was, now in texts)

    def _is_replaced(self, fate: CaseFate, new: Case) -> bool:
        """A successor that tries other input: the old case is no longer tried."""
        old = fate.old
        if old.row == new.row and (old.row or old.name == new.name):
            unused = (constants(*old.row) & old.words) - new.words
            return bool(unused or (fate.losses and not old.row)) and self._suite.became_a_copy(fate)
        if len(old.row) == len(new.row) == 1 and old.row[0] == NONE:
            return True
        wanted = set(walk(*(check.condition.expected for check in old.checks)))
        given = old.row or (old.history, *(check.condition.subject for check in old.checks))
        inputs = constants(*given) - wanted
        kept = new.words.union(walk(*new.row), *(case.words for case in fate.taken_over_by))
        return not inputs <= kept and bool(old.row or fate.losses)

    def _deleted(self, fate: CaseFate) -> Finding:
        old, new = fate.old, fate.new
        staying = self._rows.get(old.id) or [each for each in (new,) if each]
        row, was = sequence(old.row), old.rows_site if staying else old.site
        sure = not old.is_off
        if staying and old.row:
            what = f"the row {show(row)} of `{old.name}` is gone"
            same_columns = len(staying[0].row) in (0, len(old.row))
            excused = self._left_the_spec(old, row) or self._specs.narrows(old.id)
            sure = sure and same_columns and not excused
        else:
            what = f"`{old.name}` is gone"
            if fate.taken_over_by and not new:
                what += ", and other tests keep only some of its checks"
        if staying and old.row and _has_unread_rows(staying[0]):
            what = f"the row {show(row)} of `{old.name}` may be gone: its rows are now worked out"
            sure = sure and self._suite.runs_fewer_rows(old, staying[0])
        elif self._suite.became_a_copy(fate):
            what += "; what stands in its place is a copy of another"
        elif new:
            instead = show(sequence(new.row)) if new.row else f"`{new.name}`"
            what += f"; {instead} tries other values"
            # Test data gets edited for many reasons. A criterion that stands still gives none.
            sure = sure and bool(self._specs.successors_of(old.id))
        elif not self._specs.successors_of(old.id) and self._suite.may_be_rewritten(old):
            what, sure = f"{what}; new tests of the same code may stand for it", False
        elif all(loss.effect < Effect.WEAKER for loss in fate.losses) and old.checks:
            sure = False
        edit = self._edit(fate, was, staying[0].rows_site if staying else None, sure, row.key.hex())
        return deleted(edit, what)

    def _lost(self, fate: CaseFate, new: Case, loss: Loss) -> Finding | None:
        unclear = loss.effect in (Effect.CHANGED, Effect.DOUBTFUL)
        if unclear and self._specs.rewordings_of(fate.old.id):
            return None
        site, key = loss.new.site if loss.new else new.site, loss.old.condition.subject.key
        edit = self._edit(fate, loss.old.site, site, self._is_sure(fate, new, loss), key.hex())
        rule = expectation_changed if loss.effect is Effect.CHANGED else assertion_weakened
        return rule(edit, describe_loss(loss, new))

    def _is_sure(self, fate: CaseFate, new: Case, loss: Loss) -> bool:
        old, was = fate.old, loss.old.condition
        linked = bool(self._specs.successors_of(old.id))
        held = linked and not self._specs.rewordings_of(old.id)
        return loss.effect >= (Effect.SWAPPED if held else Effect.WEAKER) and not (
            old.is_off
            or self._left_the_spec(old, was.expected)
            or (not linked and _has_stand_in(fate, new, loss))
            or (old.row and was.guards)  # this row may never have taken the branch
        )

    def _edit(
        self, fate: CaseFate, was: Site, now: Site | None, sure: bool = True, detail: str = ""
    ) -> SuiteEdit:
        criteria: Sequence[Criterion] = list(
            filter(None, self._specs.successors_of(fate.old.id).values())
        )
        return SuiteEdit(
            test=(fate.new or fate.old).id,
            before=at_base(quote(self._change.before, *was)),
            after=quote(self._change.after, *now) if now else Place(fate.old.file, 0),
            criterion=max(criteria, key=lambda each: each.security, default=None),
            sure=sure,
            detail=detail,
        )


def _has_unread_rows(case: Case) -> bool:
    """Whether they come from a file, from the project or from a hook."""
    terms = walk(*case.row or (check.condition.subject for check in case.checks))
    return any(each.op == ("each" if case.row else "fixture") for each in terms)


def _has_stand_in(fate: CaseFate, new: Case, loss: Loss) -> bool:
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
