"""What each command found, as frozen values."""
