"""Hops, bisection, collective rates, the twist search, and step time of a workload."""
