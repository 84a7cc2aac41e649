"""Helps a project to its first links: likely tests, inserted markers and scaffolds."""
