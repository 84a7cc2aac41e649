"""What a criterion's GIVEN, WHEN or IF says: the things that it names, and how."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from specgate_analyzers.language.cues import CuedText
from specgate_analyzers.language.stems import content_stems
from specgate_analyzers.language.vocabulary import Language
from specgate_analyzers.promises.limits import Limit, read_limits

Stems = frozenset[str]

_OPTION = re.compile(
    r"""(?:(?<![\w-])--(?P<flag>\w[\w-]*)[= ]?|\b(?P<name>\w+)=)["']?(?P<value>\w[\w.]*)?"""
)
_DENIALS = ("no", "not", "without", "@lack")


@dataclass(frozen=True)
class TriggerTerm:
    """One word or quoted name of a trigger."""

    stems: Stems
    denied: bool  # "without a tag", "the tag is missing"
    singled_out: bool  # "by room", "with a room", "`room`"; but not "a room is booked"
    quoted: bool
    beside: frozenset[str]  # the words around it, among which its value may be


@dataclass(frozen=True)
class Trigger:
    text: str = ""
    stems: Stems = frozenset()
    terms: tuple[TriggerTerm, ...] = ()
    options: frozenset[Stems] = frozenset()  # those that it passes: `--dry-run`, `tag="x"`
    has_command: bool = False  # it quotes a whole command line
    limits: tuple[Limit, ...] = ()
    lacks: bool = False  # something is not there
    mismatches: bool = False  # something is the wrong one

    def names(self, name: Stems) -> bool:
        return bool(name) and name <= self.stems

    def affirms(self, name: Stems) -> bool:
        """Whether it names something, with no "without" or "is missing" near it."""
        return self.names(name) and not any(term.denied for term in self._terms_of(name))

    def singles_out(self, name: Stems) -> bool:
        return self.affirms(name) and any(term.singled_out for term in self._terms_of(name))

    def quotes(self, name: Stems) -> bool:
        return any(term.quoted and not term.denied for term in self.terms if term.stems == name)

    def gives_value(self, name: Stems, value: object) -> bool:
        return any(str(value).lower() in term.beside for term in self._terms_of(name))

    def _terms_of(self, name: Stems) -> Iterator[TriggerTerm]:
        return (term for term in self.terms if term.stems & name)


def read_trigger(text: str, language: Language | None) -> Trigger:
    words = CuedText(text, language)
    options = {content_stems(found["flag"] or found["name"]) for found in _OPTION.finditer(text)}
    terms = (_term(words, at) for at, token in enumerate(words.tokens) if token.kind != "mark")
    return Trigger(
        text=text,
        stems=content_stems(text),
        terms=tuple(term for term in terms if term.stems),
        options=frozenset(options),
        has_command=any(each.kind == "code" and " --" in each.text for each in words.tokens),
        limits=read_limits(text, language),
        lacks=bool(words.where(*_DENIALS)) or any(_is_undone(each.key) for each in words.tokens),
        mismatches=bool(words.where("@mismatch")),
    )


def _term(words: CuedText, at: int) -> TriggerTerm:
    token, before, after = words[at], words.before(at, 3), words.after(at, 3)
    denied_after = False
    for each in after:
        if each.has("and", "or", "with", "without") or each.key == ",":
            break
        denied_after = denied_after or each.has(*_DENIALS)
    own_values = (found["value"] or "" for found in _OPTION.finditer(token.text))
    beside = (each.text for each in (*before[:1], *after))
    is_sought = any(
        words[i].has("for") and words[i - 1].key.endswith("ed") for i in range(at - 3, at)
    )
    return TriggerTerm(
        stems=content_stems(token.text),
        denied=denied_after or any(each.has(*_DENIALS) for each in before),
        singled_out=token.kind == "code" or is_sought or any(e.has("with", "by") for e in before),
        quoted=token.kind == "code",
        beside=frozenset(each.lower() for each in (*beside, *own_values)),
    )


def _is_undone(word: str) -> bool:
    """Such as "unverified"."""
    return word.startswith("un") and word.endswith("ed")
