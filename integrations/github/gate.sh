#!/usr/bin/env bash
# The step of action.yml that finds the base and runs the gate.
set -euo pipefail

comment="$RUNNER_TEMP/specgate.md"
rm -f "$comment" # an earlier use of the Action in this job may have left one

if [ "$GITHUB_EVENT_NAME" = pull_request_target ]; then
    echo "::error::Run the gate on pull_request. On pull_request_target it would judge the base branch, or run a fork's code with your secrets."
    exit 1
fi

# The event's base.sha can be older than the commit that GitHub merged the pull request into.
base="${SPECGATE_BASE:-${GITHUB_BASE_REF:+origin/$GITHUB_BASE_REF}}"
arguments=(--spec-coverage "--spec-comment=$comment")
if [ -n "$base" ]; then
    arguments+=("--spec-base=$base")
    if [ "$(git rev-parse --is-shallow-repository)" = true ]; then
        git fetch --quiet --no-tags --unshallow origin '+refs/heads/*:refs/remotes/origin/*' ||
            echo "::warning::The history could not be fetched. Check out with fetch-depth: 0."
    fi
fi
while read -r argument; do
    if [ -n "$argument" ]; then arguments+=("$argument"); fi
done <<<"$SPECGATE_ARGS"

# The sensor's cache holds only while the environment stays the same.
unset SPECGATE_ARGS SPECGATE_BASE
exec python -m pytest "${arguments[@]}"
