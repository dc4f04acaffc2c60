"""The best placement of a set of requests: counts from CP-SAT, then cubes by rule."""
