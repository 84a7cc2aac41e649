"""Which specs a run takes, which criteria gate, and what is refused."""

import codecs
import random
import re
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from specgate_analyzers.core.errors import InputError
from specgate_analyzers.core.settings import Settings
from specgate_analyzers.python.sources import SourceTree
from specgate_analyzers.specs.clauses import split_clauses
from specgate_analyzers.specs.decoding import read_text
from specgate_analyzers.specs.dialects.dialect import Dialect
from specgate_analyzers.specs.drafts import Draft, Reading
from specgate_analyzers.specs.ids import key_of
from specgate_analyzers.specs.loading import load_specs

FERRY, TOLL = ".specs/features/ferry/spec.md", ".specs/features/toll/spec.md"
SPEC = """\
## Acceptance criteria
1. FER-01: WHEN a car boards THEN it SHALL show "Bienvenue à bord"
2. WHEN a pass is forged THEN it SHALL refuse [security]
## Requirements
- FR-1: It MUST float
"""
TEMPLATE = "## Acceptance criteria\n1. WHEN [event] THEN the system SHALL [behaviour]\n"


def saved(project, content, path=FERRY):
    project.write({path: ""})
    (project.root / path).write_bytes(content)
    return load_specs(SourceTree(project.root), Settings(paths=(path,)))


@pytest.mark.parametrize(
    "content",
    [
        codecs.BOM_UTF8 + SPEC.encode(),
        SPEC.encode("utf-16"),
        codecs.BOM_UTF16_BE + SPEC.encode("utf-16-be"),
        SPEC.encode("utf-32"),
        SPEC.replace('"B', "“B").replace('d"', "d”").encode("cp1252"),
        SPEC.replace("\n", "\r\n").encode(),
        SPEC.replace("\n", "\r").encode(),
        SPEC.replace(" ", "\u00a0").encode(),
        SPEC.replace(" ", "\t").encode(),
        SPEC.replace("\n", "  \n").encode(),
        SPEC.replace("à", "a\u0300").encode(),
    ],
    ids=range(11),
)
def test_any_saved_form_reads_as_the_clean_file(project, load, content):
    assert saved(project, content) == load({FERRY: SPEC})


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "spec.md: is empty"),
        (b"\x89PNG\r\n\x1a\n\0\0", "spec.md: is binary"),
        (SPEC.encode("utf-16-le"), "save it as UTF-8"),
        ("車が乗る、料金は四百円。".encode("shift_jis"), "save it as UTF-8"),
        (codecs.BOM_UTF8, "spec.md: is empty"),
        (b"x" * (5 * 1024 * 1024 + 1), "is over 5 MB"),
        (
            b"".join(b"  " * depth + b"- x\n" for depth in range(51)),
            "spec.md:51: .* more than 50 deep",
        ),
        (b">" * 100_000, "spec.md:1: .* more than 50 deep"),
        (TEMPLATE.encode(), "spec.md:2: is an unfilled template"),
        (b"# Ferry\nIt floats.", "spec.md: holds no criteria"),
        (b"<!-- pytest-specgate report -->\n" + SPEC.encode(), "one of our own reports"),
        (SPEC.encode() + b"## Traceability\n| ID |\n|-|\n| FER-1..5000 |", "spec.md:9: the range"),
    ],
    ids=range(12),
)
def test_bad_input_is_refused_with_its_place(project, content, message):
    with pytest.raises(InputError, match=message):
        saved(project, content)


def test_broken_gherkin_is_refused_with_its_line(project):
    with pytest.raises(InputError, match=r"f\.feature:4: is not valid Gherkin"):
        saved(project, b"Feature: F\nScenario: S\n Given a\n stray words\n", "f.feature")


@pytest.mark.parametrize(
    ("files", "options", "message"),
    [
        ({}, {}, "no spec found"),
        ({"docs/ferry.md": SPEC}, {"paths": ("docs/fery.md",)}, "Did you mean 'docs/ferry.md'"),
        ({"src/ferry.py": ""}, {"paths": ("src",)}, "holds no Markdown"),
        ({}, {"paths": ("../ferry.md",)}, "outside the project"),
        ({FERRY: SPEC}, {"features": ["fery"]}, "Did you mean 'ferry'"),
    ],
)
def test_a_selection_of_nothing_is_refused(load, files, options, message):
    with pytest.raises(InputError, match=message):
        load(files, **options)


def test_beside_a_real_spec_a_template_warns_and_an_empty_spec_blocks(load):
    specs = load({FERRY: SPEC, TOLL: "# Toll", ".specs/features/_new/spec.md": TEMPLATE})
    assert [feature.name for feature in specs.features] == ["ferry", "toll"]
    assert [finding.rule for finding in specs.findings] == ["unfilled-template"]
    assert [blocker.feature for blocker in specs.blockers] == ["toll"]


@pytest.mark.parametrize(
    ("rest", "expected"),
    [
        ("## Edge cases\nFog is a worry.", [("spec-unread", 6)]),
        ("## Edge cases\nNone.", []),
        ("```\n## Edge cases\n- Fog", [("spec-unread", 6)]),
        ("<!-- later\n## Edge cases\n- Fog", [("spec-unread", 6)]),
        ("## Edge cases\n- What happens when [boundary condition]?", [("unfilled-template", 7)]),
        ("## Edge cases\n- What happens in fog?", [("open-question", 7)]),
        ("- FR-2: It MUST wait [NEEDS CLARIFICATION: how long?]", [("open-question", 6)]),
        ("## Open Questions\n- [x] Dogs?\n- Cats? Resolved: free\n- Cows?", [("open-question", 9)]),
    ],
)
def test_what_is_unread_or_undecided_is_a_warning(load, rest, expected):
    findings = load({FERRY: SPEC + rest}).findings
    assert [(each.rule, each.place.line) for each in findings] == expected


def test_specs_that_were_not_asked_for_stay_known(load):
    files = {FERRY: SPEC, TOLL: SPEC, ".specs/features/bad/spec.md": "\0"}
    for specs in (load(files, features=["Toll"]), load(files, paths=(".specs/features/toll",))):
        assert [[each.name for each in part] for part in (specs.features, specs.others)] == [
            ["toll"],
            ["ferry"],
        ]


def test_a_folder_gives_its_specs_but_no_companions_reports_or_archives(load):
    names = [
        "a/spec.md",
        "a/design.md",
        "a/validation.md",
        "b.md",
        "b.validation.md",
        "changes/archive/c/spec.md",
    ]
    files = {f"docs/{name}": SPEC for name in names} | {"docs/README.md": "# Docs"}
    specs = load(files, paths=("docs",))
    assert ([each.spec for each in specs.features], specs.blockers) == (
        ["docs/a/spec.md", "docs/b.md"],
        (),
    )


def test_features_never_share_a_name_or_a_report(load):
    files = dict.fromkeys(
        [FERRY, "specs/ferry/spec.md", ".add/tasks/x/TASK.md", ".add/tasks/x/PLAN.md"], SPEC
    )
    features = load(files).features
    assert (
        len({each.name for each in features}) == len({each.report_path for each in features}) == 4
    )


@pytest.mark.parametrize(
    ("options", "trait", "ids"),
    [
        ({}, "gates", ["FER-01", "1.2"]),
        ({}, "security", ["1.2"]),
        ({"require": ("requirement",)}, "gates", ["1.2", "FR-1"]),
        ({"critical": ("fr_*",)}, "gates", ["FER-01", "1.2", "FR-1"]),
        ({"critical": ("ferry:US1-AC1",)}, "critical", ["FER-01", "1.2"]),
        ({"security": ("fer*:*",)}, "security", ["FER-01", "1.2", "FR-1"]),
        ({"deferred": ("ferry:1.*",)}, "deferred", ["FER-01", "1.2"]),
    ],
)
def test_settings_choose_what_gates(load, options, trait, ids):
    specs = load({FERRY: SPEC}, **options)
    assert [each.id for each in specs.features[0].criteria if getattr(each, trait)] == ids
    assert specs.findings == ()


def test_a_pattern_that_names_nothing_is_reported(load):
    (finding,) = load({FERRY: SPEC}, security=("fery:*",)).findings
    assert (finding.rule, finding.place.file) == ("pattern-unmatched", "pyproject.toml")


PIECES = re.findall(
    "[^¦]+",
    '\n¦\n\n¦  ¦\t¦# ¦## ¦### ¦- ¦1. ¦7) ¦> ¦[x] ¦---¦|¦|-|-|¦**¦~~¦`¦```¦```gherkin\n¦"¦<!--¦-->¦'
    "<must>¦:¦?¦(¦)¦→¦[a b]¦Acceptance Criteria¦Edge Cases¦Traceability¦Requirement: ¦Scenario: ¦"
    "Examples:¦Feature: ¦RULES¦Reject:¦P1: ¦US-2¦AC-01¦FR-1¦E1¦1.1¦..9¦T1¦٣¦²¦WHEN ¦THEN ¦SHALL ¦"
    "Given ¦And ¦Done when:¦cars pay¦test_x¦船",
)
TEXTS = st.lists(st.sampled_from(PIECES), max_size=60).map("".join) | st.text(
    st.characters(codec="utf-8")
)


@settings(max_examples=300)
@given(
    TEXTS,
    st.sampled_from(["", "## Acceptance Criteria\n- ", "## RULES\n- ", "Feature: F\nScenario: "]),
    st.sampled_from([FERRY, ".add/tasks/f.md", "openspec/specs/f/spec.md", "f.md", "f.feature"]),
)
def test_any_text_is_read_or_refused(load, text, opening, path):
    files = {path: opening + text, ".specs/features/ferry/tasks.md": f"### T1\n{text}"}
    try:
        (feature,) = load(files, paths=(path,)).features
    except InputError as error:
        assert str(error).startswith(tuple(files))
    else:
        keys = [key_of(name) for each in feature.criteria for name in (each.id, *each.aliases)]
        assert len(keys) == len(set(keys))
        assert all(each.line > 0 and "\n" not in each.text for each in feature.criteria)


@given(st.integers(0, 5))
def test_lines_above_move_the_criteria_and_change_nothing_else(read, count):
    moved = read("<!-- draft -->\n" * count + SPEC)
    assert {key: replace(each, line=each.line - count) for key, each in moved.items()} == read(SPEC)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "cp1252", "utf-16", "utf-32"])
def test_short_texts_are_never_taken_for_another_encoding(tmp_path, encoding):
    chance, tree = random.Random(7), SourceTree(tmp_path)
    for _ in range(200):
        text = "a " + " ".join(chance.choices("éãßñ€£½°“”–xyz", k=chance.randint(1, 6)))
        (tmp_path / "note.md").write_bytes(text.encode(encoding))
        assert read_text(tree, "note.md") == text


def test_a_further_dialect_is_found_in_its_place_and_reads_its_files(project):
    def read(document):
        lines = enumerate(document.text.splitlines(), 1)
        return Reading([Draft("acceptance", n, text, split_clauses(text)) for n, text in lines])

    vows = Dialect("vows", ("vows/*.md",), re.compile("^I vow"), read)
    project.write({"vows/ferry.md": "I vow to sail\nI vow to dock\n"})
    (feature,) = load_specs(SourceTree(project.root), Settings(), dialects=[vows]).features
    assert feature.dialect == "vows"
    assert [each.text for each in feature.criteria] == ["I vow to sail", "I vow to dock"]
