#!/bin/sh
# A plugin is on in every project, so this runs the hook only in those that have the gate's settings.
cd "${CLAUDE_PROJECT_DIR:-.}" || exit 1

# The last commit counts too, or deleting the settings would switch the hook off.
{ cat pyproject.toml; git show HEAD:./pyproject.toml; } 2>/dev/null |
    grep -q '^\[*tool\.pytest-specgate' || exit 0

# Where `pytest-specgate init` has written the hook, it would run twice.
grep -qs 'specgate hook' .claude/settings.json && exit 0

bin="$PWD/.venv/bin"
PATH="$bin:$(git config specgate.bin || echo "$bin"):$PATH"
exec pytest-specgate hook --rootdir="./$(git rev-parse --show-prefix 2>/dev/null)"
