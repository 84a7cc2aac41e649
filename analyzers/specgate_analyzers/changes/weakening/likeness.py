"""Ways to know an old condition again in a new one, from the surest to the loosest.

Each gives what the change did to the condition, or None if the two are not alike in that way.
"""

from dataclasses import replace

from specgate_analyzers.changes.weakening import subjects
from specgate_analyzers.changes.weakening.implication import Effect, effect, strength
from specgate_analyzers.changes.weakening.project_names import ProjectNames
from specgate_analyzers.suite.conditions import Condition, conditions
from specgate_analyzers.suite.terms import (
    CONTAINERS,
    Term,
    const,
    is_literal,
    truth,
    value_of,
    walk,
)


def is_whole(condition: Condition) -> bool:
    """Whether it compares several values at once."""
    composite = condition.expected.op in (*CONTAINERS, "call", "fixture")
    return condition.relation in ("equals", "called") and composite


class Likeness:
    def __init__(self, names: ProjectNames) -> None:
        self._names = names

    def follows(self, old: Condition, new: Condition) -> bool:
        """Whether a check of a related value leaves no need for the old one."""
        emptied = _emptied(old) if old.subject != new.subject else None
        if emptied and emptied in (_emptied(new), _falsified(old, new)):
            return True
        if old.relation == "truthy" and old.subject.op == "or":
            choices = (list(conditions(each)) for each in old.subject.args)
            return any(len(c) == 1 and self.same_subject(c[0], new) is Effect.KEPT for c in choices)
        parts = filter(None, (subjects.projected(new, old.subject), *subjects.consequences(new)))
        if any(self.same_subject(old, part) is Effect.KEPT for part in parts):
            return True
        return bool(strength(new)) and subjects.is_presupposed(old, new.subject)

    def same_subject(self, old: Condition, new: Condition) -> Effect | None:
        if new.expected == old.subject and new.relation in ("equals", "differs"):
            new = replace(new, subject=new.expected, expected=new.subject)
        return self._effect(old, new) if old.subject == new.subject else None

    def same_or_whole(self, old: Condition, new: Condition) -> Effect | None:
        return self.same_subject(old, subjects.projected(new, old.subject) or new)

    def same_outline(self, old: Condition, new: Condition) -> Effect | None:
        alike = subjects.outline(old.subject) == subjects.outline(new.subject)
        if not alike or self.blurred(old, new) is Effect.WEAKER:
            return None
        worked_out = not is_literal(old.expected) and old.expected.op not in ("ref", *CONTAINERS)
        rebuilt = old.subject != new.subject and worked_out
        if rebuilt and subjects.outline(old.expected) == subjects.outline(new.expected):
            new = replace(new, expected=old.expected)
        return self._effect(old, new)

    def blurred(self, old: Condition, new: Condition) -> Effect | None:
        if subjects.blurs(old.subject, new.subject):
            sharper = strength(old) <= 1 < strength(new)
            return Effect.KEPT if sharper else Effect.WEAKER
        if old.subject.op == "call" and old.subject.args == (new.subject,):
            return None if self._names.code_changed else Effect.WEAKER  # it may be a property now
        if _searches_more(old, new):
            return Effect.WEAKER
        if old.subject.calls("type") and new.relation == "type":
            return None  # linters ask for `isinstance`, though it takes subclasses too
        only_its_holder = new.relation in ("truthy", "differs", "type") and subjects.way_between(
            old.subject, new.subject
        )
        return Effect.WEAKER if only_its_holder else None

    def same_expectation(self, old: Condition, new: Condition) -> Effect | None:
        if strength(new) < strength(old) or self.blurred(old, new) is Effect.WEAKER:
            return None
        if _may_be_chance(old, new) and self._is_another_thing(old, new):
            return None
        if old.relation == new.relation and old.expected == new.expected:
            return self._effect(old, new)
        if (old.relation, new.relation, old.expected) == ("type", "raises", new.expected):
            return Effect.KEPT
        narrowed = subjects.way_between(new.subject, old.subject) and is_whole(old)
        inside = old.relation in ("equals", "contains") and is_whole(new) and not narrowed
        return Effect.KEPT if inside and old.expected in walk(new.expected) else None

    def rewritten(self, old: Condition, new: Condition) -> Effect | None:
        """Another check, as strong, in its place. Only a reader can say if it asks as much."""
        if old.relation == new.relation == "raises" and old.expected != new.expected:
            return self._effect(old, new)
        if old.subject.calls("type") and new.expected.args == (old.expected,):
            return Effect.DOUBTFUL
        if strength(new) < max(strength(old), 1):
            return None
        swapped = strength(old) == 3 and self._is_another_thing(old, new)
        return Effect.SWAPPED if swapped else Effect.DOUBTFUL

    def _is_another_thing(self, old: Condition, new: Condition) -> bool:
        first, second = old.subject, new.subject
        nested = subjects.way_between(first, second) or subjects.way_between(second, first)
        names = subjects.focus(first), subjects.focus(second)
        return not nested and not is_whole(new) and self._names.are_distinct(*names)

    def _effect(self, old: Condition, new: Condition) -> Effect:
        return effect(old, new, self._names.ancestors)


def _may_be_chance(old: Condition, new: Condition) -> bool:
    """Many unrelated values are 0, None or empty, raise the same, or are fields of one object."""
    plain = is_literal(old.expected) and (not truth(old.expected) or value_of(old.expected) == 1)
    siblings = old.subject.op == "attr" and old.subject.args == new.subject.args
    return plain or siblings or old.relation == "raises"


def _searches_more(old: Condition, new: Condition) -> bool:
    """A text was looked for in one entry, and now anywhere in the printed whole."""
    printed = new.subject.positional if new.subject.calls("str", "repr") else ()
    in_entry = old.relation == new.relation == "contains" and old.subject.op == "item"
    return in_entry and any(subjects.way_between(old.subject, each) for each in printed)


def _emptied(condition: Condition) -> Term | None:
    """The value that a condition holds to be empty."""
    subject, expected = condition.subject, condition.expected
    if condition.relation != "equals":
        return None
    if subject.calls("len") and subject.positional and expected == const(0):
        return subject.positional[0]
    return None if expected.args or expected.op not in CONTAINERS else subject


def _falsified(old: Condition, new: Condition) -> Term | None:
    """`not items` is the usual way to write `len(items) == 0`."""
    return new.subject if new.relation == "falsy" and old.subject.calls("len") else None
