"""The emulator's traps, by plain HTTP, and the copy of the fleet that points at it."""

import json

import httpx
import pytest

from tests.support import codes, pod, read, run_json, write, write_fleet
from tpuplan.api.emulate import emulate

D = "/restconf/data/sonic-ocs:sonic-ocs/OCS_CROSS_CONNECT"
TABLE = "/api/data/optical-switch:cross-connects"
JSON = {"Accept": "application/yang-data+json"}


@pytest.fixture
def http():
    faults = {"dead": ["east/z33"], "never_tunes": ["east/c4/x00-"], "ghosts": ["east/x01"]}
    with emulate(write_fleet(pod()), **faults) as served:
        base = served.url.format(pod="east", switch="")
        with httpx.Client(base_url=base, trust_env=False, verify=False) as client:
            yield client


def entry(key, north, south):
    return {"cross_connect_id": key, "a_side": f"{north}A", "b_side": f"{south}B"}


def add(http, *entries, switch="x00"):
    body = {"sonic-ocs:OCS_CROSS_CONNECT": {"OCS_CROSS_CONNECT_LIST": [entry(*e) for e in entries]}}
    assert http.patch(switch + D, json=body).status_code == 204


def delete(http, key, switch="x00"):
    assert http.delete(f"{switch}{D}/OCS_CROSS_CONNECT_LIST={key}").status_code == 204


def status(http, switch="x00"):
    table = http.get(f"{switch}{D}_TABLE").json().get("sonic-ocs:OCS_CROSS_CONNECT_TABLE", {})
    return dict(row.values() for row in table.get("OCS_CROSS_CONNECT_LIST", ()))


def post(http, *pairs):
    body = {"optical-switch:pair": [{"ingress": a, "egress": b} for a, b in pairs]}
    return http.post(f"x00{TABLE}", json=body).status_code


def test_one_circuit_on_a_busy_port_is_invalid_and_two_take_the_port(http):
    add(http, ("live", 1, 1))
    add(http, ("one", 1, 2))
    assert status(http) == {"live": "enabled", "one": "invalid"}
    add(http, ("two", 2, 1), ("dark", 3, 4))
    assert status(http) == {
        "live": "invalid",
        "one": "invalid",
        "two": "enabled",
        "dark": "disabled",
    }


def test_adding_a_key_that_exists_changes_nothing_until_it_is_deleted(http):
    add(http, ("live", 1, 1))
    add(http, ("k", 1, 2))
    add(http, ("k", 3, 3))
    assert status(http)["k"] == "invalid"
    body = {"sonic-ocs:input": {"delete": ["k", "unknown"], "add": [entry("k", 3, 3)]}}
    output = http.post("x00/restconf/operations/sonic-ocs:bulk-update", json=body).json()
    assert output["sonic-ocs:output"] == {"deleted_count": 1, "added_count": 1, "failed_keys": []}
    assert status(http)["k"] == "enabled"


def test_a_ghost_goes_only_after_it_is_added_and_deleted_again(http):
    add(http, ("k", 1, 1), switch="x01")
    delete(http, "k", "x01")
    delete(http, "k", "x01")
    assert http.get(f"x01{D}").json() == {} and status(http, "x01") == {"k": "enabled"}
    add(http, ("k", 1, 1), switch="x01")
    delete(http, "k", "x01")
    assert status(http, "x01") == {}


def test_polatis_takes_one_pair_a_post_may_answer_xml_or_nothing_and_put_replaces_all(http):
    assert http.get(f"x00{TABLE}", headers=JSON).text == ""
    assert post(http, (1, 137), (2, 138)) == 400
    assert [post(http, pair) for pair in ((3, 143), (3, 143), (3, 7))] == [201, 409, 400]
    assert "<ingress>3</ingress><egress>143</egress>" in http.get(f"x00{TABLE}").text
    table = {"optical-switch:cross-connects": {"pair": [{"ingress": 1, "egress": 137}]}}
    http.put(f"x00{TABLE}", json=table)
    assert http.get(f"x00{TABLE}", headers=JSON).json() == table
    assert [http.delete(f"x00{TABLE}/pair=1").status_code for _ in "12"] == [204, 404]


def test_a_dead_switch_hangs_up_and_a_faulty_call_is_refused(http):
    with pytest.raises(httpx.TransportError):
        http.get(f"z33{D}")
    assert http.get(f"z44{D}").status_code == http.get("x00/other").status_code == 404
    assert http.patch(f"x00{D}", content="{").status_code == 400


@pytest.mark.parametrize("name", ["fleet.yaml", "fleet.json"])
def test_the_copy_keeps_no_way_to_a_real_switch_and_may_be_written_again(name):
    real = {"driver": "polatis", "url": "https://localhost/{pod}/{switch}"}
    exception = {"urls": {"x00": "https://localhost/spare"}, "ca": "ca.pem"}
    data = read(write_fleet(pod(control=real | exception), pod("west")))
    if name.endswith("json"):
        write(name, json.dumps(data))
    for _ in range(2):
        with emulate(name, write_fleet=f"copy-{name}") as served:
            controls = [each["control"] for each in read(f"copy-{name}")["pods"]]
            assert controls == [{"driver": d, "url": served.url} for d in ("polatis", "sonic")]


@pytest.mark.parametrize("copy", ["fleet.yaml", "tunnels.yaml"])
def test_no_other_fleet_is_overwritten(copy):
    write_fleet(pod())
    write("tunnels.yaml", 'pods: [{control: {url: "http://127.0.0.1:8008/{switch}"}}]\n')
    with (
        pytest.raises(Exception, match="this file exists"),
        emulate("fleet.yaml", write_fleet=copy),
    ):
        pass


def test_a_fault_on_a_part_that_the_fleet_lacks_is_refused():
    write_fleet(pod())
    assert codes(run_json("emulate fleet.yaml --never-tunes east/c1", code=1)) == ["bad-address"]
    assert codes(run_json("emulate fleet.yaml --dead west/x00", code=1)) == ["unknown-pod"]
