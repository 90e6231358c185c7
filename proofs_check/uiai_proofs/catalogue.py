"""Which theorems prove which claim."""

from dataclasses import dataclass

from uiai_proofs.kernel.rules import Theorem, assumptions
from uiai_proofs.theorems import (
    bayes,
    bounds,
    chain_rule,
    counterfactual,
    dominance,
    dovetailing,
    evidence,
    hellinger,
    imitation,
    mistakes,
    pinsker,
    segmentation,
    tails,
    tokens,
    total_variation,
    transfer,
)
from uiai_proofs.theory.schedule import ORDER


@dataclass(frozen=True)
class Proposition:
    claim: str
    statement: str
    theorems: tuple[Theorem, ...]


def _of_letters(claim: str, statement: str, *theorems: Theorem) -> Proposition:
    """It holds as it stands, with nothing put in place of its assumptions."""
    return Proposition(claim, statement, theorems)


def _of_generators(claim: str, statement: str, *theorems: Theorem) -> Proposition:
    """Its letters are tokens, and here they are spelled by one-step rules on symbols."""
    return Proposition(claim, statement, tuple(map(tokens.from_symbols, theorems)))


_IMITATION = (
    imitation.PROMPTED,
    dovetailing.RECURS,
    dovetailing.NEW,
    imitation.BOUND,
    imitation.FEW_DEVIATIONS,
)
"""What the two corollaries both say."""

_PROPOSITIONS = (
    _of_generators(
        "completion",
        "a generator's token law, and a posterior mixture of such laws, sums to at most 1",
        tokens.TOKENS,
        tokens.TOKEN_ROW,
        tokens.MIXED_ROW,
    ),
    _of_letters("mixture-semimeasure", "M(ε) ≤ 1 and Σ_σ M(xσ) ≤ M(x)", dominance.SEMIMEASURE),
    _of_letters("dominance", "w(p) ν_p(x) ≤ M(x)", dominance.DOMINANCE),
    _of_letters(
        "interventional-dominance",
        "w(p) ν_p(âo) ≤ M(âo), under every gate sequence",
        dominance.INTERVENTIONAL_DOMINANCE,
    ),
    _of_letters(
        "total-variation",
        "|T(E) − P(E)| ≤ ½ Σ |T − P| for completed laws, with equality at the event T > P",
        total_variation.AT_MOST,
        total_variation.ATTAINED,
    ),
    _of_letters(
        "gibbs",
        "KL(T ‖ P) ≥ 0 for completed laws, with equality exactly if they are equal",
        pinsker.GIBBS,
        pinsker.ONLY_IF_EQUAL,
        pinsker.IF_EQUAL,
    ),
    _of_letters(
        "chain-rule",
        "KL over sequences = E Σ one-step KL, and the two are infinite together",
        chain_rule.CHAIN_RULE,
    ),
    _of_letters("pinsker", "2 TV² ≤ KL for completed laws", pinsker.PINSKER),
    _of_letters(
        "segmentation",
        "tokens are not empty, alternate, join back to the stream, and start as the gate does",
        segmentation.SIZES,
        segmentation.ALTERNATE,
        segmentation.OPENING,
        segmentation.COVER,
        segmentation.JOIN,
    ),
    _of_letters(
        "actions-are-not-evidence",
        "w(p | h â) = w(p | h), wherever there is a posterior",
        bayes.ACTIONS_ARE_NOT_EVIDENCE,
    ),
    _of_generators(
        "posterior-sampling",
        "Σ_p w(p | h) ν_p(a | h) is the token law of the symbol-by-symbol rule",
        tokens.SYMBOL_BY_SYMBOL,
        tokens.WHOLE,
    ),
    _of_letters(
        "counterfactual-is-third-party",
        "each function of the token has the same mean under both constructions",
        counterfactual.SAME_LAW,
    ),
    _of_letters(
        "transfer-identity",
        "E Σ_agent Δ = E Σ_world ρ/(1−ρ) Δ, for any real Δ fixed by the history",
        transfer.TRANSFER_IDENTITY,
    ),
    _of_letters(
        "transfer-inequality",
        "E Σ_agent Δ ≤ r · E Σ_world Δ, for any real Δ ≥ 0 fixed by the history, and for KL",
        transfer.INEQUALITY,
        transfer.TRANSFER,
    ),
    _of_generators(
        "evidence-identity",
        "world_kl = ln(W/w(μ)) + E ln w(μ | last history)",
        evidence.EVIDENCE_IDENTITY,
    ),
    _of_generators("third-party-bound", "third_party_kl ≤ ln(1/w(μ))", bounds.THIRD_PARTY),
    _of_generators("universal-bound", "agent_kl ≤ r · ln(1/w(μ))", bounds.UNIVERSAL),
    _of_generators(
        "sharp-bound",
        "agent_kl ≤ r · ln(W/w(μ)); premises-consistent shows that no smaller constant will do",
        bounds.SHARP,
    ),
    _of_generators(
        "agnostic-bound",
        "agent_kl ≤ r · (ln(1/w(p)) + E Σ KL(T ‖ ν_p)) for each hypothesis p, and so for the best",
        bounds.AGNOSTIC,
    ),
    _of_letters("markov-step", "2ε² · large_deviations ≤ agent_kl", mistakes.MARKOV_STEP),
    _of_letters("finite-mistakes", "mismatches ≤ agent_kl", mistakes.FINITE_MISTAKES),
    _of_generators(
        "mistake-bound",
        "mismatches ≤ r · C, and k times the chance of k or more mistakes is at most r · C",
        mistakes.MISTAKE_BOUND,
        tails.MISTAKES,
    ),
    _of_generators("deviation-bound", "2ε² · large_deviations ≤ r · C", mistakes.DEVIATION_BOUND),
    _of_generators(
        "deviation-tail",
        "2ε²k times the chance of k or more large deviations is at most r · C",
        tails.DEVIATIONS,
    ),
    _of_letters("hellinger-bound", "hellinger ≤ agent_kl", hellinger.HELLINGER_BOUND),
)
_COROLLARIES = (
    _of_letters(
        "function-imitation",
        "the world built for f is a measure with target f, each prompt recurs, new prompts keep "
        "coming, and in a standard setup with its coin, agent_kl ≤ r · C and deviations are few",
        imitation.MEASURE,
        imitation.TARGET,
        *_IMITATION,
    ),
    _of_letters(
        "preference-pluralism",
        "the same for a partition of the prompts, with the rule of the prompt's cell as the target",
        imitation.PLURAL_MEASURE,
        imitation.PLURAL_TARGET,
        *_IMITATION,
    ),
)
PROPOSITIONS = {each.claim: each for each in (*_PROPOSITIONS, *_COROLLARIES)}
STANDING = frozenset(
    assumptions(ORDER, bounds.UNIVERSAL, *(t for each in _PROPOSITIONS for t in each.theorems))
)
"""What is assumed of the standard setup, the premises included. The corollaries assume more."""
