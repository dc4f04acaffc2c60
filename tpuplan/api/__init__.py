"""The functions that the commands call, each a few steps of the other folders."""
