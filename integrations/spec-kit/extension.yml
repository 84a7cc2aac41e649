schema_version: "1.0"

extension:
  id: specgate
  name: pytest-specgate
  version: "0.2.0"
  description: After implementing, show that the tests check each acceptance scenario of the spec.
  author: pytest-specgate
  license: MIT
  category: process
  effect: read-write

requires:
  speckit_version: ">=0.2.0"
  tools:
    - name: pytest-specgate
      required: true

provides:
  commands:
    - name: speckit.specgate.verify
      file: commands/speckit.specgate.verify.md
      description: Link, challenge and mend the tests until the gate passes.

hooks:
  after_implement:
    command: speckit.specgate.verify
    optional: false
    description: Run the spec gate before the work is called done.

tags: [testing, pytest, verification]
