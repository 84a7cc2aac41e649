"""Which test claims which criterion."""
