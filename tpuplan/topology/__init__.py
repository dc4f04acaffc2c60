"""A slice's wiring as one value, and the chip graph that it gives."""
