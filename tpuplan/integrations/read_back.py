"""A saved read-back of one switch, in the form of whichever vendor it is."""

from pathlib import Path

from tpuplan.integrations.polatis import read_back as polatis
from tpuplan.integrations.sonic import read_back as sonic
from tpuplan.model.live_table import LiveTable
from tpuplan.reading.json_file import JsonFile, is_json
from tpuplan.reading.source import Source


def parse_read_back(path: Path, text: str, ports: int, vendor: str | None) -> LiveTable:
    source, start = Source(path, text), text.lstrip()[:1]
    if not start:
        if vendor == "polatis":  # its answer when it has no circuit
            return LiveTable()
        message = "the file is empty; did the command that wrote it fail? For no circuit, write {}"
        raise source.fatal(1, 1, "syntax", message)
    if start == "<":
        table = polatis.read_xml(source, ports)
    elif is_json(text):
        source = file = JsonFile(path, text)
        if sonic.is_sonic(file.data) or file.data == {}:
            table = sonic.read_json(file, ports)
        elif polatis.is_polatis(file.data):
            table = polatis.read_json(file, ports)
        else:
            message = "found neither SONiC's table nor Polatis's; is it the right file?"
            raise source.fatal(1, 1, "unknown-format", message)
    else:
        table = sonic.read_text(source, ports)
    source.raise_errors()
    return table
