"""Records what each test of a trial receives."""
