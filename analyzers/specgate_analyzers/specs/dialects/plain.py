"""Any other Markdown: criteria in lists, checkboxes, tables or scenario blocks, and plans."""

import re
from pathlib import PurePosixPath

from specgate_analyzers.language.words import words_of
from specgate_analyzers.specs.dialects.dialect import Dialect
from specgate_analyzers.specs.drafts import Reading
from specgate_analyzers.specs.markdown.extraction import extract
from specgate_analyzers.specs.markdown.outline import Document
from specgate_analyzers.specs.vocabulary import role_of


def _read(document: Document) -> Reading:
    """In a file called acceptance-criteria.md, no heading needs to say so again."""
    name = " ".join(words_of(PurePosixPath(document.file).stem))
    announced = any(
        each.level and role_of(each.text) == "acceptance" for each in document.root.walk()
    )
    if role_of(name) == "acceptance" and not announced:
        return extract(document, {document.root: "acceptance"})
    return extract(document)


DIALECT = Dialect(name="markdown", places=(), signature=re.compile(""), read=_read)
