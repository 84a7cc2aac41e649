"""Holds a validation.md that a person or a model wrote against the spec and the tests."""
