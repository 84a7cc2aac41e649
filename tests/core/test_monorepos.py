"""Specs at the top of a repository, and Python projects in its folders."""

import json
import shutil

import pytest

from harness import Project
from specgate_analyzers.core.errors import InputError
from specgate_analyzers.core.settings import Settings
from specgate_analyzers.python.sources import SourceTree
from specgate_analyzers.specs.loading import load_specs
from specgate_analyzers.specs.stray_settings import stray_settings

HOME = ".specs/features/mail"
SPEC = """
    ## Acceptance Criteria
    1. **M-01** WHEN a letter is posted THEN the system SHALL respond 201
    2. **M-02** WHEN a letter is sorted THEN the system SHALL respond 202
    3. **UI-01** WHEN the page opens THEN it SHALL show "Post"
    """
SETTINGS = """
    [tool.pytest.ini_options]
    [tool.pytest-specgate]
    tested_elsewhere = { "UI-*" = "web/e2e" }
    """


def package(name, criterion, status):
    test = f"""
        import pytest
        import service

        @pytest.mark.spec("{criterion}")
        def test_it():
            assert service.handle()["status_code"] == {status}
        """
    return {
        f"{name}/pyproject.toml": SETTINGS,
        f"{name}/service.py": f"def handle():\n    return {{'status_code': {status}}}\n",
        f"{name}/test_service.py": test,
    }


@pytest.fixture
def repository(project):
    project.write({f"{HOME}/spec.md": SPEC} | package("api", "M-01", 201))
    assert project.run("git", "init", "-q").exit == 0
    return project


def test_a_project_is_gated_and_checked_by_the_specs_above_it(repository):
    repository.replace("api/pyproject.toml", "tested_else", 'deferred = ["M-02"]\ntested_else')
    sarif = repository.root / "out.sarif"
    repository.write({"pyproject.toml": "[tool.pytest-specgate]\n", ".planning/x.md": "# Plan"})
    run = Project(repository.root / "api").gate("--spec-coverage", f"--spec-sarif={sarif}")
    assert (run.verdict, run.statuses["UI-01"]) == ("PASS", "deferred")
    assert run.report["features"][0]["criteria"][2]["tested_elsewhere"] == "web/e2e"
    assert '"uri": ".planning"' in sarif.read_text()
    page = repository.read(f"{HOME}/validation.md")
    assert "(../../../api/test_service.py#L6)" in page and "(spec.md#L2)" in page
    assert "tested elsewhere" in page and "tested elsewhere" in run.output
    assert repository.command("check", "--rootdir=api").exit == 0
    assert repository.command("check").exit == 1


def test_packages_join_their_reports(repository):
    repository.write(package("sorter", "M-02", 202))
    for name in ("api", "sorter"):
        options = ("--spec-coverage", "--spec-part", f"--spec-json=../{name}.json")
        run = Project(repository.root / name).pytest(*options)
        assert run.exit == 0 and "PARTIAL" in run.output, run.output
    assert not (repository.root / HOME / "validation.md").exists()

    def merged(*names):
        run = repository.command("merge", *names, "--json=all.json")
        run.report = json.loads(repository.read("all.json"))
        return run

    assert merged("api.json").statuses["M-02"] == "uncovered"
    whole = merged("api.json", "sorter.json")
    assert (whole.verdict, whole.findings()) == ("PASS", [])
    assert [each["tests"] for each in whole.report["features"][0]["criteria"]] == [
        ["api/test_service.py::test_it"],
        ["sorter/test_service.py::test_it"],
        [],
    ]
    assert repository.command("check").exit == 0
    repository.replace("sorter/service.py", "202", "500")
    assert "the same commit" in repository.command("merge", "api.json", "sorter.json").output


def test_the_nearest_specs_gate_and_none_beyond_the_repository(repository):
    repository.write({"api/specs/own/spec.md": SPEC})
    tree = SourceTree(repository.root / "api")
    specs = load_specs(tree, Settings())
    assert [each.spec for each in specs.features] == ["specs/own/spec.md"]
    assert [(f.rule, f.place.file) for f in specs.findings] == [
        ("spec-not-gated", "../.specs/features")
    ]
    assert len(load_specs(tree, Settings(paths=("..",))).features) == 2
    shutil.rmtree(repository.root / ".specs")
    with pytest.raises(InputError, match="add --rootdir=api"):
        load_specs(SourceTree(repository.root), Settings())
    with pytest.raises(InputError, match="is outside"):
        load_specs(tree, Settings(paths=("../..",)))


@pytest.mark.parametrize(
    ("files", "root", "expected"),
    [
        ({}, "", ["api/pyproject.toml:2"]),
        ({"pyproject.toml": "[tool.pytest-specgate]"}, "", []),
        ({"pyproject.toml": "[tool.pytest-specgate]", "web/x": ""}, "web", ["../pyproject.toml:1"]),
        ({"api/tox.ini": "# [pytest-specgate]\n[pytest-specgate]"}, "api", ["tox.ini:2"]),
    ],
)
def test_settings_that_do_nothing_are_named(repository, files, root, expected):
    tree = SourceTree(repository.write(files).root / root)
    assert [str(each.place) for each in stray_settings(tree, tree.root)] == expected
