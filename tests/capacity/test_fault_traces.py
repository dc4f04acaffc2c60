"""A fleet's own faults: read, replayed and fitted."""

import random

import pytest
from scipy import stats

from tests.support import codes, pod, run, run_json, write, write_fleet

DAY = 86400
EVENTS = [
    ("Cluster", "NodeName", "TimeStart", "TimeEnd", "State", "Reason"),
    ("lab", "", "2026-06-01T00:00:00", "Unknown", "", "Cluster Registered TRES"),
    ("lab", "tp-04", "2027-01-01T00:00:00", "2027-01-02T00:00:00", "DRAIN", "memory"),
    ("lab", "tp-04", "2027-01-02T00:00:00", "2027-01-03T00:00:00", "DOWN*", "Not responding"),
    ("lab", "tp-09", "2027-01-04T00:00:00", "2027-01-08T00:00:00", "POWERED_DOWN", ""),
    ("lab", "tp-30", "2027-01-10T00:00:00", "2027-01-11T00:00:00", "DOWN", "memory"),
]
WIDE = [EVENTS[0], ["-" * 24] * 6, *EVENTS[1:]]


def hall():
    hosts = ("tp-[01-16]", "tp-[17-32]")
    write_fleet(
        pod("hall", [{"name": f"k{n}", "port": n, "hosts": h} for n, h in enumerate(hosts, 1)])
    )


def replayed(trace, flags=""):
    free = "--restart-time 0 --checkpoint-time 0 --workers 1"
    return run_json("simulate fleet.yaml --slice-chips 64 --fault-trace", trace, free, flags)


def warnings(*words):
    text = run("goodput fleet.yaml --slice-chips 64 --fault-trace", *words).stderr
    return [code for code in ("few-faults", "bursty-faults", "skipped") if code in text]


@pytest.mark.parametrize(
    ("text", "flags"),
    [
        ("".join("|".join(row) + "\n" for row in EVENTS), ""),
        ("".join(" ".join(cell.rjust(24) for cell in row) + "\n" for row in WIDE), ""),
        ("Host;Down;Up\ntp-04;01.01.2027;03.01.2027\nhall/k2/h14;10.01.2027;11.01.2027\n", ""),
        ("part,start (d),end (d)\ntp-04,0,2\ntp-30,9,\nlogin1,10,10\n", ""),
        (
            "Kit,Broke,Fixed\ntp-04,0,2d\ntp-30,9d,10d\n",
            "--fault-column part=Kit --fault-column start=Broke --fault-column end=Fixed",
        ),
    ],
)
def test_each_form_of_one_record(text, flags):
    hall()
    found = replayed(write("events.txt", text), flags)
    assert (found["days"], found["ocs"]["mean_goodput"]) == (10, pytest.approx(0.85))
    host = found["reliability"]["host"]
    assert (host["faults"], host["mttr_s"], host["mtbf_s"]) == (2, 1.5 * DAY, 317 / 2 * DAY)


def test_a_plans_history():
    hall()
    steps = {
        1: "failed tp-04",
        3: "ok tp-04",
        5: "failed hall/x00",
        7: "ok hall/x00",
        11: "failed tp-30",
    }
    for day, words in steps.items():
        assert run("mark fleet.yaml", words).exit_code == 0
        run(f"allocate fleet.yaml --slice a=4x4x4 --now 2027-01-{day:02}T00:00Z")
    found = replayed("plan")
    assert found["ocs"]["mean_goodput"] == pytest.approx(0.9 - 0.2 / 32)
    assert found["reliability"]["switch"]["availability"] == pytest.approx(1 - 2 / 480)
    assert codes(run_json("goodput --fault-trace plan", code=1)) == ["missing-key"]


def test_the_fit_holds_the_true_rates_and_warns_only_with_cause():
    write_fleet(pod(cubes=20))
    chance = random.Random(1)

    def sheet(starts):
        rows = (
            f"east/c{chance.randint(1, 20)}/h{chance.randint(1, 16)},"
            f"{t:.4f},{t + chance.expovariate(2):.4f}\n"
            for t in starts
        )
        return write("faults.csv", "part,start (d),end (d)\n" + "".join(rows))

    assert warnings(sheet(chance.uniform(0, 300) for _ in range(200))) == []
    fit = run_json(
        "size --jobs",
        write("j.csv", "arrival,duration,chips\n0,1h,64\n"),
        "--max-wait 1d --fleet fleet.yaml --fault-trace faults.csv",
    )["reliability"]["host"]
    (low, high), up = fit["mtbf_interval_s"], fit["mtbf_s"] * fit["faults"]
    assert (
        low < 480 * DAY < high and fit["mttr_interval_s"][0] < DAY / 2 < fit["mttr_interval_s"][1]
    )
    assert stats.poisson.cdf(fit["faults"], up / low) == pytest.approx(0.025)
    assert warnings(sheet(30 * (n // 20) + chance.random() for n in range(200))) == [
        "bursty-faults"
    ]
    assert warnings(sheet([1, 50, 99])) == ["few-faults"]


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("part,start,end\ntp-04,2d,1d\n", "ends before it starts"),
        ("part,start,end\ntp-04,1,2\n", "no unit"),
        ("part,start,end\ntp-04,2027-01-01,2d\n", "make them all dates"),
        ("kit,start,end\ntp-04,1d,2d\n", "--fault-column part=HEADING"),
        ("part,start,end\nother,1d,2d\n", "--trace-servers"),
        ("part,start,end\n", "holds no fault"),
    ],
)
def test_a_record_that_cannot_be_read_says_why(text, said):
    hall()
    found = run_json("goodput fleet.yaml --fault-trace", write("f.csv", text), code=1)
    assert said in found["problems"][0]["message"]
