"""The ranking of all the shapes of a size."""

from dataclasses import replace
from pathlib import Path

from tpuplan.capacity.workloads.ranking import rank
from tpuplan.files.paths import PathText
from tpuplan.model.generation import parse_generation
from tpuplan.model.problem import refusal, refusing
from tpuplan.model.progress import Progress, silent
from tpuplan.model.shape_names import check_fits_a_pod, shape_of_chips
from tpuplan.model.split import parse_split
from tpuplan.model.workload import Transformer
from tpuplan.results.ranking import Ranking
from tpuplan.text.names import parse_keyword
from tpuplan.text.units import parse_share
from tpuplan.topology.wiring import Wiring, settle_wiring

_LARGEST = 10**12


def shapes(
    chips: int,
    *,
    generation: str = "v4",
    wiring: str | None = None,
    workload: PathText | None = None,
    sequence_length: int | None = None,
    batch_sequences: int | None = None,
    compute_efficiency: float | str | None = None,
    split: str | None = None,
    progress: Progress = silent,
) -> Ranking:
    """Every shape and wiring of a size, by all-to-all rate or by a workload's estimated step.

    `workload` is a workload file or a Hugging Face config.json. The options after it take the
    place of the file's values, and `split` is scored beside the best one found.
    """
    with refusing():
        chip = parse_generation(generation)
        check_fits_a_pod(shape_of_chips(chips).chips, chip.max_cubes)
        synthesized = (
            bool(wiring) and parse_keyword(Wiring, "wiring", wiring or "") is Wiring.SYNTHESIZED
        )
        settle_wiring(shape_of_chips(chips), Wiring.SYNTHESIZED if synthesized else None)
    sizes = {"--sequence-length": sequence_length, "--batch-sequences": batch_sequences}
    for flag, size in sizes.items():
        if size is not None and not (isinstance(size, int) and 1 <= size <= _LARGEST):
            raise refusal(
                "bad-value", f"{flag} is {size}; give a whole number from 1 to {_LARGEST:,}"
            )
    for_transformer = [flag for flag, v in (sizes | {"--split": split}).items() if v is not None]
    if workload is None:
        if for_transformer or compute_efficiency is not None:
            flag = [*for_transformer, "--compute-efficiency"][0]
            raise refusal("usage", f"{flag} describes a workload; add --workload FILE")
        return rank(chips, chip, None, progress, synthesized=synthesized)
    from tpuplan.files.workload import load_workload  # pydantic is slow to load

    work = load_workload(Path(workload), sequence_length, batch_sequences)
    if for_transformer and not isinstance(work.model, Transformer):
        message = f"{for_transformer[0]} is for a transformer, and this is a recommender; drop it"
        raise refusal("usage", message)
    if compute_efficiency is not None:
        with refusing("--compute-efficiency"):
            work = replace(work, compute_efficiency=parse_share(str(compute_efficiency)))
        if not work.compute_efficiency:
            raise refusal("bad-value", "--compute-efficiency must be above 0; try 0.5")
    with refusing("--split"):
        own = None if split is None else parse_split(split, chips, chip, work.slices)
    return rank(chips, chip, work, progress, synthesized=synthesized, own_split=own)
