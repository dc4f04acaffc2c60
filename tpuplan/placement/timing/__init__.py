"""What the clock asks for: the end of time limits, windows and campaigns."""
