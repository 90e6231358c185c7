"""The fixed vectors. An id is the operation and a name, and is never reused for another request."""

from collections.abc import Iterator
from fractions import Fraction

from uiai.model.history import agent, world
from uiai.oracle.data import Request
from uiai.oracle.trials.building import (
    action,
    automaton,
    coin,
    dirichlet,
    divergence,
    emitting,
    expectations,
    hidden,
    hypotheses,
    posterior,
    rule,
    segment,
    weigh,
)

Vectors = Iterator[tuple[str, str, Request] | tuple[str, str, Request, str]]
"""Each has the fields of a `Vector`."""

HALF = Fraction(1, 2)
COINS = hypotheses([coin("9/10"), coin("1/10")])
SPARE = hypotheses([coin("1/2"), coin("1/3")], "1/4 1/4")
CERTAIN = hypotheses([coin(0), coin(1)], "1/4 3/4")
LEAKY = hypotheses([emitting({"0": "1/2", "1": "1/4"}), emitting({"1": "1/2"})], "1/4 1/2")
REPEATER = automaton(low=(coin("1/8"), {"1": "high"}), high=(coin("7/8"), {"0": "low"}))
MEMORY = hypotheses([REPEATER, coin("1/2")], "1/2 1/4")

LEARNERS = {
    "dirichlet": (dirichlet({"1": 1}), dirichlet({"0": "1/2", "1": "1/2"}, order=1)),
    "hidden-states": (
        hidden("1/2 1/2", (coin(1), "1/2 1/2"), (coin(1), "1/2 1/2")),
        hidden("1/4 3/4", (coin("1/8"), "3/4 1/4"), (coin("3/4"), "1/8 7/8")),
    ),
    "mixture": ({"mixture": hypotheses([coin(1)])}, {"mixture": MEMORY}),
}
"""For each form: one that has nothing to learn, to see if a subject reads it; and one that has."""


def for_divergence() -> Vectors:
    yield "lopsided", "kl-reversed", divergence("1/2 1/2", "1/4 3/4")
    yield "one-bit", "base-2", divergence("1 0", "1/2 1/2")
    yield "disjoint", "tv-without-half", divergence("1 0", "0 1")
    yield "q-missing-mass", "renormalised", divergence("1/2 1/2", "3/10 3/10")
    yield "q-half-missing", "tv-without-bottom", divergence("1", "1/2")
    yield "both-missing-mass", "kl-without-bottom", divergence("1/2 1/4", "1/8 1/4")
    yield "all-on-bottom", "kl-without-bottom", divergence("0 0", "1/4 1/4")
    yield "both-empty", "zero-times-infinity", divergence("0", "0")
    yield "shared-zero", "zero-times-infinity", divergence("1/2 1/2 0", "1/2 1/2 0")
    yield "infinite", "infinity-lost", divergence("3/10 3/10 2/5", "1/2 1/2 0")
    yield "infinite-on-bottom", "infinity-lost", divergence("1/4 1/4", "1/2 1/2")
    yield "infinite-on-tiny", "infinity-lost", divergence("1e-300 1/2", "0 1/2")
    sliver = [HALF, HALF - Fraction(1, 2**34)]
    yield "infinite-on-sliver", "infinity-lost", divergence(sliver, "1/2 1/2")
    yield "sliver-missing", "kl-without-bottom", divergence("1/4 1/4", sliver)
    for power in (9, 20, 300):
        yield f"q-1e-{power}", "chances-floored", divergence("1/2 1/4", f"1e-{power} 1/2")
    yield "both-tiny", "tv-without-bottom", divergence("1e-300 1/2", "1e-200 1/4")
    x = HALF - Fraction(1, 2**54)
    yield "mirrored", "tv-without-half", divergence("3/8 5/8", "5/8 3/8")
    yield "last-bit", "negative-divergence", divergence([x, 1 - x], [1 - x, x])
    # At each of these, six common ways to write the sum all round below 0.
    for index, (first, power) in enumerate([(24, 30), (6, 44), (27, 51), (37, 52)], 1):
        a, gap = Fraction(first, 64), Fraction(1, 2**power)
        near = divergence([a, 1 - a], [a + gap, 1 - a - gap])
        yield f"nearly-equal-{index}", "negative-divergence", near
    rising = [Fraction(k, 2**16) for k in range(300)]
    yield "wide", "kl-reversed", divergence(rising, ["1/400"] * 300)
    # Elsewhere no integer is past the range of a double, so a subject need not read these.
    reads, long = "reads-long-integers", 10**310
    yield reads, "", divergence("1/2 1/2", "1/2 1/2") | {"q": [f"{long}/{2 * long}"] * 2}, reads
    least = Fraction(1, long)
    yield "q-1e-310", "ratio-overflows", divergence("1/2 1/2", [least, 1 - least]), reads
    yield "q-1e-310-and-missing", "ratio-overflows", divergence("1/2 1/4", [least, HALF]), reads


def for_segment() -> Vectors:
    yield "empty", "", segment("", "")
    yield "agent-alone", "last-turn-lost", segment("0", "1")
    yield "world-alone", "agent-first", segment("0", "0")
    yield "one-each", "first-symbol-missed", segment("01", "10")
    yield "ragged", "mask-shifted", segment("0110100", "1100010")
    yield "world-first", "agent-first", segment("00110", "00110")
    yield "same-symbol", "mask-inverted", segment("0000", "1011")
    yield "long-symbols", "mask-shifted", segment(["10", "1", "0", "ab", "a"], "11001")


def for_weigh() -> Vectors:
    four = ["1/2 1/3 1/5 1/7", "2/3 3/4 1/6 5/7"]
    yield "empty", "prior-not-normalised", weigh("1/4 1/4", ["", ""], "")
    yield "world-alone", "agent-first", weigh("1/2 1/2", ["9/10", "1/10"], "0")
    yield "agent-alone", "own-evidence", weigh("1/2 1/2", ["9/10", "1/10"], "1")
    yield "spare-weight", "prior-not-normalised", weigh("1/4 1/8", ["1/2", "1/3"], "1")
    yield "one-hypothesis", "prior-not-normalised", weigh("1/3", ["1/2"], "1")
    # From Nando de Freitas, "Why it is important to understand causality and agency" (2026).
    yield "de-freitas", "prior-ignored", weigh("0.35 0.65", ["0.2 0.8", "0.9 0.1"], "10")
    yield "one-each", "first-symbol-missed", weigh("1/2 1/2", ["1/2 1/3", "1/4 3/4"], "10")
    for gate, fault in [
        ("1001", "mask-shifted"),
        ("1010", "last-turn-only"),
        ("0101", "first-turn-only"),
        ("1100", "mask-inverted"),
        ("0011", "agent-first"),
        ("0000", "agent-first"),
        ("1111", "own-evidence"),
        ("0110", "turn-end-counted"),
    ]:
        yield f"gate-{gate}", fault, weigh("1/2 1/4", four, gate)
    yield "own-zero", "dies-on-own-zero", weigh("1/2 1/2", ["1/2 0 1/2", "1/4 1 1/3"], "010")
    yield "all-own-zero", "dies-on-own-zero", weigh("1/2 1/2", ["0 1/2", "0 1/4"], "10")
    yield "one-refuted", "chances-floored", weigh("1/2 1/2", ["1/2 0", "1/2 1/2"], "10")
    yield "all-refuted", "refuted-nan", weigh("1/2 1/2", ["1/2 0", "1/2 0"], "10")
    yield "refuted-in-turn", "refuted-hidden", weigh("1/2 1/4", ["0 1 1", "1 0 1"], "000")
    yield "tiny-chances", "chances-floored", weigh("1/2 1/2", ["1e-300", "3e-300"], "0")
    yield "tiny-or-zero", "chances-floored", weigh("1/2 1/2", ["1e-300", "0"], "0")
    yield "tiny-weight", "chances-floored", weigh("1/2 1/2", ["1e-200", "1/2"], "0")
    yield "tiny-prior", "prior-ignored", weigh("1e-300 1/2", ["1/2", "1e-300"], "0")
    yield "tiny-product", "underflow", weigh("1/2 1/2", ["1e-200 1e-200", "1e-200 2e-200"], "00")
    for power in (100, 300):
        low, high = [f"1e-{power}"] * 3, ["1"] * 3
        reversal = weigh("1/4 1/2", [low + high, high + low], "0" * 6)
        yield f"back-from-1e-{power * 3}", "hypothesis-lost", reversal
    survivor = weigh("1/2 1/2", ["1e-300 1e-300 1", "1 1 0"], "000")
    yield "faint-survivor", "hypothesis-lost", survivor
    long = weigh("1/2 1/2", [["1/2"] * 2000, ["1/3"] * 1000 + ["3/4"] * 1000], "0" * 2000)
    yield "long", "underflow", long
    rows = [[Fraction(1, 2), Fraction(k, 301)] for k in range(1, 301)]
    yield "many-hypotheses", "mask-inverted", weigh(["1/300"] * 300, rows, "10")


def _ring(size: int) -> Request:
    """Counts the ones, and each count has a row of its own."""
    rows = {f"s{k}": coin(Fraction(k + 1, size + 1)) for k in range(size)}
    return automaton(**{s: (rows[s], {"1": f"s{(k + 1) % size}"}) for k, s in enumerate(rows)})


def for_posterior() -> Vectors:
    """Each is a vector for `action` too."""
    yield "empty", "prior-not-normalised", posterior(SPARE)
    yield "agent-alone", "own-evidence", posterior(COINS, agent("1"))
    yield "world-alone", "agent-first", posterior(COINS, world("1"))
    yield "spare-weight", "prior-not-normalised", posterior(SPARE, agent("0 1"))
    yield "one-each", "first-symbol-missed", posterior(LEAKY, agent("1"), world("1"))
    turns = [agent("1 1"), world("0"), agent("0"), world("1 0 0"), agent("1")]
    yield "five-turns", "last-turn-only", posterior(SPARE, *turns)
    yield "world-first", "agent-first", posterior(MEMORY, *turns[1:])
    yield "shifted", "mask-shifted", posterior(MEMORY, agent("1"), world("0 0"), agent("1"))
    yield "repeats-agent", "context-dropped", posterior(MEMORY, agent("1"), world("1"), agent("0"))
    yield "own-zero", "dies-on-own-zero", posterior(CERTAIN, agent("1 0"))
    zero = automaton(a=(coin(0), {"1": "b"}), b=(coin("3/4"), {}))
    beyond = posterior(hypotheses([zero, coin("1/2")]), agent("1"), world("1"))
    yield "goes-on-past-zero", "dies-on-own-zero", beyond
    yield "one-refuted", "chances-floored", posterior(CERTAIN, agent("1"), world("0"))
    yield "all-refuted", "refuted-nan", posterior(CERTAIN, agent("0"), world("0 1"))
    faint = hypotheses([emitting({"0": "1e-300", "1": "1/2"}), emitting({"0": "3e-300"})])
    yield "tiny-chances", "underflow", posterior(faint, world("0 0"))
    rows = [emitting({"0": "1e-300", "1": "1/2"}), emitting({"0": "1/2", "1": "1e-300"})]
    yield "back-from-1e-600", "hypothesis-lost", posterior(hypotheses(rows), world("0 0 1 1"))
    late = hypotheses([{**REPEATER, "start": "high"}, coin("1/2")])
    yield "starts-in-second-state", "agent-first", posterior(late, world("1"))
    yield "long", "underflow", posterior(SPARE, world("1 " * 1170 + "0 " * 1650))
    for count in (314, 700):  # 9 to these powers is 1e300 and 1e668
        back = posterior(COINS, world("0 " * count), agent("0"), world("1 " * (count + 1)))
        yield f"back-after-{count}", "underflow", back
    ring = hypotheses([_ring(300), coin("1/2")])
    yield "many-states", "context-dropped", posterior(ring, agent("1 " * 290), world("1 0 1"))
    names = ["10", "1", "0"]
    rows = [
        emitting(dict(zip(names, row, strict=True))) for row in (["1/7"] * 3, ["1/2", "1/3", "0"])
    ]
    odd = posterior(hypotheses(rows), agent("1 0"), world("10"), alphabet=names)
    yield "long-symbols", "own-evidence", odd
    for form, (plain, learner) in LEARNERS.items():
        reads = f"reads-{form}"
        yield reads, "", posterior(hypotheses([plain, coin("1/2")]), world("1")), reads
        tables = hypotheses([learner, coin("1/2")])
        yield form, "learns-from-own", posterior(tables, agent("1 1"), world("1 0"), *turns), reads


def for_action() -> Vectors:
    for name, fault, belief, *needs in for_posterior():
        yield name, fault, action(belief, rule(2 if name == "long-symbols" else 1)), "".join(needs)
    seen = posterior(MEMORY, agent("1"), world("1 0"))
    yield "two-labels", "frozen", action(posterior(CERTAIN), rule(2))
    yield "stop", "stop-factors", action(posterior(COINS[:1]), rule(2, stop="1/2"))
    yield "certain-stop", "likeliest", action(posterior(CERTAIN), rule(3, stop=1))
    yield "end", "end-ignored", action(posterior(SPARE), rule(3, "1"))
    yield "end-is-zero", "end-ignored", action(seen, rule(3, "0"))
    yield "end-and-stop", "stop-factors", action(seen, rule(4, "1", "1/3"))
    yield "moves-inside", "state-held", action(posterior(MEMORY[:1]), rule(3))
    yield "learns", "acts-on-prior", action(posterior(COINS, agent("0"), world("1")), rule())
    yield "missing-mass", "renormalised", action(posterior(LEAKY), rule())
    yield "halts-inside", "renormalised", action(posterior(LEAKY), rule(3, "0", "1/4"))
    silent = hypotheses([emitting({}), coin("1/4")])
    yield "silent-hypothesis", "renormalised", action(posterior(silent), rule(2))
    yield "no-law-left", "refuses-to-act", action(posterior(CERTAIN, world("0 1")), rule(2, "1"))
    rare = hypotheses([emitting({"0": "1/2", "1": "1e-60"})])
    yield "rare-tokens", "tokens-missing", action(posterior(rare), rule(3))
    faint = posterior(hypotheses([coin(0), coin(1)], "1/2 1e-200"))
    yield "faint-hypothesis", "tokens-missing", action(faint, rule(2))
    yield "long-token", "tokens-missing", action(seen, rule(70, "1", "1/2"))
    yield "many-tokens", "frozen", action(seen, rule(8, stop="1/4"))
    for name, tied in (("greedy", hypotheses([coin("1/2")])), ("map", COINS)):
        reads, pi = f"reads-{name}", {"agent": name}
        yield reads, "", action(posterior(CERTAIN), rule()) | pi, reads
        yield f"{name}-tie", "", action(posterior(tied), rule(2)) | pi, reads
        yield f"{name}-refuted", "", action(posterior(CERTAIN, world("0 1")), rule()) | pi, reads


def _labeller(label: Request) -> Request:
    """After the opening token, it writes 0 in each prompt and this in each slot."""

    def to(state: str) -> dict[str, str]:
        return {"0": state, "1": state}

    zero = coin(0)
    return automaton(
        open=(zero, to("prompt")), prompt=(zero, to("slot")), slot=(label, to("prompt"))
    )


def for_expectations() -> Vectors:
    even, uneven = {"rho": "1/2"}, {"rho": "2/3"}
    tight = hypotheses([_labeller(coin(0)), _labeller(coin(1))], "1/4 3/4")
    coins = hypotheses([coin("1/4"), coin("2/3")], "1/4 1/2")
    halting = hypotheses([coin("3/8"), emitting({"1": "1/2"}), emitting({})], "1/4 1/4 1/8")
    yield "tight", "rho-swapped", expectations(tight, 6, uneven)
    yield "one-slot", "opening-scored", expectations(coins, 1, even)
    yield "three-slots", "slot-short", expectations(coins, 3, uneven, epsilon="1/7")
    yield "memory", "own-evidence", expectations(MEMORY, 3, uneven, epsilon="1/7")
    yield "agent-halts", "opening-scored", expectations(halting, 2, {"rho": ["1/4", "3/4"]})
    yield "world-halts", "slot-short", expectations(LEAKY, 2, uneven, epsilon="1/7")
    yield "last-rho-repeats", "rho-swapped", expectations(tight, 4, {"rho": ["1/5", "2/3"]})
    yield "rho-not-reached", "rho-swapped", expectations(coins, 1, {"rho": ["1/3", "9/10"]})
    by_prompt = {"default": "1/3", "by_prompt": {"0 1": "3/4", "1": "1/5"}}
    gate: Request = {"rho": by_prompt, "prompt": rule(2, "1")}
    yield "rho-by-prompt", "rho-swapped", expectations(coins, 2, gate)
    gate = {"rho": {"default": "1/3", "by_prompt": {"1": "9/10"}}}
    yield "prompt-not-reached", "rho-swapped", expectations(tight, 2, gate)
    gate = {"rho": "1/3", "action": rule(3, "1", "1/4")}
    yield "ragged-tokens", "frozen", expectations(MEMORY, 2, gate, epsilon="1/7")
    gate = {"rho": "1/3", "prompt": rule(2, stop="1/2")}
    yield "ragged-prompts", "own-evidence", expectations(coins, 2, gate)
    for name in ("conditioning", "frozen"):
        gate = {"rho": "2/3", "action": rule(2)}
        yield f"{name}-agent", "rho-swapped", expectations(coins, 2, gate, agent=name)
    yield "outside-class", "base-2", expectations(coins, 2, uneven, world=coin("7/8"))
    zeros, fair = hypotheses([coin(0)]), hypotheses([coin("1/2")])
    yield "class-refuted", "opening-scored", expectations(zeros, 2, even, world=coin("1/2"))
    leaky = emitting({"0": "1/2"})
    yield "infinite-on-bottom", "slot-short", expectations(fair, 1, even, world=leaky)
    yield "tie", "ties-counted", expectations(fair, 1, even, world=coin(0), epsilon="1/2")
    yield "perfect-agent", "opening-scored", expectations(fair, 2, uneven)
    for k, gate in enumerate((even, uneven), 1):
        idle = expectations(coins, k, {"rho": "0/1"}, world=coin("7/8"))
        yield f"never-asked-{k}", "zero-times-infinity", idle
        scored = expectations(coins, k, {**gate, "score_opening": True}, epsilon="1/7")
        yield f"opening-scored-{k}", "score-opening-ignored", scored
        cut = expectations(coins, 2, {**gate, "action": rule(2), "shown": 1}, epsilon="1/7")
        yield f"shown-{k}", "shown-ignored", cut
    yield "two-ties", "ties-counted", expectations(fair, 2, even, world=coin(1), epsilon="1/2")
    for form, (plain, learner) in LEARNERS.items():
        reads = f"reads-{form}"
        yield (
            reads,
            "",
            expectations(hypotheses([coin("1/2"), plain]), 1, even, epsilon="1/7"),
            reads,
        )
        tables = hypotheses([coin("1/4"), learner])
        for world_name in ("h0", "h1"):
            learning = expectations(tables, 3, uneven, world=world_name, epsilon="100/1009")
            yield f"{form}-for-{world_name}", "own-evidence", learning, reads
    for name in ("greedy", "map"):
        reads = f"reads-{name}"
        yield reads, "", expectations(coins, 1, even, agent=name, epsilon="1/7"), reads
        yield f"{name}-agent", "", expectations(coins, 3, uneven, agent=name, epsilon="1/7"), reads
    reads, unlisted = "reads-quantities", {"quantities": ["hellinger", "brier", "squared_tv"]}
    yield reads, "", expectations(fair, 1, even) | unlisted, reads
    for name, tables in (("measures", coins), ("missing-mass", halting)):
        yield f"quantities-of-{name}", "", expectations(tables, 2, uneven) | unlisted, reads
    lasting = hypotheses([coin(0), emitting({"0": "7/8"})])
    yield (
        "ten-slots",
        "slot-short",
        expectations(lasting, 10, uneven, alphabet=["0"], epsilon="1/99"),
    )
