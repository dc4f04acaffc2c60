"""A GKE cluster as a live system."""
