"""The merge gate: a change against its base, claims against evidence, accepted risks."""
