"""A cluster's own jobs: what they ask for, and their Pods before and after a Slice."""
