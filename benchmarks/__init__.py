"""Speed and quality measurements. Run them with `make bench`."""
