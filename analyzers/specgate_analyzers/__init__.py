"""Text and records in, findings out. Nothing here imports pytest or runs the user's code."""
