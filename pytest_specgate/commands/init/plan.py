"""What `init` will write, gathered in full before any of it is written."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from difflib import unified_diff
from pathlib import Path

from pytest_specgate.files import write_atomically
from pytest_specgate.git.repository import Repository
from specgate_analyzers.core.errors import InputError, reading


@dataclass(frozen=True)
class FileUpdate:
    file: str
    old: str | None
    new: str
    summary: str  # stands for the text, where that is long and the same in every project


@dataclass
class Updates:
    """Files are named from the top of the repository."""

    top: Path
    folder: str  # the way from there to pytest's rootdir, or "."
    edits: list[FileUpdate] = field(default_factory=list)
    git_settings: dict[str, str] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)

    @property
    def root(self) -> Path:
        return self.top / self.folder

    def read(self, file: str) -> str | None:
        """With its own line ends. None if there is no such file."""
        with reading(file):
            if not (self.top / file).exists():
                return None
            content = (self.top / file).read_bytes()
        try:
            return content.decode("utf-8")
        except UnicodeDecodeError as error:
            line = content.count(b"\n", 0, error.start) + 1
            raise InputError("is not UTF-8", file, line) from error

    def put(self, file: str, text: str, summary: str = "") -> None:
        old = self.read(file)
        if not (self.top / file).resolve().is_relative_to(self.top):
            self.notes.append(f"{file} is left alone, as it links to outside the project.")
        elif text != old:
            self.edits.append(FileUpdate(file, old, text, summary))

    def preview(self) -> Iterator[str]:
        for edit in self.edits:
            yield f"\n{'Create' if edit.old is None else 'Change'} {edit.file}"
            if edit.summary:
                yield f"    {edit.summary}"
                continue
            lines = list(unified_diff((edit.old or "").splitlines(), edit.new.splitlines(), n=2))
            yield from (f"    {line}".rstrip() for line in lines[3:])
        for name, value in self.git_settings.items():
            yield f"\nSet in this clone's git config, which is not committed\n    {name} = {value}"

    def carry_out(self) -> None:
        for edit in self.edits:
            if self.read(edit.file) != edit.old:
                raise InputError("was edited meanwhile, so nothing is written", edit.file)
        for edit in self.edits:
            write_atomically(self.top / edit.file, edit.new.encode("utf-8", "backslashreplace"))
        for name, value in self.git_settings.items():
            Repository(self.top).configure(name, value)


def with_line_ends_of(old: str, text: str) -> str:
    return text.replace("\n", "\r\n") if "\r\n" in old else text


def appended(old: str, text: str) -> str:
    """After a blank line."""
    if old.strip():
        text = f"\n{text}" if old.endswith("\n") else f"\n\n{text}"
    return old + with_line_ends_of(old, text)
