"""A JSON Schema for each format, generated from the model that reads it."""

import json
from typing import Any

from pydantic.json_schema import GenerateJsonSchema

from tpuplan.files.fleet.spec import FleetSpec
from tpuplan.files.plan.changes_file import ChangesSpec
from tpuplan.files.plan.plan_spec import PlanSpec
from tpuplan.files.plan.switch_file import SwitchSpec
from tpuplan.files.requests.spec import RequestsSpec
from tpuplan.files.routes import RoutesSpec
from tpuplan.files.workload_spec import WorkloadSpec
from tpuplan.reading.fields import Spec

MODELS: dict[str, type[Spec]] = {
    "fleet": FleetSpec,
    "requests": RequestsSpec,
    "plan": PlanSpec,
    "switch": SwitchSpec,
    "changes": ChangesSpec,
    "workload": WorkloadSpec,
    "routes": RoutesSpec,
}


class _Generator(GenerateJsonSchema):
    def field_title_should_be_set(self, schema: Any) -> bool:
        return False

    def default_schema(self, schema: Any) -> dict[str, Any]:
        generated = super().default_schema(schema)
        if generated.get("type") == "array":  # an empty `failures:` is an empty list
            generated["type"] = ["array", "null"]
        return generated


def schema_text(kind: str) -> str:
    schema = MODELS[kind].model_json_schema(schema_generator=_Generator)
    head = {"$schema": _Generator.schema_dialect, "title": f"tpuplan/{kind}/v1"}
    return json.dumps(head | schema | head, indent=2) + "\n"
