"""The numbers that each type of float can hold."""

from math import inf

import numpy as np

from uiai.inputs.arrays import Array

LARGEST = {"float64": inf, "float32": 3.4e38, "float16": 65504.0, "bfloat16": 3.38e38}


def rounded(array: Array, dtype: str) -> Array:
    """As doubles that this type holds exactly. What is finite stays finite."""
    if dtype == "float64":
        return array
    largest = LARGEST[dtype]
    if not -largest <= array.min(initial=0) <= array.max(initial=0) <= largest:
        array = np.where(np.isinf(array), array, array.clip(-largest, largest))
    if dtype == "bfloat16":  # the upper half of a float32
        bits = array.astype(np.float32).view(np.uint32)
        return ((bits + 0x8000) >> 16 << 16).view(np.float32).astype(np.float64)
    return array.astype(dtype).astype(np.float64)
