"""Draw docs/network.md's plot: the all-to-all rate of each kind of wiring, against the size."""

from pathlib import Path

from matplotlib import rc_context
from matplotlib.figure import Figure

from tpuplan.model.generation import parse_generation
from tpuplan.network.any_wiring import any_wiring_lower_bound
from tpuplan.network.topology_search import topology_of
from tpuplan.network.torus.loads import link_load
from tpuplan.topology.catalogue import entry_for
from tpuplan.topology.factory import standard_wirings
from tpuplan.topology.shape import shapes_of
from tpuplan.topology.wiring import Wiring

SIZES = (2, 3, 4, 6, 8, 12, 16, 24, 32, 48, 64)  # cubes
OUT = Path(__file__).parent.parent / "docs" / "images" / "wirings.png"


def torus_load(cubes: int, *, any_twist: bool) -> float:
    """Of the best shape of that size."""
    return min(
        float(link_load(topology_of(shape, wiring))[0])
        for shape in shapes_of(64 * cubes)
        for wiring in ([Wiring.BEST] if any_twist else standard_wirings(shape))
    )


def main() -> None:
    lines = [
        ("Limit for any wiring", any_wiring_lower_bound, "k--"),
        ("Synthesized, as routed on 2 VCs", lambda n: entry_for(n).routed, "C0o-"),
        ("Best twist, ideal", lambda n: torus_load(n, any_twist=True), "C1s-"),
        ("Standard torus, ideal", lambda n: torus_load(n, any_twist=False), "C7^-"),
    ]
    link, chips = parse_generation("v4").link_gb_per_s, [64 * cubes for cubes in SIZES]
    with rc_context({"font.size": 13, "axes.spines.top": False, "axes.spines.right": False}):
        figure = Figure(figsize=(8, 4.6), layout="constrained")
        axes = figure.subplots()
        for label, load, style in lines:
            axes.plot(chips, [link * (64 * n - 1) / load(n) for n in SIZES], style, label=label)
        axes.set_xscale("log", base=2)
        ticks = [2**power for power in range(7, 13)]
        axes.set_xticks(ticks, [f"{tick:,}" for tick in ticks])
        axes.set(xlabel="Chips in the slice", ylabel="GB/s a chip", ylim=(0, None))
        axes.set_title("All-to-all rate on TPU v4's links (computed)")
        axes.legend(frameon=False, loc="lower left", ncols=2)
        figure.savefig(OUT, dpi=100, metadata={"Software": None})


if __name__ == "__main__":
    main()
