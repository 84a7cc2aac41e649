"""Puts each brief to the user's command, several at a time. No shell is involved."""

import os
import shlex
import shutil
import subprocess
import sys
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import suppress
from dataclasses import dataclass, field
from tempfile import TemporaryFile
from time import monotonic
from typing import IO

from pytest_specgate.sensor.guardian import end_family
from specgate_analyzers.briefs.markdown import fenced, prompt_for
from specgate_analyzers.briefs.model import Brief
from specgate_analyzers.core.errors import InputError
from specgate_analyzers.faults.answers import LARGEST_ANSWER, entries_in
from specgate_analyzers.faults.vetting import Refusal, Vetting

_SECONDS_BETWEEN_LOOKS = 0.1
_LONGEST_ECHO = 20_000


class _NoAnswer(Exception):
    """The command failed, hung or was stopped."""


@dataclass
class Reply:
    criterion: str
    accepted: int = 0
    refusals: list[Refusal] = field(default_factory=list)  # of its last answer
    trouble: str = ""


class Verifier:
    def __init__(self, command: str, seconds: float, vetting: Vetting) -> None:
        self._command, self._seconds, self._vetting = _words_of(command), seconds, vetting
        self._lock = threading.Lock()
        self._stopped = threading.Event()

    def ask_all(self, briefs: Sequence[Brief], jobs: int, done: Callable[[Reply], None]) -> None:
        """Good faults go to the vetting's `accepted` as they come, so Ctrl-C loses none."""
        with ThreadPoolExecutor(jobs, "specgate-verifier") as threads:
            try:
                for future in as_completed([threads.submit(self._ask, each) for each in briefs]):
                    done(future.result())
            except BaseException:
                self._stopped.set()
                raise

    def _ask(self, brief: Brief) -> Reply:
        reply, prompt = Reply(brief.criterion.key), prompt_for([brief])
        try:
            answer = self._run(prompt)
            self._vet(answer, reply)
            if reply.refusals or reply.trouble:
                self._vet(self._run(f"{prompt}\n{_second_try(answer, reply)}\n"), reply)
        except _NoAnswer as error:
            reply.trouble = str(error)
        return reply

    def _vet(self, answer: str, reply: Reply) -> None:
        entries = entries_in(answer)
        if not entries:
            reply.trouble = "" if reply.accepted else "its answer holds no fault"
            return
        with self._lock:
            reply.refusals = self._vetting.vet(entries, reply.criterion, only=reply.criterion)
        reply.accepted += len(entries) - len(reply.refusals)
        reply.trouble = ""

    def _run(self, prompt: str) -> str:
        if self._stopped.is_set():
            raise _NoAnswer("it was stopped")
        # Files and not pipes: a command that reads nothing, or leaves a child, cannot block us.
        with TemporaryFile() as question, TemporaryFile() as answer, TemporaryFile() as errors:
            question.write(prompt.encode("utf-8", "replace"))
            question.seek(0)
            try:
                process = subprocess.Popen(
                    self._command,
                    stdin=question,
                    stdout=answer,
                    stderr=errors,
                    start_new_session=True,
                )
            except OSError as error:
                raise _NoAnswer(f"it could not be started: {error.strerror}") from error
            with process:
                try:
                    self._wait(process, answer, errors)
                except _NoAnswer:
                    end_family(process.pid)
                    raise
            if process.returncode:
                last = "".join(_read(errors).strip().splitlines()[-1:])[:200]
                raise _NoAnswer(f"it ended with status {process.returncode}: {last}".rstrip(": "))
            return _read(answer)

    def _wait(self, process: subprocess.Popen[bytes], *outputs: IO[bytes]) -> None:
        deadline = monotonic() + self._seconds
        while process.returncode is None:
            if self._stopped.is_set():
                raise _NoAnswer("it was stopped")
            if monotonic() > deadline:
                raise _NoAnswer(f"it gave no answer in {self._seconds:g} seconds")
            if any(os.fstat(each.fileno()).st_size > LARGEST_ANSWER for each in outputs):
                raise _NoAnswer("it printed more than 5 MB")
            with suppress(subprocess.TimeoutExpired):
                process.wait(_SECONDS_BETWEEN_LOOKS)


def _words_of(command: str) -> list[str]:
    try:
        # A Windows path holds backslashes, which POSIX rules would take for escapes.
        words = shlex.split(command.replace("\\", "/") if sys.platform == "win32" else command)
    except ValueError as error:
        raise InputError(f"--with cannot be split into words: {error}") from error
    if not (words and (program := shutil.which(words[0]))):
        raise InputError(f"--with needs a command, and {''.join(words[:1])!r} was not found")
    return [program, *words[1:]]


def _read(file: IO[bytes]) -> str:
    file.seek(0)
    return file.read(LARGEST_ANSWER).decode("utf-8", "replace")


def _second_try(answer: str, reply: Reply) -> str:
    if not reply.refusals:
        return (
            "## A second try\n\nYour last answer held no `[[fault]]`. Answer in the format above."
        )
    reasons = "\n".join(f"- {e.name or f'line {e.place.line}'}: {e.reason}" for e in reply.refusals)
    parts = [
        "## A second try\n\nYou answered:",
        fenced(answer[-_LONGEST_ECHO:]),
        "These faults were refused:",
        fenced(reasons),
        "Answer with these alone, mended or replaced. The others are already kept.",
    ]
    return "\n\n".join(parts)
