"""Random requests for the operations on plain chances, other than `weigh`."""

from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import partial
from itertools import pairwise
from random import Random
from typing import Any

import numpy as np

from uiai.model.history import segment
from uiai.oracle.data import Request
from uiai_properties.conformance.domain import Intake
from uiai_properties.conformance.question import Draws
from uiai_properties.conformance.requests import building as build
from uiai_properties.conformance.requests.covering import Choice, covering
from uiai_properties.conformance.requests.pieces import (
    carriers,
    gate,
    generator,
    learner,
    prior,
    row,
    rule,
)

ALPHABETS = ("01", "01", "10", "abc", "0", ("10", "1", "0", "01"), ("stop", "go", "g"), "21043")
_KINDS = ("measure", "missing mass", "zeros", "tiny")
_LETTERS = [f"{letter}{k}" for k in range(3) for letter in "abcdefghijklmnopqrstuvwxyz"]


def divergence(rng: Random, most: int = 5, tiny: bool = False) -> Request:
    size, scale = rng.randint(1, most), rng.choice([0, 16, 2**20])
    return build.divergence(*(row(rng, size, scale, tiny=tiny) for _ in "pq"))


def _sized_divergence(rng: Random, outcomes: int, p: str, q: str) -> Request:
    return build.divergence(_chances(rng, outcomes, p), _chances(rng, outcomes, q))


def _chances(rng: Random, size: int, kind: str) -> list[Fraction]:
    """Binary fractions, which keep exact answers short even after a long history."""
    counts = [rng.randint(0 if kind == "zeros" else 1, 9) for _ in range(size)]
    total = 2 ** sum(counts).bit_length()
    if kind != "missing mass":
        counts[rng.randrange(size)] += total - sum(counts)
    tiny = (2**20 if kind == "tiny" and rng.random() < 0.4 else 1 for _ in counts)
    return [Fraction(count, total * factor) for count, factor in zip(counts, tiny, strict=True)]


def nearly_equal(rng: Random) -> Request:
    p = row(rng, rng.randint(2, 5), 2**20)
    gap = Fraction(rng.randint(0, 3), 2 ** rng.choice([12, 18, 24, 30, 40, 50, 52, 53]))
    gap = min(gap, p[0])
    return build.divergence(p, [p[0] - gap, p[1] + gap, *p[2:]])


def segments(rng: Random, least: int = 0, most: int = 20) -> Request:
    length = rng.randint(least, most)
    bits = gate(rng, length, rng.choice([1, 4]) if most < 100 else rng.choice([3, most // 4]))
    return build.segment(rng.choices(rng.choice(ALPHABETS), k=length), bits)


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


def _belief(
    rng: Random,
    alphabet: Sequence[str],
    tables: list[Request],
    weights: list[Fraction],
    positions: int,
    turn: int,
) -> Request:
    turns = segment(rng.choices(alphabet, k=positions), gate(rng, positions, turn))
    return build.posterior(build.hypotheses(tables, weights), *turns, alphabet=alphabet)


def belief(rng: Random, length: int = 8, tiny: bool = False) -> Request:
    """A small one, of any size, with awkward fractions and names."""
    alphabet, count, length = rng.choice(ALPHABETS), rng.randint(2, 3), rng.randint(0, length)
    positive = length > 8 or rng.random() < 0.5

    def draw() -> list[Fraction]:
        return prior(rng, len(alphabet), tiny) if positive else row(rng, len(alphabet), tiny=tiny)

    tables = [generator(rng, alphabet, rng.randint(1, 3), draw) for _ in range(count)]
    return _belief(rng, alphabet, tables, prior(rng, count, tiny), length, rng.choice([1, 4, 9]))


def _sized_belief(
    rng: Random, hypotheses: int, states: int, symbols: int, positions: int, chances: str, turn: int
) -> Request:
    """The last hypothesis has no zeros, so that a long history does not refute them all."""
    alphabet, kinds = _LETTERS[:symbols], [chances] * hypotheses
    if chances == "zeros":
        kinds[-1] = "measure"
    tables = [generator(rng, alphabet, states, partial(_chances, rng, symbols, k)) for k in kinds]
    return _belief(rng, alphabet, tables, prior(rng, hypotheses), positions, turn)


def _sized_action(rng: Random, ending: str, **choice: Any) -> Request:
    request = _sized_belief(rng, **choice)
    end = rng.choice(request["alphabet"]) if "symbol" in ending else None
    longest = 1 if ending == "at once" else 3 if choice["symbols"] < 4 else 2
    return build.action(request, build.rule(longest, end, "1/4" if "chance" in ending else 0))


def _covering_beliefs(
    make: Callable[..., Request], rng: Random, **more: Sequence[str]
) -> dict[str, Draws]:
    def cost(shape: Choice) -> int:
        each = (
            shape["symbols"] * (shape["states"] + shape["symbols"] // 8) + shape["positions"] // 4
        )
        return int(shape["hypotheses"] * each)

    sizes = {
        "hypotheses": (2, 140),
        "states": (3, 1, 300),
        "symbols": (3, 70),
        "positions": (8, 300),
    }
    contents = {"chances": _KINDS, "turn": (4, 1, 50), **more}
    return covering(make, sizes, contents, rng, budget=1000, most=12_000, cost=cost)


def _learning(count: int, make: Callable[[Random], Request]) -> dict[str, Draws]:
    """For each form, requests in which a learner takes the place of the last hypothesis."""

    def draw(form: str, rng: Random) -> Request:
        request = make(rng)
        table = request.get("instance", request)
        last = {key: table["hypotheses"][-1][key] for key in ("name", "weight")}
        table["hypotheses"][-1] = last | learner(form, rng, table["alphabet"])
        return request

    forms = ("dirichlet", "hidden-states", "mixture")
    return {f"any-{form}": Draws([partial(draw, form)] * count, f"reads-{form}") for form in forms}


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


def divergence_families(_intake: Intake, rng: Random) -> dict[str, Draws]:
    sizes, contents = {"outcomes": (6, 17, 300, 1500)}, {"p": _KINDS, "q": _KINDS}
    return {
        "any-fractions": Draws([divergence] * 80),
        "any-tiny": Draws([partial(divergence, tiny=True)] * 40),
        "any-nearly-equal": Draws([nearly_equal] * 40),
        **covering(_sized_divergence, sizes, contents, rng, budget=3000, most=6000),
    }


def segment_families(_intake: Intake, _rng: Random) -> dict[str, Draws]:
    return {
        "any-short": Draws([segments] * 40),
        "any-long": Draws([partial(segments, least=1100, most=6000)] * 4),
    }


def posterior_families(_intake: Intake, rng: Random) -> dict[str, Draws]:
    return {
        "any-fractions": Draws([belief] * 80),
        "any-tiny": Draws([partial(belief, length=5, tiny=True)] * 30),
        **_covering_beliefs(_sized_belief, rng),
        "any-long": Draws([partial(long_belief, length=11_000)] * 2),
        "any-sparse": Draws([partial(sparse_belief, length=4200)] * 4),
        **_learning(20, partial(belief, length=20)),
    }


def action_families(_intake: Intake, rng: Random) -> dict[str, Draws]:
    endings = ("symbol or chance", "at once", "symbol", "chance", "length")
    return {
        "any-fractions": Draws([action] * 80),
        "any-tiny": Draws([partial(action, believe=partial(belief, length=3, tiny=True))] * 30),
        **_covering_beliefs(_sized_action, rng, ending=endings),
        "any-long-history": Draws([partial(action, believe=partial(long_belief, length=5000))] * 2),
        "any-long-tokens": Draws([long_tokens] * 10),
        "any-sparse": Draws(
            [partial(action, believe=partial(sparse_belief, length=4200), longest=1)] * 2
        ),
        **_learning(20, action),
        "any-greedy": Draws([lambda rng: action(rng) | {"agent": "greedy"}] * 20, "reads-greedy"),
        "any-map": Draws([lambda rng: action(rng) | {"agent": "map"}] * 20, "reads-map"),
    }


def expectations_families(_intake: Intake, _rng: Random) -> dict[str, Draws]:
    return {
        "any-small": Draws([instance] * 20),
        "any-quantities": Draws([unlisted] * 10, "reads-quantities"),
        **_learning(5, plain_instance),
    }
