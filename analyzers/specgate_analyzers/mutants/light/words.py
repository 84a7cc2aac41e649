"""The words of a criterion, in a form that can be compared with the names in code."""

import ast
import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache

from specgate_analyzers.judgement.model import Judgement
from specgate_analyzers.mutants.syntax import last_name, text_of

Words = frozenset[str]

_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[^\W\dA-Z_]+")
_ENDING = re.compile(r"(?<=\w{3})(?:ies|ied|ing|ed|es|(?<!s)s|e|y)$")
_FILLER = """
a an the of to in on at by for from with as and or is are be was been it its this that their has
have had not no when then given if shall must should will system service self cls get does do any
all each one new than more up out len str int list none true false return returns value data args
"""
_TRAILING_CONDITION = re.compile(r"(?i)\b(?:when|whenever|if|while)\b")
_SELECTS = re.compile(
    r"(?i)\b(?:(?:only|just|solely)(?! (?:once|one|after|if|when|the (?:first|last))\b)"
    r"|exclud\w+|omit\w*|filter\w*|matching|(?:that|which|whose \w+) (?:match|contain)\w*"
    r"|skip\w*|hid(?:e|es|den)|(?:leaves?|left) (?:\w+ ){0,3}out"
    r"|(?:not|never) (?:be )?(?:includ|list|show|appear|return|display|contain)\w*"
    r"|apenas|somente|s[oó]lo|únicamente|seulement|uniquement|nur|только)\b|[^\W지]만\b|だけ|のみ|[仅只]"
)
_LACKS = re.compile(
    r"(?i)\b(?:no|not|none|null|without|unknown|missing|absent|empty|blank|invalid|omit\w*"
    r"|non-?exist\w*|never|anonymous|un\w+ed)\b|n't"
)
_MISMATCHES = re.compile(r"(?i)\b(?:wrong|incorrect|mismatch\w*|differ\w*|another|else)\b")
_LISTS = re.compile(r"(?i)\b(?:list|return|show|display|give|find|count)s? (?:\S+ ){0,3}\w+s\b")
_ORDERS = re.compile(r"(?i)\b(?:sort\w*|order(?:ed)?|first|ascending|descending|revers\w+)\b")
_REFUSES = re.compile(r"(?i)\b(?:reject|refus|den[yi]|error|fail|rais|forbid|abort)\w*")
_LOGS = re.compile(r"(?i)\blog(?:s|ged|ger|ging)?\b(?! ?(?:in|out|on|off)\b)")
_DENIED_BEFORE = re.compile(
    r"(?i)(?:\b(?:no|not|non|never|without|omit\w*|lack\w*|neither|nor|unless|missing|default)|n't)"
    r"\W+(?:\w+\W+){0,2}$"
)
_DENIED_AFTER = re.compile(
    r"(?i)^\W*(?:\w+\W+){0,2}(?:not|false|off|none|null|unset|omitted|absent|missing|empty|blank"
    r"|disabled|left|default|no|isn't)\b"
)


@lru_cache(maxsize=8192)
def words(text: str) -> Words:
    """`lateFees` and "the late fee" give the same words."""
    found = (word.casefold() for word in _WORD.findall(text))
    return frozenset(_stem(word) for word in found if len(word) > 1 and word not in _FILLERS)


def spelling(name: str) -> str:
    """A pattern for a name as a spec or a command line may write it."""
    return "[-_ ]".join(map(re.escape, re.split(r"[-_]", name.strip("_"))))


def _stem(word: str) -> str:
    return re.sub(r"(\w)\1$", r"\1", _ENDING.sub("", word))


_FILLERS = frozenset(_FILLER.split())


def words_in(nodes: Iterable[ast.AST]) -> Words:
    """The words of the names and short texts among some nodes."""
    texts = (getattr(node, "arg", None) or text_of(node) or last_name(node) for node in nodes)
    return frozenset().union(*(words(text[:200]) for text in texts))


@dataclass(frozen=True)
class Wording:
    trigger: str
    result: str
    refuses: bool  # the result is an error
    selects: bool  # the result keeps some things and leaves out others
    lists: bool
    orders: bool
    logs: bool
    lacks: bool  # the trigger says that something is not there
    mismatches: bool  # or that it is the wrong one

    @classmethod
    def of(cls, judgement: Judgement) -> "Wording":
        trigger, result = judgement.criterion.trigger, judgement.criterion.result
        if not trigger:
            stated, *conditions = _TRAILING_CONDITION.split(result, maxsplit=1)
            trigger, result = "".join(conditions), stated
        values = [value for value in judgement.outcome.values if not value.negated]
        least_error = {"status": 400, "exit": 1}
        error_code = any(
            isinstance(option, int) and option >= least_error[value.kind]
            for value in values
            if value.kind in least_error
            for option in value.options
        )
        named_error = bool(_REFUSES.search(result)) and not judgement.outcome.no_raise
        return cls(
            trigger=trigger,
            result=result,
            refuses=error_code or named_error or any(each.kind == "exception" for each in values),
            selects=bool(_SELECTS.search(result)),
            lists=bool(_LISTS.search(result)),
            orders=bool(_ORDERS.search(result)),
            logs=bool(_LOGS.search(result)),
            lacks=bool(_LACKS.search(trigger)),
            mismatches=bool(_MISMATCHES.search(trigger)),
        )

    def names(self, name: str) -> bool:
        """Whether the trigger has every word of a name from the code."""
        return bool(words(name)) and words(name) <= words(self.trigger)

    def sets_apart(self, name: str) -> bool:
        """Whether the trigger singles a name out, as "by room" does and "a room is booked" not."""
        spelled = spelling(name)
        cue = rf"(?i)\b(?:with|by|(?<=ed )for) (?:\w+ ){{0,2}}`?{spelled}|`{spelled}`"
        return self.affirms(name) and bool(re.search(cue, self.trigger))

    def affirms(self, name: str) -> bool:
        """Whether the trigger names something, with no "without" or "is missing" near it."""
        mentions = [each for each in _WORD.finditer(self.trigger) if words(each[0]) & words(name)]
        return self.names(name) and not any(
            _DENIED_BEFORE.search(self.trigger[: each.start()])
            or _DENIED_AFTER.match(self.trigger[each.end() :])
            for each in mentions
        )
