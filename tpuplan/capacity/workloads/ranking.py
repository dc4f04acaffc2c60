"""Every shape and wiring of a size, the best first."""

from collections.abc import Iterator
from dataclasses import replace

from tpuplan.capacity.workloads import recommender
from tpuplan.capacity.workloads.calibration import published
from tpuplan.capacity.workloads.compute import seconds_at_peak, speed_up
from tpuplan.capacity.workloads.split_search import SplitSearch, too_large
from tpuplan.model.generation import Generation
from tpuplan.model.split import Split
from tpuplan.model.workload import Precision, Recommender, Transformer, Workload
from tpuplan.network.analysis import network_of
from tpuplan.network.topology_search import topology_of
from tpuplan.results.network import Network
from tpuplan.results.ranking import Candidate, Offer, Ranking
from tpuplan.topology.base import Topology
from tpuplan.topology.factory import standard_topology, standard_wirings
from tpuplan.topology.shape import Shape, shapes_of
from tpuplan.topology.wiring import Wiring, settle_wiring

_RESOLUTION = 0.01  # runs that should be alike differ by more


def rank(
    chips: int,
    chip: Generation,
    workload: Workload | None,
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
    candidates = [assess(network) for shape in shapes for network in _networks(shape, chip)]
    if synthesized:
        wiring = settle_wiring(shapes[0], Wiring.SYNTHESIZED)
        topology = standard_topology(shapes[0], wiring)
        candidates.append(assess(network_of(wiring, topology, chip.link_gb_per_s)))
    ranked = tuple(_with_ties(sorted(candidates, key=_order)))
    if not workload:
        return Ranking(chips, chip.name, None, ranked)
    at_peak, notes = seconds_at_peak(workload, chip, chips), tuple(_notes(workload, chip))
    return Ranking(chips, chip.name, workload, ranked, own_split, at_peak, notes)


def _with_ties(candidates: list[Candidate]) -> Iterator[Candidate]:
    """Of those that tie with the fastest of them, what is on offer comes first."""
    timed, tie = [(c, c.step.total) for c in candidates if c.step], 0
    while timed:
        tied = [c for c, total in timed if total <= timed[0][1] * (1 + _RESOLUTION)]
        timed, tie = timed[len(tied) :], tie + 1
        tied.sort(key=lambda c: (True, None, False).index(c.offer.on_offer))
        yield from (replace(candidate, tie=tie) for candidate in tied)
    yield from (candidate for candidate in candidates if not candidate.step)


def _notes(workload: Workload, chip: Generation) -> Iterator[str]:
    fit, hop = published(), f"{workload.hop_latency_us:g} us a hop"
    if isinstance(workload.model, Recommender):
        share = workload.compute_efficiency or recommender.EFFICIENCY
        yield (
            f"An uncalibrated estimate, for comparing shapes. It assumes {share:.0%} of peak "
            f"FLOPS, ideal links and {hop}. Its range, from half to double, is an assumption too."
        )
        return
    if share := workload.compute_efficiency or 0:
        yield (
            f"In place of the fit, this assumes {100 * share:.4g}% of peak FLOPS, ideal links, "
            f"{hop} and no overlap. Its range is that of the fit."
        )
    else:
        yield (
            f"An estimate, calibrated on {fit.runs} published and well-tuned runs. On model "
            f"families left out of the fit, its median error is {fit.median_error:.0%}, and the "
            "range holds at least four runs in five."
        )
    if workload.precision is not Precision.BF16 and speed_up(chip, workload.precision) == 1:
        yield f"A {chip.name} chip is not known to be faster in {workload.precision} than in bf16."
    if workload.model.experts:
        yield "Tokens are taken to spread evenly over the experts."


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
