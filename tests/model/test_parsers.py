from contextlib import suppress
from itertools import product

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

import tpuplan
from tests.support import fleet, pod
from tpuplan.files.fleet.host_ranges import expand_hosts
from tpuplan.model.address import resolve_any
from tpuplan.model.shape_names import parse_shape
from tpuplan.text.bad_value import BadValue
from tpuplan.topology.cube import chip_number, chip_point, host_number

SIZE_NAMES = {
    8: "2x2x1", 16: "2x2x2", 32: "2x2x4", 64: "2x4x4", 128: "4x4x4", 256: "4x4x8", 512: "4x8x8",
    1024: "8x8x8", 1536: "8x8x12", 2048: "8x8x16", 4096: "8x16x16", 384: "4x4x12", 8192: "16x16x16",
}  # fmt: skip


@pytest.mark.parametrize(("cores", "shape"), SIZE_NAMES.items())
def test_size_names_count_cores(cores, shape):
    assert str(parse_shape(f"v4-{cores}").shape) == shape


def test_sizes_in_chips_cubes_and_hosts():
    small, large = parse_shape("v5p-8"), parse_shape("v4-2048").shape
    assert (small.shape.chips, small.shape.hosts, small.generation) == (4, 1, "v5p")
    assert (large.cubes, large.hosts) == (16, 256)


@pytest.mark.parametrize(
    "text",
    ["4x4x8", "4X4X8", "4×4×8", "8x4x4", " 4 x 8 x 4 ", "V4-4x4x8", "4x4x8_T", "4x4x8_twisted"],
)
def test_every_spelling_of_a_shape(text):
    written = parse_shape(text)
    assert written.shape == (4, 4, 8)
    assert (written.wiring == "twisted") == ("_" in text)


@pytest.mark.parametrize(
    ("text", "shape"), [("2x4x2", "2x2x4"), ("1x2x2", "2x2x1"), ("2x1x1", "1x2x1")]
)
def test_sub_cube_axes_in_any_order(text, shape):
    assert str(parse_shape(text).shape) == shape


@pytest.mark.parametrize(
    ("shape", "said"),
    [
        ("8x8x8_twisted", "4x4x8, 4x8x8, 8x8x16"),
        ("v5e-16", "no optical circuit switch"),
        ("v6e-2x4", "no optical circuit switch"),
        ("2x8x8", "4x4x8 has the same number"),
        ("0x4x4", "multiple of 4"),
        ("v4-100", "v4-64 or v4-128"),
        ("512", "write 8x8x8"),
        ("4000x4000x4000", "limit"),
    ],
)
def test_an_impossible_shape_says_what_to_write(shape, said):
    with pytest.raises(tpuplan.TpuplanError, match=said):
        tpuplan.make_request("a", shape)


def test_host_numbers_follow_the_published_rule():
    for x, y, z in product(range(4), repeat=3):
        assert host_number((x, y, z)) == 1 + z + 4 * (y // 2) + 8 * (x // 2)
        assert chip_point(chip_number((x, y, z))) == (x, y, z)


def test_host_ranges():
    assert expand_hosts("t-[01-16]") == tuple(f"t-{n:02}" for n in range(1, 17))
    assert expand_hosts("r[1-2]n[1,3-9]")[7:10] == ("r1n9", "r2n1", "r2n3")
    with pytest.raises(BadValue, match="999,999,999,999 hosts"):
        expand_hosts("t[1-999999999999]")


NEAR_MISSES = st.text("0123456789x×v4p-_tT[],./ceasthNS+=") | st.text()


@pytest.mark.parametrize("parse", [parse_shape, expand_hosts])
@given(text=NEAR_MISSES)
@example(text="v4-0")
@example(text="0")
@example(text="٤x٤x٤")
def test_random_text_is_a_value_or_a_refusal(parse, text):
    try:
        assert parse(text)
    except BadValue as error:
        assert error.code and ";" in str(error)


def test_random_addresses_name_a_real_part_or_are_refused():
    east = fleet(pod())

    @given(
        st.lists(
            st.sampled_from(["east", "c1", "x12", "h5", "N3", "1.2.3", "x12+"]) | NEAR_MISSES,
            max_size=4,
        )
    )
    def check(pieces):
        with suppress(BadValue):
            failure = resolve_any(east, "/".join(pieces))
            assert resolve_any(east, failure.address) == failure

    check()
