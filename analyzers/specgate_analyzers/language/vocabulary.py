"""What a language's table says of a word, and which language a text is in."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import cache

from specgate_analyzers.language.tables import english, french, german, portuguese, spanish
from specgate_analyzers.language.words import fold

Tags = frozenset[str]
_SHORTEST_STEM, _LONGEST_STEM = 3, 14
# Specs in any language borrow these, so they say nothing of the language.
_KEYWORDS = frozenset({"when", "then", "shall", "must", "given", "and", "if", "while", "system"})
_ONLY_ENGLISH = frozenset({"the", "with", "are", "be", "its", "it", "that", "than", "least"})
_TABLES = {
    "english": english,
    "portuguese": portuguese,
    "spanish": spanish,
    "french": french,
    "german": german,
}


class WordTable:
    def __init__(self, words_by_tag: Mapping[str, str]) -> None:
        entries: dict[str, set[str]] = defaultdict(set)
        for tag, words in words_by_tag.items():
            for word in words.split():
                for form in _forms(word.replace("_", " ")):
                    entries[form].add(tag)
        self._entries = {entry: frozenset(tags) for entry, tags in entries.items()}
        self._has_stems = any(entry.endswith("*") for entry in entries)
        self.phrase_openers = {entry.partition(" ")[0] for entry in entries if " " in entry}

    def tags(self, word: str) -> Tags:
        """Of the word or phrase itself, else of its longest stem."""
        if word in self._entries:
            return self._entries[word]
        if self._has_stems and " " not in word:
            for length in range(min(len(word), _LONGEST_STEM), _SHORTEST_STEM - 1, -1):
                if tags := self._entries.get(f"{word[:length]}*"):
                    return tags
        return frozenset()


class Language(WordTable):
    def __init__(self, name: str) -> None:
        table = _TABLES[name]
        super().__init__(table.WORDS)
        self.name = name
        pairs = (entry.split("=") for entry in table.NUMBERS.split())
        self.numbers = {word: int(number) for word, number in pairs}


def table_key(word: str) -> str:
    """A word as the tables spell it."""
    if word in ("é", "É"):  # Portuguese: "é" is "is", and "e" is "and"
        return "é"
    return fold(word)


@cache
def language_named(name: str) -> Language:
    return Language(name)


def identify(words: Sequence[str]) -> Language | None:
    """The language that knows most of these words, if it knows enough of them."""
    telling = [table_key(word) for word in words if word not in _KEYWORDS]

    def known(name: str) -> int:
        return sum(bool(language_named(name).tags(word)) for word in telling)

    hints = sum(word in _ONLY_ENGLISH for word in words) if "".join(words).isascii() else 0
    if hints > 1 or 5 * known("english") >= 3 * len(telling):
        return language_named("english")
    best = max(_TABLES, key=known)
    if 10 * known(best) >= 3 * len(telling) and known(best) > known("english") + hints:
        return language_named(best)
    return language_named("english") if hints or 10 * known("english") >= 3 * len(telling) else None


def _forms(entry: str) -> Iterator[str]:
    first, space, rest = entry.partition(" ")
    if not first.endswith("+"):
        yield entry
        return
    verb = first[:-1]
    stem = verb.removesuffix("e")
    forms = [verb, f"{verb}s", f"{stem}es", f"{stem}ed", f"{stem}ing"]
    if verb.endswith("y"):
        forms += [f"{verb[:-1]}ies", f"{verb[:-1]}ied"]
    elif verb[-2] in "aeiou" and verb[-1] in "glnpt":
        forms += [f"{verb}{verb[-1]}ed", f"{verb}{verb[-1]}ing"]
    yield from (form + space + rest for form in forms)
