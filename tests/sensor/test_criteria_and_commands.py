"""What a criterion's own tests make of a mutant; shards and `merge`; and `show`."""

import json

import pytest

from harness import Project
from sensing import statuses

FILES = {
    ".specs/features/hire/spec.md": """
        # Boat hire

        ## User Stories

        ### P1: Hire a boat

        **Acceptance Criteria**:

        1. WHEN a party of over six asks THEN system SHALL raise `PartyTooLarge`
        2. WHEN the deposit is asked for THEN system SHALL return 40
        3. WHEN a boat comes back THEN system SHALL return "moored"
    """,
    "hire.py": """
        DEPOSIT = 40

        class PartyTooLarge(Exception):
            pass

        def seat(party):
            if party > 6:
                raise PartyTooLarge
            return party

        def deposit():
            return DEPOSIT

        def bring_back():
            return "moored"
    """,
    "test_hire.py": """
        import pytest

        import hire

        @pytest.mark.spec("1.1")
        def test_seven_are_too_many():
            with pytest.raises(hire.PartyTooLarge):
                hire.seat(7)

        @pytest.mark.spec("1.2")
        def test_deposit_moves_with_the_code():
            assert hire.deposit() == hire.DEPOSIT

        def test_deposit_is_forty():
            assert hire.deposit() == 40

        @pytest.mark.spec("1.3")
        def test_coming_back():
            assert hire.bring_back() == "moored"
    """,
}
GATE = ("--spec-coverage", "--spec-sensor=full", "--spec-operators=specgate")
PAGE = ".specs/features/hire/validation.md"


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    return Project(tmp_path_factory.mktemp("hire") / "project").write(FILES)


@pytest.fixture(scope="module")
def whole(project):
    run = project.gate(*GATE, "--spec-workers=2")
    return run, project.read(PAGE)


@pytest.fixture(scope="module")
def shards(project, whole):
    (project.root / PAGE).unlink()
    paths = [project.root.parent / f"shard-{index}.json" for index in (1, 2)]
    for index, path in enumerate(paths, 1):
        options = (f"--spec-shard={index}/2", "--spec-workers=1", "--spec-no-cache")
        project.pytest(*GATE, *options, f"--spec-json={path}")
    assert not (project.root / PAGE).exists()
    return paths


def test_a_kill_by_another_test_is_no_credit_to_the_criterion(whole):
    run, _ = whole
    aimed = [m for m in run.report["mutants"] if m["line"] == 1 and m["criteria"]]
    assert {(m["status"], *m["survived_for"]) for m in aimed} == {("killed", "hire:1.2")}
    assert run.statuses == {"1.1": "covered", "1.2": "weak", "1.3": "covered"}


def test_the_wrong_exception_fails_an_assertion(whole):
    run, _ = whole
    assert {m["how"] for m in run.report["mutants"] if m["line"] == 8} == {"assertion"}


def test_merged_shards_equal_one_run(project, whole, shards):
    run, page = whole
    merged = project.root.parent / "merged.json"
    assert project.command("merge", *shards[::-1], f"--json={merged}").exit == run.exit
    report = json.loads(merged.read_text("utf-8"))
    assert {m["id"]: m["status"] for m in report["mutants"]} == statuses(run)
    assert report["findings"] == run.report["findings"]
    assert project.read(PAGE) == page


def test_merge_refuses_what_is_not_every_shard_once(project, shards):
    def refusal(*reports):
        done = project.command("merge", *reports)
        assert done.exit == 4, done.output
        return done.output

    def altered(change):
        report = json.loads(shards[1].read_text("utf-8"))
        change(report["measurements"])
        path = shards[1].with_name("altered.json")
        path.write_text(json.dumps(report))
        return path

    assert "2/2 is missing" in refusal(shards[0])
    assert "and so is" in refusal(shards[0], *shards)
    assert "is not JSON" in refusal(shards[0], "hire.py")
    assert "checksums" in refusal(shards[0], altered(lambda m: m["checksums"].update(code="0")))
    assert "damaged" in refusal(shards[0], altered(lambda m: m.pop("sensing")))


def test_show_gives_the_diff_the_tests_and_a_command_that_works(project, whole):
    mutant = next(m for m in whole[0].report["mutants"] if m["line"] == 15)
    shown = project.command("show", mutant["id"][:8]).output
    assert '-    return "moored"' in shown
    assert "  test_hire.py::test_coming_back" in shown
    rerun = project.command(*shown.rpartition("pytest-specgate ")[2].split())
    assert rerun.exit == 1
    assert "FAILED test_hire.py::test_coming_back" in rerun.output
    assert '"moored"' in project.read("hire.py")


def test_show_refuses_an_unknown_mutant(project, whole):
    done = project.command("show", "nothing")
    assert (done.exit, "has no mutant" in done.output) == (4, True)
