"""Settings of ours that lie where a run does not read them."""

import re
from collections.abc import Iterator
from pathlib import Path

from specgate_analyzers.core.findings import Finding
from specgate_analyzers.core.places import Place
from specgate_analyzers.core.repository import path_from, ways_up
from specgate_analyzers.core.settings_file import SETTINGS_FILE
from specgate_analyzers.python.collection_settings import CONFIG_FILES
from specgate_analyzers.python.sources import SourceTree
from specgate_analyzers.specs.rules.settings_unread import settings_unread

_HEADING = re.compile(rb"""(?i)\W{0,9}\[(?:tool[.:])?["']?(?:pytest[-_])?specgate["']?[.\]]""")


def stray_settings(tree: SourceTree, working_folder: Path) -> Iterator[Finding]:
    files = [name for name in CONFIG_FILES if name != SETTINGS_FILE]
    if _our_table(tree, SETTINGS_FILE):
        # Beside settings of its own, those further off are other projects'.
        files.append(path_from(tree.root, working_folder / SETTINGS_FILE) or SETTINGS_FILE)
    else:
        files += (way_up + SETTINGS_FILE for way_up in ways_up(tree.root))
        files += (file for file in tree.files if file.endswith(f"/{SETTINGS_FILE}"))
    for file in files:
        if file != SETTINGS_FILE and (place := _our_table(tree, file)):
            yield settings_unread(place)


def _our_table(tree: SourceTree, file: str) -> Place | None:
    try:
        lines = (tree.root / file).read_bytes().splitlines()
    except OSError:
        return None
    for number, line in enumerate(lines, 1):
        if _HEADING.match(line) and not line.lstrip().startswith((b"#", b";")):
            return Place(file, number, line.decode("utf-8-sig", "replace").strip())
    return None
