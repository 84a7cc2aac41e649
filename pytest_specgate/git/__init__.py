"""The merge base, read from git."""
