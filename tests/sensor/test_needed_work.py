"""The sensor runs and observes only the mutants that can change what a report says."""

import json

GATE = ("--spec-coverage", "--spec-workers=1", "--spec-no-write")
SPEC = ".specs/features/depot/spec.md"
HEAD = "# Depot\n\n## Acceptance Criteria\n\n1. **D-1** "
TEST = "import pytest\nimport depot\n\n@pytest.mark.spec('D-1')\ndef test_depot():\n    {}\n"
FEE = {
    SPEC: HEAD + "WHEN a trolley is late THEN the fee SHALL be 450\n",
    "depot.py": "def fee():\n    return 450\n",
    "test_depot.py": TEST.format("assert depot.fee() == 450"),
}
# The likeliest function is the one that the criterion names, and the test needs only the other.
BELL = {
    SPEC: HEAD + "WHEN a bell is rung THEN the system SHALL alert the warden\n",
    "depot.py": (
        "def alert_warden(bell):\n    print(bell)\n\n\n"
        "def pass_on(names):\n    names.append('Ina')\n"
    ),
}


def emptied(run):
    mutants = (each for each in run.report["mutants"] if each["operator"] == "emptied")
    return {mutant["description"]: mutant["status"] for mutant in mutants}


def test_nothing_is_emptied_beside_a_stated_fault(project):
    run = project.write(FEE).gate(*GATE)
    assert (run.statuses, emptied(run)) == ({"D-1": "covered"}, {})


def test_the_floor_returns_when_the_stated_fault_is_ruled_harmless(project):
    (stated,) = project.write(FEE).gate(*GATE).report["mutants"]
    ruling = f'[[harmless]]\ncriterion = "D-1"\nmutant = "{stated["id"]}"\nreason = "a trial"\n'
    project.write({".specs/features/depot/faults.toml": f"format = 1\n{ruling}"})
    run = project.gate(*GATE)
    assert (run.statuses, emptied(run)) == ({"D-1": "covered"}, {"`fee` does nothing": "killed"})


def ring(project, check):
    body = f"names = []; depot.alert_warden('Quay'); depot.pass_on(names); assert {check}"
    return project.write({**BELL, "test_depot.py": TEST.format(body).replace("():", "(capsys):")})


def test_one_noticed_emptied_function_is_enough(project):
    run = ring(project, "(capsys.readouterr().out, len(names)) == ('Quay\\n', 1)").gate(*GATE)
    assert list(emptied(run).values()) == ["killed"]


def test_the_next_function_is_emptied_if_the_first_is_missed_and_shards_agree(project):
    whole = ring(project, "names == ['Ina']").gate(*GATE)
    assert emptied(whole) == {
        "`alert_warden` does nothing": "survived",
        "`pass_on` does nothing": "killed",
    }
    shards = [f"../shard-{n}.json" for n in (1, 2, 3)]
    for n, report in enumerate(shards, 1):
        project.pytest(*GATE, f"--spec-shard={n}/3", f"--spec-json={report}")
    project.command("merge", *shards, "--no-write", "--json=../merged.json")
    assert json.loads(project.read("../merged.json"))["mutants"] == whole.report["mutants"]


def test_a_survivor_is_observed_once_its_rival_is_no_longer_killed(project):
    code = """
        def quote():
            return {"fee": 450}

        def bill():
            return {"fee": 450}

        def complain():
            raise ValueError
    """
    tests = """
        import pytest
        import depot

        @pytest.mark.spec("D-1")
        def test_depot():
            quote, bill = depot.quote(), depot.bill()
            if bill["fee"] != 450:
                depot.complain()
            assert len(quote) == 1
    """
    project.write({**FEE, "depot.py": code, "test_depot.py": tests})
    assert not project.gate(*GATE).findings("surviving-mutant")
    project.replace("depot.py", "raise ValueError", "pass")  # only the killed mutant runs this
    warm, cold = (project.gate(*GATE, *more) for more in ((), ("--spec-no-cache",)))
    (finding,) = warm.findings("surviving-mutant")
    assert '`quote["fee"]` changes' in finding["message"]
    assert warm.report["findings"] == cold.report["findings"]
