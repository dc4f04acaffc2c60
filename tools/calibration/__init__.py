"""Fits the step model to published runs: `make calibrate`."""
