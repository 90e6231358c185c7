"""The known kinds of fault."""

from uiai.errors import Registry
from uiai_properties.conformance.faults.arithmetic import ARITHMETIC
from uiai_properties.conformance.faults.beliefs import BELIEFS
from uiai_properties.conformance.faults.masks import MASKS
from uiai_properties.conformance.faults.setups import SETUPS

FAULTS = Registry("fault", *MASKS, *BELIEFS, *SETUPS, *ARITHMETIC, key="id")
