"""The requests file."""
