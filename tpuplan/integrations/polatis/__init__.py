"""Polatis switches."""
