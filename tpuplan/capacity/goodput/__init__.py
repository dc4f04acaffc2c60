"""The share of a fleet that does useful work."""
