"""Every shape and wiring of a size, the best first."""

from collections.abc import Iterator

from tpuplan.capacity.workloads import recommender
from tpuplan.capacity.workloads.split_search import SplitSearch, too_large
from tpuplan.model.generation import Generation
from tpuplan.model.progress import Progress
from tpuplan.model.split import Split
from tpuplan.model.workload import Recommender, Transformer, Workload
from tpuplan.network.analysis import network_of
from tpuplan.network.topology_search import topology_of
from tpuplan.results.network import Network
from tpuplan.results.ranking import Candidate, Offer, Ranking
from tpuplan.topology.base import Topology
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
    own_split: Split | None = None,
) -> Ranking:
    model = workload.model if workload else None
    search = None
    if workload and isinstance(model, Transformer):
        search = SplitSearch(workload, model, chip, chips)

    def assess(network: Network) -> Candidate:
        offer = offer_of(network.topology, chip)
        if search:
            own = search.score(network, own_split) if own_split else (None, None)
            return Candidate(network, offer, *search.best(network), *own)
        if workload and isinstance(model, Recommender):
            step = recommender.step(workload, model, network, chip)
            if step.hbm_gib > chip.hbm_gib:
                return Candidate(network, offer, refusal=too_large(step.hbm_gib, chip))
            return Candidate(network, offer, step)
        return Candidate(network, offer)

    shapes = shapes_of(chips)
    candidates: list[Candidate] = []
    for done, shape in enumerate(shapes):
        progress(done / len(shapes))
        candidates += map(assess, _networks(shape, chip))
    if synthesized:
        wiring = settle_wiring(shapes[0], Wiring.SYNTHESIZED)
        topology = standard_topology(shapes[0], wiring)
        candidates.append(assess(network_of(wiring, topology, chip.link_gb_per_s)))
    at_peak = None
    if workload:
        at_peak = workload.model.step_flops / (chips * workload.slices * chip.bf16_tflops * 1e12)
    ranked = tuple(sorted(candidates, key=_order))
    return Ranking(chips, chip.name, workload, ranked, own_split, at_peak)


def _networks(shape: Shape, chip: Generation) -> Iterator[Network]:
    seen = set()
    for wiring in (*standard_wirings(shape), *([Wiring.BEST] if shape.is_whole_cubes else [])):
        if (topology := topology_of(shape, wiring)) not in seen:
            seen.add(topology)
            yield network_of(wiring, topology, chip.link_gb_per_s)


def _order(candidate: Candidate) -> tuple[object, ...]:
    network, step = candidate.network, candidate.step
    if step:  # of equal steps, the wiring that needs the least routing support
        return 0, float(f"{step.total:.12g}"), list(Wiring).index(network.wiring), network.mean_hops
    return 1, network.all_to_all.link_load, network.mean_hops, list(Wiring).index(network.wiring)


_LONGEST_AXIS = 256
_HOST_CHIPS = 4


def offer_of(topology: Topology, chip: Generation) -> Offer:
    shape, most = topology.shape, chip.most_cubes_offered
    if most and shape.cubes > most:
        return Offer(False, f"it has over {most} cubes, the most for {chip.name}")
    if max(shape) > _LONGEST_AXIS:
        return Offer(False, f"an axis is longer than {_LONGEST_AXIS} chips")
    is_lone_tpu7x = shape.chips == 1 and chip.name == "tpu7x"
    if shape.chips < _HOST_CHIPS and not is_lone_tpu7x:
        return Offer(False, "it is only a part of a host")
    if topology.needs_routing_support:
        return Offer(False, "the wiring needs routing support")
    if not topology.is_plain and not chip.twist_offered:
        return Offer(chip.twist_offered, f"no twist is documented for {chip.name}")
    return Offer()
