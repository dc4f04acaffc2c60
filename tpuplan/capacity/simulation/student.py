"""Student's t for a 95% interval. Loading SciPy for it would take longer than many a run."""

from functools import cache
from math import cos, pi, sin, sqrt, tan


@cache
def t_95(freedom: int) -> float:
    low, high = 0.0, pi / 2
    for _ in range(52):
        middle = (low + high) / 2
        low, high = (middle, high) if _coverage(middle, freedom) < 0.95 else (low, middle)
    return sqrt(freedom) * tan(high)


def _coverage(angle: float, freedom: int) -> float:
    """The chance that |t| is below sqrt(freedom) tan(angle): for whole degrees, a finite sum."""
    is_odd = freedom % 2
    total, term = 0.0, cos(angle) if is_odd else 1.0
    for power in range(is_odd, freedom - 1, 2):
        total += term
        term *= cos(angle) ** 2 * (power + 1) / (power + 2)
    return 2 / pi * (angle + sin(angle) * total) if is_odd else sin(angle) * total
