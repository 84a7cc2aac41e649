"""The built wheel, away from the checkout."""

import sys
import zipfile

from hatchling.builders.wheel import WheelBuilder

from harness import REPOSITORY


def test_the_wheel_runs_the_demo_beside_a_users_own_analyzers_package(project, tmp_path):
    [wheel] = WheelBuilder(str(REPOSITORY)).build(directory=str(tmp_path), versions=["standard"])
    site = tmp_path / "site-packages"
    zipfile.ZipFile(wheel).extractall(site)
    packages = sorted(path.name for path in site.iterdir() if path.suffix != ".dist-info")
    assert packages == ["pytest_specgate", "specgate_analyzers"]

    project.copy_fixture("demo").write({"analyzers/__init__.py": "OWNER = 'the user'\n"})
    env = {"PYTHONPATH": str(site)}
    probe = "import analyzers, pytest_specgate as p; print(analyzers.OWNER, p.__path__[0])"
    imported = project.run(sys.executable, "-c", probe, env=env)
    assert imported.output.strip() == f"the user {site / 'pytest_specgate'}"

    options = ("-o", "testpaths=tests/repaired", "--spec-html=report.html")
    run = project.gate("--spec-coverage", *options, env=env)
    assert (run.exit, run.verdict) == (0, "PASS")
    assert "ROOM-01" in project.read("report.html")
