"""The ways to put an edit's new text where its old text was found, the likeliest first.

Where the code is laid out otherwise than the edit, the new text needs other indents, and the place
may need to take in or leave out a parenthesis. The caller takes the first way that compiles.
"""

from collections.abc import Iterator, Sequence
from itertools import product

from specgate_analyzers.faults.matching import CodeToken, Match, Text, indent_of
from specgate_analyzers.mutants.model import Splice
from specgate_analyzers.mutants.patches import shared_ends


def ways_to_splice(file: str, code: Text, match: Match, old: Text, new: str) -> Iterator[Splice]:
    line_end = "\r\n" if "\r\n" in code.text else "\n"
    for start, end, text in _replacements(code, match, old, new):
        yield _trimmed(code.text, Splice(file, start, end, text.replace("\n", line_end)))


def _replacements(code: Text, match: Match, old: Text, new: str) -> Iterator[tuple[int, int, str]]:
    by_tokens: Match | None = match
    if match.exact:
        # The old text also stands, to the letter, at the end of a deeper indent.
        indented_anew = old.text[0] in " \t" and code.indent_at(match.start) not in (
            None,
            indent_of(old.text),
        )
        if not (indented_anew and "\n" in new.strip()):
            yield match.start, match.end, new
        by_tokens = code.find_by_tokens(old, match)
    if by_tokens:
        found = code.required[by_tokens.first : by_tokens.first + len(old.required)]
        for text in _indented(code, found, old, new):
            for start, end in _spans(code, found, old.tokens):
                yield start, end, text.strip()
        yield from _changed_part(code, found, old, new)
    if match.exact:
        yield match.start, match.end, new


def _changed_part(
    code: Text, found: Sequence[CodeToken], old: Text, new: str
) -> Iterator[tuple[int, int, str]]:
    """Replaces only the tokens that differ, so a parenthesis or quote beside them stays."""
    head, tail = shared_ends(old.text, new)
    starts = [n for n, token in enumerate(old.required) if token.start <= head]
    ends = [n for n, token in enumerate(old.required) if token.end >= len(old.text) - tail]
    if starts and ends:
        first, last = sorted((starts[-1], ends[0]))
        start, end = old.required[first].start, old.required[last].end
        text = new[start : len(new) - (len(old.text) - end)]
        for span in _spans(code, found[first : last + 1], old.between(start, end)):
            yield *span, text


def _spans(
    code: Text, found: Sequence[CodeToken], old: Sequence[CodeToken]
) -> list[tuple[int, int]]:
    """The spans round the found tokens whose parentheses balance as the old text's do."""
    starts = [found[0], *code.optional_before(found[0])]
    ends = [found[-1], *code.optional_after(found[-1])]
    ranked = []
    for first, last in product(starts, ends):
        tokens = code.between(first.start, last.end)
        if _balance(tokens) == _balance(old):
            unlike = (first.text != old[0].text) + (last.text != old[-1].text)
            ranked.append((unlike, len(tokens), first.start, last.end))
    return [(start, end) for _, _, start, end in sorted(ranked)]


def _balance(tokens: Sequence[CodeToken]) -> tuple[int, int]:
    """How many parentheses are closed but not opened here, and opened but not closed."""
    closed = opened = 0
    for token in tokens:
        if token.text == "(":
            opened += 1
        elif token.text == ")" and opened:
            opened -= 1
        elif token.text == ")":
            closed += 1
    return closed, opened


def _indented(code: Text, found: Sequence[CodeToken], old: Text, new: str) -> Iterator[str]:
    """The new text with the indents that the code has now."""
    lines = new.strip().split("\n")
    known: dict[str, str] = {}
    for theirs, ours in zip(old.required, found, strict=True):
        was, now = old.indent_at(theirs.start), code.indent_at(ours.start)
        has_indent = bool(was) or "\n" in old.text[: theirs.start]
        if was is not None and now is not None and has_indent:
            known.setdefault(was, now)
    if known:
        yield _shifted(lines, known)
    # The edit does not say how deep its first line stood, so each likely depth is tried.
    line_start = code.text.rfind("\n", 0, found[0].start) + 1
    now = indent_of(code.text[line_start : found[0].start])
    later = [indent_of(line) for line in lines[1:] if line.strip()]
    depths = [min(later, key=len), later[0][:-4], later[0][:-2], later[0][:-1]] if later else [""]
    for was in dict.fromkeys(depths):
        yield _shifted(lines, {was: now} | known)


def _shifted(lines: Sequence[str], indents: dict[str, str]) -> str:
    shifted = [lines[0]]
    for line in lines[1:]:
        was = max((each for each in indents if line.startswith(each)), key=len, default="")
        shifted.append(indents.get(was, "") + line[len(was) :])
    return "\n".join(shifted)


def _trimmed(text: str, splice: Splice) -> Splice:
    """Without what stays the same at each end, so that it names the line that really changes."""
    old, new = text[splice.start : splice.end], splice.replacement
    head, tail = shared_ends(old, new)
    return Splice(splice.file, splice.start + head, splice.end - tail, new[head : len(new) - tail])
