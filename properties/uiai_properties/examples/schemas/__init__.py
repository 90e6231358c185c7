"""The report's seven schemas."""

from typing import Any

from uiai_properties.examples.schemas.comparisons import COMPARISONS
from uiai_properties.examples.schemas.constitution import CONSTITUTION
from uiai_properties.examples.schemas.family import Schema
from uiai_properties.examples.schemas.norms import NORMS
from uiai_properties.examples.schemas.pomdp import POMDP
from uiai_properties.examples.schemas.safety import SAFETY
from uiai_properties.examples.schemas.synthesis import SYNTHESIS
from uiai_properties.examples.schemas.tradeoff import TRADEOFF

_ALL: list[Schema[Any]] = [POMDP, SAFETY, TRADEOFF, COMPARISONS, CONSTITUTION, SYNTHESIS, NORMS]
SCHEMAS = {schema.name: schema for schema in _ALL}
