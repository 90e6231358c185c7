"""The structure of an instance file. What its names refer to is checked in `reading`."""

from fractions import Fraction
from typing import Annotated, Any

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    PlainValidator,
    WithJsonSchema,
)

from uiai.errors import LimitExceeded, quoted
from uiai.model.inputs import Unquoted as Unquoted
from uiai.numbers.rational import probability, rational


def _symbol(value: object) -> object:
    if isinstance(value, Unquoted):
        raise ValueError(f"{quoted(value)} is a number; put it in quotes if it is a name")
    return str(value) if type(value) is int else value


def _whole(value: object) -> object:
    """8, "8", 8.0 and 8e0 are all eight."""
    if isinstance(value, str) and (number := rational(value)).denominator == 1:
        return number.numerator
    return value


def _number(read: Any) -> Any:
    def validate(value: Any) -> Fraction:
        try:
            number: Fraction = read(value)
        except LimitExceeded as error:  # pydantic gives a place to ValueErrors alone
            raise ValueError(error) from error
        return number

    return validate


_NUMBER = WithJsonSchema({"type": ["string", "number"], "examples": ["3/4", 0.75, "1e-3"]})
Rational = Annotated[Fraction, PlainValidator(_number(rational)), _NUMBER]
Chance = Annotated[Fraction, PlainValidator(_number(probability)), _NUMBER]
Whole = Annotated[int, BeforeValidator(_number(_whole))]
Name = Annotated[str, BeforeValidator(_symbol, json_schema_input_type=str | int)]


class Table(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True, defer_build=True)


class StateTable(Table):
    emit: dict[Name, Chance] = Field(description="The next symbol's chances; the rest is for ⊥.")
    next: dict[Name, Name] = Field(
        default={}, description="The state after a symbol; by default, this."
    )
    demanded: dict[Name, Chance] | None = Field(
        default=None, description="`emit` in an agent's slot."
    )


class GeneratorTable(Table):
    """`emit`, for a generator with no memory; `start` and `states`; or `program` and `steps`."""

    emit: dict[Name, Chance] | None = None
    demanded: dict[Name, Chance] | None = None
    start: Name | None = None
    states: dict[Name, StateTable] | None = None
    program: Name | None = None
    steps: Whole | None = None


class HypothesisTable(GeneratorTable):
    name: Name
    weight: Rational


class RuleTable(Table):
    max_length: Whole = 1
    end: Name | None = Field(
        default=None, description="A symbol that ends the token, and is part of it."
    )
    stop: Chance = Field(
        default=Fraction(0), description="The chance of ending after any other symbol."
    )
