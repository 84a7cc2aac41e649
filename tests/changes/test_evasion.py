"""A change cannot close a gap by editing its criterion out of the gate's sight."""

SPEC = ".specs/features/mail/spec.md"
FILES = {
    SPEC: """
        ## Acceptance Criteria
        1. **M-01** WHEN a letter is lost THEN the system SHALL respond 404
        2. **M-02** WHEN a letter is sent THEN the system SHALL respond 201 with `kind = "air"`
        3. **M-03** WHEN a parcel is sent THEN the system SHALL respond 201
        4. **M-04** WHEN a stamp is shown THEN the system SHALL respond 200
        5. **M-05** WHEN a card is sent THEN the system SHALL respond 202
        6. **M-06** WHEN a van is late THEN the system SHALL respond 503
        """,
    "mail.py": """
        def send():
            return {"status_code": 201, "kind": "sea"}
        """,
    "test_mail.py": """
        import pytest
        import mail

        @pytest.mark.spec("M-02", "M-03")
        def test_send():
            assert mail.send()["status_code"] == 201
        """,
}
SETTINGS = """
    [tool.pytest-specgate]
    tested_elsewhere = { "M-04" = "web/e2e" }

    [[tool.pytest-specgate.waivers]]
    criterion = "M-05"
    rule = "criterion-evaded"
    reason = "cards are for next year"
    owner = "post"
    ticket = "POST-1"
    expires = 2999-01-01
    """


def test_the_former_wording_must_pass(project, branch_off):
    project.write(FILES)
    branch_off()
    project.write({"pyproject.toml": SETTINGS}).replace(SPEC, ' with `kind = "air"`', "")
    for ending in ("404\n", "a parcel is sent THEN the system SHALL respond 201\n", "202\n"):
        project.replace(SPEC, ending, ending.replace("\n", " (deferred)\n"))
    run = project.gate("--spec-coverage", "--spec-sensor=off", "--spec-base=main")
    evaded = {each["criterion"]: each["waived"] for each in run.findings("criterion-evaded")}
    # M-03 had its test, and the gap of M-06 is in plain sight.
    assert evaded == {"M-01": False, "M-02": False, "M-04": False, "M-05": True}
    assert run.verdict == "FAIL"
    assert "relax" in run.output.strip().splitlines()[-1]


def test_a_written_fault_that_survives_cannot_be_edited_away(project, branch_off):
    def fault(criterion):
        return (
            f'[[fault]]\nname = "silent-{criterion}"\ncriterion = "{criterion}"\n'
            'breaks = "notify the sender"\nwhy = "nobody hears of it"\n'
            'edits = [{ file = "mail.py", old = "told.append(1)", new = "pass" }]\n'
        )

    criteria = (
        f"{n}. **M-0{n}** WHEN a {item} is sent THEN it SHALL respond 409 and notify the sender\n"
        for n, item in ((2, "letter"), (3, "parcel"))
    )
    files = {
        SPEC: "## Acceptance Criteria\n" + "".join(criteria),
        SPEC.replace("spec.md", "faults.toml"): f"format = 1\n{fault('M-02')}{fault('M-03')}",
        "mail.py": "told = []\ndef send():\n    told.append(1)\n    return {'status_code': 409}\n",
        "test_mail.py": FILES["test_mail.py"].replace("201", "409"),
    }
    project.write(FILES | files)
    branch_off()
    project.replace(SPEC, " and notify the sender\n3.", "\n3.")
    project.replace(SPEC, "the sender\n", "the sender (deferred)\n")
    run = project.gate("--spec-coverage", "--spec-base=main", "--spec-workers=1")
    assert run.statuses == {"M-02": "weak", "M-03": "deferred"}
    assert [each["criterion"] for each in run.findings("criterion-evaded")] == ["M-03"]
