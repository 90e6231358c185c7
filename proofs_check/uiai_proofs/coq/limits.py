"""The statements about an infinite horizon and a countable class. They are proved by hand."""

import re
from typing import NamedTuple

from uiai_proofs.coq.bundles import BUILT, STANDARD, Hypothesis
from uiai_proofs.kernel.terms import Term
from uiai_proofs.theorems import bounds, dovetailing, imitation, mistakes, pinsker, tails
from uiai_proofs.theory import laws, mixture, process
from uiai_proofs.theory.arithmetic import n
from uiai_proofs.theory.mixture import h, p


class Limit(NamedTuple):
    claim: str
    statement: str
    text: str

    @property
    def name(self) -> str:
        return f"{self.claim.replace('-', '_')}_infinite"


Entry = str | Limit | Term | Hypothesis
"""In an outline: a text as it stands, a claim, or something of the kernel's to be declared."""

FINITE = {
    "finite_bound": bounds.UNIVERSAL,
    "finite_third_party": bounds.THIRD_PARTY,
    "finite_mean_deviations": mistakes.DEVIATION_BOUND,
    "finite_mean_mistakes": mistakes.MISTAKE_BOUND,
    "finite_gibbs": pinsker.GIBBS,
    "finite_deviations": tails.DEVIATIONS,
    "deviations_grow": tails.deviations.grows,
    "deviations_in_range": tails.deviations.in_range,
    "finite_mistakes_tail": tails.MISTAKES,
    "mistakes_grow": tails.mistakes.grows,
    "mistakes_in_range": tails.mistakes.in_range,
    "built_is_a_measure": imitation.MEASURE,
    "prompts_recur": dovetailing.RECURS,
    "prompts_are_new": dovetailing.NEW,
}
"""The kernel's theorems that the proofs start from, by the names that they know them by."""

CLASS = mixture.N.head, mixture.w, mixture.nu, process.mu.head, process.belief
PROCESS = (
    *(laws.target, laws.policy),
    *(process.rho, process.move, process.slot, process.scored, process.r.head),
)
REPLACED = {"with_class": CLASS, "with_process": PROCESS}
"""The ways in which the proofs change a model, and the functions that each replaces."""
SYSTEM = mixture.A, mixture.w, mixture.nu, process.mu.head, *PROCESS, process.epsilon.head

_OVER = "over the infinite horizon and a countable class, "
MAIN: tuple[Entry, ...] = (
    "(** ** The standard setup. Each premise has the id that the manual gives it. *)\n",
    STANDARD,
    "\n(** ** The universal mixture: each natural number p is a hypothesis, computable or not *)\n",
    *(mixture.WEIGHT, mixture.CHANCE, mixture.ROW, mixture.likelihood(h, p)),
    r"""Definition countable_prior := weights_are_positive /\ (forall n, Σ (p < n) w p <= 1) /\
  chances_are_not_negative /\ a_row_sums_to_at_most_1.
(* Un_cv u l is Coq's own: the sequence u tends to l. *)
Definition sums_to (u : nat -> R) x := Un_cv (fun n => Σ (p < n) u p) x.
(* The world is hypothesis μ. M h is M(âo); its series converges if no ν p h a is above 1. The
   agent's law is M(h a) / M(h) = Σ_p w(p | h) ν_p(a | h), with the intervention posterior. *)
Definition countable_class := countable_prior /\ (forall h a, T world h a = ν μ h a) /\
  exists M : History -> R, forall h, sums_to (fun p => w p * likelihood h p) (M h) /\
    forall a, P world h a * M h = M (extend h world a).

(** ** The universal bounds, on the agent's actions and on third-party actions *)
""",
    *(process.agent_kl.real(n, h), process.third_party_kl.real(n, h)),
    r"""(* Over the whole run, X converges to at most x. *)
Definition total_at_most (X : nat -> History -> R) x :=
  exists total, Un_cv (fun n => X n start) total /\ total <= x.
Definition finite_total_at_most (X : nat -> History -> Part -> R) x :=
  (forall n, X n start inf = 0) /\ total_at_most (fun n h => X n h fin) x.
""",
    Limit(
        "universal-bound",
        _OVER + "agent_kl converges, to at most r · C",
        "standard_process -> countable_class ->\n  finite_total_at_most agent_kl (r * C)",
    ),
    Limit(
        "third-party-bound",
        _OVER + "third_party_kl converges, to at most C",
        "gated_process -> countable_class ->\n  finite_total_at_most third_party_kl C",
    ),
    "(** ** Finitely many large deviations, and finitely many mistakes *)\n",
    *(process.large_deviations(n, h), process.mismatches(n, h)),
    *(tails.deviations.now, tails.mistakes.now, mistakes.DETERMINISTIC, tails.DRAWS),
    r"""(* The chance of k or more events in the whole run is at most x / k, and tends to 0.
   So the events are finitely many, almost surely. *)
Definition finitely_many (X : nat -> History -> R -> R) x := exists chance, Un_cv chance 0 /\
  forall k : nat, Un_cv (fun n => X n start k) (chance k) /\ k * chance k <= x.
""",
    Limit(
        "deviation-bound",
        _OVER + "large_deviations converges, to at most r · C / (2ε²)",
        """standard_process -> countable_class -> ε > 0 ->
  total_at_most large_deviations (r * C / (2 * ε * ε))""",
    ),
    Limit(
        "deviation-tail",
        _OVER + "the chance of k or more large deviations is at most r · C / (2ε²k), and tends "
        "to 0: almost surely they are finitely many",
        """standard_process -> countable_class -> ε > 0 ->
  finitely_many deviations_tail (r * C / (2 * ε * ε))""",
    ),
    Limit(
        "mistake-bound",
        _OVER + "mismatches converges, to at most r · C; the chance of k or more mistakes is at "
        "most r · C / k, and tends to 0: almost surely they are finitely many",
        r"""standard_process -> countable_class -> the_target_is_certain ->
  total_at_most mismatches (r * C) /\
  (the_agent_draws_its_token_from_P -> finitely_many mistakes_tail (r * C))""",
    ),
)
"""The outline of the main results. They hold of every `System`, and `Limits.v` proves them."""

CONSTRUCTION: tuple[Entry, ...] = (
    *(BUILT, imitation.BIAS, imitation.CODE, imitation.F_IS_LAW),
    *(imitation.COMBINED, imitation.RULES_ARE_LAWS),
    r"""Definition f_is_deterministic := forall u a, f u a = 0 \/ f u a = 1.

(* The prior may be any that holds the world for f. A universal one does, if f is computable. *)
Definition holds_the_world_for_f := a_prompt's_code_is_a_token /\ 0 < bias < 1 /\
  countable_prior /\ (forall p h a, ν p h a <= 1) /\
  forall h a, ν μ h a = If prompting h then ⟦a = code (due h) :> R⟧ else f (due h) a.
Definition imitates :=
  built_for_f /\ the_coin_has_a_fixed_bias /\ standard_process /\ countable_class /\
  the_agent_draws_its_token_from_P /\ (forall h who, halts (T who) h = 0) /\
  (* Each prompt recurs, and new ones come arbitrarily late. *)
  (forall u n, exists i, i > n /\ dovetail i = u) /\
  (forall n, exists i, i > n /\ forall j, 1 <= j < i -> dovetail j <> dovetail i) /\
  finite_total_at_most agent_kl (r * C) /\
  (ε > 0 -> finitely_many deviations_tail (r * C / (2 * ε * ε))) /\
  (f_is_deterministic -> finitely_many mistakes_tail (r * C)).
(* All that is taken from the given model. The codes may be any, such as code u = u. *)
Definition data := (A, f, code, bias, ε, w, ν, μ).""",
)
_BUILT = "\n  exists built : Model, @data built = @data model /\\ @imitates built"
COROLLARIES = (
    Limit(
        "function-imitation",
        "for each f and each countable class that holds its world, there is a system in which "
        "each prompt recurs, agent_kl converges, to at most r · C, and large deviations are "
        "finitely many, almost surely, as mistakes are if f is deterministic",
        "forall model : Model,\n  f_is_a_law_of_tokens -> holds_the_world_for_f ->" + _BUILT,
    ),
    Limit(
        "preference-pluralism",
        "for each partition of the prompts, with a rule in each cell, there is a system that "
        "imitates the combined rule, over the infinite horizon and a countable class",
        "forall model : Model,\n  f_is_the_rule_of_the_prompt's_cell -> "
        "each_rule_is_a_law_on_its_cell -> holds_the_world_for_f ->" + _BUILT,
    ),
)
"""`Imitation.v` proves these."""

CONSISTENT = Limit(
    "premises-consistent",
    "a model with a countable class meets all that the limits assume, and has agent_kl > 0",
    r"""exists model : Model,
  standard_process /\ countable_class /\ ε > 0 /\ the_target_is_certain /\
  the_agent_draws_its_token_from_P /\ f_is_a_law_of_tokens /\ holds_the_world_for_f /\
  f_is_the_rule_of_the_prompt's_cell /\ each_rule_is_a_law_on_its_cell /\ f_is_deterministic /\
  exists n, agent_kl n start inf = 0 /\ agent_kl n start fin > 0""",
)

ALL = *(entry for entry in MAIN if isinstance(entry, Limit)), *COROLLARIES, CONSISTENT
_TEXT = "".join(entry for entry in (*MAIN, *CONSTRUCTION) if isinstance(entry, str))
NAMES = *FINITE, *REPLACED, *(limit.name for limit in ALL), *re.findall(r"Definition (\w+)", _TEXT)
