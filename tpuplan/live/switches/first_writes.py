"""Telling switches apart by the order of the first writes, where they give no mark of their own."""

from collections.abc import Iterator
from contextlib import suppress

from tpuplan.live.switches.binding import one_device
from tpuplan.live.switches.switch import Halt, LiveSwitch
from tpuplan.live.switches.writer import Work, Writer
from tpuplan.model.circuit import Pair
from tpuplan.model.problem import Problem

_MOST_SUSPECTS = 4


def add_one_each(writer: Writer, work: Work) -> None:
    """No two that look alike get the same circuit at once, so a second name sees the first's."""
    waiting = list(work)
    while waiting and not writer.is_halted:
        given: set[tuple[frozenset[Pair], Pair]] = set()
        batch = {}
        for switch in waiting:
            looks = switch.table.pairs
            if pair := next((p for p in sorted(work[switch]) if (looks, p) not in given), None):
                given.add((looks, pair))
                batch[switch] = frozenset([pair])
        writer.on_each(batch, LiveSwitch.read_again)  # before the intent, which would hide it
        writer.add(batch)
        waiting = [switch for switch in waiting if switch not in batch]


def second_names(writer: Writer) -> Iterator[Problem]:
    """Where our new circuits show on another switch, take them out to see whose they were."""
    survey = writer.survey
    before = {name: record.foreign for name, record in survey.records.switches.items()}
    suspects = [
        s for s in survey.known if s.table.pairs - survey.owned[s.name].keys() - before[s.name]
    ]
    # On many switches, it is the first reading that was false, and a job runs on those circuits.
    for suspect in suspects if len(suspects) <= _MOST_SUSPECTS else ():
        for other in survey.known:
            echoes = suspect.table.pairs.difference(survey.owned[suspect.name])
            ours = [pair for pair in echoes if (other.name, pair) in writer.added]
            if ours and suspect.is_known and other.is_known and not writer.session.stop.is_set():
                with suppress(Halt):
                    other.read()
                    taken = writer.take_out(other, ours)
                    suspect.read()
                    if taken and taken.isdisjoint(suspect.table.pairs):
                        yield one_device(*sorted((other, suspect), key=str))
