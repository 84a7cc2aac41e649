"""`pytest-specgate explain`: what a rule means, in the rule's own words."""

import argparse
from typing import get_args

from rich.markdown import Markdown
from rich.text import Text

from pytest_specgate.reports.screen import Screen, prose
from pytest_specgate.reports.terminal import console_for
from specgate_analyzers.core.errors import InputError, did_you_mean
from specgate_analyzers.core.findings import Category, Rule
from specgate_analyzers.core.rules import rule_named, rule_names


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("rule", nargs="?", metavar="RULE", help="such as not-none-only")


def run(arguments: argparse.Namespace) -> int:
    console = console_for()
    if arguments.rule is None:
        _list_rules(Screen(console))
        return 0
    name = arguments.rule.lower().replace("_", "-")
    if name not in rule_names():
        hint = did_you_mean(name, rule_names())
        raise InputError(f"no rule is named {name!r}; `pytest-specgate explain` lists them.{hint}")
    text = f"**{name}**\n\n{describe(rule_named(name))}"
    if console.is_terminal:
        console.print(Markdown(text))
    else:
        print(text)
    return 0


def describe(rule: Rule) -> str:
    """In Markdown."""
    grade = f"Category `{rule.category}`; by default {'an' if rule.severity == 'error' else 'a'}"
    return f"{rule.summary} {grade} {rule.severity}.\n\n{rule.documentation.strip()}"


def rules_by_category() -> dict[Category, list[Rule]]:
    rules = [rule_named(name) for name in rule_names()]
    return {each: [r for r in rules if r.category == each] for each in get_args(Category)}


def _list_rules(screen: Screen) -> None:
    width = max(map(len, rule_names()))
    for category, rules in rules_by_category().items():
        screen.line((category, "bold"))
        for rule in rules:
            screen.paragraph(
                Text(f"  {rule.name:{width}}  {rule.severity:7}  "), prose(rule.summary)
            )
        screen.line()
    screen.line("`pytest-specgate explain RULE` gives the harm, an example and the fix.")
