"""Checks that go through libraries, event loops and source text, all in one real run.

Each body stands under the rule that must object to it. The HTTP mocks answer in the test's own
process, so nothing is sent.
"""

# ruff: noqa: E501  (one row a line)

from textwrap import dedent, indent

import pytest
from recorded_checks import PLUGIN, saved_checks

from harness import Project

CODE = """
    import asyncio
    import httpx, numpy, pandas, requests

    URL = "http://pool.test/visits"

    class Whatever:
        def __eq__(self, other):
            "Equal to all."
            return True

    class Lane:
        def __eq__(self, other):
            if isinstance(other, int):
                return True
            return False

    def fee(): return 45
    def sign(): return "no diving"
    def lanes(): return [3, 1, 2]
    def ticket(): return {"id": 7, "fee": 45}
    def depths(): return numpy.array([1, 2])
    def table(): return pandas.DataFrame({"cm": [90, 180]})
    def vague(): return Whatever()
    def vague_ticket(): return {"fee": Whatever()}
    def lane(): return Lane()
    def closed(): raise KeyError("closed")
    def count_lines(text): return len(text.splitlines())
    def renamed(): return 1
    def report(): requests.post(URL, json={"swimmers": 12})
    def report_by_httpx(): httpx.post(URL, json={"swimmers": 12})

    async def whistle(listener):
        asyncio.get_running_loop().call_soon(listener, 3)
        await asyncio.sleep(0)

    async def tell(listener):
        listener(3)

    async def ring(listener):
        listener(3)

    async def ring_later(listener):
        asyncio.create_task(ring(listener))
        await asyncio.sleep(0)
"""
CONFTEST = """
    import pathlib
    import django, pool, pytest
    from django.conf import settings

    settings.configure()
    django.setup()
    pool.renamed = lambda: 2

    @pytest.fixture
    def source():
        return pathlib.Path(pool.__file__).read_text()
"""
HEADING = """
    import ast, asyncio, hashlib, inspect, types, unittest
    from pathlib import Path
    import assertpy, dirty_equals as d, hamcrest as h, inline_snapshot, numpy as np, pandas as pd
    import pool, pytest, responses, respx
    from django.http import HttpResponse, HttpResponseRedirect
    from django.test import SimpleTestCase
    from pool import URL, renamed
    from responses.matchers import json_params_matcher

    case, django = unittest.TestCase(), SimpleTestCase()

    def heard(blasts):
        assert blasts == 3
"""
BODIES = {
    "constant-assertion": [
        "assert pool.vague() == 45",
        "case.assertEqual(45, pool.vague())",
        "assert pool.lanes().sort() == [9].sort()",
        "ordered = pool.lanes().reverse()\ncase.assertEqual(ordered, None)",
        "assert pool.fee() == d.AnyThing",
        "h.assert_that(pool.fee(), h.anything())",
        "assert np.all(each == 9 for each in pool.depths())",
    ],
    "keys-only": [
        "assert pool.vague_ticket() == {'fee': 45}",
        "assert pool.ticket() == {'id': d.IsInt, 'fee': d.IsInt()}",
        "assert pool.ticket() == d.IsPartialDict(fee=d.IsInt)",
        "h.assert_that(pool.ticket(), h.has_key('fee'))",
        "h.assert_that(pool.ticket(), h.has_entries(fee=h.not_none()))",
        "assertpy.assert_that(pool.ticket()).contains_key('fee')",
    ],
    "type-only": [
        "assert pool.fee() == d.IsInt",
        "assert d.IsStr() == pool.sign()",
        "assert pool.ticket() == d.IsPartialDict()",
        "assert pool.fee() == d.IsInstance(int)",
        "h.assert_that(pool.fee(), h.is_(h.instance_of(int)))",
        "assertpy.assert_that(pool.fee()).is_instance_of(int)",
    ],
    "not-none-only": [
        "h.assert_that(pool.fee(), h.not_none())",
        "h.assert_that(pool.fee(), h.is_not(None))",
        "assertpy.assert_that(pool.fee()).described_as('fee').is_not_none()",
    ],
    "truthiness-only": [
        "h.assert_that(pool.fee())",
        "h.assert_that(pool.lanes(), h.is_not(h.empty()))",
        "h.assert_that(pool.lanes(), h.has_length(h.greater_than(0)))",
        "assertpy.assert_that(pool.sign()).is_not_empty()",
        "assert pool.fee() == d.IsTrueLike",
    ],
    "loose-bound": [
        "assert pool.fee() == d.IsPositive()",
        "h.assert_that(pool.fee(), h.greater_than(0))",
        "assertpy.assert_that(pool.fee()).is_positive()",
    ],
    "misused-assert-true": ["h.assert_that(pool.fee(), 99)", "h.assert_that(pool.sign(), 'dive')"],
    "broad-exception": ["h.assert_that(h.calling(pool.closed), h.raises(Exception))"],
    "no-assertion": [
        "assertpy.assert_that(pool.fee() == 99)",
        "with responses.RequestsMock(assert_all_requests_are_fired=False) as server:\n    server.post(URL, match=[json_params_matcher({'swimmers': 12})])\n    pool.report()",
    ],
    "call-only": [
        "with responses.RequestsMock() as server:\n    server.post(URL, json={'ok': 1})\n    pool.report()",
        "with respx.mock:\n    route = respx.post(URL)\n    pool.report_by_httpx()\n    assert route.called",
    ],
    "misplaced-reduction": [
        "assert all(pool.table() == pd.DataFrame({'cm': [1, 2]}))",
        "same = pool.table() == 5\nassert all(same)",
        "assert pool.depths().all() == np.array([8, 9]).all()",
        "np.testing.assert_equal(np.any(pool.depths()), np.any([8, 9]))",
        "assert (pool.depths() == [1, 9]).any()",
        "assert np.any(pool.depths() == np.array([1, 9]))",
    ],
    "unasserted-comparison": [
        "case.assertLogs('pool', 'WARNING')\npool.fee()",
        "unused = case.assertRaises(KeyError)\npool.fee()",
        "django.assertRaisesMessage(KeyError, 'closed')\npool.fee()",
        "pytest.warns(UserWarning, match='cold')\npool.fee()",
    ],
    "swallowed-assertion": [
        "asyncio.run(pool.whistle(heard))",
        "asyncio.run(pool.ring_later(heard))",
        "async def run():\n    asyncio.get_running_loop().run_in_executor(None, heard, len(pool.lanes()))\nasyncio.run(run())",
    ],
    "stub-value": ["assert renamed() == 2", "assert pool.renamed() == 2"],
    "source-text": [
        "assert 'return 45' in inspect.getsource(pool.fee)",
        "assert 'def fee' in source",
        "assert 45 in pool.fee.__code__.co_consts",
        "with open('pool.py') as file:\n    text = file.read()\nassert text.count('def fee') == 1",
        "assert len(hashlib.sha256(Path(pool.__file__).read_bytes()).hexdigest()) == 64",
        "tree = ast.parse((Path(__file__).parent / 'pool.py').read_text())\nassert any(getattr(n, 'name', '') == 'fee' for n in tree.body)",
        "assert 'eval(' not in source",
    ],
    "": [
        "assert pool.lane() == 3",
        "assert pool.Whatever() == 3",
        "assert pool.ticket() == {'id': d.IsInt, 'fee': 45}",
        "assert pool.sign() == d.IsStr(regex='no div.*')",
        "assert pool.lanes() == d.IsList(1, 2, 3, check_order=False)",
        "assert pool.lanes() == d.HasLen(3)",
        "h.assert_that(pool.lanes(), h.contains_inanyorder(1, 2, 3))",
        "h.assert_that(pool.fee() == 45, 'the fee')",
        "h.assert_that(pool.fee(), h.all_of(h.greater_than(40), h.less_than(50)))",
        "h.assert_that(pool.ticket().get('age'), h.none())",
        "assertpy.assert_that(pool.lanes()).is_length(3)",
        "assertpy.assert_that([pool.ticket()]).extracting('fee').is_equal_to([45])",
        "assertpy.assert_that(pool.closed).raises(KeyError).when_called_with().contains('closed')",
        "assert (pool.depths() == [1, 2]).all()",
        "assert (pool.depths() == 2).any()",
        "assert all(pool.table()['cm'] == [90, 180])",
        "pd.testing.assert_frame_equal(pool.table(), pd.DataFrame({'cm': [90, 180]}))",
        "asyncio.run(pool.tell(heard))",
        "asyncio.run(pool.ring(heard))",
        "assert pool.count_lines(inspect.getsource(pool.fee)) == 1",
        "(tmp_path / 'pool.py').write_text(pool.sign())\nassert (tmp_path / 'pool.py').read_text() == 'no diving'",
        "with django.assertRaisesMessage(KeyError, 'closed'):\n    pool.closed()",
        "def size():\n    return len('abc')\nassert pool.fee() == 15 * types.FunctionType(size.__code__, {})()",
    ],
}
# Sound, and each must pin the value, so that it can be held against a spec.
PINS = {
    "h.assert_that(pool.fee(), h.is_(h.equal_to(45)))": 45,
    "h.assert_that(pool.fee(), h.close_to(45, 0.1))": 45,
    "h.assert_that(pool.ticket(), h.has_entry('fee', 45))": 45,
    "h.assert_that(pool.sign(), h.contains_string('diving'))": "diving",
    "h.assert_that(h.calling(pool.closed), h.raises(KeyError, 'closed'))": "closed",
    "assertpy.assert_that(pool.fee()).is_equal_to(45).is_not_none()": 45,
    "assertpy.assert_that(pool.lanes()).contains(1, 3)": 3,
    "assert pool.ticket() == d.IsPartialDict(fee=45)": 45,
    "assert pool.fee() == d.IsApprox(45)": 45,
    "with responses.RequestsMock() as server:\n    server.post(URL, match=[json_params_matcher({'swimmers': 12})])\n    pool.report()": 12,
    "@responses.activate(assert_all_requests_are_fired=True)\ndef run():\n    responses.add(responses.POST, URL, match=[json_params_matcher({'swimmers': 12})])\n    pool.report()\nrun()": 12,
    "with responses.mock:\n    route = responses.post(URL, match=[json_params_matcher({'swimmers': 12})])\n    pool.report()\n    assert route.call_count == 1": 12,
    "with respx.mock() as server:\n    server.post(URL, json={'swimmers': 12}).respond(201)\n    pool.report_by_httpx()": 12,
    "with respx.mock:\n    route = respx.post(URL, json={'swimmers': 12}).respond(201)\n    pool.report_by_httpx()\n    assert route.called": 12,
    "django.assertContains(HttpResponse(pool.sign()), 'diving')": "diving",
    "django.assertContains(HttpResponse(pool.sign(), status=403), 'diving', status_code=403)": 403,
    "django.assertRedirects(HttpResponseRedirect(f'/{pool.fee()}'), '/45', fetch_redirect_response=False)": "/45",
    "django.assertJSONEqual(str(pool.lanes()), [3, 1, 2])": 3,
    "assert pool.ticket() == snapshot": 45,
    "assert pool.ticket() == inline_snapshot.snapshot({'id': 7, 'fee': 45})": 45,
    "assert pool.sign() == inline_snapshot.snapshot('no diving')": "no diving",
}
RULES = {body: rule for rule, bodies in BODIES.items() for body in bodies} | dict.fromkeys(PINS, "")


@pytest.fixture(scope="module")
def checks(tmp_path_factory):
    tests = (
        f"def test_{n}(source, snapshot, tmp_path):\n{indent(body, '    ')}\n"
        for n, body in enumerate(RULES)
    )
    project = Project(tmp_path_factory.mktemp("libraries") / "project").write(
        {
            **PLUGIN,
            "pool.py": CODE,
            "conftest.py": CONFTEST,
            "test_pool.py": "\n".join((dedent(HEADING), *tests)),
            ".specs/features/pool/spec.md": "## Acceptance Criteria\n\n1. WHEN a swimmer pays THEN the pool SHALL return 45\n",
        }
    )
    plugins = ("saving", "syrupy", "inline_snapshot.pytest_plugin")
    run = project.pytest(
        "--spec-coverage", "--spec-sensor=off", "--snapshot-update", plugins=plugins
    )
    assert f"= {len(RULES)} passed" in run.output, run.output
    found = saved_checks(project)
    return {body: found[f"test_pool.py::test_{n}"] for n, body in enumerate(RULES)}


def scalars(value):
    return {value.scalar}.union(*(scalars(part) for _, part in value.items))


@pytest.mark.parametrize("body", RULES)
def test_the_right_rule_objects(checks, body):
    assert "".join(each.rule for each in checks[body].findings) == RULES[body]


@pytest.mark.parametrize("body", PINS)
def test_the_expected_value_is_seen(checks, body):
    facts = [fact for check in checks[body].checks for fact in check.facts]
    assert any(PINS[body] in scalars(fact.expected) for fact in facts), facts


def test_a_test_of_source_text_is_marked_for_the_sensor(checks):
    assert [body for body in RULES if checks[body].reads_source] == BODIES["source-text"]
