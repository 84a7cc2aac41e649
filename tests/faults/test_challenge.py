"""`pytest-specgate challenge`, with stand-ins for the commands that answer."""

import json
import shlex
import signal
import subprocess
import sys
from pathlib import Path

import psutil
import pytest
from library import FAULTS, FLAT_FINE, NO_NAME, NOT_RECORDED, SPEC, fault, faults

# It answers from a table: for each criterion, a list with what to do at each try.
STAND_IN = """
    import json, os, re, sys, time
    from pathlib import Path

    prompt = sys.stdin.buffer.read().decode()
    folder = Path(__file__).parent
    criterion = re.search(r"## Criterion `loans:(.*)`", prompt)[1]
    turn = prompt.count("## A second try")
    (folder / f"{criterion}.{turn}").write_text(prompt, "utf-8")
    answer = json.loads((folder / "answers.json").read_text())[criterion][turn]
    if answer == "hang":
        (folder / "pid").write_text(str(os.getpid()))
        time.sleep(120)
    if answer == "fail":
        sys.exit("out of credit")
    print(answer)
"""


@pytest.fixture
def stand_in(library, tmp_path):
    def command(**answers):
        table = {name.replace("_", "-"): turns for name, turns in answers.items()}
        type(library)(tmp_path).write({"stand_in.py": STAND_IN, "answers.json": json.dumps(table)})
        return shlex.join([sys.executable, str(tmp_path / "stand_in.py")])

    return command


def briefs(project, *args):
    output = project.command("challenge", "--json", *args).output
    document = json.JSONDecoder().raw_decode(output, output.index("{"))[0]
    return {each["criterion"].partition(":")[2]: each for each in document["briefs"]}


def test_a_brief_is_enough_without_the_repository_and_hides_the_tests(library):
    found = briefs(library.write(faults(NOT_RECORDED)))
    lending, taking_back = found["LOAN-01"]["prompt"], found["LOAN-03"]
    assert "1. the desk SHALL record the loan\n2. print a slip with the reader's name" in lending
    assert "As a reader, I want to take books home." in lending
    assert "- WHEN a book is late" in lending
    assert ">         self.loans[title] = reader" in lending
    assert "  {title} is lent to {reader}" in lending
    assert "The tests catch this one:" in lending
    assert "[[fault.edits]]" in lending
    assert "  DAILY_FINE = 20" in found["LOAN-02"]["prompt"]
    assert "\n      desk.forget(title.strip())" in taking_back["prompt"]
    assert "take_back (desk.py:23)" in taking_back["not_run"]
    assert not any("test_" in each["prompt"] or "Ada" in each["prompt"] for each in found.values())

    library.write(faults(NOT_RECORDED, NO_NAME))
    assert "## Criterion `loans:LOAN-01`" not in library.command("challenge").output
    second_round = briefs(library, "--show-tests")["LOAN-01"]["prompt"]
    assert 'assert desk.loans == {"Emma": "Ada"}' in second_round
    assert "def desk():" in second_round


def test_a_brief_keeps_its_size_and_holds_nothing_that_git_ignores(library):
    library.write({".gitignore": "slip.txt\n"}).run("git", "init", "-q")
    long_body = "".join(f"    step_{n} = days\n" for n in range(600))
    library.replace("desk.py", "def fine(days):\n", f"def fine(days):\n{long_body}")
    found = briefs(library, "--size=6000")
    assert "is lent to" not in found["LOAN-01"]["prompt"]
    assert found["LOAN-02"]["cut"] == ["fine (desk.py:19)"]
    assert len(found["LOAN-02"]["prompt"].partition("## Criterion")[2]) < 6000


def test_apply_adds_the_good_faults_and_shows_what_got_through(library):
    library.write({FAULTS: "# ours\nformat = 1  # so far\n"})
    broken = fault("broken", "LOAN-02", "20 cents", ("desk.py", "= 20", "= 1 / 0"))
    absent = fault("absent", "LOAN-02", "20 cents", ("desk.py", "WEEKLY", "0"))
    answer = f"Sure!\n```toml{NOT_RECORDED}{NO_NAME}{FLAT_FINE}{broken}{absent}```\nDone."
    run = library.command("challenge", "--apply", "-", stdin=answer)
    assert run.exit == 1
    assert "desk.py:20, fault flat-fine\n    - return DAILY_FINE * days" in run.output
    assert "refused broken (the input:24): it fails the tests at import" in run.output
    assert "refused absent (the input:31): `WEEKLY` is not in desk.py" in run.output
    assert f"3 faults added to {FAULTS}: 2 caught, 1 got through." in run.output
    assert library.read(FAULTS).startswith(
        '# ours\nformat = 1  # so far\n\n[[fault]]\nname = "not-'
    )
    assert library.read(FAULTS).count("[[fault]]") == 3


def test_a_round_retries_once_and_a_bad_command_costs_only_its_criterion(
    library, stand_in, tmp_path
):
    library.replace(SPEC, "a book is late", "a book is late $(touch hacked); `touch hacked`")
    typo = NO_NAME.replace("{reader}", "{person}")
    command = stand_in(LOAN_01=[NOT_RECORDED + typo, NO_NAME], LOAN_02=["fail"], LOAN_03=["hang"])
    run = library.command("challenge", "--with", command, "--yes", "--timeout=8")
    assert run.exit == 1
    assert "loans:LOAN-01: 2 faults\n" in run.output
    assert "loans:LOAN-02: 0 faults; it ended with status 1: out of credit" in run.output
    assert "loans:LOAN-03: 0 faults; it gave no answer in 8 seconds" in run.output
    assert "Backed by written faults: 1 of 1 criterion" in run.output
    assert "- no-name: `to {person}` is not in slip.txt" in (tmp_path / "LOAN-01.1").read_text(
        "utf-8"
    )
    assert not psutil.pid_exists(int((tmp_path / "pid").read_text()))
    assert not (library.root / "hacked").exists()


def test_faults_are_shown_and_run_only_with_consent(library, stand_in, tmp_path):
    command = stand_in(LOAN_01=["I cannot help.", "Still not."], LOAN_02=[FLAT_FINE])
    words = ("challenge", "LOAN-01", "LOAN-02", "--with", command)
    run = library.command(*words, stdin="n\n", env={"TMPDIR": str(tmp_path)})
    assert "loans:LOAN-01: 0 faults; its answer holds no fault" in run.output
    assert "    - DAILY_FINE * days\n    + DAILY_FINE\n" in run.output
    assert (run.exit, (library.root / FAULTS).exists()) == (1, False)
    kept = shlex.split(run.output.rpartition("--apply ")[2])[0]
    assert 'name = "flat-fine"' in Path(kept).read_text()


@pytest.mark.skipif(sys.platform == "win32", reason="there is no SIGINT to send")
def test_ctrl_c_loses_no_answer(library, stand_in):
    command = stand_in(LOAN_01=[NOT_RECORDED], LOAN_02=["hang"], LOAN_03=["hang"])
    with subprocess.Popen(
        [sys.executable, "-um", "pytest_specgate", "challenge", "--with", command, "--yes"],
        cwd=library.root,
        env=library.environment({"PYTEST_ADDOPTS": "-p specgate"}),
        stdout=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        assert any("LOAN-01: 1 fault" in line for line in process.stdout)
        process.send_signal(signal.SIGINT)
        assert process.wait(60) == 2
    assert 'name = "not-recorded"' in library.read(FAULTS)
