"""From a criterion's words to what must be observed."""

import re

from specgate_analyzers.specs.model import Criterion
from specgate_analyzers.specs.outcomes.model import Expected, Outcome


def read_outcome(criterion: Criterion) -> Outcome:
    result = criterion.result or criterion.text
    values = [
        Expected("text", f'"{text}"', (text,))
        for text in re.findall(r'"([^"]+)"', result)
        if text not in criterion.trigger
    ]
    for code in re.findall(r"\b(?:status|HTTP) ([1-5]\d\d)\b", result):
        values.append(Expected("status", f"status {code}", (int(code),)))
    for name in re.findall(r"\braises? (?:an? )?`?([A-Z]\w+)", result):
        values.append(Expected("exception", name, (name,)))
    for number in re.findall(r"\bof (\d+)\b", result):
        values.append(Expected("number", number, (int(number),)))
    return Outcome(tuple(values), vague=criterion.open_question)
