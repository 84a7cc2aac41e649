"""The processes that run tests, seen from outside, and their limits."""
