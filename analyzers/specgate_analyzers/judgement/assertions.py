"""What a test asserted, taken apart into single values with the names that held them."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from specgate_analyzers.checks.model import Check, Fact, TestChecks, Value
from specgate_analyzers.language.stems import name_stems
from specgate_analyzers.python.relations import Relation

_CODE_NAMES = name_stems(
    "status code statuscode exit exitcode returncode retcode ret rc http codigo statut"
)
_WRAPPERS = frozenset({"value", "args", "kwargs"})  # they say nothing of what they hold
# Stands for a check that cannot be taken apart, such as `a or b` or a helper named in the settings.
_UNKNOWN = Fact("truthy", "", actual=Value("object"))
_HOLDS_VALUES: tuple[Relation, ...] = ("equals", "contains")


@dataclass(frozen=True, eq=False)
class Asserted:
    """An assertion on one value: a fact, or one item of the structure that a fact compares."""

    test: str
    check: Check
    fact: Fact
    relation: Relation
    value: Value
    actual: Value
    names: tuple[str, ...]  # the keys, attributes and functions that lead to it
    holder: str  # the key or attribute that holds it; none for what a call returned
    parent: Value | None = None  # the structure of which it is an item

    @property
    def nested(self) -> bool:
        return self.parent is not None

    @property
    def is_opaque(self) -> bool:
        return self.fact is _UNKNOWN

    @property
    def is_length(self) -> bool:
        return not self.nested and self.fact.outermost == "len"

    @property
    def is_code(self) -> bool:
        """Whether its name says that it is a status or an exit code."""
        named = any(name_stems(label) & _CODE_NAMES for label in self.labels)
        return named and not self.is_length and self.relation != "call-count"

    @property
    def labels(self) -> tuple[str, ...]:
        """Whatever the test calls it: its key, attribute or function, and its variables."""
        if self.nested:
            return self.names[-1:]
        return (*self.names[-1:], *self.fact.aliases)

    @property
    def number(self) -> float | None:
        scalar = self.value.scalar
        if isinstance(scalar, bool) or not isinstance(scalar, int | float):
            return None
        # Beyond the range of floats, no figure of a spec can be meant.
        return scalar if abs(scalar) < 1e300 else None

    @property
    def text(self) -> str | None:
        return self.value.scalar if isinstance(self.value.scalar, str) else None

    def is_called(self, field: str) -> bool:
        """`status` answers to `status_code`, and `retryAfter` to `Retry-After`."""
        wanted = name_stems(field)
        known = (name_stems(label) for label in self.labels)
        return any(words and (wanted <= words or words <= wanted) for words in known)

    def is_about(self, nouns: str) -> bool:
        return any(name_stems(label) & name_stems(nouns) for label in self.labels)


def _usable(checks: TestChecks) -> list[Check]:
    """What a fixture asserts while it sets up is a precondition, and no evidence."""
    return [each for each in checks.checks if each.strength != "void" and each.phase != "setup"]


def assertions_of(test: str, checks: TestChecks) -> list[Asserted]:
    assertions: list[Asserted] = []
    for check in _usable(checks):
        for fact in check.facts or [_UNKNOWN]:
            names = tuple(name for name in fact.path if _is_informative(name))
            holder = names[-1] if names and names[-1] in fact.fields else ""
            root = Asserted(
                test, check, fact, fact.relation, fact.expected, fact.actual, names, holder
            )
            assertions += _with_items(root)
    return assertions


def _is_informative(name: str) -> bool:
    return not name.lstrip("-").isdigit() and name not in _WRAPPERS


def _with_items(assertion: Asserted) -> Iterator[Asserted]:
    if assertion.relation == "equals" and assertion.value.kind == "unknown":
        # Such as a snapshot: the two were equal.
        assertion = replace(assertion, value=assertion.actual)
    if assertion.value.kind == "any":
        return
    yield assertion
    if assertion.relation not in _HOLDS_VALUES or "Enum" in assertion.value.types:
        return
    for key, item in assertion.value.items:
        named = _is_informative(key) and assertion.value.kind != "sequence"
        yield from _with_items(
            replace(
                assertion,
                relation="equals",
                value=item,
                actual=assertion.actual.item(key) if item.kind == "unknown" else item,
                names=(*assertion.names, key) if named else assertion.names,
                holder=key if named else assertion.holder,
                parent=assertion.value,
            )
        )
