"""The one list of claims that pytest, the commands and the reports all read.

They are in the report's order. Each lists the premises that its proof uses, and no others.
"""

from typing import Any

from uiai.errors import Registry
from uiai_properties.claims import bounds, imitation, laws, tempting
from uiai_properties.claims.case import Case
from uiai_properties.claims.claim import Claim
from uiai_properties.claims.inequality import inequality

_MIXING = ("whole-token", "probability-matching")
_EVIDENCE = ("world-in-class", "intervention", *_MIXING, "blind-coin", "held-gate")
_TRANSFER = ("sometimes-shown", "bounded-odds", "primitive", "opening-unscored")
_BOUND = ("weights", *_EVIDENCE, *_TRANSFER)

_SETUP = "Setup and the universal prior"
_THIRD_PARTY = "Lemma: Universal bound on third-party actions"
_MISTAKES = "Corollary: Finite mistakes"
_OURS = "Not in the report"
_FALSE = "Tempting and false"


def _on_totals(id: str, symbols: str, words: str, place: str, **rest: Any) -> Claim:
    """A claim that is checked by reading its symbols, so that what is printed is what is judged."""
    return Claim(id, symbols, words, place, lambda case: inequality(symbols).check(case), **rest)


CLAIMS = Registry(
    "claim",
    Claim(
        "completion",
        "1 − Σ_a P(a) ≥ 0",
        "A completed token law is a distribution.",
        _SETUP,
        laws.completion,
        Case.sampled,
    ),
    Claim(
        "total-variation",
        "sup_E |T(E) − P(E)| = ½ Σ |T − P|",
        "Between completed laws, the largest gap is half the L1 distance.",
        _SETUP,
        laws.total_variation,
        Case.sampled,
    ),
    Claim(
        "mixture-semimeasure",
        "M(ε) ≤ 1 and Σ_σ M(xσ) ≤ M(x)",
        "The mixture is a semimeasure.",
        _SETUP,
        laws.mixture_semimeasure,
        Case.sampled,
        ("weights",),
    ),
    Claim(
        "dominance",
        "w(p) ν_p(x) ≤ M(x)",
        "The mixture dominates each hypothesis.",
        _SETUP,
        laws.dominance,
        Case.sampled,
    ),
    Claim(
        "segmentation",
        "x = a_1 o_1 a_2 o_2 …",
        "Tokens alternate from the agent's on, and join back to the stream.",
        "Definition: Interaction system",
        laws.segmentation,
        Case.sampled,
    ),
    Claim(
        "counterfactual-is-third-party",
        "law(counterfactual ȧ) = law(third-party ȧ)",
        "What the world would have written has the law of what it does write.",
        "Definition: Third-party action",
        laws.counterfactual_is_third_party,
        Case.sampled,
        ("primitive",),
    ),
    Claim(
        "actions-are-not-evidence",
        "w(p | h â) = w(p | h)",
        "The agent's own token leaves its posterior as it was.",
        "Observations on the model",
        laws.actions_are_not_evidence,
        Case.sampled,
        ("intervention",),
    ),
    Claim(
        "transfer-identity",
        "E Σ_agent Δ = E Σ_world ρ/(1−ρ) Δ",
        "The agent's slots cost what the world's do, reweighted by the odds.",
        "Lemma: Transfer",
        bounds.transfer_identity,
        bounds.transfer_reach,
        ("sometimes-shown", "primitive", "opening-unscored"),
        sums=("agent_kl", "reweighted_kl"),
    ),
    Claim(
        "transfer-inequality",
        "E Σ_agent Δ ≤ r · E Σ_world Δ",
        "The agent's slots cost at most r times what the world's do.",
        "Lemma: Transfer",
        lambda case: inequality("agent_kl ≤ r · third_party_kl").check(case),
        premises=_TRANSFER,
        bounds=("agent_kl", "third_party_kl"),
        sums=("agent_kl",),
    ),
    _on_totals(
        "third-party-bound",
        "third_party_kl ≤ C",
        "The slots that the world shows cost at most the evidence budget.",
        _THIRD_PARTY,
        premises=("weights", *_EVIDENCE),
        bounds=("third_party_kl", "evidence_budget"),
    ),
    Claim(
        "interventional-dominance",
        "w(p) ν_p(âo) ≤ M(âo)",
        "Dominance survives intervention, under every gate sequence.",
        _THIRD_PARTY,
        laws.interventional_dominance,
        Case.sampled,
    ),
    Claim(
        "gibbs",
        "KL(T ‖ P) ≥ 0, and = 0 only if T = P",
        "Divergence is positive between different laws.",
        _THIRD_PARTY,
        laws.gibbs,
        Case.sampled,
    ),
    Claim(
        "chain-rule",
        "KL over sequences = E Σ one-step KL",
        "Divergence from a measure adds up over the steps.",
        _THIRD_PARTY,
        laws.chain_rule,
        laws.chain_rule_reach,
        ("world-is-measure",),
    ),
    _on_totals(
        "universal-bound",
        "agent_kl ≤ r · C",
        "The agent's expected divergence from the world has a bound for all horizons.",
        "Theorem: Universal bound on actions",
        premises=_BOUND,
        origin="reconstructed",
        bounds=("agent_kl", "evidence_budget"),
    ),
    Claim(
        "pinsker",
        "2 TV² ≤ KL",
        "A small divergence forces a small distance.",
        _MISTAKES,
        laws.pinsker,
        Case.sampled,
    ),
    _on_totals(
        "markov-step",
        "2ε² · large_deviations ≤ agent_kl",
        "Each large deviation costs some divergence.",
        _MISTAKES,
    ),
    _on_totals(
        "deviation-bound",
        "2ε² · large_deviations ≤ r · C",
        "Large deviations are few, at any horizon.",
        _MISTAKES,
        premises=_BOUND,
        bounds=("large_deviations", "evidence_budget"),
    ),
    Claim(
        "deviation-tail",
        "2ε²k · Pr(k or more large deviations) ≤ r · C",
        "Many large deviations are unlikely, so almost surely there are finitely many.",
        _MISTAKES,
        bounds.deviation_tail,
        bounds.tail_reach,
        _BOUND,
        bounds=("large_deviations", "evidence_budget"),
        in_tail=True,
        sums=("large_deviations",),
    ),
    _on_totals(
        "finite-mistakes",
        "mismatches ≤ agent_kl",
        "Against a certain target, each mistake costs some divergence.",
        _MISTAKES,
        premises=("deterministic-target",),
    ),
    _on_totals(
        "mistake-bound",
        "mismatches ≤ r · C",
        "Against a certain target, mistakes are few, at any horizon.",
        _MISTAKES,
        premises=(*_BOUND, "deterministic-target"),
        bounds=("mismatches", "evidence_budget"),
    ),
    Claim(
        "function-imitation",
        "T_i = f(· | u_i), each prompt recurs, and agent_kl ≤ r·C",
        "In the system built for a computable f, the agent learns to act as f does.",
        "Corollary: Universal imitation of computable stochastic functions",
        imitation.function_imitation,
        imitation.reach,
        _BOUND,
        imitation.FUNCTIONS,
    ),
    Claim(
        "preference-pluralism",
        "T_i = f_j(· | u_i) in cell j, new prompts keep coming, and agent_kl ≤ r·C",
        "With a rule for each cell of a partition, the agent learns both the cells and the rules.",
        "Corollary: Preference pluralism",
        imitation.preference_pluralism,
        imitation.reach,
        _BOUND,
        imitation.PARTITIONS,
    ),
    Claim(
        "posterior-sampling",
        "M(a | h) = Σ_p w(p | h) ν_p(a | h)",
        "Mixing tokens, drawing one hypothesis, and going symbol by symbol agree.",
        "Discussion",
        laws.posterior_sampling,
        Case.sampled,
        _MIXING,
    ),
    Claim(
        "evidence-identity",
        "world_kl = ln(W/w(μ)) + E ln w(μ | last history)",
        "All that the world's symbols cost is gained by its posterior weight.",
        _OURS,
        bounds.evidence_identity,
        bounds.evidence_reach,
        premises=(*_EVIDENCE, "world-is-measure"),
        origin="ours",
    ),
    Claim(
        "sharp-bound",
        "agent_kl ≤ r · ln(W/w(μ))",
        "The same bound holds with the prior normalised.",
        _OURS,
        bounds.sharp_bound,
        premises=(*_EVIDENCE, *_TRANSFER),
        origin="ours",
        bounds=("agent_kl", "evidence_budget"),
    ),
    _on_totals(
        "hellinger-bound",
        "hellinger ≤ agent_kl",
        "The squared Hellinger distances add up to no more than the divergences.",
        _OURS,
        origin="ours",
    ),
    _on_totals(
        "agnostic-bound",
        "agent_kl ≤ r · agnostic_budget",
        "For any world, the agent pays for the hypothesis that best trades weight against fit.",
        _OURS,
        premises=tuple(premise for premise in _BOUND if premise != "world-in-class"),
        origin="ours",
        bounds=("agent_kl", "agnostic_budget"),
    ),
    key="id",
)
PROVED = dict(CLAIMS)
"""Those that `uiai prove` proves, which a claim added from outside is not."""

CONJECTURES = Registry(
    "conjecture",
    Claim(
        "pathwise-bound",
        "Σ_agent Δ ≤ r · C on every run",
        "The bound holds on each run, and not only in expectation.",
        _FALSE,
        tempting.pathwise_bound,
        Case.on_every_run,
        sums=("agent_kl",),
    ),
    Claim(
        "pathwise-third-party",
        "Σ_world ln T(a)/P(a) ≤ C on every run",
        "The log-ratios of the shown tokens stay within the budget on each run.",
        _FALSE,
        tempting.pathwise_third_party,
        Case.on_every_run,
        sums=("third_party_kl",),
    ),
    _on_totals(
        "bound-without-odds",
        "agent_kl ≤ C",
        "The bound needs no factor r.",
        _FALSE,
    ),
    Claim(
        "pinsker-above-two",
        "2.01 TV² ≤ KL",
        "Pinsker's constant can be raised above 2.",
        _FALSE,
        tempting.pinsker_above_two,
        Case.sampled,
    ),
    Claim(
        "uncompleted-tv",
        "sup_E |T(E) − P(E)| = ½ Σ |T − P|, without ⊥",
        "The identity for total variation needs no completion.",
        _FALSE,
        tempting.uncompleted_tv,
        Case.sampled,
    ),
    Claim(
        "uncompleted-kl",
        "Σ_a T(a) ln T(a)/P(a) ≥ 0, without ⊥",
        "Δ is never negative, even if the world's missing mass is ignored.",
        _FALSE,
        tempting.uncompleted_kl,
        Case.sampled,
        drops=("world-is-measure",),
    ),
    Claim(
        "gateless-decoding",
        "histories with the same symbols ≤ 1",
        "The symbols alone tell where tokens end and who wrote them.",
        _FALSE,
        tempting.gateless_decoding,
        Case.on_every_run,
    ),
    key="id",
)
