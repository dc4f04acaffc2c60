"""From a ranking's steps to the user's own measurement, and to whole runs."""

from dataclasses import replace
from math import exp

from tpuplan.capacity.workloads.calibration import published
from tpuplan.capacity.workloads.run_length import run_length
from tpuplan.model.economics import Economics
from tpuplan.model.generation import Generation
from tpuplan.model.reliability import Reliability
from tpuplan.model.shape_names import shape_of_chips
from tpuplan.model.workload import Transformer
from tpuplan.results.ranking import Candidate, Ranking, Step
from tpuplan.text.bad_value import BadValue
from tpuplan.text.units import duration_text


def _is_usual(candidate: Candidate) -> bool:
    """Whether it is the slice that one gets by asking for so many chips."""
    network = candidate.network
    return network.topology.is_plain and network.shape == shape_of_chips(network.shape.chips)


def scale_for(ranking: Ranking, measured: float) -> float:
    usual = next(filter(_is_usual, ranking.candidates))
    if not usual.own_step:
        message = (
            f"by our count, your split cannot run on {usual.network.shape}: {usual.own_refusal}"
        )
        raise BadValue("bad-value", f"{message}; check --split, --remat and the model")
    if measured < (least := ranking.seconds_at_peak or 0):
        message = f"this model's step takes {duration_text(least)} even at peak FLOPS"
        raise BadValue("bad-value", f"{message}; check the batch, --chips and --precision")
    return measured / usual.own_step.total


def scaled(ranking: Ranking, factor: float, *, is_its_size: bool) -> Ranking:
    margin, least = exp(published().spread_once_measured), ranking.seconds_at_peak or 0

    def of(step: Step | None, margin: float) -> Step | None:
        if not step:
            return None
        times = max(factor, least / step.total)
        seconds, total = (
            {part: time * times for part, time in step.seconds.items()},
            step.total * times,
        )
        return replace(
            step, seconds=seconds, low=min(total, max(least, total / margin)), high=total * margin
        )

    candidates = (
        replace(
            c,
            step=of(c.step, margin),
            own_step=of(c.own_step, 1 if is_its_size and _is_usual(c) else margin),
        )
        for c in ranking.candidates
    )
    return replace(ranking, candidates=tuple(candidates), scale=factor)


def with_runs(
    ranking: Ranking,
    chip: Generation,
    tokens: float,
    reliability: Reliability,
    economics: Economics,
) -> Ranking:
    model = ranking.workload and ranking.workload.model
    assert ranking.workload and isinstance(model, Transformer)
    steps = max(1, tokens / (model.batch_sequences * model.sequence_length))
    terms = steps, chip, ranking.chips, ranking.workload.slices, reliability, economics
    candidates = (
        replace(c, run=run_length(c.step, *terms)) if c.step else c for c in ranking.candidates
    )
    return replace(ranking, candidates=tuple(candidates), tokens=tokens, reliability=reliability)
