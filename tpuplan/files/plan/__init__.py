"""The plan folder, its files, and the store that owns it."""
