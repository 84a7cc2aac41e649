"""Reads the faults.toml beside each spec, and ties its entries to their criteria."""

import posixpath
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from specgate_analyzers.core.errors import InputError, did_you_mean
from specgate_analyzers.faults.model import Fault, FaultFile, Harmless
from specgate_analyzers.faults.parsing import line_of_key, parse_faults
from specgate_analyzers.python.sources import SourceTree
from specgate_analyzers.specs.ids import key_of
from specgate_analyzers.specs.model import Feature
from specgate_analyzers.specs.names import Names

_LARGEST_FILE = 5 * 2**20


def load_faults(tree: SourceTree, features: Sequence[Feature]) -> FaultFile:
    """The entries of all these features, each with its criterion as "feature:ID"."""
    sharing = defaultdict(list)
    for feature in features:
        sharing[feature.faults_path].append(feature)
    faults: list[Fault] = []
    harmless: list[Harmless] = []
    for file, owners in sharing.items():
        if (tree.root / file).exists():
            text = read_fault_text(tree, file)
            parsed, criteria = parse_faults(text, file), CriterionKeys(owners)
            faults += [replace(e, criterion=_key(e, criteria, text)) for e in parsed.faults]
            harmless += [replace(e, criterion=_key(e, criteria, text)) for e in parsed.harmless]
        else:
            _refuse_misnamed(tree, owners[0])
    return FaultFile(tuple(faults), tuple(harmless))


def read_fault_text(tree: SourceTree, file: str) -> str:
    try:
        if (tree.root / file).stat().st_size > _LARGEST_FILE:
            raise InputError("is over 5 MB, the limit: split the spec by feature", file)
        return (tree.root / file).read_text("utf-8-sig")
    except OSError as error:
        raise InputError(f"cannot be read: {error.strerror}", file) from error
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise InputError("is not UTF-8, which TOML must be: save it as that", file, line) from error


def _refuse_misnamed(tree: SourceTree, feature: Feature) -> None:
    """Faults under the other of the two names would be passed over in silence."""
    folder, name = posixpath.split(feature.faults_path)
    other = posixpath.join(folder, "faults.toml")
    if name == "faults.toml":
        other = posixpath.join(folder, f"{posixpath.basename(feature.spec).split('.')[0]}.{name}")
    elif any((tree.root / folder / each).exists() for each in ("spec.md", "requirements.md")):
        return  # it belongs to the spec that the folder names
    if (tree.root / other).exists():
        raise InputError(f"is not read: the faults of {feature.spec} belong in {name}", other, 1)


class CriterionKeys:
    """Finds a criterion by its ID or an alias, with or without its feature in front."""

    def __init__(self, features: Sequence[Feature]) -> None:
        self._features = features
        self._names = {feature.name: Names(feature.criteria) for feature in features}

    def named(self, name: str) -> list[str]:
        keys = []
        for feature, names in self._names.items():
            for found in names.resolve(key_of(name.removeprefix(f"{feature}:"))) or ():
                keys.append(f"{feature}:{found}")
        return keys

    def hint(self, name: str) -> str:
        ids = [each.id for feature in self._features for each in feature.criteria]
        return did_you_mean(name, ids)


def _key(entry: Fault | Harmless, criteria: CriterionKeys, text: str) -> str:
    if keys := criteria.named(entry.criterion):
        return keys[0]
    message = f"the spec has no criterion {entry.criterion!r}.{criteria.hint(entry.criterion)}"
    line = line_of_key(text, "criterion", entry.place.line)
    raise InputError(f"{message} Mend the ID, or delete the entry.", entry.place.file, line)
