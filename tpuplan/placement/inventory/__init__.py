"""The working state that placement changes: what runs where, and what is free."""
