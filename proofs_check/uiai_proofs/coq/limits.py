"""The statements about an infinite horizon and a countable class. `Limits.v` proves them."""

from typing import NamedTuple

from uiai_proofs.theorems import bounds, gibbs, mistakes, tails
from uiai_proofs.theory import mixture, process
from uiai_proofs.theory.mixture import h, p


class Limit(NamedTuple):
    claim: str
    statement: str
    text: str

    @property
    def name(self) -> str:
        return f"{self.claim.replace('-', '_')}_infinite"


FINITE = {
    "finite_bound": bounds.UNIVERSAL,
    "finite_third_party": bounds.THIRD_PARTY,
    "finite_large_deviations": mistakes.DEVIATION_BOUND,
    "finite_mismatches": mistakes.MISTAKE_BOUND,
    "finite_gibbs": gibbs.NONNEGATIVE,
    "finite_deviations": tails.DEVIATIONS,
    "deviations_grow": tails.deviations.grows,
    "deviations_in_range": tails.deviations.in_range,
    "finite_mistakes_tail": tails.MISTAKES,
    "mistakes_grow": tails.mistakes.grows,
    "mistakes_in_range": tails.mistakes.in_range,
}
"""The kernel's theorems that `Limits.v` starts from, by the names that it knows them by."""

CLASS = mixture.N.head, mixture.w, mixture.nu, process.mu.head, process.belief
"""What `Limits.v` replaces in a model, to give it another class."""

ASSUMED = (
    mixture.WEIGHT,
    mixture.CHANCE,
    mixture.ROW,
    mistakes.TOLERANCE,
    tails.DRAWS,
    mistakes.DETERMINISTIC,
)
DEFINED = (mixture.likelihood(h, p),)
"""What the text below names, besides what the finite forms of its claims do."""

DEFINITIONS = r"""(* Un_cv u l is Coq's own: the sequence u tends to l. *)
Definition sums_to (f : nat -> R) (s : R) := Un_cv (fun n => Σ (p < n) f p) s.
Definition tends_to_at_most (u : nat -> R) (bound : R) := exists l, Un_cv u l /\ l <= bound.

(* Now every natural number p is a hypothesis, and N plays no part. Each ν p is any law of tokens,
   spelled or not. M h is the mixture's interventional mass M(âo): its series converges, as no
   chance is above 1. The agent's law is P(a | h) = M(h a) / M(h) = Σ_p w(p | h) ν_p(a | h). *)
Definition countable_class :=
  weights_are_positive /\ (forall n, Σ (p < n) w p <= 1) /\
  chances_are_not_negative /\ a_row_sums_to_at_most_1 /\
  (forall h a, T world h a = ν μ h a) /\
  exists M : History -> R, forall h,
    sums_to (fun p => w p * likelihood h p) (M h) /\
    forall a, P world h a * M h = M (extend h world a).
"""

_TAIL = r"""exists chance : nat -> R,
    (forall k : nat, Un_cv (fun n => {} n start k) (chance k)) /\
    (forall k : nat, {}k * chance k <= r * ln (1 / w μ)) /\
    Un_cv chance 0"""

LIMITS = (
    Limit(
        "universal-bound",
        "over the infinite horizon and a countable class, agent_kl converges, to at most r · C",
        r"""standard_process -> countable_class ->
  (forall n, agent_kl_inf n start = 0) /\
  tends_to_at_most (fun n => agent_kl n start) (r * ln (1 / w μ))""",
    ),
    Limit(
        "third-party-bound",
        "over the infinite horizon and a countable class, third_party_kl converges, to at most C",
        r"""T_and_P_are_not_negative -> T_and_P_sum_to_at_most_1 -> ρ_is_a_chance ->
  moves_have_chances -> the_coin_is_blind_and_the_gate_is_held ->
  the_agent_moves_only_on_its_turn -> countable_class ->
  (forall n, third_party_kl_inf n start = 0) /\
  tends_to_at_most (fun n => third_party_kl n start) (ln (1 / w μ))""",
    ),
    Limit(
        "deviation-bound",
        "over the infinite horizon and a countable class, the expected number of large deviations "
        "is at most r · C / (2ε²)",
        r"""standard_process -> countable_class -> ε > 0 ->
  tends_to_at_most (fun n => large_deviations n start) (r * ln (1 / w μ) / (2 * ε * ε))""",
    ),
    Limit(
        "deviation-tail",
        "over the infinite horizon and a countable class, the chance of k or more large deviations "
        "is at most r · C / (2ε²k), and tends to 0: almost surely they are finitely many",
        "standard_process -> countable_class -> ε > 0 ->\n  "
        + _TAIL.format("deviations_tail", "2 * ε * ε * "),
    ),
    Limit(
        "mistake-bound",
        "over the infinite horizon and a countable class, the expected number of mistakes is at "
        "most r · C; the chance of k or more is at most r · C / k, and tends to 0: almost surely "
        "they are finitely many",
        "standard_process -> countable_class ->\n"
        "  the_target_is_certain -> the_agent_draws_its_token_from_P ->\n"
        "  tends_to_at_most (fun n => mismatches n start) (r * ln (1 / w μ)) /\\\n  "
        + _TAIL.format("mistakes_tail", ""),
    ),
)

CONSISTENT = Limit(
    "premises-consistent",
    "a model with a countable class meets all that the limits assume, and has agent_kl > 0",
    r"""exists model : Model,
  standard_process /\ countable_class /\ ε > 0 /\
  the_target_is_certain /\ the_agent_draws_its_token_from_P /\
  exists n, agent_kl_inf n start = 0 /\ agent_kl n start > 0""",
)

NAMES = (
    *FINITE,
    "sums_to",
    "tends_to_at_most",
    "countable_class",
    *(limit.name for limit in (*LIMITS, CONSISTENT)),
)
