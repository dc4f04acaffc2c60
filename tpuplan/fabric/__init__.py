"""Placements to circuits, the difference of two tables, and the proof."""
