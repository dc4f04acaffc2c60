"""Job launchers, which take lists of hosts."""
