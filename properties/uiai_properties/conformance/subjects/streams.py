"""A `log_weigh` that is fed in pieces, through the methods `start`, `update` and `read`."""

from collections.abc import Callable, Iterator, Sequence
from itertools import accumulate, pairwise
from random import Random
from typing import Any
from zlib import crc32

from uiai.inputs.arrays import Array
from uiai_properties.conformance.subjects.base import Read

OPERATION = "log_weigh"
METHODS = ("start", "update", "read")

_ONE_BY_ONE = 2048  # the longest row that may be fed a position at a time
_JUDGED = 14  # the most reads of one stream that are compared with the truth
_SMALL = 5000  # the most numbers in a request that is streamed twice


def lacking(target: object) -> list[str]:
    return [name for name in METHODS if not callable(getattr(target, name, None))]


def fed(target: Any, arguments: Sequence[Array], convert: Callable[[Array], Any]) -> Iterator[Read]:
    """What the target reads after each piece, and sometimes in a second stream of the same."""
    log_prior, logs, gate, attention = arguments
    # The cuts follow from the masks, so a request that is sent again is cut in the same way.
    rng = Random(crc32(gate.tobytes() + attention.tobytes()))
    sizes = _sizes(gate.shape[1], rng)
    stops = list(accumulate(sizes))

    def updated(state: Any, index: int) -> Any:
        piece = slice(stops[index] - sizes[index], stops[index])
        return target.update(state, *(convert(x[..., piece]) for x in (logs, gate, attention)))

    state = begun = target.start(convert(log_prior), len(gate))
    for index, stop in enumerate(stops):
        state = updated(state, index)
        result = target.read(state)
        if (len(sizes) - 1 - index) % (1 + len(sizes) // _JUDGED) == 0:
            yield Read(stop, result, _described(sizes[: index + 1]))
    if logs.size > _SMALL or len(sizes) > _JUDGED or rng.random() < 0.5:
        return
    second = target.start(convert(log_prior), len(gate))
    if second is begun:  # the target has one state, and so runs one stream at a time
        return
    second = updated(second, 0)
    yield Read(stops[0], target.read(second), _described(sizes[:1]))
    for index in range(1, len(sizes)):
        second = updated(second, index)
        yield Read(stops[-1], target.read(state), "read again while a second stream was fed")
    yield Read(
        stops[-1], target.read(second), f"{_described(sizes)}, and before that only after the first"
    )


def _sizes(length: int, rng: Random) -> list[int]:
    """A length has only a few sets of sizes, since a compiler compiles for each size."""
    way = rng.randrange(8)
    if way < 2 and length <= _ONE_BY_ONE:
        return [1] * length + [0]
    cutter = Random(f"{length} {way % 2}")
    cuts = [cutter.randint(0, length), round(length ** cutter.random()), 1]
    ends = sorted(min(cut, length) for cut in (0, *cuts, length))
    sizes = [0, *(stop - start for start, stop in pairwise(ends))] if way != 2 else [0, length]
    return rng.sample(sizes, len(sizes))


def _described(sizes: list[int]) -> str:
    if len(sizes) > 8:
        return f"read after {len(sizes)} pieces, of {sum(sizes)} positions in all"
    return f"read after pieces of these lengths: {', '.join(map(str, sizes))}"
