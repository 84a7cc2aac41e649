"""OpenSpec's active changes, laid over their capabilities."""

import random
import shutil

import pytest

from harness import Project


def requirement(name, *scenarios):
    steps = (
        f"#### Scenario: {title}\n- **WHEN** {title}\n- **THEN** the price is {price}\n\n"
        for title, price in scenarios
    )
    return f"### Requirement: {name}\nThe bakery SHALL charge for it.\n\n{''.join(steps)}"


def delta(change, operation, body, capability="prices"):
    file = f"openspec/changes/{change}/specs/{capability}/spec.md"
    return {file: f"## {operation} Requirements\n\n{body}"}


MAIN = "openspec/specs/prices/spec.md"
BREAD, BUNS = requirement("Bread", ("A loaf", 4)), requirement("Buns", ("A bun", 1))
CAKES = requirement("Cakes", ("A tart", 9))
DEARER = requirement("Bread", ("A loaf", 5))
BAKERY = {MAIN: f"# prices\n\n## Requirements\n\n{BREAD}{BUNS}"}
UNTICKED = "## 1. Work\n- [ ] 1.1 Bake\n- [ ] 1.2 Sell\n"


def prices(specs):
    criteria = (each for feature in specs.features for each in feature.criteria)
    return {each.key: "deferred" if each.deferred else each.result[-1] for each in criteria}


def problems(specs):
    return [(each.rule, each.severity, str(each.place)) for each in specs.findings]


@pytest.mark.parametrize("paths", [(), ("openspec",), ("openspec/specs",), ("openspec/changes/x",)])
def test_each_operation_replaces_its_requirement_however_the_specs_are_named(load, paths):
    renamed = "- FROM: `### Requirement: Bread`\n- TO: `### Requirement: Loaves`\n\n"
    body = (
        f"{CAKES}## MODIFIED Requirements\n\n{requirement('Loaves', ('A loaf', 5))}"
        f"## REMOVED Requirements\n\n### Requirement: buns\n**Reason**: stale\n\n"
        f"## RENAMED Requirements\n\n{renamed}"
    )
    files = BAKERY | delta("x", "ADDED", body) | delta("x", "ADDED", BUNS, "stall")
    files["openspec/changes/x/design.md"] = "## Acceptance Criteria\n- It SHALL be quick\n"
    specs = load(files, paths=paths)
    assert prices(specs) == {"prices:a-loaf": "5", "prices:a-tart": "9", "stall:a-bun": "1"}
    assert problems(specs) == []
    assert specs.features[0].criteria[0].file == "openspec/changes/x/specs/prices/spec.md"
    assert specs.features[1].faults_path == "openspec/specs/stall/faults.toml"


def test_a_change_with_no_task_ticked_does_not_gate_until_it_is_named_or_begun(load):
    files = BAKERY | delta("x", "MODIFIED", DEARER + CAKES) | delta("x", "ADDED", BUNS, "stall")
    files["openspec/changes/x/tasks.md"] = UNTICKED
    proposed = load(files)
    assert prices(proposed) == {
        "prices:a-loaf": "4",
        "prices:a-bun": "1",
        "prices:a-tart": "deferred",
    }
    assert problems(proposed) == [("spec-not-gated", "warning", "openspec/changes/x/tasks.md")]
    assert prices(load(files, features=["x"]))["prices:a-loaf"] == "5"
    for mark in "x~":
        files["openspec/changes/x/tasks.md"] = UNTICKED.replace("[ ]", f"[{mark}]", 1)
        assert prices(load(files))["stall:a-bun"] == "1"


@pytest.mark.parametrize(
    ("deltas", "expected"),
    [
        ([("MODIFIED", CAKES)], [("delta-unmatched", "error", "0/specs/prices/spec.md:3")]),
        ([("REMOVED", CAKES)], [("delta-unmatched", "warning", "0/specs/prices/spec.md:3")]),
        (
            [("MODIFIED", BREAD.partition("\n")[2])],
            [("delta-unmatched", "error", "0/specs/prices/spec.md:1")],
        ),
        (
            [("MODIFIED", DEARER), ("REMOVED", BREAD)],
            [("delta-conflict", "error", "1/specs/prices/spec.md:3")],
        ),
        ([("ADDED", DEARER)], [("delta-conflict", "warning", "0/specs/prices/spec.md:3")]),
        ([("ADDED", BREAD)], []),  # synced already
        ([("MODIFIED", DEARER), ("MODIFIED", DEARER)], []),
        ([("MODIFIED", requirement("Cakes", ("A tart", 8))), ("ADDED", CAKES)], []),
    ],
)
def test_a_delta_that_cannot_be_archived_is_named_with_its_line(load, deltas, expected):
    files = dict(BAKERY)
    for number, (operation, body) in enumerate(deltas):
        files |= delta(number, operation, body)
    assert problems(load(files)) == [
        (*each[:2], f"openspec/changes/{each[2]}") for each in expected
    ]


def test_archiving_changes_no_name_and_no_wording(load):
    """Titles repeat here, so some criteria are known by their position alone."""
    chance = random.Random(5)

    def made_up(name):
        return requirement(name, *((chance.choice("ABC"), chance.randint(1, 9)) for _ in range(2)))

    for _ in range(15):
        old = {name: made_up(name) for name in ("Rye", "Spelt", "Wheat", "Oat")}
        removed, modified = chance.sample(sorted(old), 2)
        new = {**old, modified: made_up(modified), "Corn": made_up("Corn")}
        del new[removed]
        body = f"{new['Corn']}## MODIFIED Requirements\n\n{new[modified]}"
        body += f"## REMOVED Requirements\n\n{old[removed]}"
        active = load(
            {MAIN: "## Requirements\n" + "".join(old.values())} | delta("x", "ADDED", body)
        )
        archived = load({MAIN: "## Requirements\n" + "".join(new.values())})
        assert [(c.key, c.aliases, c.text) for c in active.features[0].criteria] == [
            (c.key, c.aliases, c.text) for c in archived.features[0].criteria
        ]


def test_a_change_has_one_page_and_its_links_and_faults_survive_archiving(project: Project):
    project.write(
        BAKERY | delta("tarts", "ADDED", CAKES, "cakes") | delta("tarts", "MODIFIED", DEARER)
    )
    project.write(
        {
            "openspec/changes/later/tasks.md": UNTICKED,
            **delta("later", "MODIFIED", requirement("Scones", ("A scone", 2))),
            "pyproject.toml": "[tool.pytest-specgate]\nstrict = true\n",
            "bakery.py": """
                def price(item):
                    return {"loaf": 5, "bun": 1, "tart": 9}[item]
                """,
            "test_bakery.py": """
                import pytest
                import bakery

                @pytest.mark.spec("prices:a-loaf")
                def test_loaf():
                    assert bakery.price("loaf") == 5

                @pytest.mark.spec("a-bun")
                def test_bun():
                    assert bakery.price("bun") == 1

                @pytest.mark.spec("cakes:a-tart")
                def test_tart():
                    assert bakery.price("tart") == 9
                """,
            "openspec/specs/cakes/faults.toml": """
                format = 1

                [[fault]]
                name = "cheap-tart"
                criterion = "a-tart"
                breaks = "the price is 9"
                why = "a tart costs 8"
                edits = [{ file = "bakery.py", old = '"tart": 9', new = '"tart": 8' }]
                """,
        }
    )

    def challenges(run):
        criteria = (c for feature in run.report["features"] for c in feature["criteria"])
        return [(c["id"], each["state"]) for c in criteria for each in c["challenges"]]

    active = project.gate("--spec-coverage", "--spec-workers=1")
    assert active.verdict == "PASS", active.output
    page = project.read("openspec/changes/tarts/validation.md")
    assert "a-tart" in page and "a-loaf" in page and "a-bun" not in page
    checked = project.command("check")
    assert checked.exit == 0 and "changes/tarts/validation.md" in checked.output

    shutil.move(
        project.root / "openspec/changes/tarts", project.root / "openspec/changes/archive/t"
    )
    project.replace(MAIN, BREAD, DEARER).write({"openspec/specs/cakes/spec.md": CAKES})
    archived = project.gate("--spec-coverage", "--spec-workers=1")
    assert (archived.verdict, archived.statuses) == ("PASS", active.statuses)
    assert challenges(active) == challenges(archived) == [("a-tart", "caught")]
