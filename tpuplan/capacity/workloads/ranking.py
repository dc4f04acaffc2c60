"""Every shape and wiring of a size, the best first."""

from collections.abc import Iterator

from tpuplan.capacity.workloads import recommender, transformer
from tpuplan.model.generation import Generation
from tpuplan.model.progress import Progress
from tpuplan.model.workload import Transformer, Workload
from tpuplan.network.analysis import network_of
from tpuplan.network.topology_search import topology_of
from tpuplan.results.network import Network
from tpuplan.results.ranking import Candidate, Ranking
from tpuplan.topology.factory import standard_topology, standard_wirings
from tpuplan.topology.shape import Shape, shapes_of
from tpuplan.topology.wiring import Wiring, settle_wiring


def rank(
    chips: int,
    chip: Generation,
    workload: Workload | None,
    progress: Progress,
    *,
    synthesized: bool = False,
) -> Ranking:
    shapes = shapes_of(chips)
    candidates = []
    for done, shape in enumerate(shapes):
        progress(done / len(shapes))
        for network in _networks(shape, chip):
            candidates.append(
                _with_step(network, chip, workload) if workload else Candidate(network)
            )
    if synthesized:
        wiring = settle_wiring(shapes[0], Wiring.SYNTHESIZED)
        network = network_of(wiring, standard_topology(shapes[0], wiring), chip.link_gb_per_s)
        candidates.append(_with_step(network, chip, workload) if workload else Candidate(network))
    return Ranking(chips, chip.name, workload, tuple(sorted(candidates, key=_order)))


def _networks(shape: Shape, chip: Generation) -> Iterator[Network]:
    seen = set()
    for wiring in (*standard_wirings(shape), *([Wiring.BEST] if shape.is_whole_cubes else [])):
        if (topology := topology_of(shape, wiring)) not in seen:
            seen.add(topology)
            yield network_of(wiring, topology, chip.link_gb_per_s)


def _with_step(network: Network, chip: Generation, workload: Workload) -> Candidate:
    if isinstance(workload.model, Transformer):
        if not network.topology.has_axes:
            return Candidate(network, refusal="it has no axes to lay the model's parallelism along")
        steps = list(transformer.steps(workload, workload.model, network, chip))
    else:
        steps = [recommender.step(workload, workload.model, network, chip)]
    if fitting := [step for step in steps if step.hbm_gib <= chip.hbm_gib]:
        return Candidate(network, min(fitting, key=lambda step: step.total))
    if not steps:
        return Candidate(
            network, refusal="no split of whole axes divides the heads, layers and batch"
        )
    least = min(step.hbm_gib for step in steps)
    return Candidate(
        network, refusal=f"needs {least:,.1f} GiB of HBM a chip, and has {chip.hbm_gib:g}"
    )


def _order(candidate: Candidate) -> tuple[object, ...]:
    network, step = candidate.network, candidate.step
    if step:  # of equal steps, the wiring that needs the least routing support
        return 0, float(f"{step.total:.12g}"), list(Wiring).index(network.wiring), network.mean_hops
    return 1, network.all_to_all.link_load, network.mean_hops, list(Wiring).index(network.wiring)
