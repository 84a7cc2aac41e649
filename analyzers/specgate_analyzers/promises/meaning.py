"""A criterion read once into typed promises and a trigger. The sensor sees no other prose."""

from collections.abc import Iterator
from dataclasses import dataclass

from specgate_analyzers.language.cues import CuedText
from specgate_analyzers.language.stems import content_stems
from specgate_analyzers.language.tokens import language_of
from specgate_analyzers.language.vocabulary import Language
from specgate_analyzers.promises.kinds import Kind, TypedPromise, noun_after, read_promise
from specgate_analyzers.promises.model import Outcome
from specgate_analyzers.promises.trigger import Stems, Trigger, read_trigger
from specgate_analyzers.specs.model import Criterion

_CONDITIONS = frozenset({"when", "whenever", "if", "while", "unless", "quando", "cuando", "wenn"})
_LEAST_ERROR = {"status": 400, "exit": 1}


@dataclass(frozen=True)
class Choice:
    """Stated alternatives, such as "title or author"."""

    wording: str
    options: tuple[Stems, ...]


@dataclass(frozen=True)
class Meaning:
    promises: tuple[TypedPromise, ...]
    trigger: Trigger
    result_stems: Stems
    choices: tuple[Choice, ...]
    refuses: bool  # the result is an error
    keeps_state: bool  # something must stay as it was
    asks_no_action: bool  # code that does nothing would meet it
    owners: Stems  # whose things it keeps apart: `company` for "a clerk of another company"

    @property
    def stems(self) -> Stems:
        return self.result_stems | self.trigger.stems

    def of_kind(self, *kinds: Kind) -> list[TypedPromise]:
        return [promise for promise in self.promises if not promise.kinds.isdisjoint(kinds)]


def read_meaning(criterion: Criterion, outcome: Outcome) -> Meaning:
    language = language_of(criterion.text)
    parts = [_without_condition(promise.text, language) for promise in outcome.promises]
    promises = tuple(read_promise(stated, language) for stated, _ in parts)
    condition = criterion.trigger or ", ".join(condition for _, condition in parts if condition)
    result = CuedText("; ".join(promise.text for promise in promises), language)
    whole = CuedText(f"{condition}; {result.text}", language)
    done = "; ".join(promise.text for promise in promises if "denial" not in promise.kinds)
    refuses = _refuses(CuedText(done, language), outcome)
    denies = bool(CuedText(criterion.result, language).where("not", "no", "without", "unchanged"))
    kinds = {kind for promise in promises for kind in promise.kinds}
    owners: list[str] = []
    # "The name is already taken by another user" is about a clash, and not about access.
    clashes = bool(whole.where("@clash"))
    if (refuses or "selection" in kinds or denies) and not clashes:
        owners += _other_owners(whole)
    if kinds & {"answer", "selection"}:
        owners += _own_owners(result)
    is_idle = not done or outcome.unchanged or outcome.no_raise or outcome.bare_success
    return Meaning(
        promises=promises,
        trigger=read_trigger(condition, language),
        result_stems=content_stems(result.text),
        choices=tuple(_choices(whole)),
        refuses=refuses,
        keeps_state=outcome.unchanged or "forbidden-write" in kinds,
        asks_no_action=is_idle and not refuses,
        owners=content_stems(" ".join(owners)),
    )


def _without_condition(text: str, language: Language | None) -> tuple[str, str]:
    """A promise, and the condition that it ends with."""
    for token in CuedText(text, language).tokens[1:]:
        if token.key in _CONDITIONS:
            return text[: token.start], text[token.end :]
    return text, ""


def _refuses(result: CuedText, outcome: Outcome) -> bool:
    for value in outcome.values:
        if value.negated:
            continue
        if value.kind == "exception":
            return True
        least = _LEAST_ERROR.get(value.kind)
        if least and any(isinstance(option, int) and option >= least for option in value.options):
            return True
    for at in result.where("@refusal"):
        denied = any(each.has("not", "no", "without", "contrast") for each in result.before(at, 3))
        if not (denied or _describes_a_noun(result, at)):
            return not outcome.no_raise
    return False


def _describes_a_noun(words: CuedText, at: int) -> bool:
    """As in "the rejected orders" and "failed jobs are listed", where nothing is being refused."""
    noun = noun_after(words, at)
    if not (words[at].key.endswith("ed") and noun) or words[at - 1].has("be"):
        return False
    return words[at - 1].has("article") or words[at + len(noun) + 1].has("be", "modal")


def _other_owners(words: CuedText) -> Iterator[str]:
    """As in "of another company" and "another user's"; but not "with a different body"."""
    for at in words.where("@other"):
        relates = at == 0 or any(
            each.has("of", "to", "by", "place") for each in words.before(at, 2)
        )
        for noun in noun_after(words, at)[:1]:
            possesses = noun.key.endswith("'s") or words[at + 2].key == "'"
            if relates or possesses:
                yield noun.text
            if possesses:
                yield "owner"


def _own_owners(words: CuedText) -> Iterator[str]:
    """As in "their own", "owned by the team" and "that rider's"."""
    for at, token in enumerate(words.tokens):
        if token.has("@own") and words[at + 1].has("by", "to"):
            noun = noun_after(words, at + 1)
            yield noun[-1].text if noun else "owner"
        elif token.has("@own"):
            yield words[at - 1].text if words[at - 1].key.endswith("'s") else "owner"
        elif token.key.endswith("'s") and words[at - 1].key in ("that", "this"):
            yield token.text


def _choices(words: CuedText) -> Iterator[Choice]:
    for at in words.where("or"):
        following = noun_after(words, at + words[at + 1].has("place", "by", "with", "for"))
        last = at - 2 if words[at - 1].key == "," else at - 1
        first = last
        while words[first - 1].key == ",":
            first -= 2
        tokens = [*(words[each] for each in range(first, last + 1, 2)), *following[:1]]
        options = tuple(content_stems(token.text) for token in tokens)
        if following and all(options) and not any(token.numbers for token in tokens):
            yield Choice(words.text[words[first].start : following[0].end], options)
