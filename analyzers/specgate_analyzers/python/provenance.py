"""Checksums that tell whether a report still describes the project."""

from collections.abc import Iterable
from dataclasses import dataclass
from hashlib import sha256

from specgate_analyzers.python.roles import lies_among_tests
from specgate_analyzers.python.sources import SourceTree


@dataclass(frozen=True)
class Checksums:
    spec: str
    tests: str
    code: str


def take_checksums(tree: SourceTree, spec_files: Iterable[str]) -> Checksums:
    files = set(tree.python_files) - tree.ignored
    # Stored reports hold these sums, so a file's path alone decides which one it goes into.
    tests = {file for file in files if lies_among_tests(tree, file)}
    return Checksums(
        spec=checksum_of(tree, spec_files),
        tests=checksum_of(tree, tests),
        code=checksum_of(tree, files - tests),
    )


def checksum_of(tree: SourceTree, files: Iterable[str]) -> str:
    digest = sha256()
    for file in sorted(set(files)):
        try:
            # A checkout on Windows has other line ends, and the same meaning.
            content = (tree.root / file).read_bytes().replace(b"\r\n", b"\n")
        except OSError:
            content = b"\0unreadable"
        digest.update(file.encode("utf-8", "surrogateescape") + b"\0" + sha256(content).digest())
    return digest.hexdigest()[:16]
