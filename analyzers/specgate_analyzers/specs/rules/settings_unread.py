from specgate_analyzers.core.findings import Finding, Rule
from specgate_analyzers.core.places import Place

RULE = Rule(
    name="settings-unread",
    category="spec",
    severity="warning",
    summary="Settings of pytest-specgate lie in a file that this run does not read.",
    documentation="""\
Settings are read from one place: `[tool.pytest-specgate]` in the `pyproject.toml` of pytest's
rootdir. Anywhere else they do nothing, `security` and `strict` among them.

```text
pyproject.toml        [tool.pytest-specgate]    not read
backend/pytest.ini                              makes backend/ the rootdir
```

Move the table to the rootdir, or choose another rootdir with `--rootdir`. If the table belongs to
another project, give this one a table of its own; it may be empty.
""",
)


def settings_unread(table: Place) -> Finding:
    return RULE.finding(
        "these settings are not read: only the pyproject.toml in pytest's rootdir is",
        fix="move them to [tool.pytest-specgate] there, or choose the rootdir with --rootdir",
        place=table,
    )
