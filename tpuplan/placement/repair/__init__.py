"""Repairs, in steps: diagnose a slice, swap its cubes, assess what is left."""
