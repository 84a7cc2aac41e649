"""The merge gate: a change against its base. Start at `comparison`."""
