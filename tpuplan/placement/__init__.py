"""Which cubes a request gets, and why not."""
