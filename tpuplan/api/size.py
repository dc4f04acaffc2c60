"""The fleet that a demand needs."""

from tpuplan.capacity.sizing.years import default_generation, size

__all__ = ["default_generation", "size"]
