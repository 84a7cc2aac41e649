import re
from dataclasses import replace
from urllib.parse import unquote

import pytest
from sample_result import large, sample

from harness import Project
from specgate_analyzers.core.errors import InputError

FOLDER = ".specs/features/loans"
PAGE = f"{FOLDER}/validation.md"
DEMO_PAGE = ".specs/features/room-booking/validation.md"


def with_feature(result, **changes):
    return replace(result, features=(replace(result.features[0], **changes),))


@pytest.mark.parametrize(
    ("verdict", "word"),
    [("PASS", "PASS"), ("RISK-ACCEPTED", "PASS"), ("BLOCKED", "FAIL"), ("FAIL", "FAIL")],
)
def test_the_result_line_has_two_values(published, verdict, word):
    page = published(with_feature(sample(), verdict=verdict))["validation.md"]
    assert re.findall(r"(?m)^\*\*Result\*\*: (.*)", page) == [word]


def test_the_summary_says_when_the_sensor_was_off(published):
    result = sample()
    measured = replace(result.measured, sensing=type(result.measured.sensing)())
    page = published(replace(result, measured=measured))["validation.md"]
    assert "**Sensor**: off, so nothing shows" in page.partition("## Criteria")[0]


def test_two_hundred_criteria_keep_the_summary_short_and_fold_the_rest(published):
    page = published(large(features=1, criteria=200))["validation.md"]
    in_view = re.sub(r"(?s)<details>\n.*?\n</details>", "", page)
    assert page.partition("## Fix tasks")[0].count("\n") < 25
    assert len(re.findall(r"(?m)^\d+\. ", in_view)) == 10
    assert len(re.findall(r"(?m)^\| \*\*\[LOAN", in_view)) == 20
    assert len(re.findall(r"(?m)^\| \*\*\[LOAN", page)) == 200


def test_a_partial_run_leaves_the_page_alone(published, project):
    project.write({PAGE: "from last week"})
    formats = published(with_feature(sample(), complete=False))
    assert formats["validation.md"] == "from last week"
    assert "validation.md is left as it is for 1 feature" in formats["terminal.txt"]


def test_pages_that_others_wrote_or_edited_are_all_kept(published, project):
    project.write({PAGE: "by a reviewer"})
    ours = published(sample())["validation.md"]
    published(sample(" anew"))
    project.write({PAGE: f"{ours}A note."})
    published(sample())
    kept = {path.name: path.read_text("utf-8") for path in (project.root / FOLDER).iterdir()}
    assert kept == {
        "validation.md": ours,
        "validation.previous.md": "by a reviewer",
        "validation.previous.2.md": f"{ours}A note.",
    }


def test_a_file_that_cannot_be_written_costs_no_other_report(published, project):
    project.write({PAGE: "by a reviewer", f"{FOLDER}/validation.previous.md/in-the-way": ""})
    with pytest.raises(InputError, match=r"validation\.previous\.md: cannot be written"):
        published(sample())
    assert project.read(PAGE) == "by a reviewer"
    assert '"verdict": "FAIL"' in project.read("report.json")


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("demo")).copy_fixture("demo")
    project.run("git", "init", "-q")
    assert project.pytest("--spec-coverage", "--spec-workers=1").exit == 1
    return project, (project.root / DEMO_PAGE).read_bytes()


def test_every_link_leads_to_its_line(demo):
    project, page = demo
    links = re.findall(r"\]\(([^)#]+)#L(\d+)\)(?: `([^`…]+)`)?", page.decode())
    assert len(links) > 30
    for target, line, quoted in links:
        lines = ((project.root / DEMO_PAGE).parent / unquote(target)).read_text("utf-8").split("\n")
        assert quoted.replace("\\|", "|")[:12] in lines[int(line) - 1]


def test_the_bytes_stay_the_same_once_committed_and_with_a_warm_cache(demo):
    project, page = demo
    project.run("git", "add", "-A")
    identity = ("-c", "user.name=test", "-c", "user.email=test@example.org")
    assert project.run("git", *identity, "commit", "-qm", "Add the report").exit == 0
    (project.root / DEMO_PAGE).unlink()
    project.pytest("--spec-coverage")
    assert (project.root / DEMO_PAGE).read_bytes() == page


def test_the_bytes_stay_the_same_elsewhere_with_other_workers_and_xdist(demo, project):
    project.copy_fixture("demo")
    options = ("--spec-coverage", "--spec-workers=3", "-n2", "--spec-html=r.html")
    project.pytest(*options, plugins=["xdist"], env={"PYTHONHASHSEED": "7"})
    assert (project.root / DEMO_PAGE).read_bytes() == demo[1]
