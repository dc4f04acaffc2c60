"""The chance that requests can run. Apart from `goodput`, as it loads placement."""

from tpuplan.capacity.goodput.requests import with_requests

__all__ = ["with_requests"]
