"""The shallow rules. Each is one file that defines `RULE`, and any of these three functions:

- `in_fact(fact)` looks at one thing that a check says;
- `in_context(context)` looks at the code around a check;
- `in_body(body)` looks at a whole test that has no sound check.

Each returns a `Flaw` or None. Where several rules object, the one of lowest `RANK` is reported.
"""
