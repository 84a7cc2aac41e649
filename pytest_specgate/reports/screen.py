"""Lines of styled text on a console, whatever users' text holds and the console can show."""

import re
from collections.abc import Iterable

from rich.console import Console
from rich.text import Text

from pytest_specgate.reports.wording import code_parts

_WIDEST = 120
_TO_ASCII = str.maketrans({"✗": "x", "✓": "+", "…": "...", "─": "-", "▲": "!"})
# A CI runner obeys these wherever it meets them in a job's output.
_CI_COMMAND = re.compile(r"^\s*:(?=:)|##(?:vso)?(?=\[)")


class Screen:
    def __init__(self, console: Console) -> None:
        self._console = console
        self._ascii = console.options.ascii_only
        # Off a terminal nothing is wrapped, so that a log can be searched by line.
        self.wraps = console.is_terminal
        self.width = max(40, min(console.width, _WIDEST)) if self.wraps else _WIDEST

    def line(self, *parts: str | tuple[str, str] | Text) -> None:
        self._print([Text.assemble(*parts)])

    def paragraph(self, lead: Text, body: Text, *, indent: int = 0) -> None:
        """Wrapped with a hanging indent, which is the lead's width unless given."""
        indent = indent or lead.cell_len
        lines = [whole := lead + body]
        if self.wraps:
            # The lead's first columns stand in the margin that later lines leave empty.
            margin, text = whole[:indent], whole[indent:]
            wrapped = text.wrap(self._console, max(20, self.width - indent), no_wrap=False)
            first, *rest = wrapped
            lines = [margin + first, *(Text(" " * indent) + line for line in rest)]
        for line in lines:
            line.rstrip()
        self._print(lines)

    def heading(self, lead: Text, body: Text, tag: str) -> None:
        """With its tag at the right margin. A body that does not fit between them goes below."""
        fits = not self.wraps or lead.cell_len + body.cell_len + len(tag) + 2 <= self.width
        first = lead + body if fits else lead
        gap = " " * max(2, self.width - first.cell_len - len(tag))
        self.paragraph(first, Text.assemble(gap, (tag, "dim")), indent=2)
        if not fits:
            self.paragraph(Text("    "), body)

    def _print(self, lines: Iterable[Text]) -> None:
        for line in lines:
            for found in reversed(list(_CI_COMMAND.finditer(line.plain))):
                line = line[: found.end()] + "\\" + line[found.end() :]
            if self._ascii:
                line = Text().join(_in_ascii(piece) for piece in _pieces(line))
            self._console.print(line, soft_wrap=True)


def prose(text: str, style: str = "") -> Text:
    """A sentence of ours or of a spec. Its backticks stay, since colour may be off."""
    parts = ((f"`{part}`", "cyan") if code else part for part, code in code_parts(text))
    return Text.assemble(*parts, style=style)


def _pieces(line: Text) -> Iterable[Text]:
    """Cut after each ellipsis, which grows, so that every style keeps its place."""
    return line.divide(found.end() for found in re.finditer("…", line.plain))


def _in_ascii(piece: Text) -> Text:
    piece.plain = piece.plain.translate(_TO_ASCII)
    return piece
