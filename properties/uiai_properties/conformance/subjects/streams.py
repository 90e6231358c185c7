"""A `log_weigh` that is fed in pieces, through the methods `start`, `update` and `read`."""

from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise
from random import Random
from typing import Any
from zlib import crc32

from uiai.inputs.arrays import Array
from uiai_properties.conformance.subjects.base import Read

OPERATION = "log_weigh"
METHODS = ("start", "update", "read")


def lacking(target: object) -> list[str]:
    return [name for name in METHODS if not callable(getattr(target, name, None))]


def fed(target: Any, arguments: Sequence[Array], convert: Callable[[Array], Any]) -> Iterator[Read]:
    """What the target reads after each piece."""
    log_prior, logs, gate, attention = arguments
    state, stop, sizes = target.start(convert(log_prior), len(gate)), 0, _sizes(gate, attention)
    for count, size in enumerate(sizes, 1):
        piece, stop = slice(stop, stop + size), stop + size
        state = target.update(state, *(convert(x[..., piece]) for x in (logs, gate, attention)))
        yield Read(stop, target.read(state), _described(sizes[:count]))


def _sizes(gate: Array, attention: Array) -> list[int]:
    """They follow from the masks, so a request that is sent again is cut in the same way.

    A length has only a few sets of sizes, since a compiler compiles for each size.
    """
    length, rng = gate.shape[1], Random(crc32(gate.tobytes() + attention.tobytes()))
    way = rng.randrange(8)
    if way == 0 and length <= 256:
        return [1] * length + [0]
    cutter = Random(f"{length} {way % 2}")
    cuts = [cutter.randint(0, length), round(length ** cutter.random()), 1]
    ends = sorted(min(cut, length) for cut in (0, *cuts, length))
    sizes = [0, *(stop - start for start, stop in pairwise(ends))] if way != 1 else [0, length]
    return rng.sample(sizes, len(sizes))


def _described(sizes: list[int]) -> str:
    if len(sizes) > 8:
        return f"read after {len(sizes)} pieces, of {sum(sizes)} positions in all"
    return f"read after pieces of these lengths: {', '.join(map(str, sizes))}"
