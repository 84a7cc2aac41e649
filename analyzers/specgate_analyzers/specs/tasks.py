"""A feature's tasks.md: what each task is for, whether it is ticked, and its Done-when items."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from specgate_analyzers.core.places import Place
from specgate_analyzers.language.words import fold
from specgate_analyzers.specs.drafts import Draft
from specgate_analyzers.specs.ids import find_mentions
from specgate_analyzers.specs.markdown.blocks import Block
from specgate_analyzers.specs.markdown.outline import Document
from specgate_analyzers.specs.markdown.statements import draft_of
from specgate_analyzers.specs.traceability import says_done

_TASK = re.compile(
    r"\W{0,6}(?:(?:Task|Tarefa|Tarea) ?(?=\d)|(?=T(?:ASK)?-?\d))"
    r"(?P<id>(?:T(?:ASK)?-?)?\d{1,4}(?:\.\d{1,3})?[a-z]?)\b"
)
_NUMBERED = re.compile(r"(?P<id>\d{1,3}(?:\.\d{1,3})?)\.? ")
_FIELD = re.compile(
    r"\W{0,3}(?:(?P<cites>req(?:uirement|uisito)?s?(?: ids?)?(?:\(s\))?|covers|validates)"
    r"|(?P<done>done when|acceptance(?: criteria)?|(?:pront|feit|concluid)[oa] quando"
    r"|(?:hech|list)[oa] cuando|termine quand|fertig,? wenn)|(?P<status>status))(?: ?:|$) ?"
)
# Items about the work, and not about what the code does.
_PROCESS = re.compile(
    r"^\W*(?:gate|test count|teste?s?:|contagem|commit\b|pr\b)|\bgate (?:check|pass)"
    r"|^no (?:\w+ )?(?:errors|warnings|regressions)\W*$|\b(?:test )?coverage\b.{0,20}\d"
    r"|\b(?:tests|testes|suite|ci)\b.{0,80}\b(?:pass\w*|green|verdes?)\b|\btest passes"
    r"|\b(?:pytest|ruff|mypy|pyright|flake8|lint(?:er|ing)?|isort|tsc|vitest|jest|p?npm)\b"
    r"|\b(?:readme|changelog|roadmap|docstrings?|documented|documentad[oa]s?|code.review)\b"
    r"|\b(?:builds?|compiles?)\b.{0,20}\b(?:pass|succe|clean|without)|\bis importable"
    r"|\b(?:type (?:hints|errors)|tests? (?:added|written|cover)|exported (?:from|via))"
    r"|^(?:\w+ ){0,2}`[^`]{1,200}` (?:\w+ )?(?:exists|created|defined|implement\w+|criad[oa])\b"
    r"|^(?:the )?(?:code|change|branch) (?:is |was )?(?:reviewed|merged|committed|formatted)"
)


@dataclass
class Task:
    id: str
    place: Place
    cited: list[str] = field(default_factory=list)  # IDs in its Requirement line
    stories: list[str] = field(default_factory=list)  # tags such as [US1]
    items: list[Draft] = field(default_factory=list)  # Done-when items that state behaviour
    done: bool = False


def read_tasks(document: Document) -> Iterator[Task]:
    pending = list(reversed(document.root.children))
    while pending:
        block = pending.pop()
        name = _name_of(block)
        if name:
            yield _task(name, block, document.file)
        # A heading's lists are its own; an item's sub-items may be tasks, as in Kiro.
        deeper = block.children
        if name:
            deeper = [e for e in deeper if block.kind in (e.kind, "item") and _name_of(e)]
        pending.extend(reversed(deeper))


def _name_of(block: Block) -> str:
    ticked = block.kind == "item" and block.tick is not None
    if not (ticked or block.kind in ("heading", "label")):
        return ""
    found = _TASK.match(block.text) or (_NUMBERED.match(block.text) if ticked else None)
    if found is None:
        return ""
    return found["id"] if found["id"][0] == "T" else f"T{found['id']}"


def _task(name: str, block: Block, file: str) -> Task:
    task = Task(name, Place(file, block.line, block.text))
    task.stories = re.findall(r"\[(US-?\d{1,3})\]", block.text)
    own = [block, *(each for part in block.children if not _name_of(part) for each in part.walk())]
    stated = block.tick or "✅" in block.text
    items: list[Block] = []
    for index, each in enumerate(own):
        found = _FIELD.match(fold(each.text[:60]))
        if found is None:
            continue
        value = each.text.partition(":")[2].strip()
        said = " ".join([value, *(child.text for child in each.children[:1] if not value)])
        if found["cites"]:
            task.cited += [mention.id for mention in find_mentions(said, file, each.line)]
        elif found["status"]:
            stated = stated or says_done(said)
        else:
            items += _done_when(each, value, own[index + 1 : index + 200])
    ticks = [item.tick for item in items if item.tick is not None]
    task.done = bool(stated or (ticks and all(ticks)))
    for number, item in enumerate(items, 1):
        draft = draft_of("task", [item])
        if not _PROCESS.search(fold(draft.text[:1000])):
            draft.file, draft.position = file, f"{name}.{number}"
            task.items.append(draft)
    return task


def _done_when(label: Block, value: str, following: list[Block]) -> list[Block]:
    if value:
        return [Block("item", label.line, value, value)]
    listed = [each for each in label.children if each.kind == "item"]
    return listed or [each for each in following[:1] if each.kind == "text"]
