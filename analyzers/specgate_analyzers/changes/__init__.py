"""The merge gate: a change against its base, claims against evidence, accepted risks.

Start at `comparison` for the first, at `claims` and `code_claims` for the second, and at `risks`
for the third.
"""
