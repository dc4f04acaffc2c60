"""YAML, JSON and sheets as data, with the place of every value."""
