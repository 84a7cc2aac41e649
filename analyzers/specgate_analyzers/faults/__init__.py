"""Written faults: what a person or a model says would break a criterion."""
