"""What the user states and what is planned, as frozen values."""
