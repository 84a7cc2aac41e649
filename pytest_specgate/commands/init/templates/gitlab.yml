<<name>>:
  stage: <<stage | tojson>>
  needs: []
  image: python:<<python>>
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  variables:
    GIT_DEPTH: "0" # the gate compares with the merge base
  cache:
    key: <<name>>-$CI_COMMIT_REF_SLUG
    paths: [<<prefix>>.pytest_cache]
    when: always
  script:
{% if prefix %}
    - cd "<<folder>>"
{% endif %}
{% for command in install %}
    - <<command>>
{% endfor %}
    - >-
      env -u SPECGATE_TOKEN python -m pytest --spec-coverage
      --spec-base="${CI_MERGE_REQUEST_TARGET_BRANCH_SHA:-$CI_MERGE_REQUEST_DIFF_BASE_SHA}"
      --spec-comment=specgate.md --spec-html=specgate.html --junitxml=junit.xml
  after_script:
{% if prefix %}
    - cd "$CI_PROJECT_DIR/<<folder>>"
{% endif %}
    - pytest-specgate comment specgate.md
  artifacts:
    when: always
    expose_as: specgate
    paths: [<<prefix>>specgate.html]
    reports:
      junit: <<prefix>>junit.xml
