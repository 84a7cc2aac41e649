"""Reads a repository through git's plumbing, which leaves the tree, index and stash alone."""

import io
import os
import shlex
import subprocess
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from specgate_analyzers.core.errors import InputError
from specgate_analyzers.core.repository import is_in_repository

# A hook sets these for the top of its own work tree. They mislead git in any other folder.
_HOOK_VARIABLES = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_PREFIX")


@dataclass(frozen=True)
class GitEntry:
    """A path in a commit or in the index."""

    mode: str
    object: str
    is_skipped: bool = False  # a sparse checkout leaves it out of the work tree

    @property
    def is_file(self) -> bool:
        return self.mode.startswith("100")

    @property
    def is_submodule(self) -> bool:
        return self.mode == "160000"


class Repository:
    """Paths start at the folder that it was opened in."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self._environment = dict(os.environ)
        if is_in_repository(root):
            for name in _HOOK_VARIABLES:
                self._environment.pop(name, None)

    def top(self) -> Path:
        found = self._run("rev-parse", "--is-inside-work-tree", "--show-cdup")
        inside, _, way_up = _text(found.stdout).partition(" ")
        if found.returncode or inside != "true":
            said = _text(found.stderr) or "this is not a work tree"
            raise InputError(
                f"--spec-base needs a git repository at {self.root}: run in a clone, or start one "
                f"with `git init`. git says: {said}"
            )
        return (self.root / way_up).resolve()

    def merge_base(self, ref: str) -> str:
        """A tree's own ID, as of a snapshot, has no history, and is the base as it is."""
        if ref.isalnum() and _text(self._run("cat-file", "-t", ref).stdout) == "tree":
            return ref
        commit = self._commit(ref)
        if commit is None:
            raise InputError(f"--spec-base={ref} names no commit here. {self._how_to_fetch(ref)}")
        head = self._commit("HEAD")
        if head is None:
            raise InputError("--spec-base needs a commit on this branch: run `git commit` first")
        # In the middle of a merge, the tree already holds the other side's work.
        heads = filter(None, (head, self._commit("MERGE_HEAD")))
        found = self._run("merge-base", commit, *heads)
        if not found.returncode:
            return _text(found.stdout)
        if self._is_shallow():
            raise InputError(
                f"this shallow clone lacks the merge base of {ref} and HEAD. Run "
                "`git fetch --unshallow`; in GitHub Actions, check out with `fetch-depth: 0`."
            )
        raise InputError(
            f"{ref} and HEAD share no history: give --spec-base the branch that this one came "
            "from (`git branch --all` lists them)"
        )

    def setting(self, name: str) -> str:
        return os.fsdecode(self._run("config", "--get", name).stdout).rstrip("\n")

    def configure(self, name: str, value: str) -> None:
        self._read("config", "--local", name, value)

    def has_commit(self, commit: str) -> bool:
        return self._commit(commit) is not None

    def entries_at(self, commit: str) -> dict[str, GitEntry]:
        rows = self._rows("ls-tree", "-r", "-z", commit)
        return {path: GitEntry(mode, object) for (mode, _, object), path in rows}

    def index(self) -> dict[str, GitEntry]:
        rows = self._rows("ls-files", "-z", "-t", "--stage")
        return {path: GitEntry(mode, object, tag == "S") for (tag, mode, object, _), path in rows}

    def working_files(self) -> frozenset[str]:
        """Tracked and new files; not ignored ones, nor those of submodules."""
        listed = self._paths("ls-files", "-z", "--cached", "--others", "--exclude-standard")
        return frozenset(listed).difference(self._paths("ls-files", "-z", "--deleted"))

    def ignored(self) -> list[str]:
        """A folder that is ignored whole is listed once, with a closing slash."""
        return self._paths(
            "ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory"
        )

    def contents(self, objects: Mapping[str, str]) -> Iterator[tuple[str, bytes]]:
        """Each file's content, from its object's name."""
        asked = "".join(f"{name}\n" for name in objects.values()).encode()
        stream = io.BytesIO(self._read("cat-file", "--batch", stdin=asked))
        for file in objects:
            size = stream.readline().split()[-1]
            if not size.isdigit():
                raise InputError(
                    "git lacks its content at the base: run `git fetch --refetch`", file
                )
            yield file, stream.read(int(size))
            stream.readline()

    def _paths(self, *words: str) -> list[str]:
        return [os.fsdecode(row) for row in self._read(*words).split(b"\0") if row]

    def _rows(self, *words: str) -> Iterator[tuple[list[str], str]]:
        for row in self._paths(*words):
            fields, _, path = row.partition("\t")
            yield fields.split(), path

    def _commit(self, ref: str) -> str | None:
        if ref.startswith("-"):
            return None
        named = _text(self._run("rev-parse", "--verify", "--quiet", ref).stdout)
        # Peeled in a second step, since `:/words` would take the suffix for more words.
        peeled = named.isalnum() and self._run("rev-parse", "--verify", f"{named}^{{commit}}")
        return _text(peeled.stdout) if peeled and not peeled.returncode else None

    def _how_to_fetch(self, ref: str) -> str:
        if ref.startswith("-"):
            return "Give a branch or commit, such as origin/main; `git branch --all` lists them."
        if self._commit(f"origin/{ref}"):
            return f"Did you mean --spec-base=origin/{ref}?"
        shallow = self._is_shallow()
        if shallow and not {"~", "^"}.isdisjoint(ref):
            return "This clone is shallow: run `git fetch --unshallow`."
        branch = ref.removeprefix("origin/")
        target = f"refs/remotes/{ref}" if branch != ref else branch
        fetch = "git fetch --unshallow" if shallow else "git fetch"
        refspec = shlex.quote(f"{branch}:{target}")
        return f"Check the name with `git branch --all`, or run `{fetch} origin {refspec}`."

    def _is_shallow(self) -> bool:
        return _text(self._read("rev-parse", "--is-shallow-repository")) == "true"

    def _read(self, *words: str, stdin: bytes = b"") -> bytes:
        done = self._run(*words, stdin=stdin)
        if done.returncode:
            raise InputError(f"`git {words[0]}` failed: {_text(done.stderr)}")
        return done.stdout

    def _run(self, *words: str, stdin: bytes = b"") -> subprocess.CompletedProcess[bytes]:
        try:
            return subprocess.run(
                ["git", *words],
                cwd=self.root,
                env=self._environment,
                input=stdin,
                capture_output=True,
            )
        except OSError as error:
            raise InputError(
                f"--spec-base needs git, which cannot be run ({error.strerror}). Install it, as "
                "with `apt-get install git`, and check that `git --version` works."
            ) from error


def _text(output: bytes) -> str:
    return " ".join(output.decode("utf-8", "replace").split())
