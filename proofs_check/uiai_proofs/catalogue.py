"""Which theorems prove which claim."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

from uiai.model.standard import PREMISES
from uiai_proofs.kernel.rules import Theorem
from uiai_proofs.shapes import claims, logarithmic, shape
from uiai_proofs.theorems import (
    bayes,
    bounds,
    chain_rule,
    counterfactual,
    dominance,
    evidence,
    gibbs,
    mistakes,
    pinsker,
    segmentation,
    tokens,
    total_variation,
    transfer,
)

EVERY = "every"


@dataclass(frozen=True)
class Entry:
    claim: str
    statement: str
    theorems: Callable[[], Sequence[Theorem]]
    scope: str = EVERY
    built_in: frozenset[str] = frozenset()
    """Premises that hold by construction. The others are read off the theorems' assumptions."""
    code: shape.Claim | None = None


def _every(claim: str, statement: str, *theorems: Theorem) -> Entry:
    return Entry(claim, statement, lambda: theorems)


def _shape(claim: str, scope: str, statement: str, code: shape.Claim, *premises: str) -> Entry:
    build = partial(shape.theorems, code)
    return Entry(claim, f"the reference's {statement}", build, scope, frozenset(premises), code)


_ONE_SLOT = "2 symbols, 2 hypotheses, 1 slot, no zeros"
_STANDARD = [p for p in PREMISES if p not in ("deterministic-target", "world-is-measure")]

ENTRIES = (
    _every(
        "completion",
        "a generator's token law, and a posterior mixture of such laws, sums to at most 1",
        tokens.COMPLETION,
        tokens.MIXED_COMPLETION,
    ),
    _every("mixture-semimeasure", "M(ε) ≤ 1 and Σ_σ M(xσ) ≤ M(x)", dominance.SEMIMEASURE),
    _shape(
        "mixture-semimeasure",
        "2 symbols, 3 hypotheses, length 2",
        "mass gives M(ε) ≤ 1 and Σ_σ M(xσ) ≤ M(x)",
        claims.mixture_semimeasure,
        "weights",
    ),
    _every("dominance", "w(p) ν_p(x) ≤ M(x)", dominance.DOMINANCE),
    _shape(
        "dominance",
        "2 symbols, 3 hypotheses, length 3",
        "mass is at least w(p) times its prefix_mass",
        claims.dominance,
        "weights",
    ),
    _every(
        "interventional-dominance",
        "w(p) ν_p(âo) ≤ M(âo), under every gate sequence",
        dominance.INTERVENTIONAL_DOMINANCE,
    ),
    _shape(
        "interventional-dominance",
        "2 symbols, 3 hypotheses, length 2",
        "interventional_mass is at least w(p) times its likelihood, under every gate sequence",
        claims.interventional_dominance,
        "weights",
    ),
    _every(
        "total-variation",
        "|T(E) − P(E)| ≤ ½ Σ |T − P| for completed laws, with equality at the event T > P",
        total_variation.AT_MOST,
        total_variation.ATTAINED,
    ),
    _every(
        "gibbs",
        "KL(T ‖ P) ≥ 0 for completed laws, with equality exactly if they are equal",
        gibbs.NONNEGATIVE,
        gibbs.ONLY_IF_EQUAL,
        gibbs.IF_EQUAL,
    ),
    _every(
        "chain-rule",
        "KL over sequences = E Σ one-step KL, and the two are infinite together",
        chain_rule.CHAIN_RULE,
    ),
    _every("pinsker", "2 TV² ≤ KL for completed laws", pinsker.PINSKER),
    _shape(
        "pinsker", "2 symbols and ⊥, no zeros", "tv and kl have 2 TV² ≤ KL", logarithmic.pinsker
    ),
    _every(
        "segmentation",
        "tokens are not empty, alternate, join back to the stream, and start as the gate does",
        segmentation.SIZES,
        segmentation.ALTERNATE,
        segmentation.OPENING,
        segmentation.COVER,
        segmentation.JOIN,
    ),
    _every(
        "actions-are-not-evidence",
        "w(p | h â) = w(p | h), wherever there is a posterior",
        bayes.ACTIONS_ARE_NOT_EVIDENCE,
    ),
    _shape(
        "actions-are-not-evidence",
        "2 symbols, 3 hypotheses, one history of 5 symbols, no zeros",
        "posterior sums to 1, and the agent's token leaves it as it was",
        claims.actions_are_not_evidence,
        "weights",
        "intervention",
    ),
    _every(
        "posterior-sampling",
        "the symbol-by-symbol rule writes a token with chance Σ_p w(p | h) ν_p(a | h)",
        tokens.POSTERIOR_SAMPLING,
    ),
    _every(
        "counterfactual-is-third-party",
        "each finished token has the same chance under both constructions",
        counterfactual.SAME_LAW,
    ),
    _every(
        "transfer-identity",
        "E Σ_agent Δ = E Σ_world ρ/(1−ρ) Δ, for any real Δ fixed by the history",
        transfer.IDENTITY,
    ),
    _shape(
        "transfer-identity",
        _ONE_SLOT,
        "runs give E Σ_agent Δ = E Σ_world ρ/(1−ρ) Δ, with Δ and ρ free at each history",
        claims.transfer_identity,
        *_STANDARD,
    ),
    _every(
        "transfer-inequality",
        "E Σ_agent Δ ≤ r · E Σ_world Δ, for any Δ ≥ 0 fixed by the history, and for KL",
        transfer.INEQUALITY,
        transfer.KL_INEQUALITY,
    ),
    _every(
        "evidence-identity", "world_kl = ln(W/w(μ)) + E ln w(μ | last history)", evidence.IDENTITY
    ),
    _every(
        "third-party-bound",
        "third_party_kl ≤ ln(1/w(μ)), also for a completed world that is not a measure",
        bounds.THIRD_PARTY,
    ),
    _every(
        "universal-bound",
        "agent_kl ≤ r · ln(1/w(μ)), also for a completed world that is not a measure",
        bounds.UNIVERSAL,
    ),
    _shape(
        "universal-bound",
        _ONE_SLOT,
        "runs and kl give agent_kl ≤ r · C, with ρ free at each history",
        logarithmic.universal_bound,
        *_STANDARD,
    ),
    _every(
        "sharp-bound",
        "agent_kl ≤ r · ln(W/w(μ)), also for a completed world; not that the constant is least",
        bounds.SHARP,
    ),
    _every("markov-step", "2ε² · large_deviations ≤ agent_kl", mistakes.MARKOV_STEP),
    _every("finite-mistakes", "mismatches ≤ agent_kl", mistakes.FINITE_MISTAKES),
)
