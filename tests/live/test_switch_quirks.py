"""What real servers do that the emulator does not: 404 for an empty table, and missing calls."""

import pytest

from tests.live.rig import IMPATIENT, Rig, on, ready, said
from tests.support import codes, run_json
from tpuplan.integrations.emulator.device import Answer
from tpuplan.integrations.polatis.ports import CONFIG, POWER


class Quirky(Rig):
    """`quirk` gets the method, the path and a function that gives the usual answer."""

    def answer(self, key, method, path, body, accept):
        return self.quirk(method, path, lambda: Rig.answer(self, key, method, path, body, accept))

    def quirk(self, method, path, usual):
        return usual()


@pytest.fixture
def polatis():
    with Quirky("polatis") as rig:
        rig.fleet()
        yield rig


@pytest.mark.parametrize("driver", ["sonic", "polatis"])
@pytest.mark.parametrize(
    ("parent", "works"),
    [
        (Answer(200, {"ports": []}), True),
        (Answer(404), False),
        (Answer(200, "<html>Sign in</html>"), False),
        (Answer(200, {"OCS_CROSS_CONNECT": {"a": 1}, "cross-connects": {"a": 1}}), False),
    ],
)
def test_a_404_is_an_empty_table_only_if_its_parent_says_so(driver, parent, works):
    def quirk(method, path, usual):
        if path.endswith(("sonic-ocs:sonic-ocs", "/data", "product-information")):
            return parent
        answer = usual()
        return Answer(404) if method == "GET" and not answer.body else answer

    with Quirky(driver) as rig:
        rig.quirk = quirk
        rig.fleet()
        rig.plan(on("a", 1, 2))
        result = rig.apply(code=int(not works))
    assert rig.lit() == (rig.wanted() if works else set())
    assert works or set(codes(result)) == {"switch-unreadable"}


@pytest.mark.parametrize(("refused", "calls"), [("nothing", 2), ("PATCH", 5)])
def test_polatis_merges_where_it_can(polatis, refused, calls):
    polatis.quirk = lambda method, _, usual: Answer(405) if method == refused else usual()
    polatis.run(on("a", 1, 2, 3, 4, 5))
    assert polatis.lit() == polatis.wanted() and len(polatis.writes) == 48 * calls


def test_a_table_that_reads_falsely_empty_gets_no_merge(polatis):
    for switch in ("x00", "z33"):
        polatis.put(switch, 2, 100)
    polatis.falsify("east", lie="empty")
    polatis.plan(on("a", 1, 2, 3))
    polatis.apply(IMPATIENT, code=5)
    assert {("east", switch, 2, 100) for switch in ("x00", "z33")} <= polatis.lit()


def xml(table, leaf, values):
    ports = (f"<port><port-id>{n}</port-id><{leaf}>{v}</{leaf}></port>" for n, v in values.items())
    return Answer(200, f'<{table} xmlns="urn:x">{"".join(ports)}</{table}>')


@pytest.mark.parametrize(
    ("power", "config", "words"),
    [
        (Answer(404), Answer(404), None),
        (xml("opm-power", "power", {137: -3.1, 138: -11}), Answer(404), None),
        (xml("opm-power", "power", {137: -3.1, 138: -47.9}), Answer(404), "below -30 dBm"),
        (Answer(404), xml("port-config", "status", {2: "DISABLED"}), "the disabled port 2"),
        (Answer(500), Answer(404), "nothing of the light"),
    ],
)
def test_light_and_disabled_ports_count_where_they_are_reported(polatis, power, config, words):
    tables = {POWER: power, CONFIG: config}
    polatis.quirk = lambda _, path, usual: tables.get(path.rpartition("/")[2]) or usual()
    polatis.plan(on("a", 1), on("b", 2))
    result = polatis.apply(IMPATIENT, code=5 * bool(words))
    assert ("b" in ready(result)) == (not words) and (words or "") in said(result)
    assert ("a" in ready(result)) == (power.status != 500)
    run_json("drift fleet.yaml", code=int(bool(words)))
