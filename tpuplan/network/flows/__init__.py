"""Ideal all-to-all flows on any chip graph."""
