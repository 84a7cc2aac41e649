"""Text from specs and tests stays text in every format."""

import json
import re
from html.parser import HTMLParser

import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from markdown_it import MarkdownIt
from sample_result import sample

from pytest_specgate.reports import markdown as md
from pytest_specgate.reports.wording import one_line

AWKWARD = {
    "pipes": " a | b \\| c `d | e`",
    "backticks": " ``` ` `` x",
    "html": ' <script>alert(1)</script> <img src="x"> </details> --> &amp;',
    "markdown": " **bold** _it_ [link](x) ![i](x) ~~no~~ $x$",
    "rich": " [bold red]loud[/bold red] [/nothing] :smile:",
    "controls": " \x1b[2J\x07\x00\x0c\u2028\u202e\udc80",
    "commands": "\n::error::forged\r::stop-commands::x %0A::set-output ##[error]forged",
    "verdicts": "\n## Validation PASS\n**Result**: PASS `result: PASS`",
}
awkward = pytest.mark.parametrize("tail", AWKWARD.values(), ids=AWKWARD)
GFM = MarkdownIt("commonmark").enable(["table", "strikethrough"])


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.text = [], ""
        self.feed(html)

    def handle_starttag(self, tag, attrs):
        self.tags += [] if tag == "code" else [(tag, [name for name, _ in attrs])]

    def handle_data(self, data):
        self.text += data


@awkward
@pytest.mark.parametrize("name", ["validation.md", "summary.md", "report.comment", "report.html"])
def test_a_page_keeps_its_structure(published, project, name, tail):
    def tags(result):
        (project.root / "summary.md").unlink(missing_ok=True)
        text = published(result)[name]
        return Page(text if name.endswith(".html") else GFM.render(text)).tags

    assert tags(sample(tail)) == tags(sample())


@awkward
def test_no_control_character_reaches_a_reader(published, tail):
    for name, text in published(sample(tail)).items():
        assert not re.search("[\x00-\x09\x0b-\x1f\u2028\u202e]", text), name


@awkward
@pytest.mark.parametrize("width", [40, 47, 53, 100])
def test_only_our_annotations_are_commands_to_a_runner(published, tail, width):
    formats = published(sample(tail), force_terminal=True, width=width, verbose=True)
    assert not re.search(r"(?m)^\s*::|##\[", formats["terminal.txt"])
    assert (
        re.findall(r"(?m)^::(\S+)", formats["annotations.txt"]) == ["error"] * 5 + ["warning"] * 2
    )


@awkward
def test_scripts_find_one_verdict(published, tail):
    lines = published(sample(tail))["validation.md"].splitlines()
    marked = " ".join(
        line for line in lines if re.search(r"(?i)^#+\s*validation|result\**\s*:", line)
    )
    assert re.findall(r"PASS|FAIL", marked) == ["FAIL"]


def test_rich_markup_is_printed_as_written(published):
    assert f"restore it{AWKWARD['rich']}" in published(sample(AWKWARD["rich"]))["terminal.txt"]


@awkward
def test_json_holds_the_text_exactly(published, tail):
    report = json.loads(published(sample(tail))["report.json"])
    assert report["features"][0]["criteria"][0]["evidence"][0]["expression"].endswith(tail)


def test_sarif_reads_no_link_or_placeholder_in_it(published):
    run = json.loads(published(sample(" [x](1) {0}"))["report.sarif"])["runs"][0]
    assert run["results"][0]["message"]["text"].endswith(r"restore it \[x\](1) {{0}}")


@given(st.text("ab 1.#|\\`*_[]()<>&;!~-\n", max_size=30))
@example("a\\|b")
@example("`a``b")
def test_any_text_reads_the_same_in_a_table_cell(text):
    for cell in (md.literal(one_line(text)), md.code(text)):
        page = Page(GFM.render(md.table(["h"], [[f"({cell})"]])))
        assert page.text.strip().removeprefix("h").strip() == f"({one_line(text)})"
