"""Written faults in real runs of the gate."""

import json

from library import FAULTS, FLAT_FINE, GATE, NO_NAME, NOT_RECORDED, SPEC, TESTS, fault, faults

CHALLENGE = '\n[tool.pytest-specgate]\nchallenge = ["loans:*"]\n'
UNCHALLENGED = "criterion-unchallenged"
UNRUN = fault(
    "kept", "LOAN-03", "forget the loan", ("desk.py", "desk.forget(title.strip())", "pass")
)


def criteria(run, key):
    return {each["id"]: each[key] for each in run.report["features"][0]["criteria"]}


def written(run):
    return {each["name"]: each for each in run.report["mutants"] if each["operator"] == "written"}


def fine_of(cents):
    edit = ("desk.py", "DAILY_FINE = 20", f"DAILY_FINE = {cents}")
    return fault(f"fine-{cents}", "LOAN-02", "20 cents a day", edit)


def advice(run):
    return {
        each["criterion"]: (each["message"].partition(", but ")[2], each["fix"])
        for each in run.findings(UNCHALLENGED)
    }


def commit(project):
    for step in ("init -q", "add -A", "commit -qm base"):
        project.run("git", "-c", "user.name=t", "-c", "user.email=t@example.org", *step.split())


def test_caught_faults_back_a_criterion_and_missed_ones_fail_it(library):
    run = library.write(faults(NOT_RECORDED, NO_NAME, FLAT_FINE, UNRUN)).gate(*GATE)
    assert run.statuses == {"LOAN-01": "covered", "LOAN-02": "weak", "LOAN-03": "weak"}
    assert criteria(run, "backing") == {"LOAN-01": "written", "LOAN-02": "none", "LOAN-03": "none"}
    assert {name: (m["status"], m["survived_for"]) for name, m in written(run).items()} == {
        "not-recorded": ("killed", []),
        "no-name": ("killed", []),
        "flat-fine": ("survived", ["loans:LOAN-02"]),
        "kept": ("unreached", ["loans:LOAN-03"]),
    }
    (unrun,) = run.findings(mutant=written(run)["kept"]["id"])
    assert unrun["message"].endswith("its tests never run the edited code")
    page = library.read("specs/loans/validation.md")
    assert 'assert desk.loans == {"Emma": "Ada"}' in page
    assert "+ return DAILY_FINE\n" in page
    assert library.command("show", "no-name", "--run", "-q").exit == 1

    library.replace(TESTS, "fine(1) == 20", "(fine(1), fine(3)) == (20, 60)")
    assert written(library.gate(*GATE))["flat-fine"]["status"] == "killed"


def test_what_falls_short_of_challenged_fails_where_the_setting_asks(library):
    gone = fault("gone", "LOAN-01", "record the loan", ("desk.py", "self.log(title)", "pass"))
    halves = [
        fault(name, "LOAN-02", "20 cents a day", ("desk.py", "DAILY_FINE = 20", new))
        for name, new in (("half", "DAILY_FINE = 10"), ("no-import", "DAILY_FINE = 1 / 0"))
    ]
    fixture = fault("no-desk", "LOAN-03", "forget the loan", ("desk.py", "= {}", "= {}[0]"))
    library.write(faults(NOT_RECORDED, NO_NAME, gone, *halves, fixture))
    run = library.write({"pyproject.toml": library.read("pyproject.toml") + CHALLENGE}).gate(*GATE)
    assert "written" not in criteria(run, "backing").values()
    assert [
        each["message"] for each in run.findings("criterion-unchallenged", severity="error")
    ] == [
        "it must be challenged, but its fault gone is stale",
        "it must be challenged, but its fault no-import only breaks an import or a fixture",
        "it must be challenged, but its fault no-desk only breaks an import or a fixture",
    ]
    assert [(f["severity"], f["line"]) for f in run.findings("fault-stale")] == [("warning", 17)]
    assert len(run.findings("fault-breaks-setup")) == 2
    assert advice(run)["LOAN-01"][1].startswith("bring that fault up to date")
    assert advice(run)["LOAN-02"][1].startswith("replace that fault")


def test_the_advice_on_an_unchallenged_criterion_follows_its_reason(library):
    library.write({"pyproject.toml": library.read("pyproject.toml") + CHALLENGE})
    untested = "4. **LOAN-04** WHEN a book is lost THEN the desk SHALL charge 900 cents\n"
    library.write({SPEC: library.read(SPEC) + untested})
    before = library.gate(*GATE, "--spec-sensor=off")
    library.write(faults(NOT_RECORDED, NO_NAME, FLAT_FINE, fine_of(10)))
    run = library.gate(*GATE)
    assert advice(run) == {
        "LOAN-02": (
            "its fault flat-fine got through",
            "add or sharpen a test of the criterion, so that it fails on that fault",
        ),
        "LOAN-03": (
            "it has no written fault",
            "`pytest-specgate challenge loans:LOAN-03` prints a brief to write faults from",
        ),
        "LOAN-04": (
            "it has no passing test",
            "give it a passing test first: `pytest-specgate link` finds one, `scaffold` starts one",
        ),
    }
    # A baseline holds the gap whatever its reason.
    prints = [{f["fingerprint"] for f in r.findings(UNCHALLENGED)} for r in (run, before)]
    assert prints[0] < prints[1]


def test_where_its_faults_are_caught_the_advice_is_not_to_write_more(library):
    library.write({"pyproject.toml": library.read("pyproject.toml") + CHALLENGE})
    library.write(faults(fine_of(10), fine_of(30)))
    run = library.replace(TESTS, "(1) == 20", "(3) == 60").gate(*GATE)
    reason, fix = advice(run)["LOAN-02"]
    assert reason == "it is unmatched"
    assert fix.startswith("its tests catch its written faults")


def test_faults_that_were_not_run_back_nothing(library):
    library.write({"pyproject.toml": library.read("pyproject.toml") + CHALLENGE})
    run = library.write(faults(NOT_RECORDED, NO_NAME)).gate(*GATE, "--spec-sensor=off")
    assert criteria(run, "backing")["LOAN-01"] == "none"
    (finding,) = run.findings("criterion-unchallenged", criterion="LOAN-01")
    assert finding["message"].endswith("was not run: the sensor is off")
    assert finding["fix"].endswith("with the sensor on")


def test_a_fault_runs_whatever_else_is_wrong_and_shards_agree(library, tmp_path):
    library.write(faults(NOT_RECORDED, NO_NAME, FLAT_FINE)).replace(TESTS, "== 20", "is not None")
    for n in (1, 2):
        library.pytest(*GATE, f"--spec-shard={n}/2", f"--spec-json={tmp_path}/{n}.json")
    library.command("merge", tmp_path / "1.json", tmp_path / "2.json", f"--json={tmp_path}/m.json")
    report = json.loads((tmp_path / "m.json").read_text())
    first, second, _ = report["features"][0]["criteria"]
    assert (first["backing"], second["status"]) == ("written", "shallow")
    assert any("(fault flat-fine)" in each["message"] for each in report["findings"])


def test_a_change_cannot_drop_or_soften_the_fault_that_it_fails(library):
    commit(library.write(faults(FLAT_FINE, UNRUN, NO_NAME)))
    softened = FLAT_FINE.replace('new = "DAILY_FINE"', 'new = "0"')
    ruling = '[[harmless]]\ncriterion = "LOAN-01"\nmutant = "0123456789ab"\nreason = "no matter"\n'
    run = library.write(faults(softened, NO_NAME, ruling)).gate(*GATE, "--spec-base=HEAD")
    assert (run.statuses["LOAN-02"], run.statuses["LOAN-03"]) == ("weak", "weak")
    assert sorted(each["message"][:52] for each in run.findings("gate-relaxed")) == [
        "the change drops or alters the written fault flat-fi",
        "the change drops or alters the written fault kept of",
        "the change rules mutant 0123456789ab harmless to loa",
    ]


def test_a_harmless_ruling_lifts_a_derived_fault(library):
    library.replace(TESTS, "Desk, fine", "DAILY_FINE, Desk, fine")
    run = library.replace(TESTS, "== 20", "== DAILY_FINE").gate(*GATE)
    gaps = run.findings("surviving-mutant", criterion="LOAN-02", severity="error")
    assert run.statuses["LOAN-02"] == "weak"
    ruling = '[[harmless]]\ncriterion = "LOAN-02"\nmutant = "{mutant}"\nreason = "set by law"\n'
    run = library.write(faults(*(ruling.format(**gap) for gap in gaps))).gate(*GATE)
    assert run.statuses["LOAN-02"] == "covered"
    assert "is harmless: set by law" in criteria(run, "note")["LOAN-02"]


def test_a_damaged_file_stops_the_run_and_stays_as_it_is(library):
    run = library.write({FAULTS: "format = 1\n[[fault]\n"}).gate(*GATE)
    assert (run.exit, library.read(FAULTS)) == (4, "format = 1\n[[fault]\n")
    assert f"{FAULTS}:2: is not TOML" in run.output
