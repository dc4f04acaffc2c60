"""A pod's `control`, checked for meaning."""

import re
from dataclasses import replace

from tpuplan.files.fleet.spec import ControlSpec
from tpuplan.integrations.managers import MANAGERS
from tpuplan.model.address import parse_switch
from tpuplan.model.control import ClusterControl, SwitchControl, device_of, switch_url
from tpuplan.model.fleet import Pod
from tpuplan.model.manager import DEFAULT_OWNER
from tpuplan.reading.document import Document, Seen
from tpuplan.reading.yaml_tree import KeyPath
from tpuplan.text.words import listed
from tpuplan.topology.cube import SWITCHES

_LABEL = re.compile(r"[A-Za-z0-9]([-._A-Za-z0-9]{0,61}[A-Za-z0-9])?")
_OF_CLUSTERS = "context", "owner", "workloads"


class ControlReader:
    def __init__(self, document: Document) -> None:
        self.document = document
        self.owners: dict[str, str] = {}
        self.cluster_owners: dict[str, str] = {}
        self.devices = Seen(document, "duplicate-url")

    def with_control(self, pod: Pod, spec: ControlSpec, path: KeyPath) -> Pod:
        is_cluster = spec.driver in MANAGERS
        if not spec.driver:
            return pod
        if is_cluster != bool(pod.managed):
            fault = "is managed, so its switches are not ours to drive; use `driver: gke`"
            fault = f"is not managed; add `managed: {spec.driver}`" if is_cluster else fault
            self.document.report((*path, "driver"), "conflict", f"pod {pod.name} {fault}")
            return pod
        for key in ("url", "urls", "ca", "allow_http") if is_cluster else _OF_CLUSTERS:
            if getattr(spec, key):
                message = f"the driver {spec.driver} takes no `{key}`; drop it"
                self.document.report((*path, key), "conflict", message)
        if is_cluster:
            return replace(pod, cluster=self._cluster(spec, path))
        return replace(pod, control=self._switches(pod, spec, path))

    def _cluster(self, spec: ControlSpec, path: KeyPath) -> ClusterControl:
        control = ClusterControl(spec.context or "?", spec.owner or DEFAULT_OWNER, spec.workloads)
        if not spec.context:
            message = (
                "`context` is missing; name one of your kubeconfig, as none is taken for granted"
            )
            self.document.report((*path, "context"), "missing-key", message)
        elif not _LABEL.fullmatch(control.owner):
            message = "`owner` becomes a label: up to 63 letters, digits, dots and dashes"
            self.document.report((*path, "owner"), "bad-value", message)
        elif self.cluster_owners.setdefault(control.context, control.owner) != control.owner:
            message = f"another pod of the context {control.context} has another `owner`; use one"
            self.document.report((*path, "owner"), "conflict", message)
        return control

    def _switches(self, pod: Pod, spec: ControlSpec, path: KeyPath) -> SwitchControl:
        document = self.document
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
