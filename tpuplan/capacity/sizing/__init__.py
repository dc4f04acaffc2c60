"""The hardware that a demand needs, and its cost."""
