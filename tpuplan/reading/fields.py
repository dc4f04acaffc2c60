"""The building blocks of the file models: a base class, and the kinds of value."""

from collections.abc import Callable
from enum import StrEnum
from functools import cache
from types import GenericAlias
from typing import Annotated, Any, Self

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    PlainValidator,
    TypeAdapter,
    ValidationError,
    ValidationInfo,
    ValidatorFunctionWrapHandler,
    WithJsonSchema,
    model_validator,
)

from tpuplan.model import limits
from tpuplan.model.generation import GENERATIONS, Generation, parse_generation
from tpuplan.model.shape_names import WrittenShape, parse_shape
from tpuplan.text.bad_value import BadValue
from tpuplan.text.names import parse_keyword, parse_name, parse_slice_name
from tpuplan.text.times import parse_length, parse_moment
from tpuplan.text.units import parse_share
from tpuplan.topology.wiring import Wiring

SALVAGE = object()


class TooManyFaults(Exception):
    pass


class FaultCount:
    """A context that stops validation before its errors alone would fill the memory."""

    def __init__(self) -> None:
        self.faults = 0

    def add(self, count: int) -> None:
        self.faults += count
        if self.faults > 10 * limits.PROBLEMS_A_FILE:
            raise TooManyFaults


class Spec(BaseModel):
    """A mapping in a file. An empty value means the same as no key.

    Validated with the context `SALVAGE`, it never fails: a bad value becomes the field's default,
    or None if there is none. That lets the checks of meaning run on what is left of a faulty file.
    """

    model_config = ConfigDict(
        extra="forbid",
        frozen=True,
        defer_build=True,
        allow_inf_nan=False,
    )

    @model_validator(mode="wrap")
    @classmethod
    def _read(cls, data: Any, handler: ValidatorFunctionWrapHandler, info: ValidationInfo) -> Any:
        if info.context is SALVAGE:
            return cls._salvaged(data if isinstance(data, dict) else {})
        if isinstance(data, dict) and None in data.values():
            keys = {field.alias or name for name, field in cls.model_fields.items()}
            data = {key: item for key, item in data.items() if item is not None or key not in keys}
        try:
            return handler(data)
        except ValidationError as error:
            if isinstance(info.context, FaultCount):
                info.context.add(error.error_count())
            raise

    @classmethod
    def _salvaged(cls, given: dict[str, Any]) -> Self:
        """Field by field here, as a validator round each field would slow every sound file."""
        values = {}
        for name, field in cls.model_fields.items():
            key = field.alias or name
            if (value := given.get(key)) is None and not field.is_required():
                continue
            try:
                (values[key],) = _adapter(cls, name).validate_python([value], context=SALVAGE)
            except ValidationError:
                is_required = field.is_required()
                values[key] = None if is_required else field.get_default(call_default_factory=True)
        return cls.model_construct(**values)


@cache
def _adapter(model: type[Spec], name: str) -> TypeAdapter[Any]:
    """For a list of one value: pydantic refuses a `config` beside a bare model."""
    kind: Any = GenericAlias(list, model.model_fields[name].rebuild_annotation())
    return TypeAdapter(kind, config=ConfigDict(allow_inf_nan=False))


def from_text(parse: Callable[[str], Any]) -> PlainValidator:
    def validate(value: Any) -> Any:
        if not isinstance(value, str):
            raise BadValue("bad-type", f"expected one value, found {describe(value)}")
        return parse(value)

    return PlainValidator(validate)


def describe(value: object) -> str:
    return "a list" if isinstance(value, list) else "a mapping" if value is not None else "nothing"


def keyword(kind: type[StrEnum], noun: str) -> PlainValidator:
    return from_text(lambda text: parse_keyword(kind, noun, text))


def one_of(*words: str) -> WithJsonSchema:
    return WithJsonSchema({"type": "string", "enum": [str(word) for word in words]})


def format_field(kind: str) -> Any:
    return Field(
        description="What this file is, and the version of its format.",
        json_schema_extra={"const": f"tpuplan/{kind}/v1"},
    )


# An editor reads the name 010 as a number, and must not mark it as wrong.
_TEXT = WithJsonSchema({"type": ["string", "number", "boolean"]})
_OR_ONE = BeforeValidator(lambda value: [value] if isinstance(value, str) else value)

Text = Annotated[str, from_text(str), _TEXT]
Name = Annotated[str, from_text(parse_name), _TEXT]
SliceName = Annotated[str, from_text(parse_slice_name), _TEXT]
Names = Annotated[list[Name], Field(min_length=1), _OR_ONE]
Texts = Annotated[list[Text], Field(min_length=1), _OR_ONE]
Port = Annotated[int, Field(ge=1, le=limits.PORTS)]
Priority = Annotated[int, Field(ge=-limits.PRIORITY, le=limits.PRIORITY)]
Coordinate = Annotated[int, Field(ge=0, le=3)]
Origin = Annotated[list[Coordinate], Field(min_length=3, max_length=3)]
Share = Annotated[float, from_text(parse_share), WithJsonSchema({"type": ["number", "string"]})]
Time = Annotated[int, from_text(parse_moment), WithJsonSchema({"type": "string"})]
Length = Annotated[int, from_text(parse_length), WithJsonSchema({"type": "string"})]
Positive = Annotated[float, Field(gt=0, le=1e18)]
ShapeText = Annotated[WrittenShape, from_text(parse_shape), WithJsonSchema({"type": "string"})]
WiringWord = Annotated[Wiring, keyword(Wiring, "wiring"), one_of(*Wiring)]
GenerationName = Annotated[Generation, from_text(parse_generation), one_of(*GENERATIONS)]
