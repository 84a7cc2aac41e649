"""Runs the sensor on a hazard's project, whose lines say in a comment what must become of them."""

import re

FULL = ("--spec-sensor=full", "--spec-operators=specgate", "--spec-workers=2")
# For each comment: the statuses that the line's mutants may have, and one that some must have.
EXPECTED = {
    "killed": ({"killed"}, "killed"),
    "partly killed": ({"killed", "survived"}, "killed"),
    "survived": ({"survived"}, "survived"),
    "unreached": ({"unreached"}, "unreached"),
    "timeout": ({"timeout", "killed"}, "timeout"),
    "undetected": ({"survived", "unmeasured"}, None),
}


def statuses(run):
    assert run.report, run.output
    return {mutant["id"]: mutant["status"] for mutant in run.report["mutants"]}


def files_of(project):
    caches = {".pytest_cache", "__pycache__", ".hypothesis", ".coverage"}
    paths = (path for path in project.root.rglob("*") if caches.isdisjoint(path.parts))
    return {path: path.read_bytes() for path in paths if path.is_file()}


def assert_fates_as_commented(project, run):
    assert run.report, run.output
    commented = [
        (path.relative_to(project.root).as_posix(), number, found[1])
        for path in project.root.rglob("*.py")
        if "build" not in path.relative_to(project.root).parts
        for number, line in enumerate(path.read_text("utf-8").splitlines(), 1)
        if (found := re.search(rf"# ({'|'.join(EXPECTED)})$", line))
    ]
    assert commented
    for file, line, word in commented:
        there = [m for m in run.report["mutants"] if (m["file"], m["line"]) == (file, line)]
        seen = {mutant["status"] for mutant in there}
        allowed, needed = EXPECTED[word]
        details = [(m["description"], m["status"], m["killed_by"]) for m in there]
        assert seen and seen <= allowed, (file, line, details, run.report["blockers"])
        assert needed in {None, *seen}, (file, line, details)
