"""What the audit tells a reader of the report, beyond what it computes."""

from typing import NamedTuple


class Note(NamedTuple):
    brief: str
    text: str


NOTES = (
    Note(
        "The bound, as reconstructed, needs bounded odds.",
        "The standard setup asks only that each ρ_i lie between 0 and 1. The bound also needs "
        "their odds to be bounded, as the transfer lemma does. This note rests on a "
        "reconstruction: our copy lacks the theorem's statement, which may well ask for that.",
    ),
    Note(
        "A run that can halt need not give the agent endless slots.",
        "If ⊥ ends the run, the agent cannot be sure of infinitely many slots, because a universal "
        "class has generators that halt. None of the bounds uses that assumption.",
    ),
    Note(
        "We read π := M as one hypothesis for a whole token.",
        "We read π := M as the interventional mixture, with one hypothesis for a whole token. The "
        "bound fails both for an agent that conditions on its own tokens and for one that redraws "
        "the hypothesis at each symbol. This note rests on a reconstruction: our copy lacks the "
        "action rule, so the two failures support our reading and do not correct the report.",
    ),
    Note(
        "“The same random block” means the same law.",
        "The counterfactual and the third-party action are “the same random block” in law. For the "
        "tokens themselves to be equal, the two must share the draw that ends the token.",
    ),
    Note(
        "Imitation needs a prefix-free code for actions.",
        "The corollary on imitation needs a prefix-free code for actions. Without one, μ cannot "
        "tell from the symbols where a token ended.",
    ),
    Note(
        "The bound is tight, and gives no date for the last mistake.",
        "The bound is tight. It speaks only of the history that is realised, and does not say when "
        "the last mistake comes.",
    ),
    Note(
        "We read the schedule as decided by the past.",
        "We let the past alone decide where a slot starts. The lemma on third-party actions needs "
        "this. If a gap could be made a slot after its token was seen, then with a fair coin and "
        "the KT estimator in the class one could keep just the gaps whose token M under-predicts, "
        "and their mean log ratios would pass any bound. Our copy does not state this condition, "
        "but it has lost passages, and the report may well have it.",
    ),
    Note(
        "Imitation does not show that the agent reads its prompt.",
        "The corollaries on imitation do not show that the agent reads its prompt. Their schedule "
        "is computable, so a hypothesis can tell the prompt by counting slots, and the bound would "
        "hold even if all prompts had the same code. Also, a universal class has generators that "
        "halt or never end a token, so each prompt appears infinitely often only in the runs in "
        "which the agent ends all of its tokens. This is how we read our copy, which is "
        "incomplete.",
    ),
)

RECONSTRUCTED = (
    "a generator and its one-step rule",
    "who draws the next symbol, and on what evidence",
    "the intervention posterior and the action rule",
    "part of the third-party action",
    "the constant C = ln(1/w(μ))",
)

NOTATION = {
    "agent_kl": r"\mathbb{E} \sum\limits_{i:\,\gamma(k_i)=1} \Delta_i",
    "third_party_kl": r"\mathbb{E} \sum\limits_{i:\,\gamma(k_i)=0} \Delta_i",
    "reweighted_kl": r"\mathbb{E} \sum\limits_{i:\,\gamma(k_i)=0} \frac{\rho_i}{1-\rho_i} \Delta_i",
    "mismatches": r"\mathbb{E}[N]",
    "large_deviations": r"\mathbb{E}[N_\varepsilon]",
    "Δ": r"\Delta_i",
    "ρ/(1−ρ)": r"\frac{\rho_i}{1-\rho_i}",
    "C": r"C_\mu",
}
"""How the report writes what the commands call by these names."""
