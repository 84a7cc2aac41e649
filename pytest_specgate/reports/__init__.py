"""One file a format, all drawn from the one result."""
