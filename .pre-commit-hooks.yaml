- id: specgate-check
  name: specgate check
  description: Each validation.md passes, and still describes the spec, the tests and the code.
  entry: pytest-specgate check
  language: python
  pass_filenames: false
  always_run: true
