"""What a Polatis switch holds. With N ports a side, north n is ingress n, and south s is N + s."""

import json
import re
from collections.abc import Iterable
from typing import Any
from xml.etree.ElementTree import ParseError

from defusedxml.ElementTree import fromstring

from tpuplan.model.circuit import Pair
from tpuplan.model.live_table import LiveTable
from tpuplan.reading.json_file import JsonFile
from tpuplan.reading.source import Source
from tpuplan.reading.yaml_tree import KeyPath
from tpuplan.text.bad_value import BadValue

TABLE, PAIR = "optical-switch:cross-connects", "optical-switch:pair"
PATH = f"/api/data/{TABLE}"
PRODUCT, SERIAL = "optical-switch:product-information", "serial-number"
PRODUCT_PATH = f"/api/data/{PRODUCT}"


def entry_of(pair: Pair, ports: int) -> dict[str, int]:
    return {"ingress": pair[0], "egress": ports + pair[1]}


def as_text(pairs: Iterable[Pair], ports: int) -> str:
    return json.dumps({TABLE: {"pair": [entry_of(p, ports) for p in pairs]}}, indent=2) + "\n"


def is_polatis(data: object) -> bool:
    return isinstance(data, dict) and (TABLE in data or PAIR in data)


def read_json(file: JsonFile, ports: int) -> LiveTable:
    table = file.data.get(TABLE, file.data)
    key = PAIR if isinstance(table, dict) and PAIR in table else "pair"
    path: KeyPath = (TABLE, key) if TABLE in file.data else (key,)
    entries = table.get(key, []) if isinstance(table, dict) else None
    entries = [entries] if isinstance(entries, dict) else entries  # a lone pair may come bare
    if not isinstance(entries, list):
        file.report(path, "bad-type", f"{TABLE} must hold a list named `pair`")
        entries = []
    pairs = set()
    for index, entry in enumerate(entries):
        try:
            pairs.add(parse_pair(entry if isinstance(entry, dict) else {}, ports))
        except BadValue as error:
            file.report((*path, index), error.code, str(error))
    return LiveTable.of(pairs)


def read_xml(source: Source, ports: int) -> LiveTable:
    try:
        root = fromstring(source.text.strip(), forbid_dtd=True)
        elements = [(_local(element.tag), element) for element in root.iter()]
        if not any(name in ("cross-connects", "pair") for name, _ in elements):
            raise BadValue("unknown-format", "this XML has no cross-connects; is it an error page?")
        return LiveTable.of(
            {
                parse_pair({_local(end.tag): end.text for end in element}, ports)
                for name, element in elements
                if name == "pair"
            }
        )
    except BadValue as error:
        raise source.fatal(1, 1, error.code, str(error)) from None
    except (ParseError, ValueError) as error:
        line = error.position[0] if isinstance(error, ParseError) else 1
        raise source.fatal(line, 1, "syntax", "this is not plain XML; was it cut short?") from None


def _local(tag: str) -> str:
    return tag.rpartition("}")[2]


def parse_pair(entry: dict[str, Any], ports: int) -> Pair:
    ends = (str(entry.get(key)).strip() for key in ("ingress", "egress"))
    north, south = (int(end) if re.fullmatch("[0-9]{1,9}", end) else 0 for end in ends)
    if not 1 <= north <= ports < south <= 2 * ports:
        raise BadValue(
            "port-range",
            f"a pair needs an ingress from 1 to {ports} and an egress from {ports + 1} to "
            f"{2 * ports}; if the switch has another size, set the pod's `ports`",
        )
    return north, south - ports
