"""Suites that are written for pytest-xdist."""

from sensing import FULL, assert_fates_as_commented

WELL = {"well.py": "def depth(buckets):\n    return buckets * 3  # killed\n"}


def test_a_test_in_a_group_keeps_its_id(project):
    test = """
        import pytest, well

        @pytest.mark.xdist_group("rope")
        @pytest.mark.parametrize("buckets", [2], ids=["two@noon"])
        def test_depth(buckets):
            assert well.depth(buckets) == 6

        @pytest.mark.xdist_group("rope")
        def test_rope():
            assert callable(well.depth)
    """
    project.write({**WELL, "test_well.py": test})
    run = project.gate(*FULL, "-n1", "--dist=loadgroup", plugins=["xdist"])
    assert_fates_as_commented(project, run)
    killers = {mutant["killed_by"] for mutant in run.report["mutants"]}
    assert killers == {"test_well.py::test_depth[two@noon]"}


def test_workers_have_all_of_xdists_identity_and_stop_what_they_start(project, tmp_path):
    conftest = """
        import os

        def note(session, word):
            if not hasattr(session.config, "workerinput"):
                with open(os.environ["PUMP_LOG"], "a") as log:
                    print(word, file=log)

        def pytest_sessionstart(session):
            note(session, "start")

        def pytest_sessionfinish(session):
            note(session, "stop")
    """
    test = """
        import os, well

        def test_depth(request):
            if worker := os.environ.get("PYTEST_XDIST_WORKER"):
                identity = request.config.workerinput
                assert identity["workerid"] == worker
                assert identity["workercount"] == int(os.environ["PYTEST_XDIST_WORKER_COUNT"]) == 2
            assert well.depth(2) == 6
    """
    project.write({**WELL, "conftest.py": conftest, "test_well.py": test})
    log = tmp_path / "pump.log"
    assert_fates_as_commented(project, project.gate(*FULL, env={"PUMP_LOG": str(log)}))
    words = log.read_text().split()
    assert words.count("start") == words.count("stop") > 1


def test_fixtures_that_need_a_controller_run_as_without_xdist(project):
    conftest = """
        import pytest

        @pytest.hookimpl(optionalhook=True)
        def pytest_configure_node(node):
            node.workerinput["buckets"] = 2

        @pytest.fixture
        def buckets(request):
            config = request.config
            return config.workerinput["buckets"] if hasattr(config, "workerinput") else 2
    """
    test = "import well\n\ndef test_depth(buckets):\n    assert well.depth(buckets) == 6\n"
    project.write({**WELL, "conftest.py": conftest, "test_well.py": test})
    assert_fates_as_commented(project, project.gate(*FULL, "--spec-workers=1"))
