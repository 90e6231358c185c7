(* Pedro A. Ortega, "Universal Artificial Intelligence as Imitation": its definitions and results.
   This file only states them. A comment explains, and is not proved. (R) marks what was lost from
   our copy of the report, and is reconstructed. Computability is nowhere mentioned. *)
From Coq Require Import Reals List ClassicalEpsilon.
Import ListNotations. Open Scope R_scope.

(** * Sums. Un_cv u x is Coq's own "u tends to x". Each Σ reaches to the next + or −. *)
Definition indicator (c : Prop) := if excluded_middle_informative c then 1 else 0.
Notation "⟦ c ⟧" := (indicator c).
Fixpoint sum {X} (l : list X) (f : X -> R) := match l with [] => 0 | x :: l => f x + sum l f end.
Notation "'Σ' ( x ∈ l ) t" := (sum l (fun x => t)) (at level 45, x name, t at level 45).
(* The sum of f over the strings of fewer than n letters; then over all strings, and over all p. *)
Fixpoint shorter {X} (l : list X) n (f : list X -> R) :=
  match n with O => 0 | S n => f [] + Σ (x ∈ l) shorter l n (fun s => f (x :: s)) end.
Definition lim (u : nat -> R) := epsilon (inhabits 0) (Un_cv u).  (* unspecified if u diverges *)
Definition over_strings {X} (l : list X) f := lim (fun n => shorter l n f).
Definition sums_to {X} (l : list X) f x := Un_cv (fun n => shorter l n f) x.
Definition measure {X} (l : list X) f := (forall s, 0 <= f s) /\ sums_to l f 1.
Definition over_class (f : nat -> R) := lim (fun n => Σ (p ∈ seq 0 n) f p).
Definition lists_all {X} (l : list X) := NoDup l /\ forall x, In x l.

(** * Interaction systems *)
Class Alphabet := { Symbol : Type; alphabet : list Symbol }.
(* The gate's value γ is 1 at the agent's own symbols, and 0 at the world's. Of the world's, it
   notes which are shown as a third-party action, and which are part of a prompt. *)
Inductive Role := own | shown | prompt.
Section Definitions.
Context {A : Alphabet}.
(* A run so far. Whoever draws ⊥, the missing mass of its rule, halts it. *)
Inductive Run := start | next (h : Run) (role : Role) (σ : Symbol) | halt (h : Run) (role : Role).
Fixpoint symbols h := match h with next h _ σ => σ :: symbols h | _ => [] end.  (* latest first *)
Fixpoint written h role a := match a with [] => h | σ :: a => written (next h role σ) role a end.
(* (R) A generator is a one-step rule. It may look at who wrote what, as a learner does. *)
Definition Rule := Run -> Symbol -> R.
Definition generator (ν : Rule) := forall h, (forall σ, 0 <= ν h σ) /\ Σ (σ ∈ alphabet) ν h σ <= 1.
(* (R) Until the agent's token ends, a rule reads it as if the world were showing it. *)
Fixpoint as_seen h := match h with next h own σ => next (as_seen h) shown σ | _ => h end.

Class Interaction := { Γ : Run -> Role -> R; π : Rule; μ : Rule }.
Section Runs.
Context {system : Interaction}.
Definition writes role h := match role with own => π (as_seen h) | _ => μ h end.
(* The mean of X when n more symbols follow h: the gate draws a role, and its holder a symbol. *)
Fixpoint mean n (X : Run -> R) h := match n with O => X h | S n =>
  Σ (role ∈ [own; shown; prompt]) Γ h role *
    (Σ (σ ∈ alphabet) writes role h σ * mean n X (next h role σ)
     + (1 - Σ (σ ∈ alphabet) writes role h σ) * X (halt h role)) end.
Fixpoint reached h := match h with start => True | halt _ _ => False  (* with a chance above 0 *)
  | next h role σ => reached h /\ 0 < Γ h role /\ 0 < writes role h σ end.
Definition goes_on_with role h a :=  (* the chance that a follows h, and then another role *)
  mean (length a) (fun run => ⟦run = written h role a⟧ * (1 - Γ run role)) h.
(* The law of a token of any length: the rule draws symbols while the gate keeps the role. *)
Fixpoint token role (rule : Rule) h a := match a with [] => 0 | σ :: rest =>
  let kept := Γ (next h role σ) role in rule (as_seen h) σ *
  match rest with [] => 1 - kept | _ => kept * token role rule (next h role σ) rest end end.
(* No token is empty, so [] can stand for ⊥: the writer halts, or never ends its token. *)
Definition completed law a := match a with [] => 1 - over_strings alphabet law | _ => law a end.
Definition P h := completed (token own π h).  (* the agent's action *)
Definition T h := completed (token own μ h).  (* the counterfactual action: μ writes in its place *)
Definition kl_term h a := T h a * ln (T h a / P h a).  (* finite_KLs rules out P = 0 < T *)
Definition KL h := over_strings alphabet (kl_term h).
Definition TV h := over_strings alphabet (fun a => Rabs (T h a - P h a)) / 2.
End Runs.

(** * The standard setup *)
(* A countable class ν with weights w, in which the world is number p_μ. After a prompt's symbol
   a slot starts with the chance slot h, so the past decides where. The coin ρ h then gives it to
   the agent. After an action's symbol, whoever holds the slot, it ends with the chance ends h. *)
Class Setup :=
  { w : nat -> R; ν : nat -> Rule; p_μ : nat; slot : Run -> R; ρ : Run -> R; ends : Run -> R }.
Context {setup : Setup}.
Definition standard_setup := lists_all alphabet /\ (forall p, generator (ν p)) /\
  (forall p, 0 <= w p) /\ (forall n, Σ (p ∈ seq 0 n) w p <= 1) /\ 0 < w p_μ /\
  forall h, 0 <= slot h <= 1 /\ 0 <= ρ h < 1 /\ 0 <= ends h <= 1.
Definition gate h role := match h, role with
  | next _ prompt _, own => slot h * ρ h
  | next _ prompt _, shown => slot h * (1 - ρ h)
  | next _ prompt _, prompt => 1 - slot h
  | next _ _ _, prompt => ends (as_seen h)
  | next _ holder _, _ => ⟦role = holder⟧ * (1 - ends (as_seen h))
  | _, _ => ⟦role = own⟧ end.  (* The agent opens, with a token that is no slot. *)
(* (R) The intervention posterior: the agent's finished tokens add no factor. *)
Fixpoint likelihood p h := match h with
  | next h own _ => likelihood p h | next h _ σ => likelihood p h * ν p h σ | _ => 1 end.
Definition M h := over_class (fun p => w p * likelihood p h).
Definition posterior p h := w p * likelihood p h / M h.  (* In Coq, x / 0 = 0. *)
Definition mixture : Rule := fun h σ => over_class (fun p => posterior p h * ν p h σ).
#[global] Instance standard : Interaction := { Γ := gate; π := mixture; μ := ν p_μ }.
Definition C := ln (1 / w p_μ).  (* (R) *)

Definition after_prompt h := match h with next _ prompt _ => True | _ => False end.
Definition a_slot h := reached h /\ after_prompt h /\ 0 < slot h.  (* one can start at h *)
Definition odds h := ρ h / (1 - ρ h).
Definition odds_at_most r := 0 <= r /\ forall h, a_slot h -> odds h <= r.
(* The sum of Δ over those slots of one run in which the coin fell to that holder. *)
Fixpoint over_slots holder (Δ : Run -> R) run := match run with start => 0
  | next h who _ | halt h who => over_slots holder Δ h + ⟦after_prompt h /\ who = holder⟧ * Δ h end.
Definition agent_kl := over_slots own KL.
Definition third_party_kl := over_slots shown KL.
Definition large_deviations ε := over_slots own (fun h => ⟦TV h > ε⟧).
(* A certain target ȧ fixes where the token ends too. The agent misses it if the run leaves it. *)
Definition certain ȧ := forall h, a_slot h -> ȧ h <> [] /\ T h (ȧ h) = 1.
Fixpoint extends g h :=
  g = h \/ match g with start => False | next g _ _ | halt g _ => extends g h end.
Definition mismatches ȧ run := over_slots own (fun h => let right := written h own (ȧ h) in
  ⟦~ (extends run right \/ extends right run)⟧) run.
(* Each X here grows as the run goes on, so this bounds its mean in the infinite run. *)
Definition mean_at_most X c := forall n, mean n X start <= c.
(* The chance of k or more events tends to 0, so they are finitely many, almost surely. *)
Definition few N c :=
  mean_at_most N c /\ forall k, 0 < k -> mean_at_most (fun run => ⟦N run >= k⟧) (c / k).
(* At each slot, T and P are laws, and KL is finite. *)
Definition finite_KLs := forall h, a_slot h -> measure alphabet (T h) /\ measure alphabet (P h) /\
  (forall a, 0 < T h a -> 0 < P h a) /\ sums_to alphabet (kl_term h) (KL h) /\ 0 <= KL h.
Definition above_0 X := exists n, 0 < mean n X start.
Definition costly := (exists h a, a_slot h /\ a <> [] /\ T h a < P h a) /\  (* not just by ⊥ *)
  above_0 agent_kl /\ above_0 third_party_kl /\ (forall ȧ, certain ȧ -> above_0 (mismatches ȧ)) /\
  exists ε, 0 < ε /\ above_0 (large_deviations ε).
End Definitions.

(** * The results *)
(* (R) The action rule: the agent lets one hypothesis, drawn from its posterior, write the token. *)
Definition posterior_sampling := forall (A : Alphabet) (setup : Setup) h a, standard_setup ->
  a_slot h -> token own π h a = over_class (fun p => posterior p h * token own (ν p) h a).
Definition counterfactual_is_third_party := forall (A : Alphabet) (setup : Setup) h a,
  standard_setup -> a_slot h -> a <> [] ->
  goes_on_with shown h a = Γ h shown * T h a /\ goes_on_with own h a = Γ h own * P h a.
(* Lemma: Transfer. *)
Definition transfer := forall (A : Alphabet) (setup : Setup) Δ, standard_setup ->
  (forall h, a_slot h -> 0 <= Δ h) -> forall n,
  mean n (over_slots own Δ) start = mean n (over_slots shown (fun h => odds h * Δ h)) start /\
  forall r, odds_at_most r ->
    mean n (over_slots own Δ) start <= r * mean n (over_slots shown Δ) start.
(* Lemma: Universal bound on third-party actions. *)
Definition universal_bound_on_third_party_actions := forall (A : Alphabet) (setup : Setup),
  standard_setup -> finite_KLs /\ mean_at_most third_party_kl C.
(* (R) Theorem: Universal bound on actions. *)
Definition universal_bound_on_actions := forall (A : Alphabet) (setup : Setup) r,
  standard_setup -> odds_at_most r -> finite_KLs /\ mean_at_most agent_kl (r * C).
(* Corollary: Finite mistakes. *)
Definition finite_mistakes := forall (A : Alphabet) (setup : Setup) D,
  standard_setup -> mean_at_most agent_kl D ->
  (forall ε, 0 < ε -> few (large_deviations ε) (D / (2 * ε * ε))) /\
  (forall ȧ, certain ȧ -> few (mismatches ȧ) D).
(* The theorem and its corollary together. *)
Definition deviation_bound := forall (A : Alphabet) (setup : Setup) r ε, standard_setup ->
  odds_at_most r -> 0 < ε -> few (large_deviations ε) (r * C / (2 * ε * ε)).
Definition mistake_bound := forall (A : Alphabet) (setup : Setup) r ȧ, standard_setup ->
  odds_at_most r -> certain ȧ -> few (mismatches ȧ) (r * C).

(** * Imitation. Prompts and actions are words, and the mark None ends each. *)
Section Protocol.
Context {Letter : Type} (letters : list Letter) (bias : R).
Instance marked : Alphabet := { Symbol := option Letter; alphabet := None :: map Some letters }.
Definition code (a : list Letter) := map Some a ++ [None].
Fixpoint last_word x : list Letter := match x with Some c :: x => last_word x ++ [c] | _ => [] end.
Definition decoded h := last_word (tl (symbols h)).
Definition at_mark h := ⟦hd_error (symbols h) = Some None⟧.
Definition protocol weights class world : Setup :=
  {| w := weights; ν := class; p_μ := world; slot := at_mark; ρ _ := bias; ends := at_mark |}.
Fixpoint slots h := match h with  (* how many have begun *)
  | next (next _ prompt _ as h) (own | shown) _ => S (slots h) | next h _ _ => slots h | _ => O end.
Definition has_world {setup : Setup} world := standard_setup /\ forall h, μ h = world (symbols h).
(* The world would open with the empty word, and never halts where it may write. After each action
   it surely writes the prompt u i of the next slot i. The target there is f of that prompt, and
   some run gives that slot to the agent. *)
Definition poses {setup : Setup} u f := T start (code []) = 1 /\
  (forall h, reached h -> Γ h own < 1 -> Σ (σ ∈ alphabet) μ h σ = 1) /\
  (forall g role, let h := next g role None in reached h -> role <> prompt ->
    goes_on_with prompt h (code (u (slots h))) = 1) /\
  (forall h, a_slot h -> decoded h = u (slots h) /\ forall a, T h (code a) = f (decoded h) a) /\
  forall i, exists h, a_slot h /\ slots h = i /\ 0 < Γ h own.
(* Any class that holds the world for f learns it, and some pays. Terms refer to the `let` setup. *)
Definition imitates u f := exists world,
  (forall weights class p, let setup := protocol weights class p in has_world world ->
    let D := bias / (1 - bias) * C in poses u f /\ finite_KLs /\ mean_at_most agent_kl D /\
    (forall ε, 0 < ε -> few (large_deviations ε) (D / (2 * ε * ε))) /\
    forall answer, (forall i, f (u i) (answer (u i)) = 1) ->
      few (mismatches (fun h => code (answer (decoded h)))) D) /\
  exists weights class p, let setup := protocol weights class p in has_world world /\ costly.
End Protocol.
(* U lists the prompt set, and u is the prompt of each slot. *)
Definition dovetails {X} (u U : nat -> X) :=
  (forall i, exists n, u i = U n) /\ forall n N, exists i, (i > N)%nat /\ u i = U n.
(* Corollaries: Universal imitation of stochastic functions, and Preference pluralism. *)
Definition universal_imitation := forall Letter (letters : list Letter) bias U f,
  lists_all letters -> letters <> [] -> 0 < bias < 1 -> (forall n, measure letters (f (U n))) ->
  exists u, dovetails u U /\ imitates letters bias u f.
Definition preference_pluralism := forall Letter (letters : list Letter) bias U cell rule,
  lists_all letters -> letters <> [] -> 0 < bias < 1 -> (forall m n, U m = U n -> m = n) ->
  (forall (j : nat) n, cell (U n) = j -> measure letters (rule j (U n))) ->
  exists u, dovetails u U /\ (forall N, exists i, i > N /\ forall k, k < i -> u k <> u i)%nat /\
    imitates letters bias u (fun v => rule (cell v) v).

(** * No result is idle: its hypotheses can be met, and at a cost above 0 *)
Definition premises_consistent :=
  (exists (A : Alphabet) (setup : Setup) r ȧ,
    standard_setup /\ odds_at_most r /\ certain ȧ /\ costly) /\
  exists (letters : list bool) (U : nat -> list bool) f, lists_all letters /\ letters <> [] /\
    (forall m n, U m = U n -> m = n) /\ forall v, measure letters (f v) /\ f v v = 1.
