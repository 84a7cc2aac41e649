"""A string, an f-string or a t-string gets `XX` at both ends."""

import ast
import io
import re
import tokenize
from collections.abc import Iterator
from itertools import accumulate

from specgate_analyzers.mutants.mutable_file import FORMATTED, Edit, MutableFile
from specgate_analyzers.python.syntax import Located

ADVICE = {"string": "assert this text in full, or the result that depends on it"}
_OPENING = re.compile(r"""[A-Za-z]*('''|\"\"\"|'|")""")


def edits(source: MutableFile, node: Located) -> Iterator[Edit]:
    is_plain = isinstance(node, ast.Constant) and isinstance(node.value, str | bytes)
    if (is_plain or isinstance(node, FORMATTED)) and source.is_placed(node):
        code = source.code(node)
        for start, end in _contents(code):
            yield Edit(node, "string", f"{code[:start]}XX{code[start:end]}XX{code[end:]}")


def _contents(code: str) -> Iterator[tuple[int, int]]:
    """What lies between the quotes of each literal; one node can be several, side by side."""
    lines = io.StringIO("(" + re.sub(r"\r(?!\n)", "\n", code) + ")").readlines()
    line_starts = list(accumulate(map(len, lines), initial=-1))
    opened: list[int] = []
    for token in tokenize.generate_tokens(iter(lines).__next__):
        kind = tokenize.tok_name[token.type]
        start = line_starts[token.start[0] - 1] + token.start[1]
        if kind == "STRING" and not opened and (opening := _OPENING.match(token.string)):
            yield start + opening.end(), start + len(token.string) - len(opening[1])
        elif kind.endswith("STRING_START"):
            opened.append(start + len(token.string))
        elif kind.endswith("STRING_END"):
            content_start = opened.pop()
            if not opened and code.startswith(token.string, start):
                yield content_start, start
