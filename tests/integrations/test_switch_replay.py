"""Exported scripts, run one plan after another, leave each switch with its slices' links."""

from pathlib import Path
from random import Random

import pytest

from tests.model_switch import SWITCHES, PolatisSwitch, SonicSwitch, fibre_pairs, port_of
from tests.support import allocate, ask, by_name, pod, run_json, write_fleet

PORTS = 148


def shuffled_pod():
    ports = Random(4).sample(range(1, 141), 21)
    return pod(
        cubes=[{"name": f"c{n}", "port": port} for n, port in enumerate(ports, 1)],
        generation="v5p",
        patches=[{"link": "c2/y13+", "port": 147}, {"link": "c7/z20-", "port": 142}],
    )


def links_of(home, slices):
    pairs = {switch: set() for switch in SWITCHES}
    for placed in slices:
        for switch, plus, minus in fibre_pairs(placed):
            pairs[switch].add((port_of(home, plus, switch, "+"), port_of(home, minus, switch, "-")))
    return pairs


@pytest.mark.parametrize(("target", "model"), [("sonic", SonicSwitch), ("polatis", PolatisSwitch)])
def test_scripts_carry_strict_switches_through_a_first_plan_a_repair_and_a_release(target, model):
    home = shuffled_pod()
    switches = {name: model(PORTS) for name in SWITCHES}

    def replay(result, circuits_a_switch):
        run_json(f"export {target} fleet.yaml plan --out out")
        for script in Path("out/east").glob("*.sh"):
            switches[script.stem].obey(script)
        held = {name: switch.pairs for name, switch in switches.items()}
        assert held == links_of(home, result["slices"])
        assert {len(pairs) for pairs in held.values()} == {circuits_a_switch}

    write_fleet(home)
    first = allocate(ask("wide", "8x12x12"), ask("twisted", "4x4x8_T"))
    assert {"c2", "c7"} < set(by_name(first["slices"])["wide"]["cubes"])
    replay(first, 20)

    write_fleet(home, failed=["host east/c2/h11"])
    repair = allocate()
    assert list(by_name(repair["restarts"])) == ["wide"]
    replay(repair, 20)

    replay(allocate(flags="--release wide --slice heir=4x4x20"), 7)
