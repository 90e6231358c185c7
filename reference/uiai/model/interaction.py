"""Interaction systems (Σ, Γ, π, μ) in their general form, one symbol at a time."""

from collections import defaultdict
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from fractions import Fraction
from random import Random
from typing import Final, TypeAlias

from uiai import inputs
from uiai.errors import ImpossibleEvidence
from uiai.inputs import Side, Symbol, Token, read_at, set_field
from uiai.model.agents import symbol_law
from uiai.model.divergence import BOTTOM, Bottom, Outcome, complete
from uiai.model.history import Turn, follow, gate_sequence, segment, stream
from uiai.model.mixture import Mixture, updated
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
    """A gate Γ and two writers, the agent π and the world μ. Either writer may be a mixture."""

    gate: GateRule
    agent: Generator
    world: Generator

    def __post_init__(self) -> None:
        set_field(self, "gate", lambda rule: inputs.as_function(rule, "gate", "symbols"), self.gate)
        set_field(self, "agent", _as_writer, self.agent)
        set_field(self, "world", _as_writer, self.world)


@dataclass(frozen=True)
class Transcript:
    """γ_≤k and x_≤k: who wrote each position, and what. `halted` says that ⊥ came next."""

    gate: tuple[int, ...] = ()
    symbols: Token = ()
    halted: bool = False

    def __post_init__(self) -> None:
        history = segment(self.symbols, self.gate)
        vars(self).update(gate=gate_sequence(history), symbols=stream(history))
        inputs.as_flag(self.halted)

    @property
    def history(self) -> tuple[Turn, ...]:
        return segment(self.symbols, self.gate)

    def then(self, bit: int, *symbols: Symbol) -> "Transcript":
        """The transcript after more symbols, written under γ = bit."""
        longer = object.__new__(Transcript)  # there is nothing new to check
        gate = self.gate + (bit,) * len(symbols)
        vars(longer).update(gate=gate, symbols=self.symbols + symbols, halted=False)
        return longer


def passes(system: System, past: Transcript) -> Fraction:
    """Γ(1 | γ_≤k, x_≤k): the chance that the agent writes the next position. γ_1 is 1."""
    if not past.gate:
        return ONE
    return inputs.ask("gate", system.gate, (past.gate, past.symbols), probability)


def next_symbol(system: System, past: Transcript, bit: int) -> Mapping[Symbol, Fraction]:
    """The law from which the holder draws: the agent if `bit` is 1, and otherwise the world.

    Its own finished tokens are interventions. The other's, and its token under way, are evidence.
    """
    side: Side = "agent" if bit else "world"
    writer = system.agent if bit else system.world
    finished = list(past.history)
    keeps_the_gate = past.gate[-1:] == (bit,)
    under_way = finished.pop().symbols if keeps_the_gate else ()
    if not isinstance(writer, Mixture):  # ν(· | h, the token under way)
        return symbol_rule(follow(writer, finished, side))(under_way)
    try:
        posterior = updated(writer, finished, side)
    except ImpossibleEvidence:  # with no posterior, it halts
        return {}
    return symbol_law(posterior, under_way)  # Σ_p w(p | h, under_way) ν_p(· | h, under_way)


def one_step(system: System, past: Transcript) -> dict[Transcript, Fraction]:
    """The law of the transcript after the gate and its holder have each drawn once."""
    if past.halted:
        return {past: ONE}
    law: dict[Transcript, Fraction] = defaultdict(Fraction)
    with inputs.at_history(lambda: past.history):
        to_agent = passes(system, past)
        holders = {bit: held for bit, held in ((1, to_agent), (0, 1 - to_agent)) if held}
        for bit, held in holders.items():
            for symbol, chance in complete(next_symbol(system, past, bit)).items():
                later = replace(past, halted=True) if symbol is BOTTOM else past.then(bit, symbol)
                law[later] += held * chance
    return _possible(law)


def transcripts(
    system: System, length: int, past: Transcript | None = None
) -> dict[Transcript, Fraction]:
    """The exact law of the transcript after so many more positions."""
    past = Transcript() if past is None else past
    length = _as_length(system, past, length)
    law = {past: ONE}
    for _ in range(length):
        longer: dict[Transcript, Fraction] = {}
        for transcript, reach in law.items():
            longer |= {t: reach * chance for t, chance in one_step(system, transcript).items()}
            inputs.check_listed(len(longer), "transcripts", "length")
        law = longer
    return law


def sample_transcript(system: System, length: int, rng: Random) -> Transcript:
    """One transcript, drawn with exactly its chance."""
    transcript = Transcript()
    length, rng = _as_length(system, transcript, length), inputs.as_random(rng)
    for _ in range(length):
        drawn = draw(one_step(system, transcript), rng)
        assert not isinstance(drawn, Bottom), "halting is a transcript too"
        transcript = drawn
    return transcript


def branch_ends(system: System, past: Transcript, token: Token) -> Fraction:
    """The chance that the gate returns to 0, in the branch where it was 1 over this token."""
    return 1 - passes(system, past.then(1, *token))


def counterfactual_action(system: System, past: Transcript, length: int) -> ActionLaw:
    """The law of ȧ, the action that the world would have written in the agent's place.

    Copy the past and force γ̇ = 1. The world draws the symbols, and the branch's gate runs on until
    it first returns to 0. An action that has not ended within `length` symbols is `UNFINISHED`.
    """
    length = _as_action_length(system, past, length)
    if length == 0:
        return {UNFINISHED: ONE}
    drawn = block_law(  # the law of a token from its symbols' chances and its chance of ending
        next_symbol=lambda token: next_symbol(system, past.then(0, *token), 0),
        ending=lambda token: ONE if len(token) >= length else branch_ends(system, past, token),
    )
    law: ActionLaw = defaultdict(Fraction)
    for token, chance in drawn.items():  # one of full length was stopped by us, not by the gate
        ended = branch_ends(system, past, token) if len(token) >= length else ONE
        law[token] += chance * ended
        law[UNFINISHED] += chance * (1 - ended)
    return _possible(law)


def third_party_action(system: System, past: Transcript, length: int) -> ActionLaw:
    """The law of the action that the world really wrote. It is that of the counterfactual action.

    The world keeps the gate for `length` symbols, which are then cut where the branch's gate would
    first have returned to 0.
    """
    length = _as_action_length(system, past, length)
    law: ActionLaw = defaultdict(Fraction)
    world_keeps_the_gate = replace(system, gate=lambda gate, symbols: 0)
    for real, chance in transcripts(world_keeps_the_gate, length, past).items():
        written = real.symbols[len(past.symbols) :]
        for k in range(1, len(written) + 1):
            ended = chance * branch_ends(system, past, written[:k])
            law[written[:k]] += ended
            chance -= ended
        if not real.halted:
            law[UNFINISHED] += chance
    return _possible(law)


def _possible(law: Mapping[Outcome, Fraction]) -> dict[Outcome, Fraction]:
    return {outcome: chance for outcome, chance in law.items() if chance}


def _as_writer(writer: Generator) -> Generator:
    return Mixture(writer) if isinstance(writer, list) else inputs.as_generator(writer)


def _as_length(system: object, past: object, length: object) -> int:
    inputs.as_a(System, system, "a System")
    inputs.as_a(Transcript, past, "a Transcript")
    return read_at("length", inputs.as_whole, length)


def _as_action_length(system: System, past: Transcript, length: object) -> int:
    whole = _as_length(system, past, length)
    follows_world = not past.halted and past.gate[-1:] == (0,)
    inputs.check_action_start(follows_world and passes(system, past) > 0)
    return whole
