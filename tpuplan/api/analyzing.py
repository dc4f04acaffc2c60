"""The network of one slice, and the ranking of all the shapes of a size."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from tpuplan.capacity.workloads.ranking import rank, usual_wirings
from tpuplan.files.paths import PathText
from tpuplan.model.address import parse_switch
from tpuplan.model.generation import Generation, parse_generation
from tpuplan.model.plan import Plan
from tpuplan.model.problem import refusing
from tpuplan.model.progress import Progress, silent
from tpuplan.model.request import generation_of, spelling_of, wiring_of
from tpuplan.model.shape_names import check_fits_a_pod, parse_shape, shape_of_chips
from tpuplan.network.analysis import network_of
from tpuplan.network.grid import LostCircuit, switches_lost
from tpuplan.network.torus.best_twist import twist_of
from tpuplan.network.torus.loads import ring_lengths
from tpuplan.results.network import Analysis
from tpuplan.results.ranking import Ranking
from tpuplan.text.bad_value import BadValue
from tpuplan.text.names import fold, parse_keyword
from tpuplan.text.words import quoted, suggestion
from tpuplan.topology.shape import NO_TWIST, Shape, Twist, Wiring, standard_twist


def analyze(
    shape: str,
    *,
    wiring: str | None = None,
    generation: str | None = None,
    failed_switches: Iterable[str] = (),
    progress: Progress = silent,
) -> Analysis:
    """The hops, bisection and ideal rates of a slice, beside those of its other wirings."""
    with refusing():
        written = parse_shape(shape)
        form = wiring_of(written, parse_keyword(Wiring, "wiring", wiring) if wiring else None)
        stated = parse_generation(generation).name if generation else None
        chip = parse_generation(generation_of(written, stated) or "v4")
        lost = _lost_with(written.shape, failed_switches)
        notes = [f"{written.text} is taken as {written.shape}."] if spelling_of(written) else []
        if written.shape.cubes > chip.max_cubes:
            notes.append(
                f"It takes {written.shape.cubes} cubes, "
                f"and a {chip.name} pod holds {chip.max_cubes}."
            )
        twist = twist_of(written.shape, form, progress)
        return _analysis(
            written.shape, form, twist, chip, chip.link_gb_per_s, lost, notes, progress
        )


def analyze_planned(
    plan: Plan, name: str, failed_switches: Iterable[str] = (), progress: Progress = silent
) -> Analysis:
    """The same for a slice of a plan, without the circuits that the plan leaves out."""
    slices = {fold(placed.name): placed for placed in plan.slices}
    with refusing():
        if not (placed := slices.get(fold(name))):
            mend = suggestion(name, [placed.name for placed in plan.slices])
            raise BadValue("unknown-slice", f"the plan has no slice {quoted(name)}; {mend}")
        record = next((pod for pod in plan.pods if fold(pod.name) == fold(placed.pod)), None)
        if None in placed.cubes or record is None:
            message = f"slice {placed.name} is not whole; run `tpuplan allocate` to repair it"
            raise BadValue("broken-slice", message)
        position = {fold(cube): index for index, cube in enumerate(placed.held)}
        lost = {(position[fold(fibre.cube)], fibre.switch) for fibre in placed.left_out}
        notes = [f"Slice {placed.name} in pod {placed.pod} is {placed.state}."]
        if placed.state == "degraded" and not lost:
            notes.append("Nobody knows which of its links is bad, so it is shown intact.")
        return _analysis(
            placed.shape,
            placed.wiring,
            placed.twist,
            parse_generation(record.generation),
            record.link_gb_per_s,
            _lost_with(placed.shape, failed_switches) | lost,
            notes,
            progress,
        )


def rank_shapes(
    chips: int, generation: str, workload: PathText | None, progress: Progress
) -> Ranking:
    with refusing():
        chip = parse_generation(generation)
        check_fits_a_pod(shape_of_chips(chips).chips, chip.max_cubes)
    if workload is None:
        return rank(chips, chip, None, progress)
    from tpuplan.files.reading.document import open_document
    from tpuplan.files.workload import read_workload

    return rank(chips, chip, read_workload(open_document(Path(workload), "workload")), progress)


def _lost_with(shape: Shape, switches: Iterable[str]) -> frozenset[LostCircuit]:
    return switches_lost(shape, [parse_switch(text.split("/")[-1]) for text in switches])


def _analysis(
    shape: Shape,
    wiring: Wiring,
    twist: Twist,
    chip: Generation,
    rate: float,
    lost: frozenset[LostCircuit],
    notes: list[str],
    progress: Progress,
) -> Analysis:
    forms = [(wiring, twist)] * bool(lost)
    forms += [
        (other, twist_of(shape, other)) for other in usual_wirings(shape) if other is not wiring
    ]
    return Analysis(
        chip.name,
        network_of(shape, wiring, twist, rate, lost, progress),
        tuple(network_of(shape, *form, rate) for form in forms),
        (*notes, *_twist_costs(shape, twist, chip)),
    )


def _twist_costs(shape: Shape, twist: Twist, chip: Generation) -> Iterator[str]:
    if twist == NO_TWIST:
        return
    rings = zip("xyz", shape, ring_lengths(shape, twist), strict=True)
    longer = ", ".join(f"{axis} from {was} to {now}" for axis, was, now in rings if now > was)
    yield (
        f"The twist lengthens rings ({longer} chips), which slows a collective along one such axis."
    )
    if twist != standard_twist(shape):
        yield "It is not a standard twist: the switches can wire it, but it needs routing support."
    elif chip.twist_offered is None:
        yield f"Twists are not documented for {chip.name}."
