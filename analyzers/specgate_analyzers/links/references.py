"""What a test's name or prose refers to, before we know whether any criterion answers to it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from specgate_analyzers.language.words import name_parts
from specgate_analyzers.links.catalog import Catalog
from specgate_analyzers.links.notes import Note
from specgate_analyzers.specs.ids import Key, Mention, find_mentions, key_of
from specgate_analyzers.specs.names import STORY_NUMBER

_CUES = (
    r"req(?:uirement|uisito|uerimiento)?s?|exigences?|anforderung(?:en)?|criteri(?:on|a|os?)"
    r"|crit[èé]r(?:es?|ios?)|acs?|validates|covers|verifies|proves|specs?|需求|要件|요구사항"
)
_CUE = re.compile(rf"(?i)(?<![a-z])(?:{_CUES})(?:\(s\))?[\s*_:：.#(\[-]{{0,40}}$")
_CUE_LINE = re.compile(rf"(?im)(?<![a-z])(?:{_CUES})(?: \w{{1,12}})?[*_ ]{{0,4}}:[*_ ]{{0,4}}$")
_BETWEEN = re.compile(r"(?: ?\([^()]{0,80}\))?(?:[\s,;/&+#]|\band\b|\be\b|\by\b|\bet\b|\bund\b)*")
_LINE_START = re.compile(r"\n[\s#*-]{0,40}$")
_SPELT_OUT = re.compile(
    r"(?i)acceptance (?:scenarios?|criteri(?:on|a)) #?"
    r"(?P<numbers>\d{1,2}(?:(?:,? and |, |-)\d{1,2}){0,9})(?![\d.]?\d)"
)
# spec-kit's features are cited by their numbers: "009 FR-001", "FR-008 of 005".
_NUMBER_BEFORE = re.compile(r"(?<![\w.-])(0\d\d(?:-[\w-]{1,60})?)(?:'s)?[ /]$")
_NUMBER_AFTER = re.compile(r" (?:of|in|from) (?:spec |feature )?(0\d\d(?:-[\w-]{1,60})?)\b")
_DISCLAIMER = re.compile(
    r"(?i)\b(?:todo|fixme|(?:not|n't|never) (?:yet )?(?:cover|test|implement|verif|prov)\w*"
    r"|(?:covered|tested|verified) (?:elsewhere|separately)|out of scope)\b"
)
_CONTRAST = re.compile(r"(?i)\b(?:unlike|see also|cf\.|not|except|than|instead of)[ :]{1,2}$")
_SENTENCE = re.compile(r"(?:[^.;\n]|\.(?!\s)){1,500}")
_NUMBER_PREFIXES = frozenset({"req", "requirement", "requirements", "requisito", "criterion"})
# In the middle of a name, `as_2`, `a_1` and the Portuguese `e_3` are a small word and a figure.
_WORD_AND_FIGURE = re.compile(r"(?:[a-z]|as|ca)-[1-9]\d*")
_MAX_WORDS = 6


@dataclass(frozen=True)
class Reference:
    name: str
    key: Key
    offset: int = 0
    feature: str = ""
    story: int | None = None  # the one named just before it, for `AC2`


def in_prose(note: Note, catalog: Catalog) -> Iterator[Reference]:
    text = _SPELT_OUT.sub(_abbreviated, _SENTENCE.sub(_without_disclaimer, note.text))
    cue_line = _CUE_LINE.search(text)
    story, scanned, set_aside = None, 0, False
    last: tuple[Mention, str] | None = None  # the one before, with its feature
    mentions = find_mentions(
        text, note.file, note.line, lambda name: catalog.may_know(key_of(name)), catalog.keys
    )
    for mention in mentions:
        start, key = mention.start, key_of(mention.id)
        for named in STORY_NUMBER.finditer(text, scanned, start):
            story = int(named[1])
        scanned = start
        before = text[max(0, start - 80) : start]
        in_list = last and (last[0].end >= start or _BETWEEN.fullmatch(text, last[0].end, start))
        set_aside = bool(_CONTRAST.search(before) or (in_list and set_aside))
        numbered = _NUMBER_BEFORE.search(before) or _NUMBER_AFTER.match(text, mention.end)
        offered = (
            mention.feature,
            numbered[1] if numbered else "",
            last[1] if last and in_list else "",
        )
        feature = next((name for name in offered if name and catalog.feature_called(name)), "")
        if mention.id[0].isdigit():
            listed = cue_line and cue_line.end() <= start and _LINE_START.search(before)
            goes_on = in_list and last and last[0].id[0].isdigit()
            cued = feature or goes_on or listed or _CUE.search(before + mention.feature)
            if "." not in mention.id or not cued:
                last = None
                continue
        elif _is_plain_word(mention.id, key):
            last = None
            continue
        last = mention, feature
        if not set_aside:
            yield Reference(mention.id, _with_short_cue(key), start, feature, story)


def in_name(name: str, catalog: Catalog) -> Iterator[Reference]:
    """Runs of whole words, the longest first: `test_fr_003a_x`, `TestAC01`, `test_us2_as1`."""
    words = name_parts(re.sub("(?i)e2e", "", name)) if any(map(str.isdigit, name)) else []
    start = 0
    while start < len(words):
        for end in range(min(len(words), start + _MAX_WORDS), start, -1):
            if words[start][0].isdigit() or words[end - 1].isalpha():
                continue
            written = "-".join(words[start:end])
            key = _with_short_cue(key_of(written))
            is_prose = start > 1 and _WORD_AND_FIGURE.fullmatch(written)
            if key[:1] != ("us",) and catalog.may_know(key) and not is_prose:
                yield Reference(written.upper(), key)
                start = end - 1
                break
        start += 1


def _abbreviated(words: re.Match[str]) -> str:
    """ "Acceptance Scenarios 1 and 4" as `AS1/4`. Blanks keep the offsets."""
    return ("AS" + re.sub(r",? and |, ", "/", words["numbers"])).rjust(len(words[0]))


def _without_disclaimer(sentence: re.Match[str]) -> str:
    """ "AC-3 is not covered here" claims nothing. Blanks keep the offsets."""
    found = _DISCLAIMER.search(sentence[0])
    # In lower case, "todo" is what many projects are about.
    disclaims = found is not None and found[0] not in ("todo", "Todo")
    return " " * len(sentence[0]) if disclaims else sentence[0]


def _is_plain_word(name: str, key: Key) -> bool:
    """`e1` and `m2` are variables, and a story alone only says where `AC2` belongs."""
    return key[0] == "us" or (len(str(key[0])) == 1 and name[0].islower())


def _with_short_cue(key: Key) -> Key:
    """`requirement_1_2` is spelt as `req_1_2`, which stands for 1.2."""
    is_position = len(key) == 3 and key[0] in _NUMBER_PREFIXES and isinstance(key[2], int)
    return ("req", *key[1:]) if is_position else key
