"""What to buy, as tables and JSON."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from rich.console import Group

from tpuplan.model import limits
from tpuplan.results.sizing import Basis, CostRates, Layout, Purchase, Sizing, SizingRow
from tpuplan.text.units import chance_text, duration_text, given_share_text, sampled_texts
from tpuplan.views.layout import Cell, bullets, page, section, table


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
        "assumptions": list(result.assumptions),
    }


def sizing_records(result: Sizing) -> list[dict[str, Any]]:
    rows: list[dict[str, Any]] = sizing_data(result)["rows"]
    for bought in filter(None, (row[wiring] for row in rows for wiring in ("ocs", "static"))):
        bought["cubes_per_pod"] = pods_text(bought["cubes_per_pod"])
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


def _outcome(bought: Purchase) -> list[str]:
    wait = [] if bought.wait_s is None else [duration_text(bought.wait_s)]
    return [_chance(bought.layout, is_share=bool(wait)), *wait]


def _chance(layout: Layout, *, is_share: bool) -> str:
    if layout.interval:
        return "{} ({} to {})".format(*sampled_texts(layout.probability, layout.interval))
    if is_share or (layout.probability == 1 and layout.basis is Basis.EXACT):
        return given_share_text(round(layout.probability, 4))
    text = chance_text(layout.probability)
    return f"≥{text}" if layout.basis is Basis.BOUND and text[0] != ">" else text


def sizing_view(result: Sizing) -> Group:
    hardware: list[list[Cell]] = []
    layouts: list[list[Cell]] = []
    yearly: list[list[Cell]] = []
    hourly: list[list[Cell]] = []
    for row in result.rows:
        for wiring, bought in (("OCS", row.ocs), ("static", row.static)):
            label: list[Cell] = (
                [row.year, row.generation.name, wiring] if wiring == "OCS" else ["", "", wiring]
            )
            hardware.append([*label, *_hardware(row, bought, wiring == "OCS")])
            if bought:
                layout = bought.layout
                layouts.append([*label, *_outcome(bought), pods_text(layout.cubes_per_pod)])
            if bought and bought.power_kw is not None:
                amounts = bought.energy_kwh, bought.co2e_kg, bought.cost
                totals = [
                    _text(a, "per_year", scale)
                    for a, scale in zip(amounts, (1000, 1000, 1), strict=True)
                ]
                yearly.append([*label, f"{bought.power_kw:,.0f}", *totals])
                hourly.append(
                    [
                        *label,
                        *(
                            _text(a, per)
                            for per in ("per_chip_hour", "per_pflop_hour")
                            for a in amounts
                        ),
                    ]
                )
    first = ["year", "", "wiring"]
    outcome = ["all slices run"]
    if result.max_wait is not None:
        within = f"jobs within {duration_text(result.max_wait)}"
        outcome = [within, f"p{100 * result.confidence:g} wait"]
    to_buy = ["cubes\nto buy", "pods\nto buy"] * any(
        p and p.cubes_to_buy is not None for r in result.rows for p in (r.ocs, r.static)
    )
    per_hour = [f"{what}\n{per}" for per in ("/chip", "/PFLOP") for what in ("kWh", "kg", "cost")]
    unmet = [
        f"A dash: no fleet was found that will do, within the limit of {limits.CUBES:,} cubes."
    ] * any(not (r.ocs and r.static) for r in result.rows)
    return page(
        section(
            "Hardware",
            table(
                [*first, "chips\nasked", "cubes", "at\nleast", "spare\ncubes", "pods", *to_buy],
                hardware,
                right=range(3, 10),
            ),
        ),
        section("Pods", table([*first, *outcome, "cubes in each"], layouts)) if layouts else None,
        section(
            "Each year", table([*first, "kW", "MWh", "t CO2e", "cost"], yearly, right=range(3, 7))
        )
        if yearly
        else None,
        section("Each useful hour", table([*first, *per_hour], hourly, right=range(3, 9)))
        if hourly
        else None,
        section("Assumptions", bullets([*unmet, *result.assumptions])),
    )


def _hardware(row: SizingRow, bought: Purchase | None, is_ocs: bool) -> list[Cell]:
    asked, bound = (row.chips, row.cubes_lower_bound) if is_ocs else ("", "")
    if bought is None:
        return [asked, "-", "-" if bound == limits.CUBES else bound, "-", "-"]
    to_buy = [count for count in (bought.cubes_to_buy, bought.pods_to_buy) if count is not None]
    return [asked, bought.layout.cubes, bound, bought.spare_cubes, bought.layout.pods, *to_buy]


def _text(amount: CostRates | None, measure: str, scale: float = 1) -> str:
    if amount is None:
        return "-"
    value = getattr(amount, measure) / scale
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"
