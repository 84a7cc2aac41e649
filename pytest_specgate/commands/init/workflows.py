"""Adds the gate to GitHub Actions or GitLab CI."""

import re
import sys
from collections.abc import Callable, Sequence
from importlib.resources import files

import yaml
from jinja2 import Template

from pytest_specgate.commands.init.installing import UNKNOWN_SOURCE, install_commands
from pytest_specgate.commands.init.plan import Updates, appended
from pytest_specgate.git.repository import Repository
from specgate_analyzers.core.errors import InputError

SERVICES = ("github", "gitlab")
_WORKFLOWS = ".github/workflows"
_PIPELINE = ".gitlab-ci.yml"
_RUNS_THE_GATE = re.compile(r"(?m)^[^#\n]*(--spec-coverage|uses:.*specgate)")
# The jobs that we write: for the project at the top of the repository, and for one in a folder.
_JOB_AT_TOP = re.compile(r"(?m)^ *specgate:")
_JOB_BELOW = re.compile(r"""(?ms)^ *specgate-[\w-]+:.*(working-directory:|- cd) ["']""")


def find_services(plan: Updates) -> list[str]:
    signs = {"github": _WORKFLOWS, "gitlab": _PIPELINE}
    found = [name for name, sign in signs.items() if (plan.top / sign).exists()]
    if found or not (plan.top / ".git").exists():
        return found
    remote = Repository(plan.top).setting("remote.origin.url")
    return [name for name in SERVICES if f"{name}." in remote]


def plan_services(plan: Updates, services: Sequence[str], get_source: Callable[[], str]) -> None:
    """`get_source` may ask the user, so it is called only where the answer is needed."""
    name = "-".join(["specgate", *re.findall(r"\w+", plan.folder)])
    for service in services:
        file = f"{_WORKFLOWS}/{name}.yml" if service == "github" else _PIPELINE
        old = plan.read(file) or ""
        if UNKNOWN_SOURCE in old:
            new = old.replace(UNKNOWN_SOURCE, get_source())
        elif _has_gate(plan, service):
            continue
        elif service == "github" and old:
            plan.notes.append(f"{file} is left alone, though it does not run the gate.")
            continue
        else:
            install = install_commands(plan, get_source())
            if service == "github":
                new = _render("github.yml", name, plan.folder, install)
            else:
                new = _with_job(old, name, plan.folder, install)
                plan.notes.append(
                    "The GitLab job runs in merge request pipelines: see that your other jobs do "
                    "too. For its comment, set SPECGATE_TOKEN to a token with the scope `api`."
                )
            plan.notes.append(f"See that {file} installs and starts all that your tests need.")
        plan.put(file, new)
        if UNKNOWN_SOURCE in new:
            plan.notes.append(
                f"{file} FAILS until it knows where to get pytest-specgate, which is not on "
                "PyPI. Run `pytest-specgate init --install-from=GIT_URL` to fill that in."
            )


def _has_gate(plan: Updates, service: str) -> bool:
    pattern = f"{_WORKFLOWS}/*.y*ml" if service == "github" else _PIPELINE
    texts = (plan.read(path.relative_to(plan.top).as_posix()) for path in plan.top.glob(pattern))
    gates = [text for text in texts if text and _RUNS_THE_GATE.search(text)]
    if plan.folder == ".":
        return any(_JOB_AT_TOP.search(text) or not _JOB_BELOW.search(text) for text in gates)
    return any(plan.folder in text for text in gates)


def _with_job(old: str, name: str, folder: str, install: list[str]) -> str:
    keys = _top_level(old)
    if name in keys:
        line = keys[name].start_mark.line + 1
        raise InputError(f"has a job {name} that does not run the gate", _PIPELINE, line)
    stages = ["test"]
    if isinstance(listed := keys.get("stages"), yaml.SequenceNode):
        named = [each.value for each in listed.value if isinstance(each, yaml.ScalarNode)]
        stages = [each for each in named if not each.startswith(".")] or stages
    stage = "test" if "test" in stages else stages[0]
    new = appended(old, _render("gitlab.yml", name, folder, install, stage))
    if _top_level(new).keys() != {*keys, name}:
        raise InputError("is laid out so that no job can be added at its end", _PIPELINE)
    return new


def _top_level(text: str) -> dict[str, yaml.Node]:
    """Of the last document, as a header may come first. Tags such as `!reference` stay unread."""
    try:
        documents = list(yaml.compose_all(text, yaml.SafeLoader))
    except (yaml.YAMLError, RecursionError) as error:
        mark = getattr(error, "problem_mark", None)
        problem = getattr(error, "problem", error)
        raise InputError(f"is not YAML: {problem}", _PIPELINE, mark and mark.line + 1) from error
    if not documents or not documents[-1].value:
        return {}
    if not isinstance(documents[-1], yaml.MappingNode):
        raise InputError("is not a mapping of jobs", _PIPELINE, documents[-1].start_mark.line + 1)
    return {str(key.value): value for key, value in documents[-1].value}


def _render(template: str, name: str, folder: str, install: list[str], stage: str = "") -> str:
    # GitHub's own expressions have Jinja's usual braces.
    page: Template = Template(
        (files(__package__) / "templates" / template).read_text("utf-8"),
        variable_start_string="<<",
        variable_end_string=">>",
        trim_blocks=True,
        keep_trailing_newline=True,
    )
    return page.render(
        name=name,
        folder=folder,
        prefix="" if folder == "." else f"{folder}/",
        install=install,
        stage=stage,
        python=f"{sys.version_info.major}.{sys.version_info.minor}",
    )
