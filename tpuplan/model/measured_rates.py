"""The all-to-all rate to expect of real hardware, as a share of the ideal."""

from statistics import fmean
from typing import NamedTuple

# For a 4x4x4, a twisted 4x4x8 and a twisted 4x8x8 of v4: the GB/s a chip that Zu et al. (NSDI 2024)
# are reported to have measured, and the ideal that `analyze` gives.
MEASURED = (75.9, 98.4375), (62.1, 86.5909), (54.3, 69.2935)
_SHARES = [measured / ideal for measured, ideal in MEASURED]

CALIBRATION = (
    f"The expected all-to-all rate is calibrated on three published runs of v4, of 64 to 256 "
    f"chips: {min(_SHARES):.0%} to {max(_SHARES):.0%} of ideal. Others may fall outside that."
)


class ExpectedRate(NamedTuple):
    gb_per_s_per_chip: float
    low: float
    high: float


def expected_rate(ideal: float) -> ExpectedRate:
    return ExpectedRate(*(ideal * share for share in (fmean(_SHARES), min(_SHARES), max(_SHARES))))
