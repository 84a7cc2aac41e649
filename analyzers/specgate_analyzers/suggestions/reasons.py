"""Why a test was suggested, in words that let the user judge the guess."""

from collections.abc import Iterable
from heapq import nlargest

from specgate_analyzers.core.places import Place
from specgate_analyzers.language.words import split_words
from specgate_analyzers.promises.model import Expected, Outcome
from specgate_analyzers.specs.model import Criterion
from specgate_analyzers.suggestions.index import Index
from specgate_analyzers.suggestions.profiles import Assertion, Profile, Profiler
from specgate_analyzers.suggestions.words import stems_of, terms_in

_WORDS_SHOWN = 5
_SHORTEST_PHRASE = 6


def asserted_values(outcome: Outcome, profile: Profile) -> list[str]:
    """The spec's values that stand in an assertion. Only the gate can tell if they hold."""
    return [
        expected.wording
        for expected in outcome.values
        if any(_mentions(assertion, expected) for assertion in profile.assertions)
    ]


def likeliest_assertion(
    criterion: Criterion, outcome: Outcome, profile: Profile, index: Index
) -> Place | None:
    terms = set(terms_in(criterion.result or criterion.text))

    def likeness(assertion: Assertion) -> tuple[int, float, int]:
        values = sum(_mentions(assertion, expected) for expected in outcome.values)
        # Of equals the last: the earlier ones tend to check the setup.
        return values, _worth(terms & assertion.terms, index), assertion.place.line

    return max(profile.assertions, key=likeness).place if profile.assertions else None


def shared_words(criterion: Criterion, profile: Profile, index: Index) -> str:
    own = [terms for part, terms in profile.parts.items() if part != "reached"]
    worth = {
        word: rarity
        for word in split_words(f"{criterion.title} {criterion.text}")
        if (rarity := _worth({s for s in stems_of(word) if any(s in t for t in own)}, index))
    }
    once = {stems_of(word): word for word in reversed(worth)}
    rarest = nlargest(_WORDS_SHOWN, once.values(), key=worth.__getitem__)
    return f"words: {', '.join(word.lower() for word in worth if word in rarest)}" if worth else ""


def reached_code(criterion: Criterion, profile: Profile, index: Index, profiler: Profiler) -> str:
    terms = set(terms_in(f"{criterion.title} {criterion.text} {criterion.story}"))
    worth = {each: _worth(terms & profiler.terms_of(each), index) for each in profile.reached}
    nearest = max(worth, key=worth.__getitem__, default=None)
    return f"reaches `{nearest.name}` in {nearest.file}" if nearest and worth[nearest] else ""


def _worth(terms: Iterable[str], index: Index) -> float:
    return sum(map(index.rarity, sorted(terms)))


def _mentions(assertion: Assertion, expected: Expected) -> bool:
    if expected.kind == "field":
        return bool(expected.field) and set(terms_in(expected.field)) <= assertion.terms
    for option in (*expected.options, *expected.items):
        text = str(option).lower()
        if text in assertion.values:
            return True
        if expected.kind == "text" and any(_overlap(text, value) for value in assertion.values):
            return True
    return False


def _overlap(first: str, second: str) -> bool:
    short, long = sorted((first, second), key=len)
    return len(short) >= _SHORTEST_PHRASE and short in long
