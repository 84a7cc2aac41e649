"""Criteria that stand in the rows of a table."""

import re
from collections.abc import Iterator
from dataclasses import replace

from specgate_analyzers.core.settings import Kind
from specgate_analyzers.language.words import fold
from specgate_analyzers.specs.clauses import Clauses, split_clauses
from specgate_analyzers.specs.drafts import Draft
from specgate_analyzers.specs.ids import ID
from specgate_analyzers.specs.markdown.blocks import Block
from specgate_analyzers.specs.markdown.statements import draft_of
from specgate_analyzers.specs.marks import is_placeholder, kind_of, says_deferred
from specgate_analyzers.specs.named_tests import tests_named_in
from specgate_analyzers.specs.vocabulary import step_of

_COLUMNS = {
    "criterion": r"(acceptance|aceit|acept|ac\b|criteri|critere|kriteri"
    r"|(pass|done) (criteri|when))(?!.*\bid$)",
    "trigger": r"given|when|dado|quando|cuando|input|entrada|condition|precondition|action|steps"
    r"|situa|trigger|scenario|cenario|escenario|(edge |test )?case|caso",
    "result": r"then|entao|entonces|expected|esperado|(required )?behaviou?r|comporta|outcome"
    r"|resultado esperado|(error )?handling|tratamento|output|response",
    "text": r"requirement(?! id)|requisito|descri|statement|rule|regra|item|task|title|summary"
    r"|feature|check|what|work|deliverable|beschreibung|anforderung",
    "status": r"status|state|estado|statut|done\W*$",
    "priority": r"prio",
}
_ROW_ID = re.compile(rf"[~`\[]{{0,3}}({ID}|\d{{1,3}}(?:\.\d{{1,3}}){{1,2}})[~`\]]{{0,3}}")
_NOT_APPLICABLE = re.compile(r"(?i)(?:n/?a|none|no errors?(?: expected)?|[—–-]+)\.?")
_PLAN_ITEM = re.compile(r"P\d{1,2}-\d{2,4}[a-z]?")


def column(table: Block, purpose: str) -> list[int]:
    pattern = re.compile(_COLUMNS[purpose])
    return [index for index, title in enumerate(table.cells) if pattern.match(fold(title[:80]))]


def cell(row: Block, indexes: list[int]) -> str:
    return row.cells[indexes[0]] if indexes else ""


def row_id(row: Block) -> str:
    """The ID that stands alone in the first cell, or in the second after a row number."""
    for text in row.cells[:2]:
        if found := _ROW_ID.fullmatch(text):
            return found[1]
        if re.search(r"[^\W\d]{2}", text):
            break
    return ""


def table_drafts(table: Block, kind: Kind | None) -> Iterator[Draft]:
    """Under a heading that names no kind, the table itself must show that it holds criteria."""
    columns = {purpose: column(table, purpose) for purpose in _COLUMNS}
    steps = bool(columns["trigger"] and columns["result"])
    titles = {fold(title) for title in table.cells}
    announced = bool(columns["criterion"]) or {"when", "then"} <= titles
    telling = announced or steps or columns["text"] or columns["result"] or kind == "edge"
    for row in table.children:
        written = row_id(row)
        own_kind = kind if kind and (telling or written) else None
        if any(map(_is_scenario, row.cells)) and (announced or kind != "requirement"):
            own_kind = "edge" if kind == "edge" else "acceptance"
        own_kind = own_kind or _kind_of_row(written, announced, bool(columns["status"]))
        if own_kind and (draft := _row_draft(row, own_kind, written, columns)):
            yield draft


def _is_scenario(text: str) -> bool:
    return step_of(text) is not None and split_clauses(text).formal


def _kind_of_row(written: str, announced: bool, has_status: bool) -> Kind | None:
    if _PLAN_ITEM.fullmatch(written) and has_status:
        return "acceptance" if announced else "requirement"
    customary = kind_of(written) if re.match(r"[A-Z]{2}", written) else None
    return customary or ("acceptance" if announced and written else None)


def _row_draft(row: Block, kind: Kind, written: str, columns: dict[str, list[int]]) -> Draft | None:
    def filled(purpose: str) -> list[str]:
        texts = (row.cells[index] for index in columns[purpose])
        return [text for text in texts if _is_prose(text) or purpose in ("trigger", "result")]

    prose = [text for text in row.cells if _is_prose(text) and not tests_named_in(text)]
    result = [text for text in filled("result") if text and not _NOT_APPLICABLE.fullmatch(text)]
    result = result or filled("result")
    scenarios = list(filter(_is_scenario, row.cells)) if not result else []
    stated = scenarios or filled("criterion") or result or filled("text")
    # Where the column of criteria only cites them, the other cells are about something else.
    stated = stated or (prose if written or not columns["criterion"] else [])
    if not stated or not re.search(r"\w", stated[0]):
        return None
    if kind == "edge" and stated is prose and len(prose) > 1:
        stated = [f"{prose[0]} → {prose[1]}"]
    draft = draft_of(kind, [Block("item", row.line, text=stated[0])])
    if result:
        given = filled("criterion") + filled("trigger") or filled("text")
        text = " → ".join(filter(None, ["; ".join(given), "; ".join(result)]))
        clauses = Clauses("\n".join(given), "\n".join(result))
        draft = replace(draft, text=text, clauses=clauses, placeholder=is_placeholder(text))
    status, priority = cell(row, columns["status"]), cell(row, columns["priority"])
    others = " ".join(text for text in row.cells if text != stated[0])
    return replace(
        draft,
        written=written or draft.written,
        number=int(row.cells[0]) if re.fullmatch(r"\d{1,4}", row.cells[0]) else None,
        priority=priority if re.fullmatch(r"P\d", priority) else draft.priority,
        named_tests=draft.named_tests + tests_named_in(others),
        status=status,
        deferred=draft.deferred or row.cells[0].startswith("~~") or says_put_off(status),
    )


def says_put_off(status: str) -> bool:
    return bool(status) and says_deferred("Status: " + re.sub(r"^[\W_]+", "", status))


def _is_prose(text: str) -> bool:
    """More than a number, a tick or a list of IDs."""
    return re.search(r"[^\W\d_]{3}", re.sub(ID, "", text)) is not None
