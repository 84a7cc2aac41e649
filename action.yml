name: pytest-specgate
description: Fail a pull request whose acceptance criteria are not checked by its tests.
branding:
  icon: check-square
  color: green

inputs:
  working-directory:
    description: pytest's rootdir, from the top of the repository.
    default: "."
  args:
    description: Further arguments for pytest, one on each line. No shell reads them.
    default: ""
  base:
    description: The ref to compare with, in place of that of the pull request or merge queue.
    default: ""
  name:
    description: Keeps the comment and the cache apart from those of another job, as in a matrix.
    default: ""
  comment:
    description: Whether to keep one comment on the pull request up to date.
    default: "true"
  token:
    description: The token for the comment, with write access to pull requests.
    default: ${{ github.token }}

runs:
  using: composite
  steps:
    - name: Install pytest-specgate, unless the project has
      shell: bash
      run: python -c 'import pytest_specgate' 2>/dev/null || python -m pip install "$GITHUB_ACTION_PATH"

    - name: Restore the sensor's cache
      id: cache
      uses: actions/cache/restore@v4
      with:
        path: ${{ inputs.working-directory }}/.pytest_cache
        key: specgate:${{ runner.os }}:${{ inputs.name || inputs.working-directory }}:${{ github.run_id }}-${{ github.run_attempt }}
        restore-keys: "specgate:${{ runner.os }}:${{ inputs.name || inputs.working-directory }}:"

    - name: Run the gate
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        SPECGATE_ARGS: ${{ inputs.args }}
        SPECGATE_BASE: ${{ inputs.base || github.event.merge_group.base_sha }}
      run: bash "$GITHUB_ACTION_PATH/integrations/github/gate.sh"

    - name: Save the sensor's cache
      if: ${{ !cancelled() && steps.cache.outcome == 'success' }}
      uses: actions/cache/save@v4
      with:
        path: ${{ inputs.working-directory }}/.pytest_cache
        key: ${{ steps.cache.outputs.cache-primary-key }}

    - name: Keep the comment up to date
      if: ${{ !cancelled() && inputs.comment == 'true' }}
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        SPECGATE_NAME: ${{ inputs.name }}
        SPECGATE_TOKEN: ${{ inputs.token }}
      run: python -m pytest_specgate comment --name="$SPECGATE_NAME" "$RUNNER_TEMP/specgate.md"
