"""The structure of an instance file. What its names refer to is checked in `reading`."""

from fractions import Fraction
from typing import Annotated, Any, Literal

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Discriminator,
    Field,
    PlainValidator,
    Tag,
    WithJsonSchema,
    WrapValidator,
)

from uiai.errors import LimitExceeded, quoted
from uiai.numbers.rational import probability, rational


class Unquoted(str):
    """A number with a point or an exponent, kept as it was typed."""

    def __repr__(self) -> str:
        return str(self)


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


def _or_inf(value: object, whole: Any) -> object:
    return value if value == "inf" else whole(value)


def _shape(value: object) -> str:
    return (
        "<table>" if isinstance(value, dict) else "<list>" if isinstance(value, list) else "<one>"
    )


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


class ProgramsTable(Table):
    """Every program within these budgets is a hypothesis, and `world` may be the text of one."""

    bits: Whole = Field(description="The longest code that is listed.")
    steps: Whole = Field(description="The most passes that a program may take for a symbol.")


class RuleTable(Table):
    max_length: Whole = 1
    end: Name | None = Field(
        default=None, description="A symbol that ends the token, and is part of it."
    )
    stop: Chance = Field(
        default=Fraction(0), description="The chance of ending after any other symbol."
    )


class CoinTable(Table):
    default: Chance
    by_prompt: dict[Name, Chance] | None = None
    by_action: dict[Name, Chance] | None = Field(
        default=None, description="Peeks at the world's token."
    )


class GateTable(Table):
    rho: Annotated[
        Annotated[Chance, Tag("<one>")]
        | Annotated[list[Chance], Tag("<list>")]
        | Annotated[CoinTable, Tag("<table>")],
        Discriminator(_shape),
    ] = Field(description="The chance that the agent gets a slot.")
    prompt: RuleTable = Field(default_factory=RuleTable)
    action: RuleTable = Field(default_factory=RuleTable)
    shown: Whole | None = Field(
        default=None, description="The world writes only so much of its token."
    )
    score_opening: bool = False


class InstanceTable(Table):
    """An instance of the standard setup."""

    model_config = ConfigDict(title="uiai instance")

    format: Annotated[Literal[1], BeforeValidator(_number(_whole))]
    alphabet: list[Name]
    world: Annotated[
        Annotated[Name, Tag("<one>")] | Annotated[GeneratorTable, Tag("<table>")],
        Discriminator(lambda value: "<table>" if isinstance(value, dict) else "<one>"),
    ] = Field(description="A hypothesis's name, or a generator from outside the class.")
    slots: Annotated[Whole, WrapValidator(_or_inf, int | Literal["inf"])]
    epsilon: Rational = Fraction(1, 4)
    agent: str = "intervention"
    waive: list[str] = Field(
        default=[], description="Premises whose absence does not excuse a claim."
    )
    conjectures: list[str] = Field(default=[], description="Further statements to judge.")
    gate: GateTable
    programs: ProgramsTable | None = None
    hypotheses: list[HypothesisTable] = []


def json_schema() -> dict[str, Any]:
    schema = InstanceTable.model_json_schema()
    return {"$schema": "https://json-schema.org/draft/2020-12/schema", **schema}
