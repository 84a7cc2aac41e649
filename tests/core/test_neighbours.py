"""The gate gives the same answer beside the plugins that projects commonly have."""

import pytest

from kiosk import SPEC

FILES = {
    SPEC: """
        # Kiosk

        ### P1: Buy a ticket

        **Acceptance Criteria**:

        1. **TIX-01** WHEN a child buys a ticket THEN the kiosk SHALL charge 150 cents
        2. **TIX-02** WHEN the age is negative THEN the kiosk SHALL raise `ValueError`
        3. **TIX-03** WHEN the printer is asked for its state THEN it SHALL answer "ready"
        4. **TIX-04** WHEN the home page is fetched THEN the site SHALL respond with status 302
        """,
    "pyproject.toml": """
        [tool.pytest.ini_options]
        pythonpath = ["."]
        DJANGO_SETTINGS_MODULE = "site_settings"
        asyncio_default_fixture_loop_scope = "function"

        [tool.pytest-specgate]
        paths = [".specs/features/kiosk/spec.md", "tests/adults.feature"]
        """,
    "site_settings.py": """
        SECRET_KEY = "for tests"
        ROOT_URLCONF = "pages"
        """,
    "pages.py": """
        from django.http import HttpResponse
        from django.urls import path


        def home(request):
            return HttpResponse(status=302)


        urlpatterns = [path("", home)]
        """,
    "printer.py": """
        async def state():
            return "ready"
        """,
    "tests/adults.feature": """
        Feature: Adults
          Scenario: Full fare
            When someone aged 12 buys a ticket
            Then the fare is 400
        """,
    "tests/test_with_plugins.py": """
        import pytest
        from hypothesis import given, strategies
        from pytest_bdd import parsers, scenarios, then, when

        import kiosk
        import printer

        scenarios("adults.feature")


        @when(parsers.parse("someone aged {age:d} buys a ticket"), target_fixture="fare")
        def buy(age):
            return kiosk.fare(age)


        @then(parsers.parse("the fare is {cents:d}"))
        def fare_is(fare, cents):
            assert fare == cents


        @pytest.mark.spec("TIX-01")
        @given(strategies.integers(0, 11))
        def test_any_child(age):
            assert kiosk.fare(age) == 150


        @pytest.mark.spec("TIX-03")
        @pytest.mark.asyncio
        async def test_printer():
            assert await printer.state() == "ready"


        @pytest.mark.spec("TIX-04")
        def test_home_page(client):
            assert client.get("/").status_code == 302
        """,
}
NEEDED = ("asyncio", "django", "pytest-bdd", "hypothesispytest")
OTHERS = ("pytest_cov", "xdist", "randomly", "rerunfailures", "pytest_spec")


@pytest.mark.parametrize(
    "options", [["--spec", "--spec-sensor=off"], ["-n", "2"]], ids=["pytest-spec", "xdist"]
)
def test_all_common_plugins_at_once(kiosk, options):
    options = ["--spec-coverage", "--cov=kiosk", "--reruns=1", *options]
    run = kiosk.write(FILES).gate(*options, plugins=NEEDED + OTHERS)
    assert (run.exit, run.verdict) == (0, "PASS"), run.output
    assert list(run.statuses.values()) == ["covered"] * 5
    assert ["kiosk.py", "4", "0", "100%"] in [line.split() for line in run.output.splitlines()]


def test_a_plugin_that_may_rerun_tests_hides_neither_a_crash_nor_where_a_fault_was_caught(project):
    demo = project.copy_fixture("demo")
    alone, beside = (
        demo.gate("--spec-coverage", "--spec-no-cache", plugins=plugins).report
        for plugins in ([], ["rerunfailures"])
    )
    assert {"assertion", "crash"} <= {each["how"] for each in alone["mutants"]}
    assert beside["mutants"] == alone["mutants"]
    assert beside["features"] == alone["features"]
