"""Hops, cuts and ideal flows of a slice, and the search for a wiring."""
