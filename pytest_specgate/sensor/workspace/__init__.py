"""The user's project as it stood, and each worker's copy of it."""
