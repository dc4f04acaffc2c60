"""In another system's list, a missing or unknown field or word never makes a part free or well."""

import json
from pathlib import Path

import pytest

import tpuplan
from tests.integrations.test_gcloud_import import sub_block
from tests.inventories import health, named_fleet, refused, said, take
from tests.support import pod, write_fleet

NODES = [
    ("n1-01", ["ALLOCATED"], ""),
    ("n1-02", ["IDLE", "DRAIN"], "fan | tray error"),
    ("n2-04", ["DOWN", "NOT_RESPONDING"], "Not responding"),
    ("n3-01", ["MIXED", "CLOUD", "NOT_RESPONDING", "POWERING_UP"], ""),
]
WHEN = "2027-01-04T06:10:00"


def scontrol(end):
    return "".join(
        f"NodeName={name} Arch=x86_64{end}State={'+'.join(state)} ThreadsPerCore=1{end}"
        f"NextState=RESUME{f'{end}Reason={why} [root@{WHEN}]' * bool(why)}{end}Comment=down\n\n"
        for name, state, why in NODES
    )


def bare(mark):
    return "".join(
        mark.join((name, why or "none", WHEN if why else "Unknown", "+".join(state).lower())) + "\n"
        for name, state, why in NODES
    )


FORMS = {
    "scontrol": scontrol("\n   "),
    "scontrol -o": scontrol(" "),
    "bars": bare("|"),
    "spaces": bare(" "),
    "nodes": json.dumps({"nodes": [{"name": n, "state": s, "reason": r} for n, s, r in NODES]}),
    "flags": json.dumps(
        {
            "nodes": [
                {"name": n, "state": s[0].lower(), "state_flags": s[1:], "reason": r}
                for n, s, r in NODES
            ]
        }
    ),
    "groups": json.dumps(
        {
            "sinfo": [
                {"node": {"state": s}, "nodes": {"nodes": [n]}, "reason": {"description": r}}
                for n, s, r in NODES
            ]
        },
        indent=2,
    ),
}


@pytest.mark.parametrize("form", FORMS)
def test_slurms_other_forms_agree(form):
    named_fleet()
    take("slurm", FORMS[form])
    assert health() == ({"c2/h4"}, {"c1": "cordoned"})
    assert "Not responding" in Path("fleet.yaml").read_text()


@pytest.mark.parametrize(
    "text",
    [
        *(f"NODELIST STATE\nn1-[01-16] {word}\n" for word in ("boot^", "BOOT", "CANC_R", "EXT")),
        *(f"NODELIST STATE\nn1-[01-16] {word}\n" for word in ("RESM", "cloud")),
        "NodeName=n1-01 State=IDLE+REBOOT_ISSUED\n",
        json.dumps({"nodes": [{"name": f"n1-{n:02}", "state": "idle"} for n in range(1, 17)]}),
        "NODELIST REASON\nn1-[01-16] none\n",
        "REASON USER TIMESTAMP STATE NODELIST\nReboot root Unknown boot^ n1-[01-02]\n",
        "PARTITION AVAIL TIMELIMIT NODES(A/I/O/T) NODELIST\np up 1:00 0/16/0/16 n1-[01-16]\n",
        "NodeName=n1-01 Arch=x86_64\nNodeName=n1-02 State=IDLE",
        '{"nodes": [{"name": "n1-01", "state_flags": ["CLOUD"]}, {"name": "n1-02"}]}',
    ],
)
def test_a_word_that_hides_a_nodes_state_changes_nothing(text):
    named_fleet()
    take("slurm", text)
    assert health() == (set(), {})
    take("slurm", "n1-01 down\nn1-02 drain\n")
    take("slurm", text)
    assert health() == ({"c1/h1"}, {"c1": "cordoned"})
    take("slurm", "n1-[01-16] powring_dn\n")
    assert health() == (set(), {})


def test_an_unknown_state_cordons_and_mends_nothing():
    named_fleet()
    take("slurm", "n1-01 down\n")
    take("slurm", "NODELIST STATE\nn1-01 ?\nn2-01 unk\n")
    assert health() == ({"c1/h1"}, {"c1": "cordoned", "c2": "cordoned"})
    assert "no Slurm node" in refused("slurm", '{"jobs": [{"id": 1}]}')[1]


def holders():
    return [cube.held_by for cube in tpuplan.load_fleet("fleet.yaml").pods[0].cubes]


def test_hosts_in_use_hold_a_sub_block():
    rows = "r-block-1-subblock-1,HEALTHY,16,16\nr-block-1-subblock-2,HEALTHY,16,0\n"
    take("gcloud", "name,health_status,healthy_host_count,in_use_host_count\n" + rows)
    assert holders() == ["in-use", None] and health() == (set(), {})
    take("gcloud", json.dumps([sub_block(1, inUseCount=0, inUseHostCount=2)]), "--pod other")
    assert tpuplan.load_fleet("fleet.yaml").pod("other").cubes[0].held_by


@pytest.mark.parametrize(
    "gone", ["inUseCount", "count", "status", "healthInfo", "degradedInfraCount"]
)
def test_a_missing_field_of_a_sub_block_lifts_nothing(gone):
    blocks = [
        sub_block(1, inUseCount=3),
        sub_block(2, hosts=2, optics=1),
        sub_block(3, status="CREATING"),
        sub_block(4, status="INVALID"),
        sub_block(5, count=12),
    ]
    take("gcloud", json.dumps(blocks))
    before = health(), holders()
    for block in blocks:
        block["healthInfo"].pop(gone, None)
        block.pop(gone, None)
    take("gcloud", json.dumps(blocks))
    assert (health(), holders()) == before


def test_a_new_cube_of_unknown_use_or_health_takes_no_slice():
    blocks = [sub_block(1, inUseCount=None), sub_block(2, healthInfo=None), sub_block(3)]
    take("gcloud", json.dumps(blocks))
    assert holders() == ["in-use", None, None] and health()[1] == {"02e1": "cordoned"}
    Path("fleet.yaml").unlink()
    rows = "".join(f"tpu-{n},c1,{n},TPU host,east\n" for n in range(1, 17))
    result = take("csv", "Name,Rack,Position (U),Role,Site\n" + rows, "--generation v4")
    assert health()[1] == {"c1": "cordoned"} and "`Status`" in said(result)


@pytest.mark.parametrize("slip", ["west.", "\uff57\uff45\uff53\uff54", "we\u200bst", "'west'"])
def test_a_slip_makes_no_second_pod(slip):
    head = "pod,cube,port,generation\n"
    line, message = refused("csv", f"{head}west,c1,1,v4\n{slip},c2,2,v4\n")
    assert line == 3 and "a second pod beside `west`" in message
    write_fleet(pod("west"))
    assert "a second pod" in refused("csv", f"{head}{slip},c1,1,v4\n")[1]
    assert "a second cube" in refused("csv", f"{head}west,c-1,99,v4\n")[1]
    take("csv", f"{head}p1-1,c1,1,v4\np11,c1,1,v4\n")


@pytest.mark.parametrize(
    "text",
    [
        "n1-01|reserved|down\n",
        "n1-01 planned DIMM swap down*\n",
        "n1-01 maint down\nn1-02 maint idle\n",
        "JobID|State|NodeList\n12|COMPLETING|n1-[01-16]\n",
        "NodeName|TimeStart|TimeEnd|State\nn1-05|2026-01-01T00:00:00|2026-01-02T00:00:00|DOWN\n",
    ],
)
def test_a_list_that_could_mean_something_else_is_refused(text):
    named_fleet()
    assert "save " in refused("slurm", text)[1]
    take("slurm", "n1-01 idle fan down\nn1-02 none idle\n")
    assert health() == ({"c1/h1"}, {})
