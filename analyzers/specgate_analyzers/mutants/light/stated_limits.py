"""The limits that a trigger states: "more than 20", "eight or fewer", "between 1 and 5"."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

_SMALL = """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen
fifteen sixteen seventeen eighteen nineteen twenty"""
_TENS = "thirty forty fifty sixty seventy eighty ninety hundred"
_NUMBER_WORDS = {
    **{word: at for at, word in enumerate(_SMALL.split())},
    **{word: 30 + 10 * at for at, word in enumerate(_TENS.split())},
}
_NUMBER = (
    r"[`$€£]?(?<![\w.-])(-?\d+(?:[,_]\d{3})*(?:\.\d+)?(?![\d-]|\.\d)"
    rf"|(?:{'|'.join(_NUMBER_WORDS)})\b(?![- ](?:hundred|thousand)|-))`?"
)
_MORE = "more|greater|longer|larger|bigger|higher|older|heavier|later|faster|further|above|over"
_LESS = "less|fewer|shorter|smaller|lower|younger|lighter|earlier|slower|below|under|negative"
_NOUNS = r"(?:[^\s,;.]+ ){0,2}?"
_THEN_NUMBER = rf" ?(?:(?:the|a|an|its|of|is|limit|maximum|minimum|max|cap|than) ){{0,5}}{_NUMBER}"
_NUMBER_OR = rf"{_NUMBER}\S* {_NOUNS}(?:or|and)"
# Each form, with the direction in which its values lie and whether the number is one of them.
_FORMS = (
    (rf"(?:(?:{_MORE}) than or equal to|at least|>=|≥|reach(?:es|ed)?){_THEN_NUMBER}", 1, True),
    (rf"(?:(?:{_LESS}) than or equal to|at most|up to|within|<=|≤){_THEN_NUMBER}", -1, True),
    (rf"{_NUMBER_OR} (?:{_MORE}|up)\b(?! than)", 1, True),
    (rf"{_NUMBER_OR} (?:{_LESS})\b(?! than)", -1, True),
    (rf"\b(?:(?:{_MORE}) {_NOUNS}than|over|above|beyond|exceed\w*){_THEN_NUMBER}", 1, False),
    (rf"(?<!-)>{_THEN_NUMBER}", 1, False),
    (rf"(?:\b(?:(?:{_LESS}) {_NOUNS}than|under|below)|<){_THEN_NUMBER}", -1, False),
)
_RANGE = re.compile(
    rf"(?i)\b(?P<out>outside (?:of )?(?:the range )?(?:of |from )?)?(?(out)|(?:between|from) )"
    rf"{_NUMBER} ?(?:and|to|–|\.\.) ?{_NUMBER}"
)
_EXACTLY = re.compile(rf"(?i)(?:\b(exactly) )?{_NUMBER}(?(1)| times\b)")
_DENIAL = re.compile(r"(?i)(?:\b(?:no|not|never|without)|n't) (?:be |have |has |hold |contain )?$")


@dataclass(frozen=True)
class Limit:
    wording: str
    number: float
    direction: int  # 1 if the values that it names lie above, -1 if below, 0 for the number alone
    inclusive: bool

    def is_drawn_at(self, number: float, side: int) -> bool:
        """Whether code that draws its line on one side of a number can mean this limit."""
        own_side = -self.direction if self.inclusive else self.direction
        return number == self.number or number + side / 2 == self.number + own_side / 2


def stated_limits(trigger: str) -> Iterator[Limit]:
    taken: set[int] = set()
    for form, direction, inclusive in _FORMS:
        for found in re.finditer(form, trigger, re.IGNORECASE):
            if found.start(1) not in taken:
                taken.add(found.start(1))
                denial = _DENIAL.search(trigger[: found.start()])
                wording = trigger[denial.start() if denial else found.start() : found.end()]
                flip = -1 if denial else 1
                yield Limit(wording, _number(found[1]), direction * flip, inclusive != bool(denial))
    for found in _RANGE.finditer(trigger):
        low, high = found[2], found[3]
        if found["out"] or _DENIAL.search(trigger[: found.start()]):
            yield Limit(f"below {low}", _number(low), -1, False)
            yield Limit(f"above {high}", _number(high), 1, False)
        else:
            yield Limit(f"at least {low}", _number(low), 1, True)
            yield Limit(f"at most {high}", _number(high), -1, True)
    for found in _EXACTLY.finditer(trigger):
        if found.start(2) not in taken:
            yield Limit(found[0], _number(found[2]), 0, True)


def _number(text: str) -> float:
    word = _NUMBER_WORDS.get(text.lower())
    return float(text.replace(",", "")) if word is None else word
