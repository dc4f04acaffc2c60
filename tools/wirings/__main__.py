"""Search for the synthesized wirings again, and write their catalogue. Sizes may be named."""

import sys
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from tools.wirings.search import catalogue_text, entry_from, search_wiring
from tpuplan.topology import catalogue
from tpuplan.topology.synthesized import CUBES


def search(cubes: int) -> catalogue.CatalogueEntry:
    entry = entry_from(*search_wiring(cubes))
    print(f"{cubes} cubes: routed load {entry.routed}", flush=True)
    return entry


def main() -> None:
    sizes = list(map(int, sys.argv[1:])) or list(CUBES)
    entries = {cubes: catalogue.entry_for(cubes) for cubes in CUBES if cubes not in sizes}
    with ProcessPoolExecutor() as pool:
        entries |= zip(sizes, pool.map(search, sizes), strict=True)
    Path(catalogue.__file__).with_name(catalogue.FILE).write_text(catalogue_text(entries))


if __name__ == "__main__":
    main()
