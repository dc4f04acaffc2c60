"""One slice's network, beside its other wirings."""

from collections.abc import Callable
from dataclasses import asdict
from typing import Any

from rich.console import Group

from tpuplan.model.measured_rates import CALIBRATION, expected_rate
from tpuplan.results.network import Analysis, Network
from tpuplan.text.words import counted
from tpuplan.views.layout import bullets, page, table

IDEAL = "Ideal rates have links at full speed, the best routing, and no overhead."


def network_data(network: Network) -> dict[str, Any]:
    cut, wrapped = network.bisection, network.with_wraparound
    return {
        "shape": str(network.shape),
        "wiring": network.wiring.value,
        "chips": network.shape.chips,
        **network.topology.recorded,
        "needs_routing_support": network.topology.needs_routing_support,
        "missing_links": network.missing_links,
        "diameter": network.diameter,
        "mean_hops": network.mean_hops,
        "rings": network.rings,
        "bisection": {
            "links": cut.links,
            "lower_bound": cut.lower_bound,
            "exact": cut.exact,
            "gb_per_s": cut.gb_per_s,
        },
        "all_to_all": asdict(network.all_to_all)
        | {
            "exact": network.all_to_all.exact,
            "expected": expected_rate(network.all_to_all.gb_per_s_per_chip)._asdict(),
        },
        "collectives_gb_per_s": {
            "with_wraparound": wrapped and asdict(wrapped),
            "without_wraparound": asdict(network.without_wraparound),
        },
    }


def analysis_data(analysis: Analysis) -> dict[str, Any]:
    data = network_data(analysis.network)
    data["bisection"]["side"] = analysis.network.bisection.side
    return data | {
        "generation": analysis.generation,
        "link_gb_per_s": analysis.network.link_gb_per_s,
        "routed": analysis.routed and asdict(analysis.routed),
        "any_wiring_lower_bound": analysis.any_wiring_lower_bound,
        "others": [network_data(network) for network in analysis.others],
        "notes": [*analysis.notes, IDEAL, CALIBRATION],
    }


def _number(value: float, digits: int = 3) -> str:
    return f"{value:,.{digits}f}".rstrip("0").rstrip(".")


def _wrapped(name: str) -> Callable[[Network], str]:
    return lambda n: f"{getattr(n.with_wraparound, name):,.1f}" if n.with_wraparound else "-"


def _unwrapped(name: str) -> Callable[[Network], str]:
    return lambda n: f"{getattr(n.without_wraparound, name):,.1f}" if n.topology.has_axes else "-"


def _expected(network: Network) -> str:
    return "{:,.1f} ({:,.1f}-{:,.1f})".format(*expected_rate(network.all_to_all.gb_per_s_per_chip))


_ROWS: dict[str, Callable[[Network], str]] = {
    "twist (xy, xz, yz)": lambda n: str(n.topology.offsets) if n.rings else "-",
    "chips on a ring (x, y, z)": lambda n: ", ".join(map(str, n.rings or "-")),
    "diameter, hops": lambda n: str(n.diameter),
    "mean hops": lambda n: f"{n.mean_hops:.4f}",
    "bisection, links cut": lambda n: f"{n.bisection.links:,}",
    "  proved at least": lambda n: "exact" if n.bisection.exact else f"{n.bisection.lower_bound:,}",
    "  GB/s each way": lambda n: f"{n.bisection.gb_per_s:,.0f}",
    "all-to-all, link load": lambda n: _number(n.all_to_all.link_load),
    "  proved at least ": lambda n: (
        "exact" if n.all_to_all.exact else _number(n.all_to_all.lower_bound)
    ),
    "  GB/s a chip": lambda n: f"{n.all_to_all.gb_per_s_per_chip:,.1f}",
    "  expected": _expected,
    "all-reduce, GB/s": _wrapped("all_reduce"),
    "  without wraparound": _unwrapped("all_reduce"),
    "all-gather, reduce-scatter": _wrapped("all_gather"),
    "  without wraparound ": _unwrapped("all_gather"),
}


def analysis_view(analysis: Analysis) -> Group:
    network = analysis.network
    columns = [network, *analysis.others]
    headers = [
        n.wiring + (f",\n{counted(n.missing_links, 'link')} down" if n.missing_links else "")
        for n in columns
    ]
    rows = [[label, *map(cell, columns)] for label, cell in _ROWS.items()]
    if routed := analysis.routed:
        after = list(_ROWS).index("  expected") + 1
        figures = {
            f"routed on {counted(routed.vcs, 'VC')}, link load": f"{routed.link_load:,}",
            "  GB/s a chip": f"{routed.gb_per_s_per_chip:,.1f}",
            "  mean hops": f"{routed.mean_hops:.4f}",
        }
        rows[after:after] = [[*row, *[""] * len(analysis.others)] for row in figures.items()]
    title = (
        f"{network.shape} {network.wiring}: {counted(network.shape.chips, 'chip')} of "
        f"{analysis.generation}, {network.link_gb_per_s:g} GB/s a link each way"
    )
    notes = [
        *filter(None, (_against(network, other) for other in analysis.others)),
        *analysis.notes,
    ]
    if routed:
        above = routed.link_load / network.all_to_all.lower_bound - 1
        notes.append(f"The routed load is exact, and {above:.1%} above the least that is proved.")
    if analysis.any_wiring_lower_bound and (routed or not network.topology.has_axes):
        limit = _number(analysis.any_wiring_lower_bound, 1)
        notes.append(f"No way to set the switches has a link load below {limit}.")
    notes += [
        IDEAL,
        CALIBRATION,
        "Hops are exact. --format json lists the chips on one side of the cut.",
    ]
    return page(title, table(["", *headers], rows, right=range(1, 5)), bullets(notes))


def _against(network: Network, other: Network) -> str | None:
    ratio = network.all_to_all.gb_per_s_per_chip / other.all_to_all.gb_per_s_per_chip
    if other.wiring is network.wiring:
        bound = "" if network.all_to_all.exact else "at most "
        return (
            f"The {counted(network.missing_links, 'missing link')}: "
            f"{bound}{1 - ratio:.1%} off the all-to-all rate."
        )
    return (
        None
        if network.missing_links
        else f"All-to-all runs at {ratio:.3f}x the rate of {other.wiring}."
    )
