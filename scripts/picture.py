"""Saves docs/terminal.svg and the demo's validation.md from a real run. Not for Windows."""

import contextlib
import io
import os
import pty
import shutil
import subprocess
import sys
import tempfile
from itertools import takewhile
from pathlib import Path

from rich.console import Console
from rich.terminal_theme import TerminalTheme
from rich.text import Text

REPOSITORY = Path(__file__).resolve().parents[1]
DEMO = REPOSITORY / "fixtures" / "demo"
REPORT = ".specs/features/room-booking/validation.md"
COLUMNS = 118
PICTURED = ("outcome-mismatch", "surviving-mutant", "criterion-shallow")
# Black, red, green, yellow, blue, magenta, cyan and white.
COLOURS = "484f58 ff7b72 56d364 e3b341 79c0ff d2a8ff 76e3ea e6edf3"
# rich's own frame would load a font from the network.
FRAME = """\
<svg viewBox="0 0 {width} {height}" xmlns="http://www.w3.org/2000/svg">
<style>
.{unique_id}-matrix {{ font: {char_height}px ui-monospace, Menlo, Consolas, monospace; }}
{styles}
</style>
<defs>{lines}</defs>
{chrome}
<g transform="translate({terminal_x}, {terminal_y})" class="{unique_id}-matrix">{matrix}</g>
</svg>
"""


def run_on_a_terminal(folder: Path) -> str:
    ours, theirs = pty.openpty()
    command = [sys.executable, "-m", "pytest", "-q", "--color=yes", "--spec-coverage"]
    env = {**os.environ, "COLUMNS": str(COLUMNS), "TERM": "xterm", "GITHUB_ACTIONS": ""}
    output = b""
    with subprocess.Popen(command, cwd=folder, env=env, stdout=theirs):
        os.close(theirs)
        # Linux ends a terminal's output with an error.
        with contextlib.suppress(OSError):
            while chunk := os.read(ours, 4096):
                output += chunk
    return output.decode().replace("\r\n", "\n")


def abridged(output: str) -> Text:
    """pytest's last line, one gap of each pictured rule, and the end of the report."""
    blocks = Text.from_ansi(output).split("\n\n")
    summary = next(line for line in blocks[0].split() if " passed in " in line.plain)
    rule = next(block for block in blocks if "── specgate" in block.plain).split()[-1]
    gaps = []
    for name in PICTURED:
        lines = next(b for b in blocks if name in b.plain.partition("\n")[0]).split()
        first_finding = takewhile(lambda line: not line.plain.startswith("  also"), lines)
        gaps.append(Text("\n").join(first_finding))
    prompt = Text.assemble(("$ ", "dim"), "pytest -q --spec-coverage\n", summary)
    return Text("\n\n").join([prompt, rule, *gaps, Text("⋮", "dim"), *blocks[-3:]])


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        copy = shutil.copytree(DEMO, Path(folder, "demo"))
        output = run_on_a_terminal(copy)
        shutil.copy(copy / REPORT, DEMO / REPORT)
    console = Console(record=True, width=COLUMNS, file=io.StringIO())
    console.print(abridged(output))
    colours = [(red, green, blue) for red, green, blue in map(bytes.fromhex, COLOURS.split())]
    theme = TerminalTheme((22, 27, 34), colours[-1], colours)
    picture = console.export_svg(title="", theme=theme, code_format=FRAME, unique_id="specgate")
    (REPOSITORY / "docs" / "terminal.svg").write_text(picture, "utf-8")


if __name__ == "__main__":
    main()
