"""The state of a fleet, with or without a plan on it."""

from tpuplan.placement.outlook import status_of

__all__ = ["status_of"]
