"""Lays OpenSpec deltas over a capability, requirement by requirement, as archiving will."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from specgate_analyzers.core.findings import Finding
from specgate_analyzers.core.places import Place
from specgate_analyzers.specs.active_changes import Delta
from specgate_analyzers.specs.dialects import openspec
from specgate_analyzers.specs.drafts import Draft, Reading
from specgate_analyzers.specs.ids import slug
from specgate_analyzers.specs.markdown.blocks import Block
from specgate_analyzers.specs.markdown.outline import Document
from specgate_analyzers.specs.rules import delta_conflict, delta_unmatched

_SECTION = re.compile(r"(?i)\W{0,4}(added|modified|removed|renamed)\b")
# Outside headings, requirements are named as in "FROM: `### Requirement: Car fare`".
_NAMED = re.compile(
    r"(?i)(?:(?P<end>from|to): ?)?`?(?P<label>#{0,3} ?Requirement: ?)?(?P<name>[^`]+)`?"
)
# One change may edit what another adds, so all additions come before any edit.
_ORDER = ("added", "renamed", "modified", "removed")
_HINTS = 20


@dataclass(eq=False)
class _Requirement:
    name: str  # empty for criteria that stand under no requirement
    place: Place
    drafts: list[Draft] = field(default_factory=list)
    last_edit: "_Edit | None" = None


@dataclass(frozen=True)
class _Edit:
    operation: str
    requirement: _Requirement
    new_name: str = ""


def lay_over(
    feature: str, spec: Document, reading: Reading, deltas: Sequence[tuple[Delta, Document]]
) -> list[Finding]:
    """Changes `reading`, which is that of `spec`. What is only proposed comes last, deferred."""
    capability = _Capability(feature, _requirements(spec, reading.drafts))
    edits: list[_Edit] = []
    proposed: list[Draft] = []
    for delta, document in deltas:
        part = openspec.DIALECT.read(document)
        for draft in part.drafts:
            draft.file = document.file
        if not delta.change.begun:
            proposed += part.drafts
            continue
        own = list(_edits(document, part.drafts))
        capability.findings += _nameless_parts(feature, document, own)
        edits += own
        reading.stories += part.stories
        reading.empty_headings += part.empty_headings
        reading.questions += part.questions
    for edit in sorted(edits, key=lambda edit: _ORDER.index(edit.operation)):
        capability.apply(edit)
    reading.drafts = [draft for each in capability.requirements for draft in each.drafts]
    titles = {slug(draft.title) for draft in reading.drafts}
    for draft in proposed:
        if draft.scenario and not draft.placeholder and slug(draft.title) not in titles:
            titles.add(slug(draft.title))
            reading.drafts.append(replace(draft, deferred=True))
    return capability.findings


class _Capability:
    def __init__(self, feature: str, requirements: list[_Requirement]) -> None:
        self._feature = feature
        self.requirements = requirements
        self._named = {_key(each.name): each for each in requirements if each.name}
        self.findings: list[Finding] = []

    def apply(self, edit: _Edit) -> None:
        given = edit.requirement
        known = self._named.get(_key(given.name))
        if known is None:
            self._apply_to_nothing(edit)
        elif edit.operation == "renamed":
            # The old name stays known, so that another change that uses it is seen to conflict.
            self._named[_key(edit.new_name)] = known
            known.name = edit.new_name
        elif known.last_edit and _conflict(known.last_edit, edit):
            first = known.last_edit.requirement.place
            self.findings.append(
                delta_conflict.between(self._feature, given.name, given.place, first)
            )
        else:
            if edit.operation == "added" and _texts(known) != _texts(given):
                finding = delta_conflict.added_again(
                    self._feature, given.name, given.place, known.place
                )
                self.findings.append(finding)
            known.drafts, known.last_edit = given.drafts, edit

    def _apply_to_nothing(self, edit: _Edit) -> None:
        given = edit.requirement
        # `openspec sync` may have applied a renaming already.
        if edit.operation != "added" and _key(edit.new_name) not in self._named:
            # Looking for a near name takes time, so only the first few findings get one.
            names = [each.name for each in self.requirements] if len(self.findings) < _HINTS else []
            self.findings.append(
                delta_unmatched.unknown(
                    self._feature, edit.operation, given.name, given.place, names
                )
            )
        if edit.operation in ("added", "modified"):
            added = _Requirement(given.name, given.place, given.drafts, edit)
            self.requirements.append(added)
            if given.name:
                self._named[_key(given.name)] = added


def _conflict(first: _Edit, second: _Edit) -> bool:
    builds_on_it = first.operation == "added" and second.operation != "added"
    return not builds_on_it and _texts(first.requirement) != _texts(second.requirement)


def _texts(requirement: _Requirement) -> list[str]:
    return [draft.text for draft in requirement.drafts]


def _key(name: str) -> str:
    return " ".join(name.replace("`", "").casefold().split())


def _requirements(document: Document, drafts: Sequence[Draft]) -> list[_Requirement]:
    """In the file's order, with a nameless one for each stray criterion."""
    found: list[_Requirement] = []
    owners: dict[int, _Requirement] = {}
    for heading, name in openspec.requirements_in(document.root):
        found.append(_Requirement(name, Place(document.file, heading.line, heading.text)))
        owners |= dict.fromkeys((block.line for block in heading.walk()), found[-1])
    for draft in drafts:
        if draft.line in owners:
            owners[draft.line].drafts.append(draft)
        else:
            found.append(_Requirement("", Place(document.file, draft.line, draft.text), [draft]))
    return sorted(found, key=lambda each: each.place.line)


def _sections(document: Document) -> Iterator[tuple[str, Block]]:
    for block in document.root.walk():
        if block.level in (1, 2) and (operation := _SECTION.match(block.text)):
            yield operation[1].lower(), block


def _edits(document: Document, drafts: Sequence[Draft]) -> Iterator[_Edit]:
    operations: dict[int, str] = {}
    for operation, section in _sections(document):
        operations |= dict.fromkeys((block.line for block in section.walk()), operation)
        if operation in ("removed", "renamed"):
            yield from _listed_edits(document.file, operation, section)
    for requirement in _requirements(document, drafts):
        operation = operations.get(requirement.place.line, "added")
        if operation in ("added", "modified"):
            yield _Edit(operation if requirement.name else "added", requirement)


def _listed_edits(file: str, operation: str, section: Block) -> Iterator[_Edit]:
    source = None
    for block in section.walk():
        named = _NAMED.fullmatch(block.text)
        if not named:
            continue
        requirement = _Requirement(named["name"], Place(file, block.line, block.text))
        end = (named["end"] or "").lower()
        if operation == "removed" and named["label"]:
            yield _Edit(operation, requirement)
        elif end == "from":
            source = requirement
        elif end == "to" and source:
            yield _Edit("renamed", source, requirement.name)
            source = None


def _nameless_parts(feature: str, document: Document, edits: Sequence[_Edit]) -> Iterator[Finding]:
    """Archiving would drop these. A section with a mere remark is empty on purpose."""
    named = {edit.requirement.place.line for edit in edits if edit.requirement.name}
    if not named:
        first = next((section for _, section in _sections(document)), document.root)
        yield delta_unmatched.nameless(feature, Place(document.file, first.line, first.text))
        return
    for _, section in _sections(document):
        has_content = any(block.kind == "heading" for block in section.children)
        if has_content and named.isdisjoint(block.line for block in section.walk()):
            yield delta_unmatched.nameless(
                feature, Place(document.file, section.line, section.text)
            )
