"""Availability, goodput, sizing and simulation."""
