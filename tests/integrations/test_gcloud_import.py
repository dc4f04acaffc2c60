import json

import pytest
import yaml

from tests.inventories import answers_or_refuses, health, refused, said, take
from tests.support import by_name, pod, read, write_fleet

ZONE = "https://www.googleapis.com/compute/v1/projects/p/zones/us-east5-a"


def sub_block(number, hosts=0, optics=0, **keys):
    return {
        "count": 16,
        "healthInfo": {
            "degradedHostCount": hosts,
            "degradedInfraCount": optics,
            "healthStatus": "DEGRADED" if hosts or optics else "HEALTHY",
        },
        "inUseCount": 0,
        "kind": "compute#reservationSubBlock",
        "name": f"r-block-0001-subblock-{number:04}",
        "physicalTopology": {"block": "0b", "subBlock": f"0{number}e1"},
        "selfLink": f"{ZONE}/reservations/r/reservationBlocks/r-block-0001",
        "status": "READY",
        "zone": ZONE,
    } | keys


BLOCK = [
    sub_block(1, inUseCount=3),
    sub_block(2, hosts=2, optics=1),
    sub_block(3, optics=1),
    sub_block(4, status="CREATING"),
    sub_block(5, reservationSubBlockMaintenance={"maintenanceOngoingCount": 1}),
    sub_block(6),
]
STATES = {"02e1": "degraded", "03e1": "degraded", "04e1": "installing", "05e1": "cordoned"}
FORMS = {
    "JSON": json.dumps(BLOCK, indent=2),
    "JSON page": json.dumps({"items": BLOCK}),
    "YAML": yaml.safe_dump_all(BLOCK, explicit_start=True),
    "CSV": "sub_block,block,name,in_use_count,degraded_host_count,"
    "healthInfo.degradedInfraCount,maintenance_ongoing_count,status\n"
    "01e1,0b,s1,3,0,0,,READY\n02e1,0b,s2,0,2,1,,READY\n03e1,0b,s3,0,0,1,,READY\n"
    "04e1,0b,s4,0,0,0,,CREATING\n05e1,0b,s5,0,0,0,1,READY\n06e1,0b,s6,0,0,0,,READY\n",
}


def holders():
    cubes = by_name(read("fleet.yaml")["pods"][0]["cubes"])
    return [name for name, cube in cubes.items() if "held_by" in cube]


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_pod(form):
    result = take("gcloud", FORMS[form])
    assert health() == ({"02e1"}, STATES) and holders() == ["01e1"]
    assert form.split()[0] in result["read_as"] and "taken as tpu7x" in said(result)
    (block,) = read("fleet.yaml")["pods"]
    assert (block["name"], block["managed"], len(block["cubes"])) == ("0b", "gke", 6)
    assert block.get("zone") == (None if form == "CSV" else "us-east5-a")
    assert not take("gcloud", FORMS[form])["changed"]


def test_what_a_list_leaves_out_stays():
    take("gcloud", FORMS["JSON"], "--pod mine")
    names = "".join(f"{entry['name']},16\n" for entry in BLOCK)
    assert not take("gcloud", f"name,count\n{names}")["changed"]
    result = take("gcloud", json.dumps({"resource": sub_block(1)}))
    assert "left as before: 5 cubes of mine" in said(result)
    assert health() == ({"02e1"}, STATES) and holders() == []
    take("gcloud", f"name,health_status\n{BLOCK[1]['name']},DEGRADED\n{BLOCK[2]['name']},HEALTHY\n")
    assert health() == ({"02e1"}, {"02e1": "cordoned", "04e1": "installing", "05e1": "cordoned"})
    take("gcloud", json.dumps([sub_block(n) for n in range(1, 8)]))
    assert health() == (set(), {}) and len(read("fleet.yaml")["pods"]) == 1


def test_a_cluster_knows_its_own_cubes_and_holders_better():
    cubes = [{"name": "01e1"}, {"name": "02e1"}]
    write_fleet(pod("prod", cubes, "tpu7x", managed="gke", slices=[]))
    result = take("gcloud", FORMS["JSON"])
    assert result["cubes"] == 2 and "Left out" in said(result)
    assert health()[0] == {"02e1"} and holders() == []
    assert read("fleet.yaml")["pods"][0]["slices"] == []


@pytest.mark.parametrize(
    ("text", "line", "words"),
    [
        ("[]", 1, "no sub-block"),
        ("Listed 0 items.\n", 1, "lists nothing"),
        (FORMS["JSON"][:300], 14, "cut short"),
        (FORMS["YAML"].rpartition("e1\n")[0], 79, "cut short"),
        (FORMS["CSV"][:-14], 7, "cut short"),
        ("---\nname: a-subblock-1\n---\nname: b\nname: c\n", 5, "first on line 4"),
        (json.dumps([sub_block(1, kind="compute#reservationBlock")]), 1, "reservationBlock`"),
        (json.dumps([sub_block(1, count=18)]), 1, "18 hosts"),
        (json.dumps([sub_block(1), sub_block(1)]), 1, "twice"),
        ("name,count\nodd,16\n", 2, "--pod"),
    ],
    ids=range(10),
)
def test_refusals(text, line, words):
    found = refused("gcloud", text)
    assert found[0] == line and words in found[1]


def test_it_answers_or_refuses():
    take("gcloud", json.dumps(BLOCK[:2]))
    answers_or_refuses("gcloud", list(FORMS.values()))
