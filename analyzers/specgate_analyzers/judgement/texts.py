"""Whether an asserted text is the text that the spec gives."""

import re
from collections.abc import Iterator, Sequence

from specgate_analyzers.judgement.assertions import Asserted
from specgate_analyzers.promises.model import Expected
from specgate_analyzers.promises.templates import fixed_parts

_IGNORES_CASE = frozenset({"lower", "upper", "casefold"})
_PATTERN_PIECE = re.compile(
    r"""\\(?P<escaped>[^A-Za-z0-9])(?![*?{]) | (?P<anchor>\(\?[a-zA-Z]+\)|\\[bAZz]|[$^()])
    | (?P<space>\\s[+*]?) | (?:\\.|\[[^]]{0,80}\]|.(?=[*+?{]))(?:[*+?]|\{[0-9,]*\})*
    | (?P<plain>.)""",
    re.VERBOSE | re.DOTALL,
)
_FIGURE = re.compile(
    r"(?<![\w.,-])-?[0-9]{1,30}(?:,[0-9]{3})*(?:\.[0-9]{1,30})?(?![0-9]|[.,:-][0-9])"
)
_ENOUGH_CONTEXT = 4  # words; with fewer, "partly paid" would pass for "paid"
TEXT_RELATIONS = ("equals", "contains", "starts", "ends", "matches")


def share_asserted(wanted: str, assertion: Asserted, expected: Expected) -> float:
    """How much of the spec's text is asserted: 1 for all of it, 0 for none or for another."""
    if "Enum" in assertion.value.types and _is_member(wanted, assertion):
        return 1
    if assertion.text is None or assertion.relation not in TEXT_RELATIONS:
        return 0
    asserted, actual = assertion.text, assertion.actual.scalar
    if _IGNORES_CASE & assertion.fact.functions or asserted.startswith("(?i)"):
        wanted, asserted = wanted.casefold(), asserted.casefold()
        actual = actual.casefold() if isinstance(actual, str) else actual
    parts = [part for part in map(_plain, fixed_parts(wanted)) if part] or [wanted]
    whole = asserted if assertion.relation == "equals" else actual
    if (
        expected.anchor
        and len(parts) == 1
        and (assertion.relation == "equals" or parts[0] in asserted)
    ):
        known = _plain(whole if isinstance(whole, str) else asserted)
        return (
            known.startswith(parts[0]) if expected.anchor == "starts" else known.endswith(parts[0])
        )
    denial = rf"(?i:\b(?:not|never)) {re.escape(parts[0])}"  # "not paid" does not say "paid"
    if isinstance(whole, str) and not _in_order(parts, re.sub(denial, "", _plain(whole))):
        return 0
    if assertion.relation != "matches":
        return _share(parts, [asserted], expected.partial)
    choices = re.split(r"(?<!\\)\|", asserted)
    return min(_share(parts, _literal_runs(choice), expected.partial) for choice in choices)


def mentions(text: str, wanted: str) -> bool:
    return _in_order([_plain(part).casefold() for part in fixed_parts(wanted)], text.casefold())


def figures_in(assertion: Asserted) -> Iterator[float]:
    """The numbers that stand by themselves in an asserted text."""
    if assertion.text and assertion.relation in TEXT_RELATIONS:
        runs = (
            _literal_runs(assertion.text) if assertion.relation == "matches" else [assertion.text]
        )
        for figure in _FIGURE.findall(" ".join(runs)):
            yield float(figure.replace(",", ""))


def _share(parts: list[str], runs: list[str], partial: bool) -> float:
    joined = " ".join(" ".join(runs).split())
    if _in_order(parts, joined):
        whole = partial or len(parts) > 1 or _stands_apart(parts[0], joined)
        return 1 if whole else 0
    runs = [run for run in map(_plain, runs) if run]
    filled = sum(len(part) for part in parts if len(parts) > 1 and _in_order([part], joined))
    inside = sum(map(len, runs)) if all(any(run in part for part in parts) for run in runs) else 0
    return max(filled, inside) / sum(map(len, parts))


def _plain(text: str) -> str:
    """A spec wraps its lines, and often puts the sentence's full stop inside the quotes."""
    return " ".join(text.split()).removesuffix(".")


def _in_order(parts: Sequence[str], text: str) -> bool:
    position = 0
    for part in filter(None, parts):
        # A word is not found inside another: "active" is not in "inactive".
        start = r"(?<![A-Za-z0-9_])" if part[0].isascii() and part[0].isalnum() else ""
        end = r"(?![A-Za-z0-9_])" if part[-1].isascii() and part[-1].isalnum() else ""
        found = re.compile(start + re.escape(part) + end).search(text, position)
        if not found:
            return False
        position = found.end()
    return True


def _stands_apart(wanted: str, text: str) -> bool:
    before, _, after = text.partition(wanted)
    runs_on = re.search(r"\w[ -]$", before[-2:]) or re.match(r"[ -][\w(]", after)
    return not runs_on or len(f"{before} {after}".split()) >= _ENOUGH_CONTEXT


def _literal_runs(pattern: str) -> list[str]:
    """The plain stretches of a regular expression."""
    runs = [""]
    for piece in _PATTERN_PIECE.finditer(pattern):
        if literal := piece["escaped"] or piece["plain"] or (piece["space"] and " "):
            runs[-1] += literal
        elif not piece["anchor"]:
            runs.append("")
    return runs


def _is_member(wanted: str, assertion: Asserted) -> bool:
    name = assertion.value.item("name").scalar
    spelt = re.sub(r"[ -]", "_", wanted).casefold()
    return assertion.relation == "equals" and isinstance(name, str) and name.casefold() == spelt
