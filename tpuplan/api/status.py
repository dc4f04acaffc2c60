"""The state of a fleet, with or without a plan on it."""

from tpuplan.placement.explain.status import status_of

__all__ = ["status_of"]
