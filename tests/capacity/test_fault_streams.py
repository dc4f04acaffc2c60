"""Random faults, against the distributions that they claim."""

from collections import Counter
from itertools import pairwise

import pytest
from scipy import stats

from tests.support import fleet, pod, run, run_json, write, write_fleet
from tpuplan.capacity.simulation.faults import faults
from tpuplan.capacity.simulation.spells import Spells
from tpuplan.capacity.simulation.summary import estimate
from tpuplan.model.reliability import Lifetime, Reliability
from tpuplan.model.scenario import FaultPattern, Mix, Scenario


def host_faults(mttr, cubes=3, **pattern):
    lifetimes = {"host": Lifetime(100, mttr)}
    case = Scenario(
        fleet(pod(cubes=cubes)),
        Mix(1, 1),
        2000 / 86400,
        Reliability(lifetimes),
        pattern=FaultPattern(**pattern),
    )
    return list(faults(case, "seed"))


def test_neither_the_repair_time_nor_other_cubes_move_a_fault():
    quick, slow = (
        {(f.part, f.start): (f.end - f.start) / mttr for f in host_faults(mttr, cubes) if f.start}
        for mttr, cubes in ((1e-3, 5), (9, 3))
    )
    assert len(slow) > 800 and slow == pytest.approx({key: quick[key] for key in slow}, abs=1e-6)


@pytest.mark.parametrize(("life", "repair"), [(1, 1), (0.6, 2.5), (3, 0.5)])
def test_weibull_times_keep_their_means_and_start_in_the_steady_state(life, repair):
    spells = Spells(Lifetime(7, 3), FaultPattern(life, repair), has_offenders=False)
    outages = list(spells.outages("one", 20_000))
    lives = [start - end for (_, end), (start, _) in pairwise(outages)]
    repairs = [end - start for start, end in outages[1:]]
    for times, shape, mean in ((lives, life, 7), (repairs, repair, 3)):
        law = stats.weibull_min(shape, scale=mean / stats.weibull_min(shape).mean())
        assert stats.kstest(times, law.cdf).pvalue > 0.001
    parts = [list(spells.outages(str(part), 4)) for part in range(3000)]
    for moment in (0, 1, 3.9):
        down = sum(start <= moment < end for part in parts for start, end in part)
        assert down / 3000 == pytest.approx(0.3, abs=0.03)


def test_repeat_offenders_take_their_share_of_the_same_faults():
    found = host_faults(0, 40, offender_share=0.25, offender_factor=9)
    counts = Counter(fault.part for fault in found).values()
    often = [count for count in counts if count > 25]  # they expect 60 each, and the others 6.7
    assert len(found) == pytest.approx(640 * 20, rel=0.12)
    assert len(often) == pytest.approx(160, abs=30)
    assert sum(often) / len(often) == pytest.approx(60, rel=0.04)


def test_the_options_reach_the_faults():
    write_fleet(pod(cubes=2))
    base = "simulate fleet.yaml --slice-chips 64 --days 30 --runs 1 --workers 1"
    extras = "", "--weibull-lives 0.7", "--weibull-repairs 2", "--repeat-offenders 20%"
    found = [run_json(base, "--host-mtbf 20d --host-mttr 1d", extra) for extra in extras]
    assert len({one["ocs"]["mean_goodput"] for one in found}) == 4
    for extra in (*extras[1:], "--host-mttr 1d"):
        assert run(base, "--no-faults", extra).exit_code == 2


def test_the_interval_is_students():
    # 12.706 and 2.776 are the tabled quantiles for 1 and 4 degrees of freedom.
    assert estimate([1, 3]).margin == pytest.approx(12.706, abs=1e-3)
    assert estimate([1, 2, 3, 4, 5]).margin == pytest.approx(2.776 * 0.5**0.5, abs=1e-3)


def test_a_few_samples_claim_nothing():
    write_fleet(pod(cubes=1))
    line = "simulate fleet.yaml --slice-chips 64 --days 5 --runs 2 --workers 1 --host-mttr 3d"
    low, high = run_json(line, "--host-mtbf 60d")["ocs"]["interval"]
    assert (low, high) == (0, 1)
    for mtbf, words in (("60d", "Too few runs"), ("9999y", "all agree")):
        text = run(line, "--host-mtbf", mtbf).stdout
        assert words in text and "95%" not in text and "Too few jobs" in text
    times = write("times.txt", "1\n2\n" * 5)
    text = " ".join(run("stragglers --workers 50 --trials 100 --times", times).stdout.split())
    assert "wait 1.33 - 0.0%" in text and "about 5,000 measured times" in text
