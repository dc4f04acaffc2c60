"""A value out of range is told its own range, and endless work is refused."""

import pytest

from tests.support import ask, pod, run, write_fleet, write_requests

SIMULATE = "simulate fleet.yaml --published-rates 2d"


@pytest.mark.parametrize(
    ("command", "said"),
    [
        (f"{SIMULATE} --load 2000%", "give above 0%, up to 1000% ["),
        (f"{SIMULATE} --load 80", "Did you mean 80%?"),
        (f"{SIMULATE} --load -5%", "up to 1000% ["),
        (f"{SIMULATE} --weibull-lives 21", "from 0.2 to 20"),
        (f"{SIMULATE} --days 1e308", "from 0.001 to 1e15"),
        ("stragglers --workers 4 --slowdown 1e308", "from 1 to 1e15"),
        ("stragglers --workers 4 --slowdown nan", "from 1 to 1e15"),
        ("size requests.yaml --growth 1e308", "from 0.01 to 1e15"),
        ("size requests.yaml --grid-intensity 475", "Did you mean 0.475?"),
        ("size requests.yaml --grid-intensity 1e9", "0 to 3 kg a kWh ["),
        ("allocate fleet.yaml --slice a=4x4x4 --priority 99999999999", "the priority is out"),
        ("stragglers --workers 100000 --trials 1000000", "give --trials 7,"),
        ("stragglers --workers 1 --trials 1000000 --group-side 100", "over the limit"),
        ("analyze 4x4x4096 --wiring best", "twists times chips"),
        ("analyze 32x32x64 --routed", "up to 9,216 chips"),
        ("analyze 32x32x64 --fail c1/x00+", "limit of 16,384"),
        (f"{SIMULATE} --runs 10000 --days 1e6", "events in all"),
    ],
)
def test_the_refusal_says_how_far_one_may_go(command, said):
    write_fleet(pod())
    write_requests(ask("a", "4x4x4"))
    result = run(command)
    assert result.exit_code == 1 and said in " ".join(result.stderr.split())
