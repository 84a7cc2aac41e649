"""Reads a repository through git's plumbing, which leaves the tree, index and stash alone."""

import io
import os
import shlex
import subprocess
from collections.abc import Callable, Iterator
from pathlib import Path

from specgate_analyzers.core.errors import InputError

_REGULAR_FILE = b"100"  # how the mode of a file starts; links and submodules have others


class Repository:
    def __init__(self, root: Path) -> None:
        self._root = root
        inside = self._run("rev-parse", "--is-inside-work-tree")
        if inside.returncode or inside.stdout.strip() != b"true":
            said = _text(inside.stderr)
            raise InputError(
                f"--spec-base needs a git repository at {root}: run in a clone, or start one with "
                f"`git init`. git says: {said or 'this is not a work tree'}"
            )

    def merge_base(self, ref: str) -> str:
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

    def export(self, commit: str, folder: Path, wanted: Callable[[str], bool]) -> None:
        """Copies the wanted files under the root, as they were at a commit, into a folder."""
        home = folder.resolve()
        for file, content in self._files_at(commit, wanted):
            if not (path := (home / file).resolve()).is_relative_to(home):
                raise InputError("this path at the merge base leads out of the project", file)
            try:
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_bytes(content)
            except OSError as error:
                raise InputError(
                    f"cannot be copied from the base: {error.strerror}", file
                ) from error

    def _files_at(self, commit: str, wanted: Callable[[str], bool]) -> Iterator[tuple[str, bytes]]:
        blobs = {}
        for row in self._read("ls-tree", "-r", "-z", commit).split(b"\0"):
            facts, _, name = row.partition(b"\t")
            if facts.startswith(_REGULAR_FILE) and wanted(file := os.fsdecode(name)):
                blobs[file] = facts.split()[2]
        asked = b"".join(blob + b"\n" for blob in blobs.values())
        stream = io.BytesIO(self._read("cat-file", "--batch", stdin=asked))
        for file in blobs:
            size = stream.readline().split()[-1]
            if not size.isdigit():
                raise InputError(
                    "git lacks its content at the base: run `git fetch --refetch`", file
                )
            yield file, stream.read(int(size))
            stream.readline()

    def working_files(self) -> frozenset[str]:
        """Tracked and new files; not ignored ones, nor those of submodules."""
        listing = self._read("ls-files", "-z", "--cached", "--others", "--exclude-standard")
        return frozenset(os.fsdecode(name) for name in listing.split(b"\0") if name)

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
        words = ["git", "fetch", *["--unshallow"] * shallow, "origin", f"{branch}:{target}"]
        return f"Check the name with `git branch --all`, or run `{shlex.join(words)}`."

    def _is_shallow(self) -> bool:
        return _text(self._read("rev-parse", "--is-shallow-repository")) == "true"

    def _read(self, *words: str, stdin: bytes = b"") -> bytes:
        done = self._run(*words, stdin=stdin)
        if done.returncode:
            raise InputError(f"`git {words[0]}` failed: {_text(done.stderr)}")
        return done.stdout

    def _run(self, *words: str, stdin: bytes = b"") -> subprocess.CompletedProcess[bytes]:
        try:
            return subprocess.run(["git", *words], cwd=self._root, input=stdin, capture_output=True)
        except OSError as error:
            raise InputError(
                f"--spec-base needs git, which cannot be run ({error.strerror}). Install it, as "
                "with `apt-get install git`, and check that `git --version` works."
            ) from error


def _text(output: bytes) -> str:
    return " ".join(output.decode("utf-8", "replace").split())
