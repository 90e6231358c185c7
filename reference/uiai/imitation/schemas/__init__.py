"""The report's seven schemas."""

from typing import Any

from uiai.imitation.schemas.comparisons import COMPARISONS
from uiai.imitation.schemas.constitution import CONSTITUTION
from uiai.imitation.schemas.family import Schema
from uiai.imitation.schemas.norms import NORMS
from uiai.imitation.schemas.pomdp import POMDP
from uiai.imitation.schemas.safety import SAFETY
from uiai.imitation.schemas.synthesis import SYNTHESIS
from uiai.imitation.schemas.tradeoff import TRADEOFF

_ALL: list[Schema[Any]] = [POMDP, SAFETY, TRADEOFF, COMPARISONS, CONSTITUTION, SYNTHESIS, NORMS]
SCHEMAS = {schema.name: schema for schema in _ALL}
