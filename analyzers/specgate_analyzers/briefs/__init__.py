"""Briefs: all that somebody needs to write faults for a criterion, without the repository."""
