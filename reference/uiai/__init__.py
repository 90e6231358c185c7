"""Universal Artificial Intelligence as Imitation, in exact arithmetic.

The names here are the public interface. `uiai.model` has the rest of the report's definitions.
"""

from uiai.errors import (
    ImpossibleEvidence,
    InternalError,
    InvalidInput,
    LimitExceeded,
    UiaiError,
    Undecidable,
    Undefined,
)
from uiai.evaluator.evaluation import Evaluation, evaluate
from uiai.files.reading import from_document, load, loads
from uiai.files.writing import dumps, save, to_document
from uiai.generators.automata import Automaton, State, memoryless
from uiai.generators.learners import Dirichlet, HiddenStates
from uiai.model.agents import AGENTS, Agent, action_law, sample_action
from uiai.model.coins import ByAction, ByBelief, ByPrompt
from uiai.model.divergence import BOTTOM, complete, kl, tv
from uiai.model.history import Turn, agent, segment, world
from uiai.model.interaction import (
    System,
    Transcript,
    counterfactual_action,
    sample_transcript,
    third_party_action,
    transcripts,
)
from uiai.model.mixture import Hypothesis, Mixture, after, interventional_mass, mass, posterior
from uiai.model.quantities import (
    QUANTITIES,
    Quantity,
    agent_slots,
    agent_tokens,
    world_slots,
    world_tokens,
)
from uiai.model.semimeasure import Generator, PrefixRule, prefix_mass
from uiai.model.standard import Gate, Instance
from uiai.model.tokens import TokenRule, token_law
from uiai.numbers.real import INFINITY, Real, exp, ln, sqrt
from uiai.premises import PREMISES, Premise
from uiai.sweeps import sweep

__all__ = [
    "AGENTS",
    "BOTTOM",
    "INFINITY",
    "PREMISES",
    "QUANTITIES",
    "Agent",
    "Automaton",
    "ByAction",
    "ByBelief",
    "ByPrompt",
    "Dirichlet",
    "Evaluation",
    "Gate",
    "Generator",
    "HiddenStates",
    "Hypothesis",
    "ImpossibleEvidence",
    "Instance",
    "InternalError",
    "InvalidInput",
    "LimitExceeded",
    "Mixture",
    "PrefixRule",
    "Premise",
    "Quantity",
    "Real",
    "State",
    "System",
    "TokenRule",
    "Transcript",
    "Turn",
    "UiaiError",
    "Undecidable",
    "Undefined",
    "action_law",
    "after",
    "agent",
    "agent_slots",
    "agent_tokens",
    "complete",
    "counterfactual_action",
    "dumps",
    "evaluate",
    "exp",
    "from_document",
    "interventional_mass",
    "kl",
    "ln",
    "load",
    "loads",
    "mass",
    "memoryless",
    "posterior",
    "prefix_mass",
    "sample_action",
    "sample_transcript",
    "save",
    "segment",
    "sqrt",
    "sweep",
    "third_party_action",
    "to_document",
    "token_law",
    "transcripts",
    "tv",
    "world",
    "world_slots",
    "world_tokens",
]
