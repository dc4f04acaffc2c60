"""Slow workers: what each way of dealing with them costs and buys."""
