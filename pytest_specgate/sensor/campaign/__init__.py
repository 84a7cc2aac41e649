"""Decides which tests each mutant faces, and what their results mean."""
