"""Real projects to measure on, from their source archives on PyPI."""

import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path

ARCHIVES = Path(__file__).resolve().parent / ".archives"


def unpack(name: str, version: str, folder: Path) -> Path:
    """Unpacks a fresh copy into `folder` and returns its root. The archive is fetched once."""
    with tarfile.open(_archive(name, version)) as archive:
        archive.extractall(folder, filter="data")
        return folder / Path(archive.getnames()[0]).parts[0]


def _archive(name: str, version: str) -> Path:
    kept = ARCHIVES / f"{name}-{version}.tar.gz"
    if not kept.exists():
        ARCHIVES.mkdir(exist_ok=True)
        with tempfile.TemporaryDirectory(dir=ARCHIVES) as downloads:
            pip = [sys.executable, "-m", "pip", "download", "--quiet", "--no-deps"]
            wanted = [f"--no-binary={name}", f"--dest={downloads}", f"{name}=={version}"]
            subprocess.run([*pip, *wanted], check=True)
            next(Path(downloads).iterdir()).replace(kept)
    return kept
