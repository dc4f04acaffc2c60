"""What to buy, as tables and JSON."""

from dataclasses import asdict
from typing import Any

from rich.console import Group

from tpuplan.results.sizing import Amount, Purchase, Sizing, SizingRow
from tpuplan.views.layout import Cell, bullets, page, section, table


def sizing_data(result: Sizing) -> dict[str, Any]:
    rows = [asdict(row) for row in result.rows]
    for purchase in (row[wiring] for row in rows for wiring in ("ocs", "static") if row[wiring]):
        purchase.update(purchase.pop("layout"))
    return {"confidence": result.confidence, "rows": rows, "assumptions": list(result.assumptions)}


def sizing_view(result: Sizing) -> Group:
    hardware: list[list[Cell]] = []
    yearly: list[list[Cell]] = []
    hourly: list[list[Cell]] = []
    for row in result.rows:
        for wiring, bought in (("OCS", row.ocs), ("static", row.static)):
            label: list[Cell] = (
                [row.year, row.generation, wiring] if wiring == "OCS" else ["", "", wiring]
            )
            hardware.append([*label, *_hardware(row, bought, wiring == "OCS")])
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
    to_buy = ["cubes\nto buy", "pods\nto buy"] * any(
        p and p.cubes_to_buy is not None for r in result.rows for p in (r.ocs, r.static)
    )
    per_hour = [f"{what}\n{per}" for per in ("/chip", "/PFLOP") for what in ("kWh", "kg", "cost")]
    unmet = ["A dash: no fleet within the limits reaches the confidence."] * any(
        not (r.ocs and r.static) for r in result.rows
    )
    return page(
        section(
            "Hardware",
            table(
                [*first, "chips\nasked", "cubes", "at\nleast", "spare\ncubes", "pods", *to_buy],
                hardware,
                right=range(3, 10),
            ),
        ),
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
        return [asked, "-", bound, "-", "-"]
    to_buy = [count for count in (bought.cubes_to_buy, bought.pods_to_buy) if count is not None]
    return [asked, bought.layout.cubes, bound, bought.spare_cubes, bought.layout.pods, *to_buy]


def _text(amount: Amount | None, measure: str, scale: float = 1) -> str:
    if amount is None:
        return "-"
    value = getattr(amount, measure) / scale
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"
