"""The statements about an infinite horizon and a countable class. They are proved by hand."""

import re
from typing import NamedTuple

from uiai_proofs.theorems import bounds, mistakes, pinsker, tails
from uiai_proofs.theory import laws, mixture, process
from uiai_proofs.theory.mixture import h, p


class Limit(NamedTuple):
    claim: str
    statement: str
    text: str
    module: str = "Limits"
    """The file that proves it."""

    @property
    def name(self) -> str:
        return f"{self.claim.replace('-', '_')}_infinite"


FINITE = {
    "finite_bound": bounds.UNIVERSAL,
    "finite_third_party": bounds.THIRD_PARTY,
    "finite_mean_deviations": mistakes.DEVIATION_BOUND,
    "finite_mean_mistakes": mistakes.MISTAKE_BOUND,
    "finite_gibbs": pinsker.NONNEGATIVE,
    "finite_deviations": tails.DEVIATIONS,
    "deviations_grow": tails.deviations.grows,
    "deviations_in_range": tails.deviations.in_range,
    "finite_mistakes_tail": tails.MISTAKES,
    "mistakes_grow": tails.mistakes.grows,
    "mistakes_in_range": tails.mistakes.in_range,
}
"""The kernel's theorems that `Limits.v` starts from, by the names that it knows them by."""

CLASS = mixture.N.head, mixture.w, mixture.nu, process.mu.head, process.belief
PROCESS = (
    *(laws.target, laws.policy),
    *(process.rho, process.move, process.slot, process.scored, process.r.head),
)
REPLACED = {"with_class": CLASS, "with_process": PROCESS}
"""The ways in which the proofs change a model, and the functions that each replaces."""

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
Definition sums_to (u : nat -> R) (s : R) := Un_cv (fun n => Σ (p < n) u p) s.

(* Now every natural number p is a hypothesis, and N plays no part. Each ν p is any law of tokens,
   spelled or not. M h is the mixture's interventional mass M(âo): its series must converge, as it
   does if no ν p h a is above 1. The agent's law is M(h a) / M(h) = Σ_p w(p | h) ν_p(a | h). *)
Definition countable_prior :=
  weights_are_positive /\ (forall n, Σ (p < n) w p <= 1) /\
  chances_are_not_negative /\ a_row_sums_to_at_most_1.
Definition countable_class :=
  countable_prior /\ (forall h a, T world h a = ν μ h a) /\
  exists M : History -> R, forall h,
    sums_to (fun p => w p * likelihood h p) (M h) /\
    forall a, P world h a * M h = M (extend h world a).

(* Over the whole run, the quantity converges to at most the bound. *)
Definition total_at_most (quantity : nat -> History -> R) (bound : R) :=
  exists total, Un_cv (fun n => quantity n start) total /\ total <= bound.
(* The chance of k or more events in the whole run is at most bound / k, and tends to 0. So the
   events are finitely many, almost surely. *)
Definition finitely_many (tail : nat -> History -> R -> R) (bound : R) :=
  exists chance : nat -> R, Un_cv chance 0 /\
  forall k : nat, Un_cv (fun n => tail n start k) (chance k) /\ k * chance k <= bound.
"""

_OVER = "over the infinite horizon and a countable class, "
LIMITS = (
    Limit(
        "universal-bound",
        _OVER + "agent_kl converges, to at most r · C",
        r"""standard_process -> countable_class ->
  (forall n, agent_kl_inf n start = 0) /\ total_at_most agent_kl (r * ln (1 / w μ))""",
    ),
    Limit(
        "third-party-bound",
        _OVER + "third_party_kl converges, to at most C",
        r"""countable_class -> T_and_P_are_not_negative -> T_and_P_sum_to_at_most_1 ->
    ρ_is_a_chance -> moves_have_chances -> the_coin_is_blind_and_the_gate_is_held ->
    the_agent_moves_only_on_its_turn ->
  (forall n, third_party_kl_inf n start = 0) /\ total_at_most third_party_kl (ln (1 / w μ))""",
    ),
    Limit(
        "deviation-bound",
        _OVER + "large_deviations converges, to at most r · C / (2ε²)",
        """standard_process -> countable_class -> ε > 0 ->
  total_at_most large_deviations (r * ln (1 / w μ) / (2 * ε * ε))""",
    ),
    Limit(
        "deviation-tail",
        _OVER + "the chance of k or more large deviations is at most r · C / (2ε²k), and tends "
        "to 0: almost surely they are finitely many",
        """standard_process -> countable_class -> ε > 0 ->
  finitely_many deviations_tail (r * ln (1 / w μ) / (2 * ε * ε))""",
    ),
    Limit(
        "mistake-bound",
        _OVER + "mismatches converges, to at most r · C; the chance of k or more mistakes is at "
        "most r · C / k, and tends to 0: almost surely they are finitely many",
        r"""standard_process -> countable_class -> the_target_is_certain ->
  total_at_most mismatches (r * ln (1 / w μ)) /\
  (the_agent_draws_its_token_from_P -> finitely_many mistakes_tail (r * ln (1 / w μ)))""",
    ),
)

CONSTRUCTION = r"""(** * For every f there is a system that imitates it *)

(* All that is taken from the given model. The codes may be any, such as code u = u. *)
Definition data (model : Model) := (A, f, code, bias, ε, w, ν, μ).

(* The system is the one that is built for f, so the theorems above on its prompts and its target
   apply. It meets the standard setup, and the conclusions hold of its whole run. *)
Definition imitates (model : Model) :=
  the_world_prompts_and_answers_by_f /\ a_slot_follows_each_prompt /\ a_coin_gives_out_each_slot /\
  the_coin_has_a_fixed_bias /\ standard_process /\ countable_class /\
  the_agent_draws_its_token_from_P /\
  (forall n, agent_kl_inf n start = 0) /\ total_at_most agent_kl (r * ln (1 / w μ)) /\
  (ε > 0 -> finitely_many deviations_tail (r * ln (1 / w μ) / (2 * ε * ε))) /\
  ((forall u a, f u a = 0 \/ f u a = 1) -> finitely_many mistakes_tail (r * ln (1 / w μ))).

(* The prior may be any that holds the world for f. A universal one does, if f is computable. *)
Definition holds_the_world_for_f (model : Model) :=
  a_prompt's_code_is_a_token /\ 0 < bias < 1 /\ countable_prior /\ (forall p h a, ν p h a <= 1) /\
  forall h a, ν μ h a =
    If prompting h then (If a = code (due h) :> R then 1 else 0) else f (due h) a.
"""

_BUILT = "\n  exists built : Model, data built = data model /\\ imitates built"
COROLLARIES = (
    Limit(
        "function-imitation",
        "for each f and each countable class that holds its world, there is a system in which "
        "agent_kl converges, to at most r · C, and large deviations are finitely many, almost "
        "surely, as mistakes are if f is deterministic",
        "forall model : Model, f_is_a_law_of_tokens -> holds_the_world_for_f model ->" + _BUILT,
        "Imitation",
    ),
    Limit(
        "preference-pluralism",
        "for each partition of the prompts, with a rule in each cell, there is a system that "
        "imitates the combined rule, over the infinite horizon and a countable class",
        "forall model : Model, f_is_the_rule_of_the_prompt's_cell ->\n"
        "  each_rule_is_a_law_on_its_cell -> holds_the_world_for_f model ->" + _BUILT,
        "Imitation",
    ),
)

CONSISTENT = Limit(
    "premises-consistent",
    "a model with a countable class meets all that the limits assume, and has agent_kl > 0",
    r"""exists model : Model,
  standard_process /\ countable_class /\ ε > 0 /\
  the_target_is_certain /\ the_agent_draws_its_token_from_P /\
  f_is_a_law_of_tokens /\ holds_the_world_for_f model /\
  f_is_the_rule_of_the_prompt's_cell /\ each_rule_is_a_law_on_its_cell /\
  exists n, agent_kl_inf n start = 0 /\ agent_kl n start > 0""",
)

ALL = {limit.name: limit for limit in (*LIMITS, *COROLLARIES, CONSISTENT)}
NAMES = (*FINITE, *REPLACED, *ALL, *re.findall(r"Definition (\w+)", DEFINITIONS + CONSTRUCTION))
