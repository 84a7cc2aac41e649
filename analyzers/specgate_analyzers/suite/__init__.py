"""Reads what each test checks without running it, in a form that refactoring leaves alone."""
