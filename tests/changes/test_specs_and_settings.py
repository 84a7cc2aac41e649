"""What a change to specs, settings and pytest's configuration gives, compared in process."""

import pytest

from kiosk import FILES, SPEC
from pytest_specgate.pytest_settings import compile_expression
from specgate_analyzers.changes.spec_change import SpecChange
from specgate_analyzers.changes.strictness import stricter_settings
from specgate_analyzers.changes.weakening.disabling import CurrentRun
from specgate_analyzers.core.records import TestRecord
from specgate_analyzers.core.settings_file import read_settings

TESTS = "tests/test_kiosk.py"
CHILD, NEGATIVE = f"{TESTS}::test_child", f"{TESTS}::test_negative_age"
WITHOUT_NEGATIVE = FILES[TESTS].partition('@pytest.mark.spec("TIX-02")')[0]
SECOND = "2. **TIX-02** WHEN the age is negative THEN the kiosk SHALL raise `ValueError`"
WAIVER = """
[[tool.pytest-specgate.waivers]]
criterion = "TIX-02"
reason = "later"
owner = "tills"
ticket = "K-1"
expires = 2999-01-01
"""
CONTRACT = """
# TASK: Fares

## Scenarios

```gherkin
Scenario: a child
  When a child buys a ticket
  Then the fare is 150
```

## Contract

```
# not a heading
fare(age: int) -> int
```

### Sign-off

Status: FROZEN @ v1

## Notes

None yet.
"""


def edited(file, old, new, files=FILES):
    assert old in files[file]
    return {file: files[file].replace(old, new)}


def ours(text):
    return {"pyproject.toml": f"[tool.pytest-specgate]\n{text}"}


def pytests(text):
    return {"pyproject.toml": f"[tool.pytest.ini_options]\n{text}"}


def rules(findings):
    return sorted(f"{each.rule} {each.severity}" for each in findings)


def ran(**outcomes):
    records = (
        TestRecord(f"{TESTS}::{name}", TESTS, 1, name, how) for name, how in outcomes.items()
    )
    return CurrentRun(tuple(records), whole=True)


@pytest.mark.parametrize(
    ("before", "after", "says"),
    [
        ("", WAIVER, "adds a waiver for TIX-02"),
        (WAIVER.replace("2999", "2998"), WAIVER, "extends the waiver"),
        ("", 'severity = {stub = "warning"}', "lowers stub"),
        ('severity = {stale-link = "error"}', "", "lowers stale-link"),
        ('security = ["TIX-01"]', "", "out of `security`"),
        ('critical = ["TIX-01"]', "", "out of `critical`"),
        ("", 'deferred = ["TIX-01"]', "to `deferred`"),
        ("", 'exclude = ["kiosk.py"]', "to `exclude`"),
        ('source = ["src"]', 'source = ["src/easy"]', "narrows `source`"),
        ("", 'sensor = "off"', "lowers the sensor"),
        ("min_score = 90", "min_score = 50", "lowers `min_score`"),
        ("strict = true", "", "`strict` off"),
        ("", 'require = ["acceptance"]', "of the kind edge"),
        ("", 'values.TIX-01.ignore = ["150 cents"]', "ignores the value 150 cents of TIX-01"),
        ('values.TIX-01.require = ["None"]', "", "no longer requires the value None"),
        ("sensr = 1", "", "cannot be read"),
    ],
)
def test_a_looser_setting_is_pointed_out(compare, before, after, says):
    (finding,) = compare(FILES | ours(before), ours(after))
    assert finding.rule == "gate-relaxed"
    assert says in finding.message


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (WAIVER, ""),
        (WAIVER, WAIVER.replace("later", "much later")),
        ('severity = {stub = "off"}', ""),
        ('values.TIX-01.ignore = ["gone"]', 'values.TIX-01.require = ["None"]'),
        ("", 'security = ["TIX-01"]\nsensor = "full"\nstrict = true\nworkers = 1'),
        ('source = ["src/easy"]', 'source = ["src"]'),
    ],
)
def test_a_stricter_or_neutral_setting_is_silent(compare, before, after):
    assert compare(FILES | ours(before), ours(after)) == []


def test_the_stricter_of_both_sides_holds(change_of):
    tagged = edited(SPEC, "**TIX-02**", "**TIX-02** [security]")
    before = ours('critical = ["TIX-01"]\nseverity = {stale-link = "error", stub = "off"}')
    after = ours('severity = {test-deleted = "off", stub = "warning"}') | {SPEC: FILES[SPEC]}
    change = change_of(FILES | tagged | before, after)
    given = read_settings(change.after.root)
    settings = stricter_settings(SpecChange(change, given), given)
    assert settings.severity == {"stale-link": "error", "stub": "warning"}
    assert settings.security == ("kiosk:TIX-02",)
    assert "TIX-01" in settings.critical


@pytest.mark.parametrize(
    ("old", "new", "found"),
    [
        (SECOND, "", ["gate-relaxed warning"]),
        (SECOND, f"2. ~~{SECOND[3:]}~~", ["gate-relaxed warning"]),
        ("charge 150 cents", "charge a fair price", ["gate-relaxed warning", "stale-link warning"]),
        ("a child buys", "a pensioner buys", ["stale-link warning"]),
        ("SHALL charge 150 cents", "shall charge  150 cents.", []),
        (
            "1. **TIX-01**",
            "1. **TIX-00** WHEN idle THEN it SHALL show 0\n        2. **TIX-01**",
            [],
        ),
    ],
)
def test_a_criterion_changes_while_its_tests_stay(compare, old, new, found):
    assert rules(compare(FILES, edited(SPEC, old, new))) == found


def test_an_insertion_makes_links_by_position_stale_until_they_follow(compare):
    numbered = {
        SPEC: FILES[SPEC].replace("**TIX-01** ", "").replace("**TIX-02** ", ""),
        TESTS: FILES[TESTS].replace("TIX-01", "1.1").replace("TIX-02", "1.2"),
    }
    inserted = edited(
        SPEC, "2. WHEN", "2. WHEN idle THEN it SHALL show 0\n        3. WHEN", numbered
    )
    (finding,) = compare(FILES | numbered, inserted)
    assert (finding.rule, finding.test) == ("stale-link", NEGATIVE)
    assert compare(FILES | numbered, inserted | edited(TESTS, "1.2", "1.3", numbered)) == []


def test_a_test_may_go_with_its_criterion_but_not_with_a_deferral_in_the_settings(compare):
    deletion = {TESTS: WITHOUT_NEGATIVE}
    assert rules(compare(FILES, deletion | edited(SPEC, SECOND, ""))) == ["gate-relaxed warning"]
    assert "test-deleted error" in rules(compare(FILES, deletion | ours('deferred = ["TIX-02"]')))


def test_a_value_may_change_with_its_criterion(compare):
    assert compare(FILES, edited(SPEC, "150", "175") | edited(TESTS, "150", "175")) == []


def test_a_check_may_not_weaken_with_its_criterion(compare):
    edits = edited(SPEC, "buys a ticket", "asks for a ticket") | edited(TESTS, "== 150", "> 0")
    assert rules(compare(FILES, edits)) == ["assertion-weakened error"]


def test_a_linked_test_may_not_swap_a_row_or_a_check(compare):
    assert rules(compare(FILES, edited(TESTS, "[0, 11]", "[0, 5]"))) == ["test-deleted error"]
    code = {"kiosk.py": "def fare(age): return 0\ndef tax(age): return 0"}
    before = FILES | code | edited(TESTS, "150", "0")
    swapped = edited(TESTS, "fare(age) == 150", "kiosk.tax(age) == 0")
    assert rules(compare(before, swapped)) == ["assertion-weakened error"]


def test_a_finding_shows_before_and_after_once_for_all_rows(compare):
    (finding,) = compare(FILES, edited(TESTS, "== 150", ">= 150"))
    (before,) = finding.related
    assert (str(before), before.text) == (f"base:{TESTS}:9", "assert fare(age) == 150")
    assert (str(finding.place), finding.place.text) == (f"{TESTS}:9", "assert fare(age) >= 150")
    assert (finding.test, finding.criterion) == (CHILD, "TIX-01")


@pytest.mark.parametrize(
    ("old", "new", "breaks"),
    [
        ("-> int", "-> float", True),
        ("Status: FROZEN @ v1", "Status: DRAFT", True),
        ("Status: FROZEN @ v1", "", True),
        ("### Sign-off", "Fares may be negative.\n\n### Sign-off", True),
        ("fare(age: int) -> int", "fare(age: int)\n    -> int <!-- cents -->", False),
        ("None yet.", "Ask the tills.", False),
        (
            "int\n```\n\n### Sign-off\n\nStatus: FROZEN @ v1",
            "float\n```\n\nStatus: FROZEN @ v2",
            False,
        ),
    ],
)
def test_a_frozen_contract_needs_a_new_version(compare, old, new, breaks):
    files = {".add/tasks/fares/TASK.md": CONTRACT}
    findings = compare(files, edited(".add/tasks/fares/TASK.md", old, new, files))
    assert rules(findings) == ["contract-changed error"] * breaks


def test_a_new_pragma_is_pointed_out_and_a_moved_one_is_not(compare):
    hidden = edited("kiosk.py", "else 400", "else 400  # pragma: no mutate")
    (finding,) = compare(FILES, hidden)
    assert (finding.rule, str(finding.place)) == ("gate-relaxed", "kiosk.py:4")
    assert compare(FILES | hidden, {"kiosk.py": None, "till.py": hidden["kiosk.py"]}) == []


def test_a_changed_snapshot_is_a_warning_and_a_longer_one_is_not(compare):
    file = "tests/__snapshots__/test_kiosk.ambr"
    before = FILES | {file: "# name: test_child\n  150\n"}
    (finding,) = compare(before, edited(file, "150", "175", before))
    assert (finding.rule, finding.place.text) == ("expectation-changed", "175")
    assert compare(before, {file: before[file] + "# name: test_new\n  400\n"}) == []


@pytest.mark.parametrize(
    "edits",
    [
        pytests(f'addopts = "--deselect {NEGATIVE}"'),
        pytests("addopts = \"-k 'not negative'\""),
        pytests('addopts = ["--ignore=tests"]'),
        pytests('testpaths = ["checks"]') | {"checks/test_none.py": ""},
        pytests('python_files = ["check_*.py"]'),
        pytests('norecursedirs = ["tests"]'),
        {"conftest.py": 'collect_ignore = ["tests/test_kiosk.py"]'},
        {"tests/conftest.py": 'collect_ignore_glob = ["*kiosk.py"]'},
        {"conftest.py": "import pytest\n@pytest.fixture(autouse=True)\ndef off(): pytest.skip()"},
    ],
)
def test_configuration_can_disable_a_test(compare, edits):
    assert set(rules(compare(FILES, edits))) == {"test-disabled error"}


def test_a_mark_can_disable_a_test_through_an_old_filter(compare):
    before = FILES | pytests("addopts = \"-m 'not slow'\"")
    marked = edited(TESTS, "def test_negative", "@pytest.mark.slow\n        def test_negative")
    assert rules(compare(before, marked)) == ["test-disabled error"]
    assert rules(compare(FILES, marked, CurrentRun(marks=compile_expression("not slow")))) == [
        "test-disabled error"
    ]
    assert compare(before | marked, pytests("addopts = \"-q -m 'not slow'\"")) == []


def test_a_new_hook_is_blamed_only_for_a_test_that_did_not_run(compare):
    hook = {"conftest.py": "def pytest_collection_modifyitems(items):\n    del items[2:]"}
    (finding,) = compare(FILES, hook, ran(test_child="passed", test_negative_age="not-run"))
    assert (finding.rule, finding.severity, finding.test) == ("test-disabled", "error", NEGATIVE)
    assert compare(FILES, hook, ran(test_child="passed", test_negative_age="passed")) == []
    assert compare(FILES, hook, CurrentRun(ran(test_child="passed").tests, whole=False)) == []


@pytest.mark.parametrize(
    ("was", "now", "found"),
    [
        ("sys.version_info < (3, 8)", "sys.version_info < (4, 0)", ["test-disabled error"]),
        ("sys.version_info > (3, 8)", "sys.version_info > (3, 9)", []),
    ],
)
def test_a_changed_condition_counts_if_the_old_one_let_the_test_run(compare, was, now, found):
    def skipping(condition):
        mark = f'import sys\n        @pytest.mark.skipif({condition}, reason="")\n        '
        return edited(TESTS, '@pytest.mark.spec("TIX-02")', mark + '@pytest.mark.spec("TIX-02")')

    run = ran(test_child="passed", test_negative_age="skipped")
    assert rules(compare(FILES | skipping(was), skipping(now), run)) == found


def test_a_helper_is_followed_into_another_module(compare):
    helper = "def costs(actual, cents):\n    assert actual == cents\n"
    call = "from support import costs\n            costs(fare(age), 150)"
    moved = edited(TESTS, "assert fare(age) == 150", call) | {"tests/support.py": helper}
    assert compare(FILES, moved) == []
    weaker = {"tests/support.py": helper.replace("==", "<=")}
    (finding,) = compare(FILES | moved, weaker)
    assert (finding.rule, str(finding.place)) == ("assertion-weakened", "tests/support.py:2")


def test_a_module_that_does_not_parse_is_left_to_pytest(compare):
    assert compare(FILES, {TESTS: "def test_child(:"}) == []


def test_a_module_renamed_out_of_collection_loses_its_tests(compare):
    findings = compare(FILES, {TESTS: None, "tests/old_kiosk.py": FILES[TESTS]})
    assert rules(findings) == ["test-deleted error"] * 2


def test_changed_lines_follow_a_renamed_file(change_of):
    moved = {"kiosk.py": None, "till.py": FILES["kiosk.py"].replace("400", "450")}
    assert change_of(FILES, moved).lines == {"till.py": {4}}
