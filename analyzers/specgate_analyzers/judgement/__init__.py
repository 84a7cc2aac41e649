"""The status of each criterion, from its outcome and the checks of its tests."""
