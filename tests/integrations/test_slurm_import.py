import subprocess
import sys

import pytest

from tests.inventories import answers_or_refuses, health, named_fleet, refused, said, take
from tests.support import pod, read, write_fleet

# Nodes, their count, the short and long state, and the reason.
ROWS = [
    ("n1-07,n2-12", 2, "down*", "down*", "bad DIMM, idle"),
    ("n3-[03-04,11]", 3, "drain", "drained", "fan"),
    ("n1-[01-06,08-16],n2-[01-11,13-16],login", 31, "idle~", "idle~", "none"),
    ("n3-[01-02,05-10,12-16]", 13, "alloc", "allocated+", "none"),
]
DATE = "Tue Mar  3 09:15:00 2026\n"
FORMS = {
    "plain": ("PARTITION AVAIL  TIMELIMIT  NODES  STATE NODELIST", "maint* down 1:00 {1} {2} {0}"),
    "long": (
        DATE + "PARTITION AVAIL TIMELIMIT JOB_SIZE ROOT OVERSUBS GROUPS NODES STATE NODELIST",
        "tpu up infinite 1-infinite no NO all {1} {3} {0}",
    ),
    "nodes": ("NODELIST   NODES PARTITION STATE ", "{0} {1} maint {2} "),
    "long nodes": (
        DATE + "NODELIST NODES PARTITION STATE CPUS S:C:T MEMORY TMP_DISK WEIGHT AVAIL_FE REASON",
        "{0} {1} tpu* {3} 4 4:1:1 1 0 1 (null) {4}",
    ),
    "bars": ("NODELIST|STATE|REASON", "{0}|{2}|{4}"),
    "commas": ("NODELIST,STATE", "{0},{3}"),
    "columns": (f"{'STATE':10}{'NODELIST':50}", "{2:10}{0:50}"),
}
REASONS = "REASON               USER      TIMESTAMP           NODELIST\n"
WHEN = "root      2026-03-01T10:00:00"
EXPECTED = {"c1/h7", "c2/h12"}, {"c3": "cordoned"}


def listing(form, header=True):
    head, row = FORMS[form]
    return (head + "\n") * header + "".join(row.format(*cells) + "\n" for cells in ROWS)


@pytest.fixture(autouse=True)
def fleet(scratch_folder):
    return named_fleet()


@pytest.mark.parametrize("header", [True, False])
@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_health(form, header):
    result = take("slurm", listing(form, header))
    assert health() == EXPECTED
    assert ("no header" in result["read_as"]) != header
    assert "east/c3 (drain" in said(result)


def test_a_paste_through_standard_input():
    text = f"[me@login ~]$ sinfo\n{listing('plain').upper()}[me@login ~]$ \n".replace("\n", "\r\n")
    command = [sys.executable, "-m", "tpuplan", "import", "slurm", "-", "--out", "fleet.yaml"]
    ran = subprocess.run(command, input=text.encode("utf-16"), capture_output=True, check=True)
    assert health() == EXPECTED and b"does not name: LOGIN" in ran.stderr


def test_each_state_and_the_worst_of_two():
    states = "idle* failing maint* idle+not_responding mix$ inval resv idle# boot^ mixed- comp%"
    rows = "".join(f"n{1 + n // 4}-0{1 + n % 4}.lan {s}\n" for n, s in enumerate(states.split()))
    take("slurm", f"HOSTNAMES STATE\n{rows}n1-01 idle\n")
    assert health() == ({"c1/h1", "c1/h2", "c1/h3", "c1/h4"}, {"c2": "cordoned"})
    take("slurm", "NODELIST STATE\nn[1-2]-[01-16] idle\nn3-[01-16] futr\n")
    assert health() == (set(), {"c3": "installing"})


def test_a_partial_list_mends_only_what_it_lists_and_wrote():
    named_fleet(failed=["host n1-07"])
    take("slurm", listing("plain"))
    result = take("slurm", "NODELIST STATE\nn1-07,n2-01,n3-[03-04] idle\n")
    assert health() == EXPECTED and "left as before: 44 hosts" in said(result)
    assert [f.get("source") for f in read("fleet.yaml")["failures"]] == [None, "slurm"]


def test_reasons_list_only_what_is_out():
    take("slurm", listing("plain"))
    rows = f"bad DIMM, down since {WHEN} n1-07\nNot responding       {WHEN} n1-09\n"
    take("slurm", REASONS + rows.rstrip())  # cut short, for all that we know
    assert health() == ({"c1/h7", "c1/h9", "c2/h12"}, {"c1": "cordoned", "c3": "cordoned"})
    assert "taken to be well: east/c2/h12 and east/c3" in said(take("slurm", rows))
    assert health() == ({"c1/h7", "c1/h9"}, {"c1": "cordoned"})
    take("slurm", f"{DATE}REASON USER TIMESTAMP STATE NODELIST\n#12 idle {WHEN} down n2-02\n")
    assert health() == ({"c2/h2"}, {})
    assert "east/c2/h2" in said(take("slurm", REASONS)) and health() == (set(), {})


def test_a_summary_is_taken_only_where_it_says_which():
    head = "PARTITION AVAIL TIMELIMIT NODES(A/I/O/T) NODELIST\nnone up 1:00 0/0/0/0 \n"
    take("slurm", f"{head}a up 1:00 0/0/16/16 n2-[01-16]\ncpu up 1:00 1/0/1/2 x[1-2]\n")
    assert health() == (set(), {"c2": "cordoned"})
    assert "does not say which" in refused("slurm", f"{head}a up 1:00 9/6/1/16 n2-[01-16]\n")[1]


@pytest.mark.parametrize(
    ("text", "line", "words"),
    [
        ("", 1, "empty"),
        ("NODELIST STATE\n", 1, "lists no node"),
        ("NODELIST STATE\nother[1-2] down\n", 1, "no host of the fleet"),
        ("NODELIST CPUS\nn1-01 4\n", 1, "no STATE"),
        ("NODELIST STATE\nn1-01 dwon\n", 2, "`down`"),
        ("STATE NODELIST\nidle n1-[01-0", 2, "cut short"),
        ("NODES STATE NODELIST\n2 idle n1-01\n", 2, "counts 2 nodes and names 1"),
        ("STATE NODELIST\nidle n[1-999999999]-[1-999999999]\n", 2, "limit of 2,000,000"),
        ("STATE NODELIST\nidle @all\n", 2, "node list"),
        ("slurm_load_partitions: Unable to contact slurm controller\n", 1, "error from"),
    ],
)
def test_refusals(text, line, words):
    take("slurm", listing("plain"))
    found = refused("slurm", text)
    assert found[0] == line and words in found[1]


@pytest.mark.parametrize("text", ["STATE NODELIST\ndown host-no1", "NODELISTSTATE\nhost-no1down\n"])
def test_a_name_cut_short_fails_no_other_host(text):
    write_fleet(pod(cubes=[{"name": "c1", "port": 1, "hosts": "host-no[1-16]"}]))
    assert "may be host-no10 cut short" in refused("slurm", text)[1]


def test_it_answers_or_refuses():
    samples = [listing(form, header) for form in FORMS for header in (True, False)]
    answers_or_refuses("slurm", [*samples, f"{REASONS}fan {WHEN} n1-[01-02]\n"])
