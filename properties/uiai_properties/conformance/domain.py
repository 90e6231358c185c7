"""Which tensors a subject is sent: the domain that its author states, and its type of float."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import partial
from math import inf
from typing import NamedTuple

import numpy as np

from uiai.errors import at
from uiai.inputs import as_flag, as_name, as_whole, build, check_known, set_field
from uiai.inputs.arrays import Array
from uiai.oracle.tensors import AXES
from uiai_properties.conformance.floats import rounded

_PADDINGS = {
    "anywhere": "",
    "ends": "padding between tokens",
    "left": "padding after a token",
    "right": "padding before a token",
    "none": "padding",
}
"""Where a domain may have its padding, and what that leaves out."""


@dataclass(frozen=True, kw_only=True)
class Domain:
    """The tensors that your code is meant for. By default, all that the protocol allows."""

    finite: bool = False
    """Whether every number is finite, also in padding."""
    finite_padding: bool = False
    padding: str = "anywhere"
    magnitude: float | None = None
    """No finite number is larger in size."""
    rows: int | None = None
    hypotheses: int | None = None
    positions: int | None = None
    tokens: int | None = None

    def __post_init__(self) -> None:
        for key in ("finite", "finite_padding"):
            set_field(self, key, as_flag, getattr(self, key))
        with at("padding"):
            check_known("place", [as_name(self.padding)], _PADDINGS)
        least = {"magnitude": 10, "rows": 1, "hypotheses": 2, "positions": 2, "tokens": 2}
        for key in least:
            if (limit := getattr(self, key)) is not None:
                limit = str(limit) if isinstance(limit, float) else limit  # so 1e4 is whole
                set_field(self, key, partial(as_whole, least=least[key]), limit)

    @staticmethod
    def from_words(words: Iterable[str]) -> "Domain":
        """From words such as "finite" and "padding=right"."""
        parts = (word.partition("=") for word in words)
        return build(Domain, {key: value if equals else True for key, equals, value in parts})

    @property
    def left_out(self) -> list[str]:
        """In words, for a report."""
        words = []
        if self.finite:
            words.append("numbers that are not finite")
        elif self.finite_padding:
            words.append("padding that is not finite")
        if _PADDINGS[self.padding]:
            words.append(_PADDINGS[self.padding])
        if self.magnitude:
            words.append(f"numbers over {self.magnitude:,} in size")
        limits = {name: getattr(self, name) for name in AXES.values()}
        return words + [f"more than {limit:,} {name}" for name, limit in limits.items() if limit]

    def holds(self, tensors: Mapping[str, Array], axes: Mapping[str, str]) -> bool:
        """Whether a request with these tensors is inside the domain."""
        for key, array in tensors.items():
            for letter, length in zip(axes[key], array.shape, strict=True):
                if length > (getattr(self, AXES[letter]) or inf):
                    return False
        floats = [array for array in tensors.values() if array.dtype.kind == "f"]
        if self.finite and not all(np.isfinite(array).all() for array in floats):
            return False
        if self.magnitude and any((abs(x[np.isfinite(x)]) > self.magnitude).any() for x in floats):
            return False
        if "attention" not in tensors:
            return True
        attention, logs = tensors["attention"], tensors["log_likelihoods"]
        if self.finite_padding and not (np.isfinite(logs) | attention[:, None]).all():
            return False
        return self.allows_padding(attention)

    def allows_padding(self, attention: Array) -> bool:
        has_begun = np.logical_or.accumulate(attention, axis=1)
        goes_on = np.logical_or.accumulate(attention[:, ::-1], axis=1)[:, ::-1]
        needed = {
            "anywhere": False,
            "ends": has_begun & goes_on,
            "left": has_begun,
            "right": goes_on,
            "none": True,
        }
        return not (needed[self.padding] & ~attention).any()


class Intake(NamedTuple):
    """All that decides which requests are drawn for a subject."""

    domain: Domain = Domain()
    dtype: str = "float64"
    as_text: bool = False
    """Whether requests travel as lines of JSON, which have no NaN and must not be too long."""

    def floats(self, array: Array) -> Array:
        """The nearest numbers that the subject takes."""
        if self.domain.magnitude:
            most = 0.99 * self.domain.magnitude  # rounding may then add a little
            array = np.where(np.isinf(array), array, array.clip(-most, most))
        return rounded(array, self.dtype)
