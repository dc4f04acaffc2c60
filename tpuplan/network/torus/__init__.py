"""What has a closed form, or a quick search, because the slice is a torus."""
