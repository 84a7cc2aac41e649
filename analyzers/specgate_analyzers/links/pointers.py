"""What one test claims, from every source of links."""

import ast
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

from specgate_analyzers.core.places import Place
from specgate_analyzers.core.settings import LinkSource
from specgate_analyzers.language.words import words_of
from specgate_analyzers.links.catalog import Catalog, Context, Target
from specgate_analyzers.links.markers import Marker, MarkerReader
from specgate_analyzers.links.notes import Note, NoteReader, docstring
from specgate_analyzers.links.references import in_name, in_prose
from specgate_analyzers.python.sources import SourceTree
from specgate_analyzers.python.syntax import Scope
from specgate_analyzers.specs.names import STORY_NUMBER
from specgate_analyzers.specs.vocabulary import SCENARIO
from specgate_analyzers.suite.collector import StaticTest

_MOST_IDS_OF_A_CLASS = 5
_TEST_PREFIX = re.compile(r"(?i)teste?_*(?:scenario_+)?")
_CUED_TITLE = re.compile(rf"(?im)\b(?:{SCENARIO})[:：] ?(?P<title>[^\n]{{1,300}})")
_QUOTED_TITLE = re.compile(r"[\"'“](?P<title>[^\"\n“”]{8,300})[\"'”]")
_FIRST_LINE = re.compile(r"[\s#]{0,40}(?P<title>[^\n]{1,300})")
_AFTER_TITLE = re.compile(r" [—–-] | ?[(\[]|\. |: ")


@dataclass(frozen=True)
class Pointer:
    """One name in or around a test. It links if it has exactly one target."""

    name: str
    targets: tuple[Target, ...]
    source: LinkSource
    place: Place
    one_of_many: bool = False  # of a list that stands for a whole module or class


class Pointers:
    def __init__(self, tree: SourceTree, catalog: Catalog) -> None:
        self._tree, self._catalog = tree, catalog
        self._notes, self.markers = NoteReader(tree), MarkerReader(tree)
        self._scopes: dict[object, tuple[Context, list[Pointer]]] = {}

    def in_words(self, test: StaticTest) -> list[Pointer]:
        """From the names, docstrings and comments of the test, its classes and its module."""
        return self._scope(test)[1]

    def in_markers(
        self, module: str, test: StaticTest | None, markers: Iterable[Marker]
    ) -> Iterator[Pointer]:
        context = self._scope(test)[0] if test else self._module(module)[0]
        for marker in markers:
            for targets in self._catalog.find_marked(marker.name, context, marker.place):
                yield Pointer(marker.name, tuple(targets), "marker", marker.place)

    def in_note(self, module: str, test: StaticTest | None, note: Note) -> Iterator[Pointer]:
        """From a text that only the run knows: a parametrize row's ID, or a scenario's title."""
        context = self._scope(test)[0] if test else self._module(module)[0]
        yield from self._in_prose(note, context)
        yield from self._titles(note, context)

    def features_of(self, test: StaticTest) -> frozenset[str]:
        return frozenset().union(*self._scope(test)[0].features)

    def _module(self, module: str) -> tuple[Context, list[Pointer]]:
        if module not in self._scopes:
            notes = docstring(module, ast.Module(self._tree.body_or_empty(module), []))
            text = " ".join(note.text for note in notes)
            plainly, merely = self._catalog.features_named_in(text)
            in_path = self._catalog.features_named_in(module)
            story = _only_story([text]) or _only_story([module.rpartition("/")[2]])
            context = Context((plainly, *in_path, merely), story)
            found = [each for note in notes for each in self._in_prose(note, context)]
            self._scopes[module] = context, _as_group(found)
        return self._scopes[module]

    def _scope(self, test: StaticTest) -> tuple[Context, list[Pointer]]:
        scope = self._module(test.module)
        steps: list[tuple[str, Scope]] = [(each.scope.file, each.node) for each in test.classes]
        path: tuple[object, ...] = (test.module,)
        for file, node in (*steps, (test.file, test.node)):
            path += (node,)
            if path not in self._scopes:
                context, found = self._within(scope, self._notes.of_definition(file, node))
                self._scopes[path] = context, _as_group(found) if _is_digest(node, found) else found
            scope = self._scopes[path]
        return scope

    def _within(
        self, outer: tuple[Context, list[Pointer]], notes: Sequence[Note]
    ) -> tuple[Context, list[Pointer]]:
        texts = [note.text for note in notes]
        plainly, _ = self._catalog.features_named_in("\n".join(texts))
        context = Context((plainly, *outer[0].features), _only_story(texts) or outer[0].story)
        found: list[Pointer] = []
        for note in notes:
            if note.source == "name":
                found += self._in_name(note, context)
            else:
                found += self._in_prose(note, context)
            found += self._titles(note, context)
        # A class may list all that its tests prove, while each test says which of them is its own.
        of_class = (each.targets for each in outer[1] if each.source != "module")
        picks_its_own = not {each.targets for each in found}.isdisjoint(of_class)
        return context, found + (_as_group(outer[1]) if picks_its_own else outer[1])

    def _in_name(self, note: Note, context: Context) -> Iterator[Pointer]:
        for reference in in_name(note.text, self._catalog):
            if targets := self._catalog.find(reference.key, context):
                yield Pointer(reference.name, tuple(targets), "name", note.place())

    def _in_prose(self, note: Note, context: Context) -> Iterator[Pointer]:
        for each in in_prose(note, self._catalog):
            here = replace(context, story=each.story) if each.story else context
            if targets := self._catalog.find(each.key, here, each.feature):
                yield Pointer(each.name, tuple(targets), note.source, note.place(each.offset))

    def _titles(self, note: Note, context: Context) -> Iterator[Pointer]:
        if not self._catalog.has_titles:
            return
        for title, offset in _title_candidates(note):
            if targets := self._catalog.find_title(title, context):
                yield Pointer(title, tuple(targets), "title", note.place(offset))


def _is_digest(node: Scope, pointers: Sequence[Pointer]) -> bool:
    """A long list on a class says what its tests prove together, not what each of them does."""
    own = {each.targets for each in pointers if each.source != "module"}
    return isinstance(node, ast.ClassDef) and len(own) > _MOST_IDS_OF_A_CLASS


def _as_group(pointers: list[Pointer]) -> list[Pointer]:
    several = len({each.targets for each in pointers}) > 1
    return [replace(each, one_of_many=True) for each in pointers] if several else pointers


def _title_candidates(note: Note) -> Iterator[tuple[str, int]]:
    """Without a cue a title needs two words: `test_success` is about any success."""
    if note.source == "name":
        prefix = _TEST_PREFIX.match(note.text)
        title = note.text[prefix.end() if prefix else 0 :]
        if re.search(r"[a-z\d][A-Z]|\w_\w|[^\x00-\u02ff]", title):
            yield title, 0
        return
    for cued in _CUED_TITLE.finditer(note.text):
        whole = cued["title"]
        yield from ((each, cued.start()) for each in (whole, _AFTER_TITLE.split(whole)[0]))
    for found in (_FIRST_LINE.match(note.text), *_QUOTED_TITLE.finditer(note.text)):
        if found and len(words_of(found["title"])) > 1:
            yield found["title"], found.start("title")


def _only_story(texts: Iterable[str]) -> int | None:
    spaced = (re.sub(r"(?<=[a-z])(?=US|Story|User)", " ", text) for text in texts)
    numbers = {int(number) for text in spaced for number in STORY_NUMBER.findall(text)}
    return min(numbers) if len(numbers) == 1 else None
