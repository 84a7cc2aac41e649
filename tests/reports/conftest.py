import io

import pytest
from rich.console import Console
from sample_result import SOURCE

from pytest_specgate.reports.destinations import Destinations
from pytest_specgate.reports.publishing import publish
from specgate_analyzers.core.findings import Rule
from specgate_analyzers.python.sources import SourceTree


@pytest.fixture
def published(project, monkeypatch):
    """Publishes a result in every format, as on GitHub Actions, and gives each format's text."""
    root = project.write({"loans.py": SOURCE}).root
    monkeypatch.chdir(root)
    monkeypatch.setenv("GITHUB_ACTIONS", "true")
    monkeypatch.setenv("GITHUB_STEP_SUMMARY", str(root / "summary.md"))
    monkeypatch.setenv("GITHUB_SERVER_URL", "https://git.example")
    monkeypatch.setenv("GITHUB_REPOSITORY", "town/library")
    monkeypatch.setenv("GITHUB_SHA", "abc123")
    # So that no gold file changes with a rule's documentation.
    monkeypatch.setattr(
        "pytest_specgate.reports.formats.sarif.rule_named",
        lambda rule: Rule(rule, "spec", "error", "A summary.", "The *help*."),
    )

    def run(result, *, verbose=False, **console_options):
        options = {"force_terminal": False, "color_system": None, **console_options}
        console = Console(file=io.StringIO(), **options)
        names = {
            kind: root / f"report.{kind}"
            for kind in ("json", "sarif", "html", "stryker", "comment")
        }
        publish(result, SourceTree(root), Destinations(files=names), console, verbose=verbose)
        lines = console.file.getvalue().splitlines(keepends=True)
        pages = [root / each.feature.report_path for each in result.features]
        files = {path.name: path for path in (*pages, root / "summary.md", *names.values())}
        return {
            "terminal.txt": "".join(line for line in lines if not line.startswith("::")),
            "annotations.txt": "".join(line for line in lines if line.startswith("::")),
            **{name: path.read_text("utf-8") for name, path in files.items() if path.exists()},
        }

    return run
