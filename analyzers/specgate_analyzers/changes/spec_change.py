"""The specs before and after a change, and which criterion became which."""

import re
from collections.abc import Callable, Hashable, Sequence
from contextlib import suppress
from dataclasses import replace
from difflib import SequenceMatcher
from functools import cached_property

from specgate_analyzers.changes.change import Change, is_compared_spec
from specgate_analyzers.changes.pairs import pair_by
from specgate_analyzers.core.errors import InputError
from specgate_analyzers.core.records import function_id
from specgate_analyzers.core.settings import Settings
from specgate_analyzers.core.settings_file import SETTINGS_FILE, read_settings
from specgate_analyzers.links.linker import link_tests
from specgate_analyzers.python.sources import SourceTree
from specgate_analyzers.specs.dialects.dialect import Dialect
from specgate_analyzers.specs.gating import named_ids
from specgate_analyzers.specs.loading import load_specs
from specgate_analyzers.specs.model import Criterion, Feature, Specs, criteria_of

Linked = dict[str, list[Criterion]]  # by test function


def wording(criterion: Criterion) -> str:
    """Its text without what a copy edit changes: case, spacing, full stops, quotes and tags."""
    text = re.sub(r"(?i)\[(security|p\d)\]|[`\"'*]|[.,;:](?!\w)", " ", criterion.text)
    rows = (cell for row in criterion.examples for _, cell in row)
    return " ".join([*text.lower().split(), *rows])


# Ways to know a criterion again, from the surest to the loosest.
_KEYS: tuple[Callable[[Criterion], Hashable], ...] = (
    lambda each: (each.key, wording(each)),
    lambda each: (each.feature, wording(each)),
    wording,
    # An ID that is only a position moves to the next criterion, so the words count first.
    lambda each: each.key if _has_own_id(each) else id(each),
    lambda each: (each.feature, each.trigger) if each.trigger else id(each),
    lambda each: each.key,
)


class SpecChange:
    def __init__(
        self, change: Change, settings: Settings, dialects: Sequence[Dialect] = ()
    ) -> None:
        """`settings` are those of this run, with its options."""
        self._change, self._dialects = change, dialects
        self.settings_after = read_settings(change.after.root)
        self.base_problem = ""
        try:
            self.settings_before = read_settings(change.before.root)
        except InputError as error:
            # The change may be the one that mends them, so this cannot be a refusal.
            self.settings_before, self.base_problem = Settings(), str(error)
        self._asked = settings.paths if settings.paths != self.settings_after.paths else ()
        self.touched = any(is_compared_spec(f) or f == SETTINGS_FILE for f in change.files)

    @cached_property
    def before(self) -> tuple[Feature, ...]:
        return self._features(self._change.before, self.settings_before)

    @cached_property
    def after(self) -> tuple[Feature, ...]:
        return self._features(self._change.after, self.settings_after)

    @cached_property
    def links_before(self) -> Linked:
        return _linked(self._change.before, self.before, self.settings_before)

    @cached_property
    def links_after(self) -> Linked:
        return _linked(self._change.after, self.after, self.settings_after)

    @cached_property
    def successors(self) -> dict[Criterion, Criterion | None]:
        olds, news = criteria_of(self.before), criteria_of(self.after)
        pairs: dict[Criterion, Criterion] = {}

        def free() -> list[Criterion]:
            taken = set(pairs.values())
            return [each for each in news if each not in taken]

        for key in _KEYS:
            pair_by(key, olds, free(), pairs)
        left = free()
        for old in (each for each in olds if each not in pairs):
            if new := next((each for each in left if _is_reworded(old, each)), None):
                pairs[old] = new
                left.remove(new)
        return {old: pairs.get(old) for old in olds}

    def successors_of(self, test: str) -> dict[Criterion, Criterion | None]:
        """What became of the criteria that a test was linked to at the base."""
        return {old: self.successors[old] for old in self.links_before.get(test, ())}

    def rewordings_of(self, test: str) -> list[tuple[str, str]]:
        """The words of each such criterion that changed; none after, if it is gone."""
        pairs = self._edited_criteria(test).items()
        texts = ((wording(old), wording(new) if new else "") for old, new in pairs)
        return [(was, now) for was, now in texts if was != now]

    def retires(self, test: str) -> bool:
        """Whether the spec itself removed or deferred all of a test's criteria."""
        news = self._edited_criteria(test).values()
        return bool(news) and all(new is None or self._is_deferred_in_spec(new) for new in news)

    def narrows(self, test: str) -> bool:
        """Whether one of a test's criteria names fewer occasions than it did."""
        pairs = self._edited_criteria(test).items()
        return any(new and {*new.trigger.split()} < {*old.trigger.split()} for old, new in pairs)

    def _edited_criteria(self, test: str) -> dict[Criterion, Criterion | None]:
        """Empty if the change touches no spec, which saves reading the base's."""
        return self.successors_of(test) if self.touched else {}

    def _is_deferred_in_spec(self, criterion: Criterion) -> bool:
        feature = next(each for each in self.after if each.name == criterion.feature)
        by_setting = named_ids(feature, self.settings_after.deferred)
        return criterion.deferred and not criterion.elsewhere and criterion.id not in by_setting

    def _features(self, tree: SourceTree, settings: Settings) -> tuple[Feature, ...]:
        found: dict[str, Feature] = {}
        paths = self._asked or settings.paths
        # A path that is not there, at the base above all, must not hide the others.
        for group in (paths, *([path] for path in paths)):
            with suppress(InputError):
                specs = load_specs(
                    tree, replace(settings, paths=tuple(group)), dialects=self._dialects
                )
                found = {feature.spec: feature for feature in specs.features} | found
                if group is paths:
                    break
        return tuple(found.values())


def _has_own_id(criterion: Criterion) -> bool:
    return not re.fullmatch(r"[\d.]+|E\d+|T\d+\.\d+", criterion.id)


def _is_reworded(old: Criterion, new: Criterion) -> bool:
    if old.feature != new.feature:
        return False
    likeness = SequenceMatcher(None, wording(old).split(), wording(new).split())
    return likeness.quick_ratio() > 0.75 and likeness.ratio() > 0.75


def _linked(tree: SourceTree, features: tuple[Feature, ...], settings: Settings) -> Linked:
    known = {criterion.key: criterion for criterion in criteria_of(features)}
    linked: Linked = {}
    if not known:
        return linked
    for link in link_tests(tree, Specs(features), (), settings).links:
        criteria = linked.setdefault(function_id(link.test), [])
        if (criterion := known.get(link.criterion)) and criterion not in criteria:
            criteria.append(criterion)
    return linked
