"""The state of the live systems: what `apply` put there."""
