"""One spec file, with its tasks, to a feature."""

import posixpath
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from specgate_analyzers.core.findings import Finding
from specgate_analyzers.core.places import Place
from specgate_analyzers.python.sources import SourceTree
from specgate_analyzers.specs.decoding import read_spec_text
from specgate_analyzers.specs.dialects import dialect_of
from specgate_analyzers.specs.dialects.dialect import Dialect
from specgate_analyzers.specs.discovery import SpecFile
from specgate_analyzers.specs.drafts import Draft, Reading
from specgate_analyzers.specs.gherkin_text import read_gherkin
from specgate_analyzers.specs.ids import key_of
from specgate_analyzers.specs.markdown.outline import Document, read_document
from specgate_analyzers.specs.marks import NEEDS_CLARIFICATION
from specgate_analyzers.specs.model import Claim, Criterion, Feature
from specgate_analyzers.specs.names import Names
from specgate_analyzers.specs.numbering import number_drafts
from specgate_analyzers.specs.rules.duplicate_id import duplicate_id
from specgate_analyzers.specs.rules.open_question import open_questions
from specgate_analyzers.specs.rules.requirement_unmapped import requirements_unmapped
from specgate_analyzers.specs.rules.spec_unread import heading_without_criteria, unclosed_block
from specgate_analyzers.specs.rules.unfilled_template import unfilled_template
from specgate_analyzers.specs.tasks import Task, read_tasks
from specgate_analyzers.specs.traceability import Traced, says_done, trace

OUR_REPORT = "<!-- pytest-specgate report"


@dataclass(frozen=True)
class SpecReading:
    feature: Feature
    findings: tuple[Finding, ...] = ()
    is_template: bool = False
    # Why it has no criteria, for the message that refuses it.
    emptiness: str = ""
    tasks: dict[str, tuple[str, ...]] = field(default_factory=dict)  # to the IDs that each gates


def read_spec(tree: SourceTree, spec: SpecFile, dialects: Sequence[Dialect]) -> SpecReading:
    file = spec.path
    text = read_spec_text(tree, file)
    blank = Feature(spec.feature, file, "gherkin", (), named_by_folder=spec.named_by_folder)
    if not text.strip() or text.startswith(OUR_REPORT):
        why = "is one of our own reports" if text.strip() else "is empty"
        return SpecReading(blank, emptiness=why)
    if file.endswith(".feature"):
        return _assemble(blank, read_gherkin(text, file), None, [])
    dialect, document = dialect_of(file, text, dialects), read_document(text, file)
    blank = replace(blank, dialect=dialect.name)
    tasks: list[Task] = []
    tasks_file = posixpath.join(posixpath.dirname(file), "tasks.md")
    has_tasks = dialect.has_tasks or posixpath.basename(file) == "spec.md"
    if has_tasks and spec.named_by_folder and (tree.root / tasks_file).is_file():
        tasks = list(read_tasks(read_document(read_spec_text(tree, tasks_file), tasks_file)))
        blank = replace(blank, companions=(tasks_file,))
    return _assemble(blank, dialect.read(document), document, tasks)


def _assemble(
    blank: Feature, reading: Reading, document: Document | None, tasks: Sequence[Task]
) -> SpecReading:
    name, file = blank.name, blank.spec
    blanks = [Place(file, d.line, d.text) for d in reading.drafts if d.placeholder]
    drafts = [draft for draft in reading.drafts if not draft.placeholder]
    if blanks and all(NEEDS_CLARIFICATION.search(draft.text) for draft in drafts):
        why = "is an unfilled template"
        return SpecReading(blank, (unfilled_template(blanks, None),), True, why)
    if not drafts:
        return SpecReading(
            blank, tuple(_unread(name, reading, document)), emptiness="holds no criteria"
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
        *([unfilled_template(blanks, name)] if blanks else []),
        *requirements_unmapped(name, traced.unmapped),
        *open_questions(name, traced.criteria, reading.questions),
    ]
    feature = replace(
        blank, criteria=tuple(traced.criteria), groups=tuple(traced.groups), claims=tuple(claims)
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
    yield from (heading_without_criteria(feature, place) for place in reading.broken_promises)
    if document and (block := document.unclosed):
        yield unclosed_block(feature, Place(document.file, block.line), block.kind == "fence")
