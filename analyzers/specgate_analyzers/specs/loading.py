"""Finds and reads the specs of a run."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from fnmatch import fnmatchcase

from specgate_analyzers.errors import InputError
from specgate_analyzers.settings import Settings
from specgate_analyzers.sources import SourceTree
from specgate_analyzers.specs.decoding import read_spec_text
from specgate_analyzers.specs.model import Criterion, Feature
from specgate_analyzers.specs.patterns import names_criterion
from specgate_analyzers.specs.selection import Specs


def load_specs(
    tree: SourceTree, settings: Settings, features: Sequence[str] = (), tasks: Sequence[str] = ()
) -> Specs:
    files = settings.paths or [f for f in tree.files if fnmatchcase(f, ".specs/features/*/spec.md")]
    found = []
    for file in files:
        name = ["", *file.split("/")][-2]
        criteria = tuple(_graded(each, settings) for each in _criteria(tree, name, file))
        found.append(Feature(name, file, "specs", criteria))
    if not any(feature.criteria for feature in found):
        raise InputError("no spec with criteria was found", ", ".join(files))
    chosen = tuple(each for each in found if not features or each.name in features)
    return Specs(chosen, tuple(each for each in found if each not in chosen))


def _graded(criterion: Criterion, settings: Settings) -> Criterion:
    security = any(names_criterion(pattern, criterion) for pattern in settings.security)
    critical = any(names_criterion(pattern, criterion) for pattern in settings.critical)
    deferred = any(names_criterion(pattern, criterion) for pattern in settings.deferred)
    return replace(criterion, security=security, critical=critical or security, deferred=deferred)


def _criteria(tree: SourceTree, feature: str, file: str) -> Iterator[Criterion]:
    from markdown_it import MarkdownIt

    story = count = 0
    section = ""
    for token in MarkdownIt().parse(read_spec_text(tree, file)):
        if token.type != "inline" or not token.map:
            continue
        text = " ".join(token.content.replace("**", "").split())
        if text.lower().startswith(("acceptance criteria", "edge cases")):
            section, count = text[0].lower(), 0
            story += section == "a"
        elif token.level < 2:
            section = ""
        elif section:
            count += 1
            position = f"{story}.{count}" if section == "a" else f"E{count}"
            written = re.match(r"([A-Z]+-\d+):? ", text)
            text = text[written.end() :] if written else text
            trigger, _, result = text.rpartition("THEN ")
            yield Criterion(
                feature=feature,
                id=written[1] if written else position,
                kind="acceptance" if section == "a" else "edge",
                file=file,
                line=token.map[0] + 1,
                text=text,
                trigger=trigger.removeprefix("WHEN").strip(),
                result=result,
                aliases=(position,) if written else (),
            )
