"""The fleet file: read, and refreshed from an inventory."""
