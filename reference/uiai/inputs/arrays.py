"""Arrays of NumPy, PyTorch and JAX, read without importing the last two."""

import sys
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from uiai.errors import InvalidInput

Array: TypeAlias = NDArray[Any]

FLOAT_BITS = {"float64": 53, "float32": 24, "float16": 11, "bfloat16": 8}
"""The bits in the significand of each type of float."""


def dtype_name(dtype: Any) -> str:
    """Such as "float32", from a name or from a dtype of any of the libraries."""
    name = str(getattr(dtype, "__name__", dtype)).removeprefix("torch.")
    return "float64" if name == "float" else name


def float_bits(value: Any) -> int:
    """The bits of an array's floats. Whatever has no such dtype counts as float64."""
    return FLOAT_BITS.get(dtype_name(getattr(value, "dtype", "")), 53)


def as_numpy(tensor: Any) -> Array:
    """A NumPy copy of the numbers, in which floats are doubles. A gradient is ignored."""
    is_float = "float" in dtype_name(getattr(tensor, "dtype", ""))
    try:
        if hasattr(tensor, "detach"):
            tensor = _from_torch(tensor.detach().cpu(), is_float)
        elif hasattr(tensor, "primal"):  # JAX, under a gradient
            tensor = sys.modules["jax"].lax.stop_gradient(tensor)
        return np.array(tensor, np.float64 if is_float else None)
    except (RuntimeError, TypeError, ValueError) as error:
        cause = str(error).partition("\n")[0]
        raise InvalidInput(
            f"cannot read the numbers of this {type(tensor).__name__} ({cause}); "
            "under jit or vmap an array has none yet, so pass it from outside"
        ) from None


def _from_torch(tensor: Any, is_float: bool) -> Array:
    if is_float:  # NumPy cannot read a bfloat16
        tensor = tensor.double()
    try:
        return np.asarray(tensor)
    except RuntimeError:  # under torch.func.grad, only the slower `tolist` can read it
        return np.array(tensor.tolist()).reshape(tensor.shape)


def rounding_of_total(count: int, bits: int) -> float:
    """How far from 1 so many floats may sum, and still stand for a measure.

    Each float is rounded once, after a softmax in at least single precision.
    """
    softmax = (32 + min(count, 8192)) * 2.0 ** -max(bits, FLOAT_BITS["float32"])
    subnormal = count * 2.0**-25 if bits == FLOAT_BITS["float16"] else 0
    return 2.0 ** (1 - bits) + softmax + subnormal
