"""The chance that slices can run."""
