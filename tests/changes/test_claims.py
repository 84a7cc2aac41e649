"""Claims in specs and in code: Verified rows, ticks, stubs and deviations."""

from dataclasses import replace

import pytest

from kiosk import FILES, QUICK
from specgate_analyzers.core.places import Place
from specgate_analyzers.judgement.model import Judgement
from specgate_analyzers.promises.model import Outcome
from specgate_analyzers.python.sources import SourceTree
from specgate_analyzers.python.stubs import find_stubs
from specgate_analyzers.specs.model import Claim, Criterion, Feature
from specgate_analyzers.verdict.claims import check_claims
from specgate_analyzers.verdict.rules.spec_deviation import spec_deviations

CRITERION = Criterion("kiosk", "TIX-01", "acceptance", "spec.md", 3, "it SHALL charge 150")
ROW = Claim("TIX-01", "row", Place("spec.md", 9), "Verified", True, ("TIX-01",))


@pytest.mark.parametrize(
    ("claim", "status", "gates", "verdict", "should_state"),
    [
        (ROW, "covered", True, "CONFIRMED", "Verified"),
        (ROW, "weak", True, "CONTRADICTED", "Needs Fix"),
        (ROW, "not-run", True, "UNCONFIRMED", "Verified"),
        (ROW, "imprecise", True, "UNCONFIRMED", "Verified"),
        (ROW, "uncovered", False, "UNCONFIRMED", "Verified"),
        (replace(ROW, criteria=()), "covered", True, "UNCONFIRMED", "Verified"),
        (replace(ROW, kind="task", stated="[x]"), "failing", False, "CONTRADICTED", "[ ]"),
        (replace(ROW, done=False, stated="Pending"), "covered", True, "UNCONFIRMED", "Verified"),
        (replace(ROW, done=False, stated="Pending"), "uncovered", True, "UNCONFIRMED", "Pending"),
    ],
)
def test_a_claim_is_held_against_its_criteria(claim, status, gates, verdict, should_state):
    criterion = replace(CRITERION, gates=gates)
    feature = Feature("kiosk", "spec.md", "specs", (criterion,), claims=(claim,))
    (result,), findings = check_claims([feature], [Judgement(criterion, Outcome(), status)])
    assert (result.verdict, result.should_state) == (verdict, should_state)
    assert [each.rule for each in findings] == ["claim-contradicted"] * (verdict == "CONTRADICTED")


def test_only_bodies_that_are_not_empty_by_design_are_stubs(project):
    code = '''
        def todo(): pass
        def documented():
            """Sends it."""
            ...
        async def unwritten():
            raise NotImplementedError("soon")
        def written():
            return None
        @overload
        def typed(a: int): ...
        @hookspec
        def offered(): pass
        @click.group()
        def cli(): pass
        class Port(Protocol[T]):
            def send(self): ...
        class Base:
            def __init__(self): pass
            @abc.abstractmethod
            def must(self): pass
            def may(self): pass
            def on_close(self): pass
            def forgotten(self): pass
        class Child(Base):
            def may(self): self.done = True
        '''
    stubs = find_stubs(SourceTree(project.write({"code.py": code}).root))
    assert [stub.name for stub in stubs] == ["todo", "documented", "unwritten", "Base.forgotten"]


def test_an_empty_body_is_an_error_only_if_the_change_brought_it(project, branch_off):
    project.write(FILES).replace("kiosk.py", "    return", "    count(age)\n    return")
    code = project.read("kiosk.py") + "def count(age):\n    pass\ndef unused():\n    pass\n"
    project.write({"kiosk.py": code})
    branch_off()
    newer = code.replace("    return", "    audit(age)\n    return") + "def audit(age):\n    ...\n"
    run = project.write({"kiosk.py": newer}).gate(*QUICK, "--spec-base=main")
    assert [(f["text"], f["severity"]) for f in run.findings("stub")] == [
        ("def audit(age):", "error"),
        ("def count(age):", "warning"),
    ]


@pytest.mark.parametrize(
    ("code", "severities"),
    [
        ("# SPEC_DEVIATION: rounds down\n# Reason: the bank does", ["warning"]),
        ("x = 1  # SPEC_DEVIATION: rounds down. Reason: the bank does", ["warning"]),
        ("# SPEC_DEVIATION: rounds down", ["error"]),
        ("# SPEC_DEVIATION: rounds down\n# Reason:", ["error"]),
        ("# SPEC_DEVIATION: rounds down\n\n# Reason: too far away", ["error"]),
        ("# SPEC_DEVIATION: one\n# SPEC_DEVIATION: two, Reason: its own", ["error", "warning"]),
        ('MARK = "# SPEC_DEVIATION: only text"', []),
    ],
)
def test_a_deviation_needs_its_reason(code, severities):
    assert [finding.severity for finding in spec_deviations("code.py", code)] == severities
