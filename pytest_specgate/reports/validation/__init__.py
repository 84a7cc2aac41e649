"""validation.md: one page a feature, beside its spec."""
