name: <<name>>
on: [pull_request, merge_group]
permissions:
  contents: read
  pull-requests: write # for the comment
concurrency:
  group: <<name>>-${{ github.ref }}
  cancel-in-progress: true
jobs:
  <<name>>:
    runs-on: ubuntu-latest
{% if prefix %}
    defaults:
      run:
        working-directory: "<<folder>>"
{% endif %}
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0 # the gate compares with the merge base
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "<<python>>"
      - name: Install
        run: |
{% for command in install %}
          <<command>>
{% endfor %}
      - id: cache
        uses: actions/cache/restore@v4
        with:
          path: <<prefix>>.pytest_cache
          key: <<name>>:${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: "<<name>>:"
      - name: Gate
        env:
          CI_BASE: ${{ github.event.merge_group.base_sha || format('origin/{0}', github.base_ref) }}
        run: >-
          python -m pytest --spec-coverage --spec-base="$CI_BASE"
          --spec-comment="$RUNNER_TEMP/specgate.md"
      - if: ${{ !cancelled() && steps.cache.outcome == 'success' }}
        uses: actions/cache/save@v4
        with:
          path: <<prefix>>.pytest_cache
          key: ${{ steps.cache.outputs.cache-primary-key }}
      - name: Comment
        if: ${{ !cancelled() }}
        env:
          SPECGATE_TOKEN: ${{ github.token }}
        run: pytest-specgate comment "$RUNNER_TEMP/specgate.md"
