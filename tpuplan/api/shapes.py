"""The ranking of all the shapes of a size."""

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from tpuplan.api import settings
from tpuplan.api.prices import PRICE_DEFAULTS, economics
from tpuplan.api.reliability import RELIABILITY_DEFAULTS, ReliabilityReader
from tpuplan.api.settings import Given, as_flags, flag, usage
from tpuplan.capacity.workloads.ranking import rank
from tpuplan.capacity.workloads.scaling import scale_for, scaled, with_runs
from tpuplan.model.generation import Generation, parse_generation
from tpuplan.model.problem import Warn, refusal, refusing
from tpuplan.model.progress import Progress, silent
from tpuplan.model.shape_names import check_fits_a_pod, shape_of_chips
from tpuplan.model.split import Split, parse_split
from tpuplan.model.workload import Precision, Remat, Transformer, Workload
from tpuplan.results.ranking import Ranking
from tpuplan.text.bad_value import BadValue
from tpuplan.text.names import parse_keyword
from tpuplan.text.words import quoted
from tpuplan.topology.wiring import Wiring, settle_wiring

_LARGEST = 10**12
_SIZES = "sequence_length", "batch_sequences"
_OF_A_TRANSFORMER = *_SIZES, "split", "precision", "remat", "measured_step", "tokens"
_OF_A_RUN: Given = {**RELIABILITY_DEFAULTS, **PRICE_DEFAULTS, "fleet": None}
_DEFAULTS: Given = {
    **dict.fromkeys((*_OF_A_TRANSFORMER, "wiring", "workload", "compute_efficiency")),
    **_OF_A_RUN,
    "generation": "v4",
}
_MULTIPLES = {"": 1, "k": 1e3, "m": 1e6, "b": 1e9, "g": 1e9, "t": 1e12}


def shapes(
    chips: int,
    *,
    generation: str = "v4",
    wiring: str | None = None,
    workload: Path | str | None = None,
    sequence_length: int | None = None,
    batch_sequences: int | None = None,
    compute_efficiency: float | str | None = None,
    split: str | None = None,
    progress: Progress = silent,
    warn: Warn | None = None,
    **keywords: Any,
) -> Ranking:
    """Every shape and wiring of a size, by all-to-all rate or by a workload's estimated step.

    The keywords are the command's flags. `workload` is a workload file or a Hugging Face
    config.json, and `split` is scored beside the best one found.
    """
    sizes = {"sequence_length": sequence_length, "batch_sequences": batch_sequences}
    keywords |= {"generation": generation, "wiring": wiring, "workload": workload}
    keywords |= {"compute_efficiency": compute_efficiency, "split": split}
    return rankings([chips], as_flags(_DEFAULTS, keywords) | sizes, warn, progress)[0]


def rankings(
    sizes: Sequence[int], given: Given, warn: Warn | None, progress: Progress
) -> list[Ranking]:
    """One for each size, the smallest first. A measured step is of the size that is given first."""
    with refusing():
        chip = parse_generation(given["generation"])
        wiring = given["wiring"] and parse_keyword(Wiring, "wiring", given["wiring"])
        synthesized = wiring is Wiring.SYNTHESIZED
        for shape in map(shape_of_chips, sizes):
            check_fits_a_pod(shape.chips, chip.max_cubes)
            settle_wiring(shape, Wiring.SYNTHESIZED if synthesized else None)
    _check_usage(given)
    workload, found = _workload(given), list[Ranking]()
    terms = _run_terms(given, chip, warn) if given["tokens"] else None
    for done, chips in enumerate(sizes := list(dict.fromkeys(sizes))):
        own = _split(given["split"], chips, chip, workload, is_first=not done)
        found.append(rank(chips, chip, workload, synthesized=synthesized, own_split=own))
        progress((done + 1) / len(sizes))
    if (measured := settings.duration(given, "measured_step")) is not None:
        with refusing("--measured-step"):
            factor = scale_for(found[0], measured)
        found = [scaled(ranking, factor, is_its_size=ranking is found[0]) for ranking in found]
    found = [with_runs(ranking, chip, *terms) if terms else ranking for ranking in found]
    return sorted(found, key=lambda ranking: ranking.chips)


def _check_usage(given: Given) -> None:
    for name in _SIZES:
        size = given[name]
        if size is not None and not (isinstance(size, int) and 1 <= size <= _LARGEST):
            message = f"{flag(name)} is {size}; give a whole number from 1 to {_LARGEST:,}"
            raise refusal("bad-value", message)
    for name in (*_OF_A_TRANSFORMER, "compute_efficiency") if not given["workload"] else ():
        if given[name] is not None:
            raise usage(f"{flag(name)} describes a workload; add --workload FILE")
    for name, default in _OF_A_RUN.items() if given["tokens"] is None else ():
        if given[name] != default:
            raise usage(f"{flag(name)} is about a whole run; add --tokens N")
    if given["measured_step"] is not None and given["split"] is None:
        raise usage("--measured-step needs the split that was measured; add --split")


def _workload(given: Given) -> Workload | None:
    if not given["workload"]:
        return None
    from tpuplan.files.workload import load_workload  # pydantic is slow to load

    work = load_workload(Path(given["workload"]), *(given[name] for name in _SIZES))
    for name in () if isinstance(work.model, Transformer) else _OF_A_TRANSFORMER:
        if given[name] is not None:
            raise usage(f"{flag(name)} is for a transformer, and this is a recommender; drop it")
    if given["compute_efficiency"] is not None:
        if not (share := settings.share(given["compute_efficiency"], "compute_efficiency")):
            raise refusal("bad-value", "--compute-efficiency must be above 0; try 0.5")
        work = replace(work, compute_efficiency=share)
    with refusing():
        precision = parse_keyword(Precision, "precision", given["precision"] or work.precision)
        remat = parse_keyword(Remat, "remat", given["remat"] or work.remat)
    return replace(work, precision=precision, remat=remat)


def _split(
    text: str | None, chips: int, chip: Generation, workload: Workload | None, *, is_first: bool
) -> Split | None:
    """It need suit only the first size."""
    with refusing("--split"):
        try:
            return (
                parse_split(text, chips, chip, workload.slices)
                if text is not None and workload
                else None
            )
        except BadValue:
            if is_first:
                raise
            return None


def _run_terms(given: Given, chip: Generation, warn: Warn | None) -> tuple[float, Any, Any]:
    text = re.sub(r"[ _]|,(?=[0-9]{3}\b)", "", given["tokens"].lower())
    found = re.fullmatch(r"([0-9]{1,20}(?:\.[0-9]{1,20})?(?:e\+?[0-9]{1,2})?)([kmbgt]?)", text)
    if not (found and 1 <= (tokens := float(found[1]) * _MULTIPLES[found[2]]) <= 1e20):
        message = f"--tokens: {quoted(given['tokens'])} is no count up to 1e20; write one like 15T"
        raise refusal("bad-value", message)
    fleet = None
    if given["fleet"]:
        from tpuplan.api.load import load_fleet

        fleet = load_fleet(given["fleet"], warn=warn)
    return tokens, ReliabilityReader(fleet, warn).read(given), economics(given, chip.name)
