"""The kinds of switch that a pod's `control` may name. Each is loaded only when it is used."""

from importlib import import_module
from typing import TYPE_CHECKING

from tpuplan.integrations.driver import Driver

if TYPE_CHECKING:
    from tpuplan.integrations.restconf import Endpoint

DRIVERS = {"sonic": "SonicDriver", "polatis": "PolatisDriver"}


def make_driver(name: str, endpoint: "Endpoint", ports: int) -> Driver:
    module = import_module(f"tpuplan.integrations.{name}.driver")
    driver: Driver = getattr(module, DRIVERS[name])(endpoint, ports)
    return driver
