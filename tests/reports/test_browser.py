"""The HTML report in headless Chromium."""

import shutil

import pytest
from playwright.sync_api import sync_playwright
from sample_result import large, sample

CHROMIUM = next(
    filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None
)
pytestmark = pytest.mark.skipif(not CHROMIUM, reason="no chromium or google-chrome is on PATH")


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        quiet = ["--disable-background-networking", "--disable-component-update"]
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=quiet)


@pytest.fixture
def visit(browser, published, project):
    """Opens a result's report, and at the end proves that it loaded nothing and threw nothing."""
    troubles, pages = [], []

    def open_page(result, **options):
        published(result)
        address = (project.root / "report.html").as_uri()
        pages.append(page := browser.new_page(offline=True, **options))
        page.set_default_timeout(120_000)
        page.on("request", lambda each: each.url == address or troubles.append(each.url))
        for event in ("pageerror", "console", "dialog"):
            page.on(event, lambda each: troubles.append(each))
        page.goto(address)
        return page

    yield open_page
    for page in pages:
        page.close()
    assert troubles == []


def shown(page):
    return page.locator(".criterion:visible .text > b").all_inner_texts()


def test_search_and_filters_narrow_the_criteria(visit):
    page = visit(large(features=2, criteria=7))
    page.select_option("[name=feature]", label="branch-1")
    page.select_option("[name=status]", "open")
    assert shown(page) == ["LOAN-02", "LOAN-03", "LOAN-05", "LOAN-06", "LOAN-07"]
    page.select_option("[name=basis]", "values")
    page.fill("[name=words]", "late_fee ASSERT")
    assert (shown(page), page.inner_text("output")) == (["LOAN-03"], "1 of 14")


def test_the_keyboard_reaches_a_criterion_that_a_filter_hides(visit):
    page = visit(sample())
    page.keyboard.press("/")
    page.keyboard.type("shelved")
    assert shown(page) == ["LOAN-04"]
    page.focus(".tiles a[tabindex='0']")
    for key in ("ArrowRight", "ArrowRight", "Enter"):
        page.keyboard.press(key)
    opened = page.inner_text(".criterion[open]")
    assert "assert fine(1) == LATE_FEE" in opened
    assert "+ LATE_FEE = 26" in opened


def test_a_survivor_leads_to_its_line_in_the_source(visit):
    page = visit(sample())
    page.click("[name=unfold]")
    page.click(".criterion a:text('loans.py:1')")
    assert page.inner_text(".line.survived:target pre") == "LATE_FEE = 25"


def test_statuses_differ_without_colour(visit):
    tiles = visit(sample()).locator(".tiles a")
    assert tiles.all_inner_texts() == ["★", "≠", "~", "✓", "–", "○", "?"]
    assert tiles.nth(1).get_attribute("aria-label") == "LOAN-02: unmatched"


def test_it_follows_the_system_theme_until_told_otherwise(visit):
    page = visit(sample(), color_scheme="dark")
    colour = "getComputedStyle(document.body).backgroundColor"
    dark = page.evaluate(colour)
    page.click("#theme")
    assert (dark, page.evaluate(colour)) == ("rgb(18, 20, 23)", "rgb(247, 247, 245)")


def test_it_reads_without_scripts(visit):
    page = visit(sample(), java_script_enabled=False)
    assert (len(shown(page)), page.is_visible("#filters")) == (7, False)


def test_markup_in_a_spec_is_shown_as_text_and_fits_a_phone(visit):
    tail = " <script>alert(1)</script><img src=x>" + "long" * 40
    page = visit(sample(tail), viewport={"width": 400, "height": 800})
    page.click("[name=unfold]")
    assert tail in page.inner_text("#c1")
    assert page.evaluate("document.documentElement.scrollWidth") <= 400
