"""This stage's rules. Each file defines `RULE`, and the check that raises it."""
