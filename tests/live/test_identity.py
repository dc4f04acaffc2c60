"""A device's own mark: distinct, stable, and None wherever it is in doubt."""

from contextlib import closing

import pytest

from tests.model_switch import SWITCHES
from tests.support import pod, write_fleet
from tpuplan.api.emulate import emulate
from tpuplan.integrations.drivers import make_driver
from tpuplan.integrations.emulator.device import Answer
from tpuplan.integrations.restconf import Connections
from tpuplan.model.control import SwitchControl

SERIAL = (
    '<product-information xmlns="http://www.polatis.com/yang/optical-switch">'
    "<serial-number>2311</serial-number></product-information>"
)


def identities(driver, url, pods=("east",), switches=("x00",)):
    control = SwitchControl(driver, urls=())
    urls = [url.format(pod=name, switch=switch) for name in pods for switch in switches]
    with closing(Connections()) as connections:
        return [make_driver(driver, connections.endpoint(control, u), 136).identity() for u in urls]


def shaped(driver, mark):
    if driver == "sonic":
        return {"sonic-device_metadata:mac": mark}
    return {"optical-switch:product-information": {"model-name": "N-1", "serial-number": mark}}


@pytest.mark.parametrize("driver", ["sonic", "polatis"])
def test_each_emulated_switch_has_its_own_mark_in_every_run(driver):
    runs = []
    for _ in range(2):
        with emulate(write_fleet(pod(), pod("west"))) as served:
            runs.append(identities(driver, served.url, ("east", "west"), SWITCHES))
            served.devices["east", "x00"].identity = None
            assert identities(driver, served.url) == [None]
    assert runs[0] == runs[1] and len(set(runs[0]) - {None}) == 96


def test_a_mark_is_read_in_one_call_as_each_maker_gives_it(rig):
    rig.meddle = lambda call, obey: Answer(200, shaped(rig.driver, " 0C:29:EF:AA:01:7B "))
    assert identities(rig.driver, rig.url) == ["0c:29:ef:aa:01:7b"] and len(rig.calls) == 1
    rig.meddle = lambda call, obey: Answer(200, SERIAL)
    assert identities("polatis", rig.url) == ["2311"]


def test_a_failure_or_a_filler_is_no_mark(rig):
    fillers = [
        "",
        " ",
        "N/A",
        "Unknown",
        "00:00:00:00:00:00",
        "FF:FF:FF:FF:FF:FF",
        "1\n2",
        None,
        [],
    ]
    bodies = ["", "{", "[]", "7", "<a>", "<a/>", "[" * 100_000, {}]
    bodies += [shaped(rig.driver, filler) for filler in fillers]
    for answer in [None, Answer(401), Answer(404), Answer(500), *(Answer(200, b) for b in bodies)]:
        rig.meddle = lambda call, obey, answer=answer: answer
        assert identities(rig.driver, rig.url) == [None], answer
