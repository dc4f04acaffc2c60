"""How much new trouble is more likely a fault in the monitoring than in the hardware."""

WINDOW_SECONDS = 600


def is_too_much_for_pod(
    *, troubled: int, cubes: int, chips_stopped: int, chips_running: int
) -> bool:
    """`troubled` counts the cubes under running slices that have had new trouble in the window."""
    return troubled > 4 and (4 * troubled > cubes or 2 * chips_stopped > chips_running)


def is_too_much_for_fleet(*, troubled: int, cubes: int) -> bool:
    return troubled > 16 and 20 * troubled > cubes
