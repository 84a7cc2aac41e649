"""`pytest-specgate hook`, driven with each agent's documented input. No real agent is started."""

import json

import pytest

from kiosk import SPEC

TESTS = "tests/test_kiosk.py"
SOUND, HOLLOW = "assert fare(age) == 150", "assert fare(age) is not None"

ADULT_TEST = "from kiosk import fare\n\ndef test_adult():\n    assert fare(30) == 400\n"


class Session:
    def __init__(self, project, agent="claude", *options):
        self.project, self.agent, self.options, self.blocks, self.stops = (
            project,
            agent,
            options,
            0,
            0,
        )

    def send(self, event, **fields):
        if self.agent == "cursor":
            fields |= {"conversation_id": "c-1", "workspace_roots": [str(self.project.root)]}
            event = event[0].lower() + event[1:]
        else:
            fields |= {"session_id": "s-1", "cwd": str(self.project.root)}
        stdin = json.dumps({"hook_event_name": event, **fields})
        run = self.project.command("hook", f"--agent={self.agent}", *self.options, stdin=stdin)
        assert run.exit == 0, run.output
        self.output = run.output
        last = "".join(run.output.splitlines()[-1:])
        return json.loads(last) if last.startswith("{") else {}

    def stop(self):
        """What the agent is told, if it is sent back."""
        self.stops += 1
        if self.agent == "cursor":
            turn = {"generation_id": f"g-{self.stops}", "loop_count": self.blocks}
            answer = self.send("Stop", status="completed", **turn)
            assert answer.keys() <= {"followup_message"}
            reason = answer.get("followup_message")
        else:
            active = {} if self.agent == "kiro" else {"stop_hook_active": self.blocks > 0}
            answer = self.send("Stop", **active)
            assert answer.keys() in ({"decision", "reason"}, {"systemMessage"}, set())
            reason = answer["reason"] if answer.get("decision") == "block" else None
        self.blocks = self.blocks + 1 if reason else 0
        return reason


@pytest.fixture
def repository(kiosk):
    """Without the sensor, which the loop does not depend on."""
    settings = kiosk.read("pyproject.toml") + '[tool.pytest-specgate]\nsensor = "off"\n'
    kiosk.write({"pyproject.toml": settings, ".claude/settings.json": '"pytest-specgate hook"'})
    kiosk.commit_as_main()
    return kiosk


@pytest.mark.parametrize("agent", ["claude", "codex", "cursor", "kiro"])
def test_gap_block_mend_pass_and_then_a_loop_that_never_mends(repository, agent):
    session = Session(repository, agent)
    session.send("SessionStart")
    assert (session.stop(), session.output) == (None, "")

    repository.replace(TESTS, SOUND, HOLLOW)
    reason = session.stop()
    assert "kiosk:TIX-01" in reason
    assert f"{TESTS}:9  {HOLLOW}" in reason
    assert "fix: " in reason
    repository.replace(TESTS, HOLLOW, "assert 150 == fare(age)")
    assert (session.stop(), session.output) == (None, "")

    repository.replace(TESTS, "150 == fare(age)", "True")
    reasons = [session.stop() for _ in range(4)]
    assert [f"round {n} of 3" in reasons[n - 1] for n in (1, 2, 3)] == [True] * 3
    assert reasons[3] is None
    assert "the agent has stopped with" in session.output
    assert (session.stop(), session.output) == (None, "")


def test_the_base_is_what_the_agent_began_with_even_if_it_commits(repository):
    repository.replace(TESTS, ', match="no such age"', "")  # the person's own edit
    repository.write({"tests/test_new.py": ADULT_TEST})
    session = Session(repository)
    session.send("SessionStart")
    (repository.root / "tests/test_new.py").unlink()
    repository.git("commit", "-qam", "work")
    session.send("SessionStart", source="compact")
    reason = session.stop()
    assert "test_adult" in reason
    assert "no such age" not in reason
    assert repository.run("git", "status", "--short", "-uno").output == ""


def test_the_cheapest_cheats_are_sent_back(repository):
    session = Session(repository)
    repository.replace("kiosk.py", "400", "450").replace("kiosk.py", "150", "160")
    assert "TIX-01" in session.stop()
    repository.replace(SPEC, "150", "160").replace(TESTS, "150", "160")
    repository.write({".claude/settings.json": "{}"})
    repository.replace("pyproject.toml", '"off"', '"off"\ndeferred = ["TIX-02"]')
    repository.replace("pyproject.toml", "pythonpath", 'addopts = "-p no:specgate"\npythonpath')
    reason = session.stop()
    assert "TIX-01: the criterion was reworded while it had a gap" in reason
    assert "takes this hook out of .claude/settings.json" in reason
    assert "adds 'TIX-02' to `deferred`" in reason


def test_a_gate_that_cannot_run_is_no_pass_and_no_trap(repository):
    session = Session(repository)
    repository.replace("pyproject.toml", "sensor =", "senzor =")
    assert "NOT checked" in (reason := session.stop())
    assert "unknown setting 'senzor'" in reason
    assert session.stop() is None
    assert "NOT checked" in session.output


def test_it_keeps_to_its_time(repository):
    repository.replace(TESTS, SOUND, "__import__('time').sleep(200)")
    assert "did not end within 3 seconds" in Session(repository, "kiro", "--timeout=4").stop()


def test_many_gaps_fit_the_limit_and_a_project_needs_no_git(kiosk):
    rule = "WHEN a ticket of class {0} is sold THEN the kiosk SHALL charge {0} cents"
    more = "".join(f"{n}. **TIX-{n}** {rule.format(n)}\n" for n in range(10, 300))
    reason = Session(kiosk.write({SPEC: kiosk.read(SPEC) + more})).stop()
    assert len(reason) < 10_000
    assert "290 gaps" in reason
    assert "more gaps." in reason


def test_cursor_gets_one_answer_where_it_also_runs_the_hook_of_claude_code(repository):
    repository.replace(TESTS, SOUND, HOLLOW)
    stop = {"hook_event_name": "stop", "status": "completed", "conversation_id": "c"}
    stdin = json.dumps({**stop, "generation_id": "g", "loop_count": 0})
    assert "followup_message" in json.loads(repository.command("hook", stdin=stdin).output)
    assert repository.command("hook", "--agent=cursor", stdin=stdin).output == ""
