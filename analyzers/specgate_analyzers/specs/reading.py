"""One spec file, with its tasks, to a feature."""

import posixpath
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace

from specgate_analyzers.core.errors import InputError
from specgate_analyzers.core.findings import Finding
from specgate_analyzers.core.places import Place
from specgate_analyzers.python.sources import SourceTree
from specgate_analyzers.specs.active_changes import Delta
from specgate_analyzers.specs.decoding import read_spec_text
from specgate_analyzers.specs.dialects import dialect_of, openspec
from specgate_analyzers.specs.dialects.dialect import Dialect
from specgate_analyzers.specs.drafts import Draft, Reading
from specgate_analyzers.specs.feature_names import SpecFile
from specgate_analyzers.specs.gherkin_text import read_gherkin
from specgate_analyzers.specs.ids import key_of
from specgate_analyzers.specs.markdown.outline import Document, read_document
from specgate_analyzers.specs.marks import NEEDS_CLARIFICATION
from specgate_analyzers.specs.model import Claim, Criterion, Feature
from specgate_analyzers.specs.names import Names
from specgate_analyzers.specs.numbering import number_drafts
from specgate_analyzers.specs.overlay import lay_over
from specgate_analyzers.specs.rules.duplicate_id import duplicate_id
from specgate_analyzers.specs.rules.open_question import open_questions
from specgate_analyzers.specs.rules.requirement_unmapped import requirements_unmapped
from specgate_analyzers.specs.rules.spec_unread import heading_without_criteria, unclosed_block
from specgate_analyzers.specs.rules.unfilled_template import unfilled_template
from specgate_analyzers.specs.tasks import Task, read_tasks
from specgate_analyzers.specs.traceability import Traced, says_done, trace

SUPERSEDED = "has given way to other specs"
OUR_REPORT = "<!-- pytest-specgate report"


@dataclass(frozen=True)
class SpecReading:
    feature: Feature
    findings: tuple[Finding, ...] = ()
    is_template: bool = False
    # Why it has no criteria, for the message that refuses it.
    emptiness: str = ""
    tasks: dict[str, tuple[str, ...]] = field(default_factory=dict)  # to the IDs that each gates


@dataclass(frozen=True)
class SpecReader:
    tree: SourceTree
    dialects: Sequence[Dialect]
    gating: Collection[str]  # the paths of all specs that gate
    deltas: Mapping[str, Sequence[Delta]]  # by the path of the spec that they are laid over

    def read(self, spec: SpecFile) -> SpecReading:
        file = spec.path
        feature = Feature(spec.feature, file, "gherkin", (), named_by_folder=spec.named_by_folder)
        if file in self.deltas:
            return self._read_capability(feature, self.deltas[file])
        text = read_spec_text(self.tree, file)
        if not text.strip() or text.startswith(OUR_REPORT):
            why = "is one of our own reports" if text.strip() else "is empty"
            return SpecReading(feature, emptiness=why)
        if file.endswith(".feature"):
            return _assemble(feature, read_gherkin(text, file), None, [])
        dialect, document = dialect_of(file, text, self.dialects), read_document(text, file)
        reading = dialect.read(document)
        if dialect.revise and reading.drafts:
            dialect.revise(reading, file, self.tree, self.gating)
            if not reading.drafts:
                return SpecReading(feature, emptiness=SUPERSEDED)
        tasks = self._tasks(spec, dialect, reading)
        return _assemble(replace(feature, dialect=dialect.name), reading, document, tasks)

    def _tasks(self, spec: SpecFile, dialect: Dialect, reading: Reading) -> list[Task]:
        file = posixpath.join(posixpath.dirname(spec.path), "tasks.md")
        has_tasks = dialect.has_tasks or posixpath.basename(spec.path) == "spec.md"
        if not (has_tasks and spec.named_by_folder and (self.tree.root / file).is_file()):
            return []
        reading.companions.append(file)
        return list(read_tasks(self._document(file)))

    def _read_capability(self, feature: Feature, deltas: Sequence[Delta]) -> SpecReading:
        """An OpenSpec capability as it will be once its active changes are archived."""
        begun = [delta for delta in deltas if delta.change.begun]
        feature = replace(feature, dialect="openspec", changes=tuple(d.change for d in begun))
        if (self.tree.root / feature.spec).is_file():
            document = self._document(feature.spec)
        else:
            document = read_document("", feature.spec)
            feature = replace(feature, spec=(begun or deltas)[0].file, future_spec=feature.spec)
        reading = openspec.DIALECT.read(document)
        reading.companions += (delta.file for delta in begun if delta.file != feature.spec)
        documents = [(delta, self._document(delta.file)) for delta in begun]
        for delta in (each for each in deltas if each not in begun):
            # A fault in what is only proposed must not fail other people's work.
            with suppress(InputError):
                documents.append((delta, self._document(delta.file)))
        findings = lay_over(feature.name, document, reading, documents)
        for _, delta_document in documents[: len(begun)]:
            findings += _unread(feature.name, Reading(), delta_document)
        whole = _assemble(feature, reading, document, [])
        # A change may remove every requirement, which retires the capability.
        emptiness = "" if begun else whole.emptiness
        return replace(whole, findings=(*whole.findings, *findings), emptiness=emptiness)

    def _document(self, file: str) -> Document:
        return read_document(read_spec_text(self.tree, file), file)


def _assemble(
    feature: Feature, reading: Reading, document: Document | None, tasks: Sequence[Task]
) -> SpecReading:
    name, file = feature.name, feature.spec
    feature = replace(feature, companions=tuple(reading.companions))
    placeholders = [Place(d.file or file, d.line, d.text) for d in reading.drafts if d.placeholder]
    drafts = [draft for draft in reading.drafts if not draft.placeholder]
    if placeholders and all(NEEDS_CLARIFICATION.search(draft.text) for draft in drafts):
        why = "is an unfilled template"
        return SpecReading(feature, (unfilled_template(placeholders, None),), True, why)
    if not drafts:
        return SpecReading(
            feature, tuple(_unread(name, reading, document)), emptiness="holds no criteria"
        )
    _keep_written_ids_apart(drafts, tasks)
    drafts += [item for task in tasks for item in task.items if not item.placeholder]
    numbered = number_drafts(name, file, drafts, reading.stories)
    traced = Traced(numbered.criteria, numbered.groups)
    if document:
        traced = trace(document, numbered.criteria, numbered.groups)
    criteria = dict(zip(drafts, traced.criteria, strict=True))
    names = Names(traced.criteria, traced.groups)
    cited = {task.id: _resolved(task.cited, names) for task in tasks}
    own = {t.id: tuple(criteria[item].id for item in t.items if item in criteria) for t in tasks}
    claims = [*traced.claims, *_item_claims(criteria)]
    for task in tasks:
        if members := cited[task.id] or own[task.id]:
            stated = "[x]" if task.done else "[ ]"
            claims.append(Claim(task.id, "task", task.place, stated, task.done, members))
    findings = [
        *(duplicate_id(*each) for each in numbered.duplicates),
        *_unread(name, reading, document),
        *([unfilled_template(placeholders, name)] if placeholders else []),
        *requirements_unmapped(name, traced.unmapped),
        *open_questions(name, traced.criteria, reading.questions),
    ]
    feature = replace(
        feature, criteria=tuple(traced.criteria), groups=tuple(traced.groups), claims=tuple(claims)
    )
    gated = {t.id: own[t.id] + (cited[t.id] or _resolved(t.stories, names)) for t in tasks}
    return SpecReading(feature, tuple(findings), tasks=gated)


def _keep_written_ids_apart(drafts: Sequence[Draft], tasks: Sequence[Task]) -> None:
    """A Done-when item that starts with a criterion's ID cites it; `DW-1` may restart by task."""
    defined = {key_of(draft.written) for draft in drafts}
    for item in (item for task in tasks for item in task.items if item.written):
        key = key_of(item.written)
        if key in defined or key[0] not in ("dw", "done"):
            item.tags.append(item.written)
            item.written = ""
        defined.add(key)


def _resolved(cited: Sequence[str], names: Names) -> tuple[str, ...]:
    members = (names.resolve(key_of(name)) or () for name in cited)
    return tuple(dict.fromkeys(member for each in members for member in each))


def _item_claims(criteria: dict[Draft, Criterion]) -> Iterator[Claim]:
    for draft, criterion in criteria.items():
        if draft.status:
            done = says_done(draft.status)
            yield Claim(criterion.id, "item", criterion.place, draft.status, done, (criterion.id,))


def _unread(feature: str, reading: Reading, document: Document | None) -> Iterator[Finding]:
    yield from (heading_without_criteria(feature, place) for place in reading.empty_headings)
    if document and (block := document.unclosed):
        yield unclosed_block(feature, Place(document.file, block.line), block.kind == "fence")
