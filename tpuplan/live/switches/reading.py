"""What the live switches hold, for the commands that only look."""

from collections.abc import Mapping

from tpuplan.live.session import Session
from tpuplan.live.switches.survey import try_to_read
from tpuplan.live.switches.switch import LiveSwitch
from tpuplan.model.fleet import Pod
from tpuplan.model.problem import refusal
from tpuplan.results.drift import ReadBack


def read_live(pods: Mapping[str, Pod]) -> tuple[ReadBack, dict[str, str]]:
    """The tables, and the files of a read-back folder that holds them. Failed switches are left."""
    if not any(pod.control for pod in pods.values()):
        message = "no pod has `control`, so no switch can be read; add it, or name a LIVE_DIR"
        raise refusal("no-control", message)
    with Session() as session:
        switches = [
            LiveSwitch(session, driver, name, switch)
            for name, pod in pods.items()
            for switch, driver in (session.drivers(pod) if pod.control else {}).items()
            if switch not in pod.switches_down
        ]
        problems = list(filter(None, session.side_by_side(try_to_read, switches)))
    known = [switch for switch in switches if switch.is_known]
    files = {f"{switch}.json": switch.driver.as_text(switch.table) for switch in known}
    return ReadBack({(s.pod, s.name): s.table for s in known}, problems), files
