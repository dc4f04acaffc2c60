import csv
import io
import random

import pytest

import tpuplan
from tests.inventories import answers_or_refuses, health, named_fleet, refused, said, take

ALL = "Name,Status,Site,Location,Rack,Role,Type,Position (Device Bay),Position (U),Comments"
LEGACY = {"Role": "device_role", "Rack": "rack_name", "Position (U)": "position", "Name": "name"}
NEW = "--generation v4"


def rack(number, name=None, site="east", **statuses):
    """Units fall as names rise, so h1 is nN-16. `statuses` go by the name's number: n3="Failed"."""
    place = {"Site": site, "Rack": name or f"c{number}"}
    hosts = [
        {"Name": f"n{number}-{n:02}", "Role": "Compute", "Type": "X1", "Position (U)": 40.5 - 2 * n}
        | {"Status": statuses.get(f"n{n}", "Active")}
        for n in range(1, 17)
    ]
    others = [
        {"Name": f"a{number}", "Role": "Leaf", "Status": "Failed", "Position (U)": 1},
        {"Name": f"b{number}", "Role": "Jump box", "Status": "Lent", "Position (U)": 2},
        {"Name": "", "Role": "PDU", "Status": "Offline"},
    ]
    return [device | place for device in hosts + others]


def export(devices, columns=ALL, names=None, separator=","):
    text, columns = io.StringIO(), columns.split(",")
    writer = csv.writer(text, delimiter=separator)
    writer.writerow((names or {}).get(column, column) for column in columns)
    shuffled = random.Random(1).sample(devices, len(devices))
    writer.writerows([device.get(column, "") for column in columns] for device in shuffled)
    return text.getvalue()


def cubes():
    return {c.name: c for pod in tpuplan.load_fleet("fleet.yaml").pods for c in pod.cubes}


@pytest.mark.parametrize(
    "style",
    [
        {},
        {"names": LEGACY, "separator": ";"},
        {"columns": "Position (U),Rack,Status,Name,Site"},
        {"columns": "Site,Rack,Role,Status,Position (U)"},
    ],
)
def test_hosts_go_by_rack_unit_and_other_devices_are_passed_over(style):
    devices = rack(1, n3="Failed", n16="offline") + rack(2, n1="Decommissioning")
    result = take("csv", export(devices + rack(3, n2="Staged"), **style), NEW)
    assert health() == ({"c1/h14", "c1/h1"}, {"c2": "draining", "c3": "installing"})
    assert "NetBox" in result["read_as"] and "Passed over 9 other devices" in said(result)
    assert cubes()["c2"].hosts[:1] == (("n2-16",) if "Name" in style.get("columns", ALL) else ())


def test_names_order_the_hosts_that_have_no_unit():
    devices = rack(1, "R10", n3="Failed") + rack(2, "R9", n3="Failed")
    for device in devices[:16] + devices[21:23]:
        device["Position (U)"] = ""
    assert "R9 on 1 and R10 on 2" in said(take("csv", export(devices), NEW))
    assert health()[0] == {"R10/h3", "R9/h14"}


@pytest.mark.parametrize("columns", [ALL, "Status,Name"])
def test_the_fleets_names_win_and_a_partial_export_mends_no_other(columns):
    named_fleet()
    devices = rack(1, "R1", "Oslo", n3="Failed", n9="Failed", n4="Decommissioning")
    take("csv", export(devices + rack(2, n5="Offline"), columns))
    assert health() == ({"c1/h3", "c1/h9", "c2/h5"}, {"c1": "draining"})
    assert "left as before" in said(take("csv", export(rack(1)[:4], columns)))
    assert health() == ({"c1/h9", "c2/h5"}, {"c1": "draining"})
    assert not take("csv", export(rack(1), "Name,Rack,Role"))["changed"]
    take("csv", export(rack(1), columns))
    assert health() == ({"c2/h5"}, {})


def test_a_replaced_host_takes_the_free_position():
    named_fleet()
    devices = rack(1, n3="Failed")
    devices[2]["Name"] = "spare-7"
    assert "n1-03 to spare-7" in said(take("csv", export(devices)))
    assert health()[0] == {"c1/h3"}


def test_no_cube_is_made_up():
    named_fleet(1)
    others = rack(2)[1:16] + rack(3, "R3") + rack(4, "c1", "west", n1="Failed")
    notes = said(take("csv", export(rack(1) + others)))
    assert list(cubes()) == ["c1"] and health() == (set(), {})
    assert all(part in notes for part in ("rack c2 (15)", "its port: R3", "--generation: west"))


def test_role_and_column_settle_what_cannot_be_told():
    storage = [d | {"Role": "TPU cache", "Type": "S"} for d in rack(2, "c1")[:16]]
    devices = rack(1, n3="Failed") + storage
    take("csv", export(devices, names={"Name": "Nom"}), f"{NEW} --role compute --column host=Nom")
    assert health()[0] == {"c1/h14"} and cubes()["c1"].hosts[0] == "n1-16"


def test_refusals():
    assert "--generation" in refused("csv", export(rack(1)))[1]
    assert "`Failed`" in refused("csv", export(rack(1, n2="Faild")), NEW)[1]
    assert "over 240" in refused("csv", export(rack(1, "9" * 5000)), NEW)[1]
    assert "no status" in refused("csv", export(rack(1, n2="")), NEW)[1]
    assert "--column cube=" in refused("csv", export(rack(1), "Name,Status,Site"), NEW)[1]
    twins = rack(1) + [device | {"Location": "B"} for device in rack(2, "c1")]
    assert "pod=Location" in refused("csv", export(twins), NEW)[1]
    named_fleet()
    assert "no device" in refused("csv", export([]))[1]


def test_a_sheet_of_racks_with_a_name_column_is_still_ours():
    named_fleet()
    result = take("csv", "Name,Site,Type,Rack,Status\nAda,x,y,c1,Active\nBo,x,y,c2,Failed\n")
    assert "NetBox" not in result["read_as"] and health()[0] == {"c2"}


def test_it_answers_or_refuses():
    named_fleet(1)
    devices = rack(1, n3="Failed") + rack(2, n1="Planned")
    answers_or_refuses("csv", [export(devices), export(devices, "Name,Status,Rack")])
