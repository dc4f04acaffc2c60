"""Advice on slow workers."""

from tpuplan.capacity.stragglers.advice import advise
from tpuplan.files.traces.task_times import read_times

__all__ = ["advise", "read_times"]
