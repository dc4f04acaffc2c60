"""Addresses such as `east/c3/h5`, resolved against a fleet."""

import re
from itertools import chain

from tpuplan.model.fleet import Cube, Failure, Fibre, Fleet, Part, Pod
from tpuplan.text.bad_value import BadValue
from tpuplan.text.names import fold
from tpuplan.text.words import closest, listed, quoted, suggestion
from tpuplan.topology.cube import CUBE_HOSTS, SWITCHES, WHOLE_CUBE, Side, chip_number, host_mask

EXAMPLES = {
    Part.HOST: "east/c3/h5",
    Part.CHIP: "east/c3/1.2.3",
    Part.CUBE: "east/c3",
    Part.LINK: "east/c3/x12+",
    Part.PORT: "east/x12/N3",
    Part.SWITCH: "east/x12",
    Part.PARTITION: "east/c3/ID",
}
_LAST_PIECE = {
    Part.HOST: re.compile(r"h([0-9]{1,9})"),
    Part.CHIP: re.compile(r"([0-9]{1,9})\.([0-9]{1,9})\.([0-9]{1,9})"),
    Part.LINK: re.compile(r"([a-z][0-9]{2}) ?([+-])"),
    Part.PORT: re.compile(r"([ns])([0-9]{1,9})"),
}


def find_pod(fleet: Fleet, name: str) -> Pod:
    if pod := fleet.pod(name):
        return pod
    mend = suggestion(name, [pod.name for pod in fleet.pods])
    raise BadValue("unknown-pod", f"the fleet has no pod {quoted(name)}; {mend}")


def find_cube(pod: Pod, name: str) -> Cube:
    if cube := pod.cube(name):
        return cube
    names = [cube.name for cube in pod.cubes]
    if len(names) > 10 and re.fullmatch("c[0-9]+", fold(name)):
        mend = f"its cubes run from {names[0]} to {names[-1]}"
    else:
        mend = suggestion(name, names)
    raise BadValue("unknown-part", f"pod {pod.name} has no cube {quoted(name)}; {mend}")


def parse_switch(text: str) -> str:
    if fold(text) not in SWITCHES:
        raise BadValue(
            "unknown-part",
            f"there is no switch {quoted(text)}; write x, y or z and two digits from 0 to 3, "
            "such as x12",
        )
    return fold(text)


def parse_switch_address(text: str) -> tuple[str | None, str]:
    """The pod, if one is given, and the switch."""
    *pods, switch = (piece.strip() for piece in text.split("/"))
    if len(pods) > 1 or "" in pods:
        raise _malformed(Part.SWITCH, text)
    return (pods[0] if pods else None), parse_switch(switch)


def parse_fibre(cube: str, text: str) -> Fibre:
    match = _LAST_PIECE[Part.LINK].fullmatch(fold(text))
    if not match:
        raise BadValue(
            "bad-address", f"{quoted(text)} is not a link; write a switch and a face, such as x12+"
        )
    return Fibre(cube, parse_switch(match[1]), "+" if match[2] == "+" else "-")


def check_port(pod: Pod, port: int) -> int:
    if not 1 <= port <= pod.generation.ports:
        raise BadValue(
            "port-range",
            f"port {port} is beyond the switches of pod {pod.name}; "
            f"use a port from 1 to {pod.generation.ports}",
        )
    return port


def resolve(fleet: Fleet, part: Part, text: str) -> Failure:
    """The failure of the part at an address."""
    pieces = [piece.strip() for piece in text.split("/")]
    if part is Part.HOST and len(pieces) == 1:
        return _named_host(fleet, pieces[0])
    if len(pieces) != EXAMPLES[part].count("/") + 1:
        raise _malformed(part, text)
    pod = find_pod(fleet, pieces[0])
    if part is Part.SWITCH:
        switch = parse_switch(pieces[1])
        return Failure(part, f"{pod.name}/{switch}", pod.name, switch=switch)
    if part is Part.CUBE:
        name = find_cube(pod, pieces[1]).name
        return Failure(part, f"{pod.name}/{name}", pod.name, name, WHOLE_CUBE)
    if part is Part.PARTITION:
        return _partition(pod, find_cube(pod, pieces[1]), pieces[2])
    match = _LAST_PIECE[part].fullmatch(fold(pieces[2]))
    if not match:
        raise _malformed(part, text)
    if part is Part.PORT:
        return _port(pod, parse_switch(pieces[1]), match[1].upper(), int(match[2]))
    cube = find_cube(pod, pieces[1])
    if part is Part.LINK:
        fibre = parse_fibre(cube.name, pieces[2])
        return Failure(part, f"{pod.name}/{fibre}", pod.name, cube.name, fibre=fibre)
    if part is Part.HOST:
        return host_failure(pod, cube, int(match[1]))
    x, y, z = map(int, match.groups())
    if max(x, y, z) > 3:
        raise BadValue("unknown-part", f"a cube has no chip {x}.{y}.{z}; each runs from 0 to 3")
    address = f"{pod.name}/{cube.name}/{x}.{y}.{z}"
    return Failure(part, address, pod.name, cube.name, _placed(cube, 1 << chip_number((x, y, z))))


def resolve_any(fleet: Fleet, text: str) -> Failure:
    """The failure at an address whose form says what it is, or written `switch=east/x12`."""
    label, _, rest = text.partition("=")
    if rest and fold(label) in list(Part):
        return resolve(fleet, Part(fold(label)), _full_host_name(fleet, rest))
    pod = fleet.pod(text.partition("/")[0])
    is_partition = pod and text.count("/") == 2 and pod.partition(text.rpartition("/")[2])
    part = Part.PARTITION if is_partition else _part_by_form(text)
    if part is None:
        forms = ", ".join(f"{example} ({kind})" for kind, example in EXAMPLES.items())
        raise BadValue("bad-address", f"{quoted(text)} is not an address; write one like {forms}")
    failure = resolve(fleet, part, _full_host_name(fleet, text))
    if failure.switch and find_pod(fleet, failure.pod).cube(failure.switch):
        raise BadValue(
            "bad-address",
            f"{failure.address} is both a cube and a switch; "
            f"write cube={failure.address} or switch={failure.address}",
        )
    return failure


def host_failure(pod: Pod, cube: Cube, number: int) -> Failure:
    if not 1 <= number <= CUBE_HOSTS:
        raise BadValue("unknown-part", f"a cube has no host h{number}; hosts run from h1 to h16")
    address = f"{pod.name}/{cube.name}/h{number}"
    return Failure(Part.HOST, address, pod.name, cube.name, _placed(cube, host_mask(number)))


def _placed(cube: Cube, chips: int) -> int:
    """Nothing says which partition has the chips at a position, so they cost the whole cube."""
    return WHOLE_CUBE if cube.partitions else chips


def _partition(pod: Pod, cube: Cube, name: str) -> Failure:
    if not cube.partitions or name not in cube.partitions.masks:
        message = (
            f"cube {pod.name}/{cube.name} has no partition {quoted(name)}; see its `partitions`"
        )
        raise BadValue("unknown-part", message)
    address = f"{pod.name}/{cube.name}/{name}"
    return Failure(Part.PARTITION, address, pod.name, cube.name, cube.partitions.masks[name])


def _full_host_name(fleet: Fleet, text: str) -> str:
    """Only for what is typed. In a file, a short name could come to mean two hosts."""
    if "/" in text or fleet.host(text):
        return text
    alike = fleet.hosts_like(text)
    if len(alike) > 1:
        message = f"{quoted(text)} may be {listed(alike, 4, 'or')}; write the full name"
        raise BadValue("bad-address", message)
    return alike[0] if alike else text


def _part_by_form(text: str) -> Part | None:
    pieces = [fold(piece) for piece in text.split("/")]
    if len(pieces) == 1:
        return Part.HOST
    if len(pieces) == 2:
        return Part.SWITCH if pieces[1] in SWITCHES else Part.CUBE
    forms = _LAST_PIECE.items() if len(pieces) == 3 else ()
    return next((part for part, form in forms if form.fullmatch(pieces[2])), None)


def _malformed(part: Part, text: str) -> BadValue:
    other = _part_by_form(text)
    mend = f"write one like {EXAMPLES[part]}"
    if other not in (None, part, Part.HOST) or (other is Part.HOST and "/" in text):
        mend += f", or list it as `{other}`"
    return BadValue("bad-address", f"{quoted(text)} is not the address of a {part}; {mend}")


def _named_host(fleet: Fleet, name: str) -> Failure:
    if node := fleet.node(name):
        return _partition(*node)
    if found := fleet.host(name):
        return host_failure(*found)
    if pod := fleet.pod(name):
        message = f"{pod.name} is a pod; name one of its parts, as in {pod.name}/x12"
        raise BadValue("unknown-part", message)
    near = closest(name, chain.from_iterable(c.hosts for pod in fleet.pods for c in pod.cubes))
    mend = "name it under its cube's `hosts`, or write an address like east/c3/h5"
    raise BadValue(
        "unknown-part",
        f"no host is named {quoted(name)}; " + (f"did you mean `{near}`?" if near else mend),
    )


def _port(pod: Pod, switch: str, letter: str, port: int) -> Failure:
    side: Side = "+" if letter == "N" else "-"
    fibre = pod.fibre_on(switch, side, check_port(pod, port))
    address = f"{pod.name}/{switch}/{letter}{port}"
    return Failure(Part.PORT, address, pod.name, fibre.cube if fibre else None, fibre=fibre)
