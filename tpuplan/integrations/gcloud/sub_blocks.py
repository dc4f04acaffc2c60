"""A reservation's sub-blocks, as the cubes of managed pods."""

import re
from collections import defaultdict
from collections.abc import Mapping

from tpuplan.integrations.gcloud.health import HOLDER, read_health
from tpuplan.integrations.gcloud.saved import SubBlockEntry, read_entries
from tpuplan.integrations.gke.rules import GENERATION, GKE
from tpuplan.model.fleet import Fleet, Pod
from tpuplan.model.observation import Observation, SeenCube, SeenPod
from tpuplan.reading.text_stream import TextStream
from tpuplan.text.bad_value import BadValue
from tpuplan.text.names import fold, natural, parse_name
from tpuplan.text.words import counted, listed, quoted

SubBlockHome = tuple[str, str]  # the names of a pod and of a cube


def observe_sub_blocks(
    stream: TextStream, fleet: Fleet, defaults: SeenPod, by_note: Mapping[str, SubBlockHome]
) -> Observation:
    """`by_note` finds a cube that is named by its hash, for a list that gives only its name."""
    source, form, entries = read_entries(stream)
    _check_end(entries, form)
    reader = _SubBlockReader(fleet, defaults, by_note, entries)
    for entry in entries:
        try:
            reader.take(entry.fields)
        except BadValue as error:
            entry.report(error.code, str(error))
    source.raise_errors()
    reader.seen.read_as = f"gcloud's list of sub-blocks, in {form}"
    return reader.observation()


def _check_end(entries: list[SubBlockEntry], form: str) -> None:
    """YAML and CSV that were cut short still parse, but the last entry lacks its last fields."""
    *others, last = entries
    if others and form != "JSON":
        usual = {"name", "subblock", "status", "zone"}.intersection(*(e.fields for e in others))
        if not usual.issubset(last.fields):
            last.report("syntax", "this last sub-block was cut short; save all of the list again")


class _SubBlockReader:
    def __init__(
        self,
        fleet: Fleet,
        defaults: SeenPod,
        by_note: Mapping[str, SubBlockHome],
        entries: list[SubBlockEntry],
    ) -> None:
        self.fleet, self.defaults = fleet, defaults
        self.seen = Observation(covers_fleet=False, only_listed=True)
        self.readings = defaultdict[str, list[str]](list)
        self.homes = defaultdict[str, list[SubBlockHome]](list)
        for pod in fleet.pods:
            for cube in pod.cubes:
                self.homes[fold(cube.name)].append((pod.name, cube.name))
        self.by_note = by_note
        # A new sub-block joins the pod that has others of its block.
        self.pods_by_block = {
            _block(entry.fields): home[0] for entry in entries if (home := self._home(entry.fields))
        }

    def _home(self, fields: Mapping[str, str]) -> SubBlockHome | None:
        name, digest = fold(fields.get("name", "")), fold(fields.get("subblock", ""))
        homes = self.homes[digest] or self.homes[name]
        if not homes and not digest and name in self.by_note:
            homes = [self.by_note[name]]
        pod = fold(self.defaults.name or _block(fields))
        own = [home for home in homes if fold(home[0]) == pod]
        # A hash is unique, but two blocks may each have a sub-block of one name.
        is_unique = len(homes) == 1 and (self.homes[digest] or not self.defaults.name)
        return own[0] if own else homes[0] if is_unique else None

    def take(self, fields: Mapping[str, str]) -> None:
        kind = fields.get("kind", "compute#reservationSubBlock")
        if fold(kind) != "compute#reservationsubblock" or not fields.keys() & {"name", "subblock"}:
            what = quoted(kind) if "SubBlock" not in kind else "an entry with no name"
            message = f"this is {what}; save all of `gcloud compute reservations sub-blocks list`"
            raise BadValue("bad-type", message)
        label, block = fields.get("name") or fields["subblock"], _block(fields)
        pod_name, name = self._home(fields) or (
            self.defaults.name or self.pods_by_block.get(block) or block,
            fields.get("subblock") or label,
        )
        if not pod_name:
            raise BadValue("missing-key", "nothing names this sub-block's block; pass --pod")
        pod = self._pod(parse_name(pod_name), fields)
        cube = SeenCube(parse_name(name), note=parse_name(label) if label != name else None)
        if pod.cubes.setdefault(fold(name), cube) is not cube:
            raise BadValue("duplicate-name", f"sub-block {quoted(label)} is listed twice; keep one")
        known = self.fleet.pod(pod.name)
        readings = read_health(cube, fields, is_new=not (known and known.cube(name)))
        is_from_cluster = known and (known.cluster or known.slices is not None)
        if is_from_cluster and known and not known.cube(name):  # no Slice could name it
            del pod.cubes[fold(name)]
            self.readings["Left out, as the cluster has no cube of its id"].append(label)
            return
        if cube.held_by and is_from_cluster:
            cube.held_by = None
            readings.append("In use, but not held, as the cluster says which Slices run")
        elif cube.held_by and "held_by" not in cube.kept_keys:
            readings.append(f"Taken as held by `{HOLDER}`, as VMs run there")
        if "subblock" not in fields and not (known and known.cube(name)):
            readings.append("No `physicalTopology`, so not named by the id that GKE uses")
        for reading in readings:
            self.readings[reading].append(label)

    def _pod(self, name: str, fields: Mapping[str, str]) -> SeenPod:
        if fold(name) not in self.seen.pods:
            known = self.fleet.pod(name)
            generation = self.defaults.generation or (known and known.generation.name)
            if not generation:
                self.readings[f"No generation is given, so taken as {GENERATION}"].append(name)
            link = fields.get("selflink", "")
            self.seen.pods[fold(name)] = SeenPod(
                known.name if known else name,
                generation or GENERATION,
                None if known else GKE.name,  # so that the Slices which it lists are left alone
                zone=fields.get("zone", "").rpartition("/")[2] or _in_link(link, "zones"),
                reservation=_in_link(link, "reservations"),
            )
        return self.seen.pods[fold(name)]

    def observation(self) -> Observation:
        for reading, names in sorted(self.readings.items()):
            self.seen.notes.append(f"{reading}: {listed(sorted(names, key=natural), 3)}.")
        for known in self.fleet.pods:
            if unlisted := self._unlisted(known):
                self.seen.notes.append(
                    f"Not listed, so left as before: {counted(len(unlisted), 'cube')} of "
                    f"{known.name} ({listed(unlisted, 3)})."
                )
        return self.seen

    def _unlisted(self, known: Pod) -> list[str]:
        pod = self.seen.pods.get(fold(known.name))
        return [cube.name for cube in known.cubes if pod and fold(cube.name) not in pod.cubes]


def _block(fields: Mapping[str, str]) -> str:
    """Its hash, as in a node's label; or else its name."""
    in_name = re.fullmatch(r"(.+)-sub-?block-[0-9]+", fields.get("name", ""), re.IGNORECASE)
    in_link = _in_link(fields.get("selflink", ""), "reservationBlocks")
    return fields.get("block") or in_link or (in_name[1] if in_name else "")


def _in_link(link: str, collection: str) -> str | None:
    found = re.search(f"/{collection}/([a-z0-9-]+)", link)
    return found[1] if found else None
