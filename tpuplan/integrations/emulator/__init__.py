"""Switches on this machine, for rehearsals and tests. No hardware was consulted."""
