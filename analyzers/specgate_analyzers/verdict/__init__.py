"""From all that a run measured to its verdict."""
