"""One claim at a time, with no solver: the solver's start, and the simulation's engine."""
