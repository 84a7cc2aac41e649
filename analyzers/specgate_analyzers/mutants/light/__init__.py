"""The `light` tier: a few mutants aimed at each criterion."""
