import runpy

import pytest

from harness import REPOSITORY
from pytest_specgate.commands import main
from specgate_analyzers.core.rules import rule_named, rule_names


def test_the_rule_page_is_in_step_with_the_rules():
    script = runpy.run_path(str(REPOSITORY / "scripts" / "rule_pages.py"))
    assert script["PAGE"].read_text("utf-8") == script["page"](), "run scripts/rule_pages.py"


@pytest.mark.parametrize("name", rule_names())
def test_each_rule_is_named_as_its_file_and_explains_itself(name, capsys):
    assert main(["explain", name]) == 0
    rule = rule_named(name)
    assert rule.name == name
    assert rule.documentation.strip() in capsys.readouterr().out


def test_without_a_name_all_rules_are_listed(capsys):
    assert main(["explain"]) == 0
    lines = capsys.readouterr().out.splitlines()
    assert sorted(line.split()[0] for line in lines if line.startswith("  ")) == list(rule_names())


def test_an_unknown_rule_gets_the_nearest_name(capsys):
    assert main(["explain", "self-comparision"]) == 4
    assert "Did you mean 'self-comparison'?" in capsys.readouterr().err
