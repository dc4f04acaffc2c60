"""A pod's `control`, checked for meaning."""

from tpuplan.files.fleet.spec import ControlSpec
from tpuplan.files.reading.document import Document, Seen
from tpuplan.files.reading.yaml_tree import KeyPath
from tpuplan.model.address import parse_switch
from tpuplan.model.control import SwitchControl, device_of, switch_url
from tpuplan.model.fleet import Pod
from tpuplan.text.words import listed
from tpuplan.topology.cube import SWITCHES


class ControlReader:
    def __init__(self, document: Document) -> None:
        self.document = document
        self.owners: dict[str, str] = {}
        self.devices = Seen(document, "duplicate-url")

    def read(self, pod: Pod, spec: ControlSpec, path: KeyPath) -> SwitchControl | None:
        document = self.document
        if pod.managed and spec.driver:
            message = f"pod {pod.name} is managed, so its switches are not ours to drive; drop one"
            document.report((*path, "driver"), "conflict", message)
            return None
        urls: dict[str, tuple[str, KeyPath]] = {}
        with document.checking(*path, "url"):
            for switch in SWITCHES if spec.url else ():
                urls[switch] = switch_url(spec.url or "", pod.name, switch), (*path, "url")
        for key, url in spec.urls.items():
            with document.checking(*path, "urls", key):
                switch = parse_switch(key)
                urls[switch] = switch_url(url, pod.name, switch), (*path, "urls", key)
        missing = [switch for switch in SWITCHES if switch not in map(str.lower, spec.urls)]
        if missing and not spec.url and not document.has_fault_in(path):
            message = (
                f"there is no URL for {listed(missing, 3)}; give a `url` with {{switch}} in it"
            )
            document.report((*path, "url"), "missing-key", message)
        self._check_distinct(pod, urls)
        ca = (document.path.parent / spec.ca).absolute() if spec.ca else None
        plain = tuple((switch, urls[switch][0]) for switch in SWITCHES if switch in urls)
        return SwitchControl(str(spec.driver), plain, ca, spec.allow_http)

    def _check_distinct(self, pod: Pod, urls: dict[str, tuple[str, KeyPath]]) -> None:
        reported = set()
        for switch, (url, path) in sorted(urls.items(), key=lambda item: len(item[1][1])):
            name = f"{pod.name}/{switch}"
            cause = f"{name} has the same URL as {self.owners.setdefault(device_of(url), name)}"
            mend = "each switch needs its own: use {pod} and {switch}"
            if path not in reported and not self.devices.is_new(device_of(url), path, cause, mend):
                reported.add(path)
