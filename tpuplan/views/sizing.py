"""What to buy, as tables and JSON."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import asdict
from typing import Any

from rich.console import Group

from tpuplan.model import limits
from tpuplan.model.reliability_words import reliability_data
from tpuplan.results.sizing import Basis, Layout, Purchase, Sizing, SizingRow
from tpuplan.text.units import chance_text, duration_text, given_share_text, sampled_texts
from tpuplan.text.words import counted, listed
from tpuplan.views.goodput import SHORTFALL, shortfall_cells
from tpuplan.views.layout import Cell, bullets, page, section, table

_FIRST = "year", "", "wiring"


def sizing_data(result: Sizing) -> dict[str, Any]:
    rows = [
        vars(row)
        | {"generation": row.generation.name}
        | {wiring: _purchase_data(getattr(row, wiring)) for wiring in ("ocs", "static")}
        for row in result.rows
    ]
    return {
        "confidence": result.confidence,
        "max_wait_s": result.max_wait,
        "rows": rows,
        "reliability": reliability_data(result.reliability),
        "assumptions": list(result.assumptions),
    }


def sizing_records(result: Sizing) -> list[dict[str, Any]]:
    rows: list[dict[str, Any]] = sizing_data(result)["rows"]
    for bought in filter(None, (row[wiring] for row in rows for wiring in ("ocs", "static"))):
        bought["cubes_per_pod"] = pods_text(bought["cubes_per_pod"])
        del bought["orders"]
        bought["interval"] = dict(zip(("low", "high"), bought["interval"] or (), strict=False))
    return rows


def _purchase_data(bought: Purchase | None) -> dict[str, Any] | None:
    if bought is None:
        return None
    data: dict[str, Any] = asdict(bought)
    layout = bought.layout
    hardware: dict[str, Any] = data.pop("layout")
    del hardware["sites"]
    return data | {"cubes": layout.cubes, "pods": layout.pods} | hardware


def pods_text(cubes_per_pod: Sequence[int]) -> str:
    """Such as `5 of 64 + 18`."""
    counts = sorted(Counter(cubes_per_pod).items(), reverse=True)
    return " + ".join(f"{pods:,} of {cubes}" if pods > 1 else str(cubes) for cubes, pods in counts)


def _outcome(bought: Purchase) -> list[Cell]:
    if bought.wait_s is None:
        return [_chance(bought.layout, is_share=False), *shortfall_cells(bought.short)]
    return [_chance(bought.layout, is_share=True), duration_text(bought.wait_s)]


def _chance(layout: Layout, *, is_share: bool) -> str:
    if layout.interval:
        return "{} ({} to {})".format(*sampled_texts(layout.probability, layout.interval))
    if is_share or (layout.probability == 1 and layout.basis is Basis.EXACT):
        return given_share_text(round(layout.probability, 4))
    text = chance_text(layout.probability)
    return f"≥{text}" if layout.basis is Basis.BOUND and text[0] != ">" else text


def sizing_view(result: Sizing) -> Group:
    lines: list[tuple[list[Cell], SizingRow, Purchase | None]] = []
    for row in result.rows:
        lines += (
            ([row.year, row.generation.name, "OCS"], row, row.ocs),
            (["", "", "static"], row, row.static),
        )
    found = [(label, bought) for label, _, bought in lines if bought]

    def part(
        title: str,
        headers: Sequence[str],
        cells: Callable[[Purchase], Sequence[Cell]],
        left: int = 0,
    ) -> Group | None:
        rows = [[*label, *its] for label, bought in found if (its := cells(bought))]
        right = range(3 + left, 3 + len(headers))
        return section(title, table([*_FIRST, *headers], rows, right)) if rows else None

    outcome = ["all slices run", *SHORTFALL]
    if result.max_wait is not None:
        outcome = [
            f"jobs within {duration_text(result.max_wait)}",
            f"p{100 * result.confidence:g} wait",
        ]
    hardware = [[*label, *_hardware(row, bought, bool(label[0]))] for label, row, bought in lines]
    headers = [
        *_FIRST,
        "chips\nasked",
        "cubes",
        "at\nleast",
        "spare\ncubes",
        "pods",
        "cubes in each",
    ]
    per_hour = [f"{what}\n{per}" for per in ("/chip", "/PFLOP") for what in ("kWh", "kg", "cost")]
    unmet = f"A dash: nothing was found that will do, within the limit of {limits.CUBES:,} cubes."
    return page(
        section(
            "Hardware, with OCS and with static wiring (any box)",
            table(headers, hardware, range(3, 8)),
        ),
        part("Service", outcome, _outcome),
        part("Still to buy", ["where", "cubes", "pods", "price"], _to_buy, left=1)
        if result.has_fleet
        else None,
        part(
            "Cost",
            ["kW", "MWh\na year", "t CO2e\na year", "purchase\nprice", "cost\na year"],
            _yearly,
        ),
        part("Each useful hour", ["useful", *per_hour], _hourly),
        section(
            "Assumptions", bullets([unmet] * (len(found) < len(lines)) + [*result.assumptions])
        ),
    )


def _to_buy(bought: Purchase) -> list[Cell]:
    if bought.orders is None:
        return ["nothing will do: some request's `pods` cannot hold it", "-", "-", "-"]
    places = [f"{order.added} in {order.pod}" for order in bought.orders if order.pod]
    for (cubes, zone), pods in Counter(
        (o.added, o.zone) for o in bought.orders if not o.pod
    ).items():
        places.append(f"{counted(pods, 'new pod')} of {cubes}" + f" in {zone}" * bool(zone))
    return [
        listed(places, 4) or "-",
        bought.cubes_to_buy or 0,
        bought.pods_to_buy or 0,
        _number(bought.price_to_buy),
    ]


def _yearly(bought: Purchase) -> list[Cell]:
    energy, carbon = (
        its.per_year / 1000 if its else None for its in (bought.energy_kwh, bought.co2e_kg)
    )
    numbers = (
        bought.power_kw,
        energy,
        carbon,
        bought.price,
        bought.cost.per_year if bought.cost else None,
    )
    return list(map(_number, numbers)) if bought.energy_kwh or bought.cost else []


def _hourly(bought: Purchase) -> list[Cell]:
    amounts = bought.energy_kwh, bought.co2e_kg, bought.cost
    rates = (
        getattr(its, per, None) for per in ("per_chip_hour", "per_pflop_hour") for its in amounts
    )
    return [f"{bought.useful:.1%}" if bought.short else "-", *map(_number, rates)]


def _hardware(row: SizingRow, bought: Purchase | None, is_ocs: bool) -> list[Cell]:
    asked, bound = (row.chips, row.cubes_lower_bound) if is_ocs else ("", "")
    if bought is None:
        return [asked, "-", "-" if bound == limits.CUBES else bound, "-", "-"]
    layout = bought.layout
    return [
        asked,
        layout.cubes,
        bound,
        bought.spare_cubes,
        layout.pods,
        pods_text(layout.cubes_per_pod),
    ]


def _number(value: float | None) -> str:
    return "-" if value is None else f"{value:,.0f}" if value >= 100 else f"{value:.3g}"
