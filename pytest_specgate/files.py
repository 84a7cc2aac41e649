"""The one way in which a file of the user's is written."""

import os
import shutil
from pathlib import Path
from uuid import uuid4

from specgate_analyzers.core.errors import InputError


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
