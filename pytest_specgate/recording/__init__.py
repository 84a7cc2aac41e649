"""What ran, test by test, in the user's own pytest process."""
