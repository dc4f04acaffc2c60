"""Telling a running emulator to fail, mend, empty or falsify a switch."""

import re
from pathlib import Path

import httpx
import pytest

import tpuplan
from tests.support import ROOT, codes, pod, run, run_json, write, write_fleet
from tpuplan.integrations.emulator.device import Answer

SONIC = "restconf/data/sonic-ocs:sonic-ocs/OCS_CROSS_CONNECT"
POLATIS = "api/data/optical-switch:cross-connects"


@pytest.fixture
def lab():
    with tpuplan.emulate(write_fleet(pod(), pod("west")), write_fleet="lab.yaml") as served:
        for device in served.devices.values():
            device.add({"k": (1, 2)})
        yield served


def get(lab, path, address="east/x12"):
    url = f"http://127.0.0.1:{lab.server_address[1]}/{address}/{path}"
    return httpx.get(url, trust_env=False, verify=False).text


def sonic_says(lab, address="east/x12"):
    """Whether the circuit is configured, and its status."""
    config, status = get(lab, SONIC, address), get(lab, f"{SONIC}_TABLE", address)
    return "1A" in config, "".join(re.findall(r'"status": "(\w+)"', status))


def unlit(lab):
    return {"/".join(key) for key, device in lab.devices.items() if not device.paths}


def test_a_failed_switch_keeps_its_light_and_answers_once_it_is_mended(lab):
    assert run("emulate lab.yaml --fail EAST/X12").stdout == "Failed east/x12.\n"
    with pytest.raises(httpx.TransportError):
        sonic_says(lab)
    assert sonic_says(lab, "west/x12") == (True, "enabled")
    assert run("emulate lab.yaml --mend east").stdout == "Mended 48 switches.\n"
    assert sonic_says(lab) == (True, "enabled")


def test_only_the_emptied_switches_lose_their_circuits_and_mending_brings_none_back(lab):
    struck = run_json("emulate lab.yaml --empty east/x12 --empty west --empty west/z00")["empty"]
    lab.mend("east", "west")
    assert len(struck) == 49 and unlit(lab) == set(struck) and sonic_says(lab) == (False, "")


@pytest.mark.parametrize(
    ("lie", "said"), [("no-status", (True, "")), ("empty", (False, "")), ("dark", (True, "failed"))]
)
def test_a_lie_lasts_for_its_readings_or_until_it_is_mended(lab, lie, said):
    run_json(f"emulate lab.yaml --falsify east/x12 --lie {lie} --reads 2")
    assert [sonic_says(lab) for _ in range(3)] == [said, said, (True, "enabled")]
    lab.falsify("east", lie=lie, reads=1)
    power = POLATIS.replace("cross-connects", "opm-power")
    is_lit = ["ingress" in get(lab, POLATIS) and "-2.50" in get(lab, power) for _ in range(2)]
    assert is_lit == [False, True]
    run_json(f"emulate lab.yaml --falsify east --lie {lie} --mend east")
    assert [sonic_says(lab) for _ in range(5)] == [said] * 5 and not unlit(lab)
    lab.mend("east/x12")
    assert sonic_says(lab) == (True, "enabled")


def test_mending_lights_a_circuit_that_never_tuned():
    with tpuplan.emulate(write_fleet(pod()), never_tunes=["east/c1/x12+"]) as lab:
        lab.devices["east", "x12"].add({"k": (1, 2)})
        assert sonic_says(lab) == (True, "disabled")
        lab.mend("east/x12")
        assert sonic_says(lab) == (True, "enabled")


@pytest.mark.parametrize(
    ("flags", "problem", "code"),
    [
        ("--fail north", "unknown-pod", 1),
        ("--fail east/c1", "unknown-part", 1),
        ("--fail east/", "unknown-part", 1),
        ("--reads 2", "usage", 2),
        ("--port 0", "usage", 2),
    ],
)
def test_a_faulty_order_stages_nothing(lab, flags, problem, code):
    assert codes(run_json("emulate lab.yaml --empty west", flags, code=code)) == [problem]
    assert not unlit(lab)


@pytest.mark.parametrize("faulty", [{"lie": "drak"}, {"reads": 0}, {"reads": 1.5}])
def test_python_checks_a_lie_too(lab, faulty):
    with pytest.raises(tpuplan.TpuplanError):
        lab.falsify("east", **faulty)
    assert sonic_says(lab) == (True, "enabled")


def test_only_a_rehearsal_that_leads_to_the_emulator_is_heard(lab):
    control = {"driver": "sonic", "url": lab.url}
    write_fleet(pod(control=control), path="real.yaml")
    write("other.yaml", Path("lab.yaml").read_text().replace("127.0.0.1", "localhost"))
    for fleet in ("fleet.yaml", "real.yaml", "other.yaml"):
        assert codes(run_json("emulate", fleet, "--empty east", code=1)) == ["rehearsal"]
    assert not unlit(lab)


def test_another_program_on_the_port_is_not_written_to(lab):
    methods = []
    lab.obey = lambda method, body: methods.append(method) or Answer(200, {})
    assert codes(run_json("emulate lab.yaml --empty east", code=1)) == ["switch-unreadable"]
    assert methods == ["GET"]


def test_the_manuals_python_example_leaves_what_it_says():
    run("init")
    names = {}
    exec(re.search(r"```python\n(.*?)```", (ROOT / "docs/rehearse.md").read_text(), re.S)[1], names)
    device = names["emulator"].devices["east", "x12"]
    assert (device.is_dead, device.lie, device.false_reads) == (False, "dark", 2)
