"""How far a sampled share may be from the truth."""

from math import sqrt


def wilson_interval(successes: int, samples: int, z: float = 1.959964) -> tuple[float, float]:
    """An interval, by default of 95%, that stays honest near 0 and 1."""
    middle = (successes + z**2 / 2) / (samples + z**2)
    half = z * sqrt(successes * (samples - successes) / samples + z**2 / 4) / (samples + z**2)
    return max(0, middle - half), min(1, middle + half)
