"""One line of Markdown as its reader sees it."""

import html
import re

from specgate_analyzers.specs.vocabulary import AND, CONDITION, GIVEN, MODAL, THEN, WHEN

_TAGS = "u|b|i|em|strong|span|sup|sub|mark|kbd|font|ins|small|p|summary|details|li|td|tr"
# Code spans and quoted values match first, so that the marks inside them stay.
_MARKUP = re.compile(
    r"(?P<code>``(?:[^`]|`(?!`)){1,500}``|`[^`]{1,2000}`"
    r"|(?<![^\s(])\"(?:(?:\*{3,40}|<)[^\"]{0,80}|[^\"\s]{0,40}\*[^\"\s]{0,40})\")"
    r"|<!--.{0,2000}?-->"
    r"|\\(?P<escaped>[!-/:-@\[-`{-~])"
    r"|!?\[(?P<link>[^\[\]]{1,300})\]\([^()\s]{0,500}\)"
    r"|(?P<break><br ?/?>|</td>)"
    rf"|</?(?:{_TAGS})(?: [^<>]{{0,200}})?>|<a (?:id|name|href)=[^<>]{{0,200}}>|</a>"
    r"|(?P<tick></?code>)|(?P<strike></?(?:del|s|strike)>)"
    r"|(?P<entity>&\#?\w{2,8};)"
    r"|(?P<power>(?<=\d)\*\*(?=\d))|\*{2,3}"
    r"|(?<![\w*])\*(?P<starred>[^\s*](?:[^*]{0,500}[^\s*])?)\*(?![\w*])"
    r"|(?<![\w])_(?P<slanted>[^\s_][^_]{0,500})(?<!\s)_(?!\w)"
)
_UNDERSCORED = re.compile(
    r"`[^`]{1,2000}`|\"[^\"\n]{0,200}\""
    r"|(?<!\w)(?P<marks>_{2,3})(?P<words>[^\s_](?:[^_]|_(?!_)){0,500}?)(?<!\s)(?P=marks)(?!\w)"
)
_KEYWORD = re.compile(f"{GIVEN}|{WHEN}|{CONDITION}|{THEN}|{AND}|{MODAL}|not")
_REPLACEMENTS = {"break": " ", "tick": "`", "strike": "~~"}


def starred(markdown: str) -> str:
    """With `**` for bold that is written with underscores, so that readers know one spelling."""
    return _UNDERSCORED.sub(_with_stars, markdown) if "__" in markdown else markdown


def _with_stars(found: re.Match[str]) -> str:
    words = found["words"]
    if words is None:
        return found[0]
    is_python_name = words.isidentifier() and words.islower() and not _KEYWORD.fullmatch(words)
    return found[0] if is_python_name else f"**{words}**"


def plain_text(markdown: str) -> str:
    """Without emphasis, links and comments. Backticks stay, and `~~` around struck-out words."""
    return " ".join(_MARKUP.sub(_shown, markdown).split())


def _shown(found: re.Match[str]) -> str:
    kind = found.lastgroup
    if kind is None:
        return ""
    if kind == "entity":
        return html.unescape(found[0])
    if kind == "link":
        return found[kind].replace("**", "")
    return _REPLACEMENTS.get(kind, found[kind])
