"""The constants that `make calibrate` fits to published runs, and the error that is left."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from math import exp, sqrt
from pathlib import Path

from tpuplan.model.generation import Generation
from tpuplan.model.split import Split
from tpuplan.model.workload import Precision, Transformer, Workload

FILE = Path(__file__).with_suffix(".json")


@dataclass(frozen=True)
class Constants:
    efficiency: float  # of matrix products, as a share of peak, on v4 and v5p
    tpu7x_efficiency: float
    expert_slowdown: float  # of the routed experts' grouped products
    memory_trips: float  # of a token's vector through HBM, in one pass of a layer or of an expert
    exposed: float  # the share of an ideal gather that computing does not hide

    def efficiency_of(self, chip: Generation) -> float:
        return self.tpu7x_efficiency if chip.name == "tpu7x" else self.efficiency


@dataclass(frozen=True)
class Calibration:
    """A spread is the logarithm of a factor."""

    constants: Constants
    spread: float
    spread_once_measured: float
    families: Mapping[str, int]  # that have runs, by `kind_of`
    runs: int = 0
    median_error: float = 0  # with each run's family left out of the fit
    mean_error: float = 0

    def factor(self, kind: str) -> float:
        """A step may be this many times slower or faster than its estimate."""
        return exp(self.spread * thinness(self.families.get(kind, 0)))


def thinness(families: int) -> float:
    return sqrt(1 + 2 / (families + 0.5))


def kind_of(workload: Workload, model: Transformer, chip: Generation, split: Split) -> str:
    """Runs of one kind say most about each other."""
    words = [chip.name, "experts" if model.experts else "dense"]
    words += ["8-bit"] * (workload.precision is not Precision.BF16)
    words += [role for role in ("pipeline", "expert") if getattr(split, role) > 1]
    return " ".join(words + ["gang"] * (workload.slices > 1))


@cache
def published() -> Calibration:
    data = json.loads(FILE.read_text(encoding="utf-8"))
    return Calibration(Constants(**data.pop("constants")), **data)
