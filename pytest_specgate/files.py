"""Reads and writes the files that the user names."""

import json
import os
import shutil
from pathlib import Path
from typing import Any
from uuid import uuid4

from specgate_analyzers.core.errors import InputError, reading


def write_atomically(path: Path, content: bytes) -> None:
    """Readers see the old file or the new one, whole, also after a crash or on a full disk."""
    target = path.resolve()
    draft = target.with_name(f".{target.name}.{uuid4().hex[:8]}.tmp")
    try:
        if path.exists() and not path.is_file():
            # A device or a pipe, such as /dev/stdout, must not be replaced.
            path.write_bytes(content)
            return
        target.parent.mkdir(parents=True, exist_ok=True)
        try:
            draft.write_bytes(content)
            if target.exists():
                shutil.copymode(target, draft)
            os.replace(draft, target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"cannot be written: {error.strerror}", str(path)) from error


def read_json(file: str | Path) -> Any:
    with reading(file):
        content = Path(file).read_bytes()
    try:
        return json.loads(content)
    except json.JSONDecodeError as error:
        raise InputError(f"is not JSON: {error.msg}", str(file), error.lineno) from error
    except (ValueError, RecursionError) as error:
        raise InputError("is not JSON in UTF-8", str(file)) from error
