"""A folder for each outside system, with all that we know of it."""
