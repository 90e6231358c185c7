"""Families of random requests. Each request depends only on the seed, its family and its number."""

from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import partial
from itertools import pairwise
from random import Random

from uiai.model.history import segment
from uiai_properties.conformance.cases import Case, Check, Request
from uiai_properties.conformance.requests import building as build
from uiai_properties.conformance.requests.building import Table
from uiai_properties.conformance.requests.fairness import is_fair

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
        bits, bit = bits + [bit] * rng.randint(1, longest), 1 - bit
    return bits[:length]


def generator(
    rng: Random, alphabet: Sequence[str], states: int, draw: Callable[[], list[Fraction]]
) -> Table:
    def emit() -> Table:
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


def rule(rng: Random, alphabet: Sequence[str], longest: int, stops: str) -> Table:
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
    return build.action(
        request, build.rule(rng.choice([9, 17, 33, 66, 130]), rng.choice("01"), stop)
    )


def instance(rng: Random) -> Request:
    alphabet = rng.choice(["01", "01", "abc", ("10", "1")])
    count, draw = rng.randint(1, 3), partial(row, rng, len(alphabet), rng.choice([4, 8]))
    tables = [generator(rng, alphabet, rng.randint(1, 3), draw) for _ in range(count + 1)]
    rules = {key: rule(rng, alphabet, rng.randint(1, 3), "1/2 1/4") for key in ("prompt", "action")}
    chances = build.ratios(Fraction(rng.randint(1, 9), 10) for _ in range(3))
    prompt = " ".join(rng.choices(alphabet, k=rules["prompt"]["max_length"]))
    by_prompt = {"default": chances[0], "by_prompt": {prompt: chances[1]}}
    coins = [chances[0], chances[: rng.randint(2, 3)]] + [by_prompt] * (
        "end" not in rules["prompt"]
    )
    return build.expectations(
        build.hypotheses(tables[:count], prior(rng, count)),
        rng.randint(1, 3),
        {"rho": rng.choice(coins), **rules},
        alphabet=list(alphabet),
        world=tables[count] if rng.random() < 0.15 else f"h{rng.randrange(count)}",
        epsilon=build.ratio(Fraction(rng.randint(1, 500), 1009)),
    )


FAMILIES: dict[str, tuple[int, Callable[[Random], Request]]] = {
    "divergence/any-small": (80, divergence),
    "divergence/any-tiny": (40, partial(divergence, tiny=True)),
    "divergence/any-nearly-equal": (40, nearly_equal),
    "divergence/any-wide": (4, wide_divergence),
    "segment/any-short": (40, segments),
    "segment/any-long": (4, partial(segments, least=1100, most=6000)),
    "weigh/any-small": (80, weights),
    "weigh/any-tiny": (40, partial(weights, length=6, tiny=True)),
    "weigh/any-medium": (15, partial(weights, length=300)),
    "weigh/any-wide": (4, partial(weights, count=1200, length=4)),
    "weigh/any-long": (3, partial(long_weights, length=2100)),
    "weigh/any-very-long": (1, partial(long_weights, length=34_000, count=2, pool="1 1/2")),
    "posterior/any-small": (80, belief),
    "posterior/any-tiny": (30, partial(belief, length=5, tiny=True)),
    "posterior/any-medium": (15, partial(belief, length=300)),
    "posterior/any-many-states": (6, partial(belief, states=300, length=200)),
    "posterior/any-many-symbols": (4, partial(belief, symbols=78, length=60)),
    "posterior/any-wide": (3, partial(belief, count=300, states=1)),
    "posterior/any-long": (2, partial(long_belief, length=11_000)),
    "action/any-small": (80, action),
    "action/any-tiny": (30, partial(action, believe=partial(belief, length=3, tiny=True))),
    "action/any-many-states": (4, partial(action, believe=partial(belief, states=300, length=80))),
    "action/any-many-symbols": (3, partial(action, believe=partial(belief, symbols=78))),
    "action/any-wide": (2, partial(action, believe=partial(belief, count=150), longest=2)),
    "action/any-long-history": (2, partial(action, believe=partial(long_belief, length=5000))),
    "action/any-long-tokens": (10, long_tokens),
    "expectations/any-small": (20, instance),
}


def families(seed: int) -> list[Check]:
    return [
        Check(name, name.partition("/")[0], count, partial(_case, make, f"{seed} {name}"))
        for name, (count, make) in FAMILIES.items()
    ]


def _case(make: Callable[[Random], Request], seed: str, index: int) -> Case:
    rng = Random(f"{seed} {index}")
    while not is_fair(case := Case(make(rng))):
        pass
    return case
