"""The code that runs in a worker's processes, beside the user's tests."""
