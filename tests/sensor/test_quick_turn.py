"""`--spec-changed` judges what edits can affect and what is still open, and claims no more."""

FILES = {
    "pytest.ini": "[pytest]\npythonpath = .\n",
    ".specs/features/tolls/spec.md": """
        # Tolls

        ## Acceptance Criteria

        1. **T-1** WHEN a car passes THEN the booth SHALL charge a toll of 450
        2. **T-2** WHEN a lorry passes THEN the booth SHALL charge a toll of 900
    """,
    "tolls.py": """
        def car():
            return 450

        def lorry():
            return 900
    """,
    "test_tolls.py": """
        import pytest

        import tolls

        @pytest.mark.spec("T-1")
        def test_car():
            assert tolls.car() == 450

        @pytest.mark.spec("T-2")
        def test_lorry():
            assert tolls.lorry() == 900

        def test_lorries_pay_more():
            assert tolls.lorry() > tolls.car()
    """,
}
PAGE = ".specs/features/tolls/validation.md"


def test_it_follows_the_edits_and_keeps_open_gaps(project):
    def turn(*options, plugins=()):
        run = project.gate("--spec-changed", "--spec-workers=1", *options, plugins=plugins)
        ran = [t["id"].partition("::")[2] for t in run.report["tests"] if t["outcome"] != "not-run"]
        assert project.read(PAGE) == page
        return run, ran

    assert project.write(FILES).gate("--spec-coverage", "--spec-workers=1").verdict == "PASS"
    page = project.read(PAGE)

    project.replace("tolls.py", "def car", "# In cents.\ndef car")
    run, ran = turn()
    assert (run.exit, run.verdict, ran) == (0, "PARTIAL", [])
    assert run.report["left_out"] == ["tolls:T-1", "tolls:T-2"]
    assert "2 criteria: no error last time" in run.output

    project.replace("tolls.py", "return 900", "return int(900)")
    run, ran = turn()
    assert (run.exit, run.statuses, ran) == (0, {"T-2": "covered"}, ["test_lorry"])

    project.replace("test_tolls.py", "tolls.car() == 450", "tolls.car()")
    for _ in range(2):
        run, ran = turn()
        assert (run.exit, list(run.statuses), ran) == (1, ["T-1"], ["test_car"])

    project.replace("test_tolls.py", "assert tolls.car()\n", "assert tolls.car() == 450\n")
    project.replace(".specs/features/tolls/spec.md", "900", "950")
    run, _ = turn("-n2", plugins=["xdist"])
    assert run.statuses == {"T-1": "covered", "T-2": "unmatched"}


def test_it_refuses_the_full_sensor(project):
    run = project.write(FILES).pytest("--spec-changed", "--spec-sensor=full")
    assert (run.exit, "--spec-changed cannot go with" in run.output) == (4, True)
