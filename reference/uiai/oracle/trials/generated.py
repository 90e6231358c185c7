"""Families of random requests, for the operations on plain chances."""

from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import partial
from itertools import pairwise
from random import Random

import numpy as np

from uiai.model.history import segment
from uiai.oracle.data import Array, Request
from uiai.oracle.operation import Family
from uiai.oracle.trials import building as build

ALPHABETS = ("01", "01", "10", "abc", "0", ("10", "1", "0", "01"), ("stop", "go", "g"), "21043")
_LETTERS = [f"{letter}{k}" for k in range(3) for letter in "abcdefghijklmnopqrstuvwxyz"]


def row(rng: Random, size: int, scale: int = 0, *, tiny: bool = False) -> list[Fraction]:
    """Chances with zeros and missing mass among them, as multiples of 1/scale."""
    scale = scale or rng.choice([2, 4, 8, 10, 12, 64, 97, 1000, 2**20]) * (1 + size // 8)
    cuts = sorted(rng.randint(0, scale) for _ in range(size))
    if rng.random() < 0.6:
        cuts[-1] = scale
    chances = [Fraction(b - a, scale) for a, b in pairwise([0, *cuts])]
    return [_faint(rng, c) if tiny and rng.random() < 0.4 else c for c in chances]


def _faint(rng: Random, chance: Fraction) -> Fraction:
    return chance / int(10 ** rng.choice([4, 6, 8, 11, 14, 17, 25, 40, 100, 200, 290]))


def prior(rng: Random, size: int, tiny: bool = False) -> list[Fraction]:
    counts = [rng.randint(1, 9) for _ in range(size)]
    total = sum(counts) + rng.choice([0, 0, 1, 20])
    weights = [Fraction(count, total) for count in counts]
    return [_faint(rng, w) if tiny and rng.random() < 0.3 else w for w in weights]


def gate(rng: Random, length: int, longest: int = 4) -> list[int]:
    bits, bit = list[int](), rng.randint(0, 1)
    while len(bits) < length:
        bits += [bit] * rng.randint(1, longest)
        bit = 1 - bit
    return bits[:length]


def generator(
    rng: Random, alphabet: Sequence[str], states: int, draw: Callable[[], list[Fraction]]
) -> Request:
    def emit() -> Request:
        chances = [(s, c) for s, c in zip(alphabet, draw(), strict=True) if c or rng.random() < 0.3]
        return build.emitting(dict(rng.sample(chances, len(chances))))

    if states == 1 and rng.random() < 0.8:
        return emit()
    names = [f"s{k}" for k in range(states)]
    moves = ({s: rng.choice(names) for s in alphabet if rng.random() < 0.85} for _ in names)
    tables = {name: (emit(), move) for name, move in zip(names, moves, strict=True)}
    return {**build.automaton(**tables), "start": rng.choice(names)}


def divergence(rng: Random, most: int = 5, tiny: bool = False) -> Request:
    size, scale = rng.randint(1, most), rng.choice([0, 16, 2**20])
    return build.divergence(*(row(rng, size, scale, tiny=tiny) for _ in "pq"))


def wide_divergence(rng: Random) -> Request:
    size = rng.choice([17, 70, 300, 1500])
    return build.divergence(row(rng, size, 2**20), prior(rng, size + 1)[1:])


def nearly_equal(rng: Random) -> Request:
    p = row(rng, rng.randint(2, 5), 2**20)
    gap = Fraction(rng.randint(0, 3), 2 ** rng.choice([12, 18, 24, 30, 40, 50, 52, 53]))
    gap = min(gap, p[0])
    return build.divergence(p, [p[0] - gap, p[1] + gap, *p[2:]])


def segments(rng: Random, least: int = 0, most: int = 20) -> Request:
    length = rng.randint(least, most)
    bits = gate(rng, length, rng.choice([1, 4]) if most < 100 else rng.choice([3, most // 4]))
    return build.segment(rng.choices(rng.choice(ALPHABETS), k=length), bits)


def weights(rng: Random, count: int = 4, length: int = 10, tiny: bool = False) -> Request:
    count, length = rng.randint(1 + count // 4, count), rng.randint(0, length)
    scale = rng.choice([4, 10, 1000] if length < 20 else [8, 10])
    least = int(length >= 20 or rng.random() < 0.6)

    def chance() -> Fraction:
        value = Fraction(rng.randint(least, scale), scale)
        return _faint(rng, value) if tiny and rng.random() < 0.4 else value

    rows = [[chance() for _ in range(length)] for _ in range(count)]
    return build.weigh(prior(rng, count, tiny), rows, gate(rng, length, rng.choice([1, 4, 20])))


def long_weights(
    rng: Random, length: int, count: int = 3, pool: str = "1/2 1/3 3/4 1/9"
) -> Request:
    """The hypotheses give the same chances in another order, so each ends with a fair share."""
    length = rng.randint(length, length * 11 // 10)
    bits = gate(rng, length, rng.choice([3, 50, length // 8]))
    chances = build.ratios(pool)
    evidence = rng.choices(chances, k=length - sum(bits))
    rows = []
    for index in range(count):
        rng.shuffle(evidence)
        if index and rng.random() < 0.5:  # it falls far behind, and then catches up
            evidence.sort(key=chances.index, reverse=index % 2 == 0)
        shown = iter(evidence)
        rows.append([rng.choice(chances) if own else next(shown) for own in bits])
    fields = {"prior": build.ratios(prior(rng, count)), "likelihoods": rows, "gate": bits}
    return {"op": "weigh", **fields}


def carriers(rng: Random, world: Array) -> Array:
    """A few of the world's positions: near the ends, near round numbers, and at random.

    If only these carry evidence, the rounding of a long sum cannot hide the loss of one.
    """
    chosen, step = np.zeros(len(world), bool), 256 if len(world) < 6000 else 2048
    for index in (np.arange(len(world)), np.flatnonzero(world)):
        ordinal = np.arange(len(index))
        near = ((ordinal + 1) % step < 3) | ((ordinal + 1) % 1000 < 2) | (ordinal >= len(index) - 3)
        chosen[index[near]] = True
    chosen[rng.choices(range(len(world)), k=250)] = True
    return np.asarray(chosen & world)


def _sparse(rng: Random, length: int) -> tuple[list[int], list[str]]:
    """A gate, and a symbol for each position: "0" or "1" at the carriers, else a dot."""
    bits = [0] * (length + rng.randrange(200))
    for start in rng.choices(range(len(bits) - 20), k=40):
        bits[start : start + 20] = gate(rng, 20, 10)
    symbols, lead = ["."] * len(bits), 0.0
    for position in np.flatnonzero(carriers(rng, np.equal(bits, 0))):
        symbols[position] = "1" if lead > 0 else "0"  # neither hypothesis gets far ahead
        lead += np.log(2 / 5 if lead > 0 else 2)
    return bits, symbols


_KEEN = {"0": "1/2", "1": "1/5"}, {"0": "1/4", "1": "1/2"}


def sparse_weights(rng: Random, length: int) -> Request:
    bits, symbols = _sparse(rng, length)
    marked = [rng.choice("01") if own else s for own, s in zip(bits, symbols, strict=True)]
    rows = [[keen.get(symbol, "1/1") for symbol in marked] for keen in _KEEN]
    return {**build.weigh(prior(rng, 2), [], bits), "likelihoods": rows}


def sparse_belief(rng: Random, length: int) -> Request:
    """Both hypotheses are sure of a dot, until the agent's "!" makes them keen; and back again."""
    bits, symbols = _sparse(rng, length)
    carries = [symbol != "." for symbol in symbols]
    for k, (now, then) in enumerate(pairwise(carries)):
        if then and not now:
            bits[k], symbols[k] = 1, "!"
        elif not now and k and carries[k - 1]:
            bits[k], symbols[k] = 1, "?"
    moves, sure = {"!": "keen", "?": "sure"}, build.emitting({".": 1})
    states = ({"keen": (build.emitting(keen), moves), "sure": (sure, moves)} for keen in _KEEN)
    start = {"start": "keen" if carries[0] else "sure"}
    tables = build.hypotheses([build.automaton(**s) | start for s in states], prior(rng, 2))
    return build.posterior(tables, *segment(symbols, bits), alphabet="01.!?")


def belief(
    rng: Random,
    count: int = 3,
    states: int = 3,
    length: int = 8,
    symbols: int = 0,
    tiny: bool = False,
) -> Request:
    alphabet = _LETTERS[: rng.randint(symbols // 3, symbols)] if symbols else rng.choice(ALPHABETS)
    count, length = rng.randint(1 + count // 3, count), rng.randint(length // 10, length)
    positive = length > 8 or rng.random() < 0.5

    def draw() -> list[Fraction]:
        return prior(rng, len(alphabet), tiny) if positive else row(rng, len(alphabet), tiny=tiny)

    tables = [
        generator(rng, alphabet, rng.randint(1 + states // 4, states), draw) for _ in range(count)
    ]
    turns = segment(rng.choices(alphabet, k=length), gate(rng, length, rng.choice([1, 4, 9])))
    hypotheses = build.hypotheses(tables, prior(rng, count, tiny))
    return build.posterior(hypotheses, *turns, alphabet=alphabet)


def learner(form: str, rng: Random, alphabet: Sequence[str]) -> Request:
    def chances(size: int) -> list[Fraction]:
        weights = prior(rng, size)
        return [weight / sum(weights) for weight in weights]

    def law(keys: Sequence[str]) -> Request:
        return dict(zip(keys, build.ratios(chances(len(keys))), strict=True))

    count = rng.randint(2, 3)
    if form == "dirichlet":
        counts = {symbol: Fraction(rng.randint(1, 4), 2) for symbol in alphabet}
        return build.dirichlet(counts, rng.randint(0, 2))
    if form == "mixture":
        draw = partial(chances, len(alphabet))
        members = [generator(rng, alphabet, 2, draw) for _ in range(count)]
        return {"mixture": build.hypotheses(members, prior(rng, count))}
    names = [f"s{k}" for k in range(count)]
    table: Request = {"start": law(names)}
    table["states"] = {name: {"emit": law(alphabet), "then": law(names)} for name in names}
    if rng.random() < 0.5:
        table["states"]["s0"]["next"] = {rng.choice(alphabet): "s1"}
    return table


def _learning(count: int, make: Callable[[Random], Request]) -> dict[str, Family]:
    """For each form, requests in which a learner takes the place of the last hypothesis."""

    def draw(form: str, rng: Random) -> Request:
        request = make(rng)
        table = request.get("instance", request)
        last = {key: table["hypotheses"][-1][key] for key in ("name", "weight")}
        table["hypotheses"][-1] = last | learner(form, rng, table["alphabet"])
        return request

    forms = ("dirichlet", "hidden-states", "mixture")
    return {f"any-{form}": Family(count, partial(draw, form), f"reads-{form}") for form in forms}


def long_belief(rng: Random, length: int) -> Request:
    """Two mirrored hypotheses, under evidence that runs far one way and then all the way back."""
    one = rng.choice([Fraction(3, 4), Fraction(2, 3), Fraction(9, 10)])
    bits = gate(rng, rng.randint(length, length * 11 // 10), rng.choice([3, 50]))
    count = len(bits) - sum(bits)
    turn = count // 2 + rng.randint(-2, 2)
    shown = iter("1" * turn + "0" * (count - turn))
    symbols = [rng.choice("01") if own else next(shown) for own in bits]
    hypotheses = build.hypotheses([build.coin(one), build.coin(1 - one)], prior(rng, 2))
    return build.posterior(hypotheses, *segment(symbols, bits))


def rule(rng: Random, alphabet: Sequence[str], longest: int, stops: str) -> Request:
    end = rng.choice([None, rng.choice(alphabet)])
    return build.rule(rng.randint(1, longest), end, rng.choice(["0", "0", *stops.split()]))


def action(rng: Random, believe: Callable[[Random], Request] = belief, longest: int = 4) -> Request:
    request = believe(rng)
    alphabet = request["alphabet"]
    longest = min(longest, max(1, 8 // len(alphabet).bit_length() - (len(alphabet) > 9)))
    return build.action(request, rule(rng, alphabet, longest, "1/2 1/3 9/10 1/1000"))


def long_tokens(rng: Random) -> Request:
    tables = [generator(rng, "01", rng.randint(1, 5), partial(prior, rng, 2)) for _ in "ab"]
    turns = segment(rng.choices("01", k=4), gate(rng, 4))
    request = build.posterior(build.hypotheses(tables, prior(rng, 2)), *turns)
    stop = rng.choice(["1/10", "1/2", "0"])
    if rng.random() < 0.2:
        return build.action(request, build.rule(rng.randint(5, 9), None, stop))
    longest = rng.choice([9, 17, 33, 66, 130])
    return build.action(request, build.rule(longest, rng.choice("01"), stop))


def instance(rng: Random) -> Request:
    alphabet = rng.choice(["01", "01", "abc", ("10", "1")])
    count, draw = rng.randint(1, 3), partial(row, rng, len(alphabet), rng.choice([4, 8]))
    tables = [generator(rng, alphabet, rng.randint(1, 3), draw) for _ in range(count + 1)]
    rules = {key: rule(rng, alphabet, rng.randint(1, 3), "1/2 1/4") for key in ("prompt", "action")}
    chances = build.ratios(Fraction(rng.randint(1, 9), 10) for _ in range(3))
    prompt = " ".join(rng.choices(alphabet, k=rules["prompt"]["max_length"]))
    by_prompt = {"default": chances[0], "by_prompt": {prompt: chances[1]}}
    coins: list[object] = [chances[0], chances[: rng.randint(2, 3)]]
    coins += [] if "end" in rules["prompt"] else [by_prompt]
    return build.expectations(
        build.hypotheses(tables[:count], prior(rng, count)),
        rng.randint(1, 3),
        {"rho": rng.choice(coins), **rules},
        alphabet=list(alphabet),
        world=tables[count] if rng.random() < 0.15 else f"h{rng.randrange(count)}",
        epsilon=build.ratio(Fraction(rng.randint(1, 500), 1009)),
    )


def unlisted(rng: Random) -> Request:
    """The world cannot halt, as the root of a missing mass would magnify its rounding."""
    return plain_instance(rng) | {"quantities": ["hellinger", "brier", "squared_tv"]}


def plain_instance(rng: Random) -> Request:
    tables = [build.coin(Fraction(rng.randint(1, 7), 8)) for _ in range(rng.randint(2, 3))]
    gate, epsilon = {"rho": f"{rng.randint(1, 9)}/10"}, f"{rng.randint(1, 500)}/1009"
    hypotheses = build.hypotheses(tables, prior(rng, len(tables)))
    return build.expectations(hypotheses, rng.randint(1, 3), gate, epsilon=epsilon)


DIVERGENCE = {
    "any-small": Family(80, divergence),
    "any-tiny": Family(40, partial(divergence, tiny=True)),
    "any-nearly-equal": Family(40, nearly_equal),
    "any-wide": Family(4, wide_divergence),
}
SEGMENT = {
    "any-short": Family(40, segments),
    "any-long": Family(4, partial(segments, least=1100, most=6000)),
}
WEIGH = {
    "any-small": Family(80, weights),
    "any-tiny": Family(40, partial(weights, length=6, tiny=True)),
    "any-medium": Family(15, partial(weights, length=300)),
    "any-wide": Family(4, partial(weights, count=1200, length=4)),
    "any-long": Family(3, partial(long_weights, length=2100)),
    "any-very-long": Family(1, partial(long_weights, length=34_000, count=2, pool="1 1/2")),
    "any-sparse": Family(6, partial(sparse_weights, length=4200)),
    "any-long-sparse": Family(1, partial(sparse_weights, length=33_000)),
}
POSTERIOR = {
    "any-small": Family(80, belief),
    "any-tiny": Family(30, partial(belief, length=5, tiny=True)),
    "any-medium": Family(15, partial(belief, length=300)),
    "any-many-states": Family(6, partial(belief, states=300, length=200)),
    "any-many-symbols": Family(4, partial(belief, symbols=78, length=60)),
    "any-wide": Family(3, partial(belief, count=300, states=1)),
    "any-long": Family(2, partial(long_belief, length=11_000)),
    "any-sparse": Family(4, partial(sparse_belief, length=4200)),
    **_learning(20, partial(belief, length=20)),
}
ACTION = {
    "any-small": Family(80, action),
    "any-tiny": Family(30, partial(action, believe=partial(belief, length=3, tiny=True))),
    "any-many-states": Family(4, partial(action, believe=partial(belief, states=300, length=80))),
    "any-many-symbols": Family(3, partial(action, believe=partial(belief, symbols=78))),
    "any-wide": Family(2, partial(action, believe=partial(belief, count=150), longest=2)),
    "any-long-history": Family(2, partial(action, believe=partial(long_belief, length=5000))),
    "any-long-tokens": Family(10, long_tokens),
    "any-sparse": Family(
        2, partial(action, believe=partial(sparse_belief, length=4200), longest=1)
    ),
    **_learning(20, action),
    "any-greedy": Family(20, lambda rng: action(rng) | {"agent": "greedy"}, "reads-greedy"),
    "any-map": Family(20, lambda rng: action(rng) | {"agent": "map"}, "reads-map"),
}
EXPECTATIONS = {
    "any-small": Family(20, instance),
    "any-quantities": Family(10, unlisted, "reads-quantities"),
    **_learning(5, plain_instance),
}
