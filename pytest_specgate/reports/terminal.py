"""The report at the end of a run."""

import pytest
from rich.console import Console

from specgate_analyzers.result import Result


def console_for(config: pytest.Config | None = None) -> Console:
    """The console of a pytest run or, without a config, of a command. It reads no markup."""
    colour = getattr(config.option, "color", "auto") if config else "auto"
    forced = {"yes": True, "no": False}.get(colour)
    return Console(
        force_terminal=forced, markup=False, emoji=False, highlight=False, soft_wrap=True
    )


def show(result: Result, console: Console, *, verbose: bool) -> None:
    for feature in result.features:
        console.print(f"{feature.verdict} {feature.feature.name}")
    for finding in result.findings if verbose else result.findings[:10]:
        console.print(
            f"{finding.severity} {finding.criterion_key or ''} {finding.message} [{finding.rule}]"
        )
        for place in (*finding.related, finding.place):
            console.print(f"    {place}  {place.text}")
        console.print(f"    fix: {finding.fix}")
    for blocker in result.blockers:
        console.print(f"blocked: {blocker.message}\n    fix: {blocker.fix}")
    console.print(f"specgate: {result.verdict}")
