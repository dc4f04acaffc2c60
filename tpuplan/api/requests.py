"""A request from words, as a file or the command line gives them."""

from collections.abc import Iterable

from tpuplan.model import limits
from tpuplan.model.generation import parse_generation
from tpuplan.model.problem import refusing
from tpuplan.model.request import Request, check_min_count, generation_of, spelling_of, wiring_of
from tpuplan.model.shape_names import parse_shape
from tpuplan.text.bad_value import BadValue
from tpuplan.text.names import parse_keyword, parse_name
from tpuplan.text.times import as_duration, parse_length
from tpuplan.topology.wiring import Wiring


def _check_range(name: str, value: int, least: int, most: int) -> None:
    if not least <= value <= most:
        raise BadValue("limit", f"the {name} is out of range; give {least:,} to {most:,}")


def make_request(
    name: str,
    shape: str,
    *,
    wiring: str | None = None,
    priority: int = 0,
    resilient: bool = True,
    count: int = 1,
    generation: str | None = None,
    pods: Iterable[str] = (),
    min_count: int | None = None,
    zone: str | None = None,
    reservation: str | None = None,
    owner: str | None = None,
    protected: bool | None = None,
    duration: str | float | None = None,
    hold: bool = True,
) -> Request:
    """A checked request, from the same words as an entry of a requests file."""
    with refusing():
        written = parse_shape(shape)
        _check_range("count", count, 1, limits.GANG)
        _check_range("priority", priority, -limits.PRIORITY, limits.PRIORITY)
        check_min_count(count, min_count)
        return Request(
            parse_name(name),
            written.shape,
            wiring_of(written, parse_keyword(Wiring, "wiring", wiring) if wiring else None),
            priority,
            resilient,
            count,
            generation_of(written, parse_generation(generation).name if generation else None),
            tuple(sorted(map(parse_name, [pods] if isinstance(pods, str) else pods))),
            written_as=spelling_of(written),
            min_count=min_count,
            zone=None if zone is None else parse_name(zone),
            reservation=(reservation or "").strip() or None,
            owner=(owner or "").strip() or None,
            protected=bool(protected),
            lifts_protection=protected is False,
            duration=None if duration is None else parse_length(as_duration(duration)),
            hold=hold,
        )
