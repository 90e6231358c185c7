"""How far a number that does not claim to be exact may lie from the truth."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from math import inf
from numbers import Real
from typing import Any

from uiai.errors import InvalidInput, quoted, unknown
from uiai.inputs.arrays import dtype_name


@dataclass(frozen=True)
class Tolerance:
    """`atol` is for underflow alone: each operation adds what a sum or a difference may lose."""

    rtol: float = 1e-9
    atol: float = 1e-290
    bits: int = 53
    """Of the subject's significand. Requests that need more are skipped."""

    def __post_init__(self) -> None:
        for name, value in (("rtol", self.rtol), ("atol", self.atol)):
            if isinstance(value, bool) or not isinstance(value, Real) or not 0 <= value < inf:
                raise InvalidInput(f"{name} must be a finite number from 0 up, not {quoted(value)}")
            object.__setattr__(self, name, float(value))
        if type(self.bits) is not int or not 8 <= self.bits <= 1000:
            raise InvalidInput(f"bits must be an integer from 8 to 1000, not {quoted(self.bits)}")

    @property
    def unit(self) -> float:
        """The relative size of one rounding."""
        return min(2.0**-self.bits, self.rtol)

    @property
    def dtype(self) -> str:
        """The widest type of float that has no more bits."""
        return next(name for name, preset in PRESETS.items() if preset.bits <= self.bits)


FLOAT64 = Tolerance()
FLOAT32 = Tolerance(rtol=1e-4, atol=1e-30, bits=24)
FLOAT16 = Tolerance(rtol=2e-3, atol=2e-7, bits=11)
BFLOAT16 = Tolerance(rtol=1.6e-2, atol=1e-30, bits=8)
PRESETS = {"float64": FLOAT64, "float32": FLOAT32, "float16": FLOAT16, "bfloat16": BFLOAT16}


def as_tolerance(given: Any) -> Tolerance:
    """From a Tolerance, or the name or dtype of a preset."""
    if isinstance(given, Tolerance):
        return given
    if isinstance(given, Real):
        raise InvalidInput(f"tolerance: a bare number is ambiguous; write Tolerance(rtol={given})")
    if (name := dtype_name(given)) not in PRESETS:
        raise InvalidInput(unknown("preset", name, PRESETS))
    return PRESETS[name]


def preset(name: str, rtol: float | None = None, atol: float | None = None) -> Tolerance:
    """A preset with changes. An rtol that admits single precision admits its underflow too."""
    base = as_tolerance(name)
    rtol = base.rtol if rtol is None else rtol
    if atol is None:
        atol = max(base.atol, FLOAT32.atol) if rtol >= FLOAT32.unit else base.atol
    return replace(base, rtol=rtol, atol=atol)


def precision(value: Any) -> Tolerance:
    """The preset for the coarsest type of float in a value."""
    if isinstance(value, Mapping | list | tuple):
        items = value.values() if isinstance(value, Mapping) else value
        return coarsest(*(precision(item) for item in items if type(item) is not float))
    return PRESETS.get(dtype_name(getattr(value, "dtype", "")), FLOAT64)


def coarsest(*tolerances: Tolerance) -> Tolerance:
    return min(tolerances, key=lambda tolerance: tolerance.bits, default=FLOAT64)
