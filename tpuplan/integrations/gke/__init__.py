"""GKE dynamic slicing."""
