"""Texts with blanks in them: "Hello, <name>!", "Saved {count} notes", "..."."""

import re

_BLANK = re.compile(
    r"""<[^<>]{1,40}> | \$?\{[^{}"':]{0,40}\}\}? | \[[a-z][a-z _-]{0,30}\] | \.\.\. | … | %[sd]
    | (?<![\w-])(?:[NXY]|X{3,})(?![\w-])(?=.) | (?<=[a-z] )[NXY]$
    | (?<![A-Z])(?:YYYY|MM|DD|HH|SS)(?![A-Z])""",
    re.VERBOSE,
)


def fixed_parts(text: str) -> list[str]:
    """What stands between the blanks, with an empty part where one starts or ends the text."""
    return _BLANK.split(text)


def is_wildcard(text: str) -> bool:
    parts = fixed_parts(text)
    return text == "*" or (len(parts) > 1 and not any(c.isalnum() for c in "".join(parts)))
