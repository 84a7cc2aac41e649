"""Text and records in, findings out. Nothing here imports pytest or runs the user's code.

PYTEST_DONT_REWRITE: pytest takes each package of our wheel for a plugin's, and would warn that a
command has imported this one already.
"""
