"""The limits that a text states: "more than 20", "eight or fewer", "between 1 and 5"."""

from collections.abc import Iterator
from dataclasses import dataclass

from specgate_analyzers.language.cues import CuedText
from specgate_analyzers.language.tokens import Token
from specgate_analyzers.language.vocabulary import Language

_SECONDS = {"second": 1, "minute": 60, "hour": 3600, "day": 86400, "week": 604800}
_BETWEEN_BOUND_AND_NUMBER = ("article", "of", "be", "money", "@limit")
_LONGEST_LEAD = 6


@dataclass(frozen=True)
class Limit:
    wording: str
    number: float
    direction: int  # 1 if the values that it names lie above, -1 if below, 0 for the number alone
    inclusive: bool
    in_range: bool = False
    unit_seconds: int = 0  # of a time: 3600 for hours

    @property
    def divides(self) -> bool:
        """Whether, in a result, it says which input is meant: "reject more than 5", "1 to 5"."""
        return self.in_range or not self.inclusive

    def is_drawn_at(self, number: float, side: int) -> bool:
        """Whether code that draws its line on one side of a number can mean this limit."""
        own_side = -self.direction if self.inclusive else self.direction
        return number == self.number or number + side / 2 == self.number + own_side / 2


def read_limits(text: str, language: Language | None) -> tuple[Limit, ...]:
    words = CuedText(text.replace("`", ""), language)
    limits: list[Limit] = []
    taken = -1
    for at, token in enumerate(words.tokens):
        if not token.numbers or at == taken:
            continue
        if ends := list(_range(words, at)):
            limits += ends
            taken = at + 2
        elif limit := _bound_before(words, at) or _bound_after(words, at) or _exact(words, at):
            limits.append(limit)
    return tuple(limits)


def unit_seconds(unit: Token) -> int:
    return next((seconds for tag, seconds in _SECONDS.items() if unit.has(tag)), 0)


def _range(words: CuedText, at: int) -> Iterator[Limit]:
    joint, high = words[at + 1], words[at + 2]
    if not (high.numbers and (joint.has("and", "to") or joint.key in ("a", "bis"))):
        return
    outside = any(each.has("@outside") for each in words.before(at, 4))
    if not (outside or words[at - 1].has("@between")):
        return
    low = words[at]
    if outside or _denial(words, at - 1) is not None:
        yield Limit(f"below {low.text}", low.numbers[0], -1, False, in_range=True)
        yield Limit(f"above {high.text}", high.numbers[0], 1, False, in_range=True)
    else:
        yield Limit(f"at least {low.text}", low.numbers[0], 1, True, in_range=True)
        yield Limit(f"at most {high.text}", high.numbers[0], -1, True, in_range=True)


def _bound_before(words: CuedText, at: int) -> Limit | None:
    lead = at - 1
    while at - lead < _LONGEST_LEAD and words[lead].has(*_BETWEEN_BOUND_AND_NUMBER):
        lead -= 1
    or_equal = words[lead].has("or") and words[lead + 1].key.startswith("equal")
    if or_equal:
        lead -= 1
    if words[lead].key == "than":  # "more open seats than"
        comparatives = [i for i in range(lead - 3, lead) if words[i].has("@more", "@less")]
        lead = max(comparatives, default=lead)
    bound = words[lead]
    if bound.has("@more", "@less") and bound.key not in ("ao menos", "pelo menos", "au moins"):
        direction, inclusive = (1 if bound.has("@more") else -1), or_equal
    elif bound.has("at-least", "at-most", "@reach"):
        direction, inclusive = (-1 if bound.has("at-most") else 1), True
    else:
        return None
    denial = lead if bound.key.startswith("no ") and not inclusive else _denial(words, lead)
    if denial is not None:
        lead, direction, inclusive = denial, -direction, not inclusive
    return _limit(words, lead, at, at, direction, inclusive)


def _bound_after(words: CuedText, at: int) -> Limit | None:
    """As in "7 nights or more"."""
    for last in range(at + 1, at + 5):
        bound = words[last]
        if bound.numbers or bound.kind == "mark":
            break
        joined = bound.key.startswith("or ") or words[last - 1].has("or", "and")
        compares = bound.has("@than") or words[last + 1].has("@than")
        if joined and not compares and bound.has("@more", "@less", "@negative"):
            return _limit(words, at, at, last, 1 if bound.has("@more") else -1, True)
    return None


def _exact(words: CuedText, at: int) -> Limit | None:
    if words[at - 1].key == "exactly":
        return _limit(words, at - 1, at, at, 0, True)
    if words[at + 1].key == "times":
        return _limit(words, at, at, at + 1, 0, True)
    return None


def _denial(words: CuedText, at: int) -> int | None:
    """Where the "not" stands that turns a bound around."""
    before = (
        at - 2 if words[at - 1].has("be", "contain") and not words[at - 1].has("not") else at - 1
    )
    return before if words[before].has("not", "no", "without") else None


def _limit(
    words: CuedText, first: int, at: int, last: int, direction: int, inclusive: bool
) -> Limit:
    number, seconds = words[at].numbers[0], unit_seconds(words[at + 1])
    return Limit(words.quote(first, last), number, direction, inclusive, unit_seconds=seconds)
