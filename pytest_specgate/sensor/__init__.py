"""Plants faults in a temp copy and runs the tests on them."""
