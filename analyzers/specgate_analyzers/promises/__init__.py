"""The observable result that a criterion names."""
