"""Recording changes nothing that a test, pytest or coverage can see, in any way of running."""

import json
import re

import pytest

SHOP = """
    def price(count):
        return 5 * count
"""
TWO_TESTS = {
    "shop.py": SHOP,
    "conftest.py": """
        import pytest

        @pytest.fixture
        def costs():
            def compare(got, wanted):
                assert got == wanted
            return compare
    """,
    "test_shop.py": """
        from shop import price

        def test_sound(costs):
            costs(price(2), 10)

        def test_weak():
            assert price(2)
    """,
}
WARY_TESTS = """
    import builtins, gc, sys, unittest, warnings, weakref
    from unittest import mock
    import pytest
    from shop import price

    touched = []

    def noting(name, answer):
        return lambda *args: touched.append(name) or answer

    class Meta(type):
        __hash__, __eq__ = noting("class hash", 1), noting("class ==", True)

    class Wary(dict, metaclass=Meta):
        __repr__, __len__, __iter__ = noting("repr", ""), noting("len", 0), noting("iter", iter(()))
        __eq__, __bool__, __hash__ = noting("==", True), noting("bool", True), noting("hash", 1)
        __getattribute__, __call__ = noting("attribute", None), noting("call", 1)

    class Bare(metaclass=Meta):
        __class__ = __dict__ = property(noting("property", None))
        __getattr__ = noting("missing", None)

    def test_objects_are_touched_only_as_written():
        touched.clear()
        assert [Wary()] == [1]
        assert Wary()
        assert Bare() is not Bare
        unittest.TestCase().assertIsNotNone(Wary())
        Wary()()
        assert touched == ["==", "bool", "call"]

    def test_nothing_lives_longer():
        class Local:
            pass
        thing = Local()
        refs = [weakref.ref(thing), weakref.ref(Local)]
        unittest.TestCase().assertEqual([thing], [thing])
        assert thing is not None
        del thing
        assert refs[0]() is None
        del Local
        gc.collect()
        assert refs[1]() is None

    def test_odd_classes_do_no_harm():
        class Text(str):
            pass
        nameless = eval("type('Nameless', (), {})", {})
        assert nameless() is not type(Text("Odd"), (), {"__module__": 3})()

    def test_iterators_are_left_full():
        numbers = (n for n in range(3))
        assert numbers is not None
        assert list(numbers) == [0, 1, 2]

    NAMES = "len isinstance issubclass type id getattr sorted open repr str tuple dict list max int"

    @pytest.mark.parametrize("name", NAMES.split())
    def test_a_replaced_builtin_sees_no_call(name):
        calls, real = [], builtins.__dict__[name]
        builtins.__dict__[name] = lambda *args, **named: calls.append(args)
        try:
            assert {"cents": {price(2)}, "tag": ValueError("a")} != {"cents": (1.5, b"x")}
        finally:
            builtins.__dict__[name] = real
        assert calls == []

    def test_the_caller_of_a_warning_is_the_test():
        def old():
            warnings.warn("old", stacklevel=2)
        with pytest.warns(UserWarning) as seen:
            old()
        assert seen[0].filename == __file__

    def test_frames_and_annotations_are_as_written():
        class Child(dict):
            def get(self, key):
                return super().get(key, 3)
        count = Child().get("a")
        assert eval("count") == 3
        assert sorted(locals())[-2:] == ["Child", "count"]
"""
FAILING_TESTS = """
    import unittest
    import pytest
    from shop import price

    def test_compared():
        count = 2
        assert [price(count), len("ab")] == [1, 2], "dear"

    def test_nested():
        assert not isinstance(price(1), int) or str(price(2)).startswith("2")

    def test_every():
        assert all(price(n) < 9 for n in (1, 2))

    def test_walrus():
        assert (cents := price(1)) > 3 * cents

    def test_nothing_raised():
        with pytest.raises(ValueError):
            price(1)

    class Old(unittest.TestCase):
        def test_method(self):
            self.assertEqual(price(1), 6)
"""
BRANCHING_TESTS = """
    import pytest
    from shop import price

    def test_branches():
        for count in (1, 2):
            if price(count) > 99:
                pytest.fail("dear")
            assert price(
                count
            ) > 1
        try:
            price(None)
        except TypeError:
            pass
        if price(1) == 5:
            return
        pytest.fail("wrong")
"""


def rules(run):
    return [(each["test"], each["rule"]) for each in run.findings()]


@pytest.mark.parametrize(
    ("options", "plugins"),
    [(["--assert=plain"], []), (["--import-mode=importlib"], []), (["-n2"], ["xdist"])],
)
def test_each_way_of_running_gives_the_same_findings(project, options, plugins):
    run = project.write(TWO_TESTS).gate("--spec-lint", *options, plugins=plugins)
    assert rules(run) == [("test_shop.py::test_weak", "truthiness-only")]


def test_the_bytecode_caches_are_kept_apart(project):
    caching = {"PYTHONDONTWRITEBYTECODE": ""}
    project.write(TWO_TESTS).pytest(env=caching)
    plain = {path: path.read_bytes() for path in project.root.glob("__pycache__/*")}
    cold, warm = (project.gate("--spec-lint", env=caching) for _ in range(2))
    assert rules(cold) == rules(warm) == [("test_shop.py::test_weak", "truthiness-only")]
    assert len(plain) == 3
    assert plain == {path: path.read_bytes() for path in plain}
    project.replace("test_shop.py", "assert price(2)", "assert price(2) == 10")
    assert rules(project.gate("--spec-lint", env=caching)) == []


@pytest.mark.parametrize("mode", ["rewrite", "plain"])
def test_tests_cannot_tell_that_they_are_recorded(project, mode):
    project.write({"shop.py": SHOP, "test_wary.py": WARY_TESTS})
    run = project.pytest("--spec-lint", f"--assert={mode}")
    assert "= 21 passed in" in run.output, run.output


def test_failures_read_as_they_do_without_us(project):
    def failures(*options):
        output = project.pytest(*options).output
        return re.sub(r"0x\w+", "", output[output.index("FAILURES") : output.index("6 failed in")])

    project.write({"shop.py": SHOP, "test_failing.py": FAILING_TESTS})
    assert failures("--spec-lint").rstrip("= ") == failures().rstrip("= ")


def test_branch_coverage_is_as_it_is_without_us(project):
    def measured(*options):
        project.pytest(
            "--cov=.", "--cov-branch", "--cov-report=json", *options, plugins=["pytest_cov"]
        )
        return json.loads(project.read("coverage.json"))["files"]

    project.write({"shop.py": SHOP, "test_branching.py": BRANCHING_TESTS})
    assert measured("--spec-lint") == measured()


def test_a_test_that_was_imported_too_early_is_named(project):
    run = project.write(TWO_TESTS).gate("--spec-lint", "-p", "test_shop", "-k", "weak")
    (finding,) = run.findings(category="shallow")
    assert (finding["severity"], finding["test"]) == ("warning", "test_shop.py::test_weak")
    assert "imported before recording began" in finding["message"]


def test_a_rerun_leaves_the_next_test_its_own_checks(project):
    flaky = """
        from shop import price
        attempts = []

        def test_flaky():
            attempts.append(price(1))
            assert len(attempts) == 2

        def test_weak():
            assert price(2)
    """
    project.write({"shop.py": SHOP, "test_shop.py": flaky})
    run = project.gate("--spec-lint", "--reruns=1", plugins=["rerunfailures"])
    assert [each["test"] for each in run.findings(category="shallow")] == [
        "test_shop.py::test_weak"
    ]


def test_what_is_recorded_of_large_values_is_bounded(project):
    tests = """
        from pytest_specgate.recording import probes
        from shop import price

        PAGES = [str(n) * 40_000 for n in range(100)]

        def test_pages():
            for count in range(100):
                assert PAGES[count:] != [price(count)]
            assert b"x" * 10**7 != price(1)
            recording = probes.current
            assert sum(recording.sizes.values()) < 500_000
    """
    spec = "## Acceptance Criteria\n\n1. WHEN one is bought THEN the shop SHALL charge 5\n"
    project.write({"shop.py": SHOP, "test_shop.py": tests, ".specs/features/shop/spec.md": spec})
    run = project.pytest("--spec-coverage", "--spec-sensor=off")
    assert "= 1 passed in" in run.output, run.output
