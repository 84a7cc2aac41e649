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
    """
    project.write({**WELL, "test_well.py": test})
    run = project.gate(*FULL, "-n1", "--dist=loadgroup", plugins=["xdist"])
    assert_fates_as_commented(project, run)
    killers = {mutant["killed_by"] for mutant in run.report["mutants"]}
    assert killers == {"test_well.py::test_depth[two@noon]"}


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
