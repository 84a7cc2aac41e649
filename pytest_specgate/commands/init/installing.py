"""The commands with which a CI job installs pytest-specgate and the project."""

import json
import re
from importlib.metadata import distribution
from urllib.parse import urlsplit

from pytest_specgate.commands.init.plan import Updates
from specgate_analyzers.core.errors import InputError
from specgate_analyzers.core.settings_file import SETTINGS_FILE, parse_toml

# Whoever took our name on PyPI would run in the user's CI. No host can have this name.
UNKNOWN_SOURCE = "git+https://fill-in.invalid/pytest-specgate.git"
# It stands in YAML and in a shell, and is committed: no credentials, and nothing to quote.
_SOURCE = re.compile(r"(git\+https://|git\+ssh://(git@)?|https://)[\w.-]+(:\d+)?/[\w.~/@%+=#-]+")
_FOR_TESTS = ("dev", "test", "tests", "testing")
_REQUIREMENTS = ("requirements-{}.txt", "requirements_{}.txt", "{}-requirements.txt")


def installed_source() -> str:
    """The git URL and commit that this copy was installed from, or nothing."""
    origin = json.loads(distribution("pytest-specgate").read_text("direct_url.json") or "{}")
    if origin.get("vcs_info", {}).get("vcs") != "git":
        return ""
    url = urlsplit(origin["url"])
    user = "git@" if url.scheme == "ssh" else ""
    host = url.netloc.rpartition("@")[2]
    source = f"git+{url.scheme}://{user}{host}{url.path}@{origin['vcs_info']['commit_id']}"
    return source if _SOURCE.fullmatch(source) else ""


def checked_source(given: str) -> str:
    if given.startswith("https://") and not given.endswith((".whl", ".tar.gz", ".zip")):
        given = f"git+{given}"
    if not _SOURCE.fullmatch(given):
        raise InputError(
            "CI must install pytest-specgate from a URL without credentials, "
            "such as git+https://HOST/OWNER/pytest-specgate.git@COMMIT"
        )
    return given


def install_commands(plan: Updates, source: str) -> list[str]:
    """Ours is first, so that pip does not look on PyPI where the project names it."""
    commands = [f'pip install "pytest-specgate @ {source}"']
    if (plan.root / "uv.lock").is_file():
        export = "uv export --frozen --all-extras --no-hashes --no-emit-package pytest-specgate"
        return [*commands, "pip install uv", f"{export} | uv pip install --system -r -"]
    pyproject = parse_toml(plan.read(f"{plan.folder}/{SETTINGS_FILE}") or "")
    names = [pattern.format(name) for pattern in _REQUIREMENTS for name in _FOR_TESTS]
    words = [f"-r {name}" for name in ("requirements.txt", *names) if (plan.root / name).is_file()]
    is_package = "build-system" in pyproject or (plan.root / "setup.py").is_file()
    if is_package or ("project" in pyproject and not words):
        offered = pyproject.get("project", {}).get("optional-dependencies", {})
        extras = ",".join(name for name in _FOR_TESTS if name in offered)
        words.append(f'-e ".[{extras}]"' if extras else "-e .")
    if groups := [name for name in _FOR_TESTS if name in pyproject.get("dependency-groups", {})]:
        commands.append('pip install "pip>=25.1"')
        words += (f"--group {name}" for name in groups)
    return [*commands, f"pip install {' '.join(words)}"] if words else commands
