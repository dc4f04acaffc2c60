"""The published runs, as the step model takes them.

The figures are Google's, from its repositories AI-Hypercomputer/tpu-recipes and
AI-Hypercomputer/maxtext (Apache-2.0). `source` names the file. `keeps` is what the recipe saves
beside each layer's input, and `tflops` is its published rate a chip.
"""

import csv
import json
from dataclasses import dataclass, replace
from pathlib import Path

import yaml

from tpuplan.capacity.workloads.calibration import Constants, kind_of
from tpuplan.capacity.workloads.split_search import SplitSearch
from tpuplan.integrations.huggingface.config import read_config
from tpuplan.model.generation import GENERATIONS, Generation
from tpuplan.model.shape_names import parse_shape
from tpuplan.model.split import Split, parse_split
from tpuplan.model.workload import Precision, Remat, Transformer, Workload
from tpuplan.network.analysis import network_of
from tpuplan.reading.json_file import JsonFile
from tpuplan.results.network import Network
from tpuplan.results.ranking import Step
from tpuplan.topology.torus import Torus
from tpuplan.topology.wiring import Wiring

_HERE = Path(__file__).parent


@dataclass(frozen=True, eq=False)
class PublishedRun:
    row: dict[str, str]
    family: str
    workload: Workload
    model: Transformer
    chip: Generation
    network: Network
    split: Split

    @property
    def seconds(self) -> float:
        return float(self.row["seconds"])

    @property
    def kind(self) -> str:
        return kind_of(self.workload, self.model, self.chip, self.split)

    def search(self, constants: Constants, remat: Remat | None = None) -> SplitSearch:
        workload = replace(self.workload, remat=remat or self.workload.remat)
        return SplitSearch(workload, self.model, self.chip, self.network.shape.chips, constants)

    def step(self, constants: Constants, remat: Remat | None = None) -> Step:
        step, refusal = self.search(constants, remat).score(self.network, self.split)
        assert step, (self.row, refusal)
        return step


def published_runs() -> list[PublishedRun]:
    """Each is scored as a user could: with `--remat full` if the recipe has that, or else auto."""
    models, runs = yaml.safe_load((_HERE / "models.yaml").read_text(encoding="utf-8")), []
    for row in csv.DictReader((_HERE / "runs.csv").read_text(encoding="utf-8").splitlines()):
        known, chip = models[row["model"]], GENERATIONS[row["chip"]]
        file, shape = JsonFile(_HERE, json.dumps(known["config"])), parse_shape(row["shape"]).shape
        workload = replace(
            read_config(file, int(row["length"]), int(row["batch"])),
            precision=Precision(row["precision"]),
            remat=Remat.AUTO if row["keeps"] else Remat.FULL,
        )
        assert isinstance(workload.model, Transformer)
        network = network_of(Wiring.REGULAR, Torus(shape), chip.link_gb_per_s)
        split = parse_split(row["split"], shape.chips, chip, 1)
        runs.append(
            PublishedRun(row, known["family"], workload, workload.model, chip, network, split)
        )
    return runs
