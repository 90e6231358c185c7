"""Interaction systems (Σ, Γ, π, μ) in their general form, one symbol at a time."""

from collections import defaultdict
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from fractions import Fraction
from random import Random
from typing import Final, TypeAlias

from uiai import limits
from uiai.errors import ImpossibleEvidence, InvalidInput, LimitExceeded, inside
from uiai.inputs import (
    Side,
    Symbol,
    Token,
    as_a,
    as_flag,
    as_function,
    as_generator,
    as_random,
    as_whole,
    read_at,
)
from uiai.model.agents import symbol_law
from uiai.model.divergence import BOTTOM, Bottom, complete
from uiai.model.history import Turn, follow, gate_sequence, segment, stream
from uiai.model.mixture import Mixture, as_mixture, updated
from uiai.model.semimeasure import Generator
from uiai.model.tokens import block_law, draw, symbol_rule
from uiai.numbers.rational import ONE, Number, probability

GateRule: TypeAlias = Callable[[tuple[int, ...], Token], Number]
"""Γ(1 | γ_≤k, x_≤k): the chance that the agent writes the next position."""

UNFINISHED: Final = "unfinished"
"""The outcome of an action that is still under way at the length asked for."""

ActionLaw: TypeAlias = dict[Token | str, Fraction]


@dataclass(frozen=True)
class System:
    """A gate and two writers. Either writer may be a mixture."""

    gate: GateRule
    agent: Generator
    world: Generator

    def __post_init__(self) -> None:
        with inside("gate"):
            as_function(self.gate, "gate", "symbols")
        for side, writer in (("agent", self.agent), ("world", self.world)):
            read = as_mixture if isinstance(writer, list) else as_generator
            vars(self)[side] = read_at(side, read, writer)


@dataclass(frozen=True)
class Transcript:
    gate: tuple[int, ...] = ()
    symbols: Token = ()
    halted: bool = False

    def __post_init__(self) -> None:
        history = segment(self.symbols, self.gate)
        vars(self).update(gate=gate_sequence(history), symbols=stream(history))
        as_flag(self.halted)

    @property
    def history(self) -> tuple[Turn, ...]:
        return segment(self.symbols, self.gate)

    def then(self, bit: int, *symbols: Symbol) -> "Transcript":
        longer = object.__new__(Transcript)  # there is nothing new to check
        gate = self.gate + (bit,) * len(symbols)
        vars(longer).update(gate=gate, symbols=self.symbols + symbols, halted=False)
        return longer


def passes(system: System, past: Transcript) -> Fraction:
    """The chance that the agent writes the next position. It always writes the first."""
    return probability(system.gate(past.gate, past.symbols)) if past.gate else ONE


def next_symbol(system: System, past: Transcript, bit: int) -> Mapping[Symbol, Fraction]:
    """What the holder draws from. Its own finished tokens are not evidence; all else is."""
    side: Side = "agent" if bit else "world"
    writer = system.agent if bit else system.world
    finished = list(past.history)
    under_way = finished.pop().symbols if past.gate[-1:] == (bit,) else ()
    if not isinstance(writer, Mixture):
        return symbol_rule(follow(writer, finished, side))(under_way)
    try:
        return symbol_law(updated(writer, finished, side), under_way)
    except ImpossibleEvidence:
        return {}


def one_step(system: System, past: Transcript) -> dict[Transcript, Fraction]:
    """The law of the transcript after the gate and its holder have each drawn once."""
    if past.halted:
        return {past: ONE}
    law: dict[Transcript, Fraction] = defaultdict(Fraction)
    to_agent = passes(system, past)
    for bit, held in ((1, to_agent), (0, 1 - to_agent)):
        for symbol, chance in complete(next_symbol(system, past, bit) if held else {}).items():
            if held and chance:
                later = replace(past, halted=True) if symbol is BOTTOM else past.then(bit, symbol)
                law[later] += held * chance
    return dict(law)


def transcripts(
    system: System, length: int, past: Transcript | None = None
) -> dict[Transcript, Fraction]:
    """The exact law of the transcript after so many more positions."""
    past = Transcript() if past is None else past
    length, law = _as_length(system, past, length), {past: ONE}
    for _ in range(length):
        longer: dict[Transcript, Fraction] = {}
        for transcript, reach in law.items():
            longer |= {t: reach * chance for t, chance in one_step(system, transcript).items()}
            if len(longer) > limits.RUNS:
                raise LimitExceeded(f"length: more than {limits.RUNS:,} transcripts; lower it")
        law = longer
    return law


def sample_transcript(system: System, length: int, rng: Random) -> Transcript:
    """One transcript, drawn with exactly its chance."""
    transcript, rng = Transcript(), as_random(rng)
    for _ in range(_as_length(system, transcript, length)):
        drawn = draw(one_step(system, transcript), rng)
        assert not isinstance(drawn, Bottom), "halting is a transcript too"
        transcript = drawn
    return transcript


def branch_ends(system: System, past: Transcript, token: Token) -> Fraction:
    """The chance that the gate returns to 0, in the branch where it was 1 over this token."""
    return 1 - passes(system, past.then(1, *token))


def counterfactual_action(system: System, past: Transcript, length: int) -> ActionLaw:
    """Force the gate to 1, let the world draw the symbols, and stop where the gate returns."""
    if not (length := _as_action_length(system, past, length)):
        return {UNFINISHED: ONE}
    drawn = block_law(
        lambda token: next_symbol(system, past.then(0, *token), 0),
        lambda token: ONE if len(token) >= length else branch_ends(system, past, token),
    )
    law: ActionLaw = defaultdict(Fraction)
    for token, chance in drawn.items():
        ended = branch_ends(system, past, token) if len(token) >= length else ONE
        law[token] += chance * ended
        law[UNFINISHED] += chance * (1 - ended)
    return {outcome: chance for outcome, chance in law.items() if chance}


def third_party_action(system: System, past: Transcript, length: int) -> ActionLaw:
    """Let the world keep the gate and really write, then cut what it wrote by the branch gate."""
    length = _as_action_length(system, past, length)
    law: ActionLaw = defaultdict(Fraction)
    for real, chance in transcripts(replace(system, gate=lambda *_: 0), length, past).items():
        written = real.symbols[len(past.symbols) :]
        for k in range(1, len(written) + 1):
            ended = chance * branch_ends(system, past, written[:k])
            law[written[:k]] += ended
            chance -= ended
        if not real.halted:
            law[UNFINISHED] += chance
    return {outcome: chance for outcome, chance in law.items() if chance}


def _as_length(system: object, past: object, length: object) -> int:
    as_a(System, system, "a System")
    as_a(Transcript, past, "a Transcript")
    return read_at("length", as_whole, length)


def _as_action_length(system: System, past: Transcript, length: object) -> int:
    whole = _as_length(system, past, length)
    if past.halted or past.gate[-1:] != (0,) or not passes(system, past):
        raise InvalidInput("an action starts after a world symbol, where the gate could pass")
    return whole
