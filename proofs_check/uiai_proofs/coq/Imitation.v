(* The system that is built for a function f, around any countable class that holds its world. *)
From Coq Require Import Reals Lra Psatz ClassicalEpsilon.
From Uiai Require Import Statements Support Limits.
From Uiai Require Proofs.

(** * The order of the prompts. These facts hold whatever the model. *)

Lemma recurs (model : Model) (u n : nat) : exists i : nat, i > n /\ dovetail i = u.
Proof.
  exists (visit n u). destruct (Proofs.prompts_recur model n u). auto using real_injective.
Qed.

Lemma renews (model : Model) (n : nat) :
  exists i : nat, i > n /\ forall j : nat, 1 <= j < i -> dovetail j <> dovetail i.
Proof.
  assert (place : real (S (2 * n)) = 2 * n + 1) by (rewrite !real_INR, S_INR, mult_INR; simpl; lra).
  exists (S (2 * n)). rewrite place. split; [pose proof (real_nonnegative n); lra|].
  intros j early same. destruct (Proofs.prompts_are_new model n j) as [first before].
  apply before; [lra|now rewrite same].
Qed.

Section Construction.
Context {model : Model} (is_law : f_is_a_law_of_tokens) (coded : a_prompt's_code_is_a_token)
  (fair : 0 < bias < 1) (positive : weights_are_positive) (total : forall n, Σ (p < n) w p <= 1)
  (chances : chances_are_not_negative) (rows : a_row_sums_to_at_most_1)
  (at_most_1 : forall p h a, ν p h a <= 1)
  (in_class : forall h a, ν μ h a = If prompting h then ⟦a = code (due h) :> R⟧ else f (due h) a).

(** * The mixture *)

Let share h p := w p * likelihood h p.

Lemma share_seen h a p : share (extend h world a) p = share h p * ν p h a.
Proof. unfold share. rewrite likelihood_after. ring. Qed.

Lemma share_in_range h p : 0 <= share h p <= w p.
Proof.
  specialize (positive p). unfold share. induction h as [|h IH who a]; [simpl; lra|].
  rewrite likelihood_after. specialize (chances h p a). specialize (at_most_1 p h a).
  destruct who; nra.
Qed.

Lemma mass_exists h : {s | sums_to (share h) s}.
Proof.
  apply (rising_limit _ 1); intros n.
  - simpl. pose proof (share_in_range h n). lra.
  - refine (Rle_trans _ _ _ _ (total n)).
    induction n; simpl; [|pose proof (share_in_range h n)]; lra.
Qed.

Let mass h := proj1_sig (mass_exists h).
Let sums h : sums_to (share h) (mass h) := proj2_sig (mass_exists h).

Lemma mass_nonnegative h : 0 <= mass h.
Proof.
  apply (Rle_trans _ (share h 0)), (term_at_most (share h)), sums; intros; apply share_in_range.
Qed.

Lemma no_gain h u s : sums_to (fun p => share h p * u p) s -> (forall p, u p <= 1) -> s <= mass h.
Proof.
  intros U small. assert (gaps : forall p, 0 <= share h p - share h p * u p).
  { intros p. specialize (small p). pose proof (share_in_range h p). nra. }
  pose proof (term_at_most _ _ 0 gaps (sums_to_minus _ _ _ _ (sums h) U)) as B.
  specialize (gaps 0%nat). cbv beta in B. lra.
Qed.

Let predicted h a := / mass h * mass (extend h world a).

Lemma predicts h a : predicted h a * mass h = mass (extend h world a).
Proof.
  unfold predicted. destruct (Req_dec (mass h) 0) as [E|]; [|now field].
  pose proof (sums_to_ext _ _ _ (share_seen h a) (sums _)) as seen.
  pose proof (no_gain h _ _ seen (fun p => at_most_1 p h a)).
  pose proof (mass_nonnegative (extend h world a)). rewrite E in *. lra.
Qed.

Lemma predicted_nonnegative h a : 0 <= predicted h a.
Proof.
  apply Rmult_le_pos, mass_nonnegative. destruct (mass_nonnegative h) as [?| <-].
  - now apply Rlt_le, Rinv_0_lt_compat.
  - rewrite Rinv_0. lra.
Qed.

Lemma predicted_row h : Σ (a < A h) predicted h a <= 1.
Proof.
  unfold predicted. rewrite sum_scaled.
  destruct (mass_nonnegative h) as [?| <-]; [|rewrite Rinv_0; lra].
  apply (Rmult_le_reg_l (mass h)); [easy|].
  rewrite <- Rmult_assoc, Rinv_r, Rmult_1_l, Rmult_1_r by lra.
  apply (no_gain h (fun p => Σ (a < A h) ν p h a)); [|apply rows].
  refine (sums_to_ext _ _ _ _ (sums_to_exchanged _ _ (A h) (fun a => sums (extend h world a)))).
  intros p. rewrite <- sum_scaled. apply sum_ext. intros a. apply share_seen.
Qed.

(** * The system *)

Let is_slot h := ~ prompting h /\ slots h > 0.
Let coin h := If is_slot h then bias else (If prompting h then 0 else 1).
Let moves h who a :=
  match who with agent => coin h * predicted h a | world => (1 - coin h) * ν μ h a end.

Definition built := Proofs.with_process model
  (fun _ => ν μ) (fun _ => predicted) coin moves is_slot is_slot (bias / (1 - bias)).

Lemma coin_is_a_chance h : 0 <= coin h <= 1.
Proof. unfold coin, choose. repeat destruct (decide _); lra. Qed.

Lemma built_process : @standard_process built.
Proof.
  repeat apply conj; intros h; cbn; intros; pose proof (coin_is_a_chance h); try easy.
  - split; [apply chances|apply Rle_ge, predicted_nonnegative].
  - pose proof (rows h μ). pose proof (predicted_row h). lra.
  - lra.
  - pose proof (predicted_nonnegative h a). pose proof (chances h μ a). destruct who; cbn; nra.
  - rewrite sum_scaled. assert (sum (A h) (predicted h) <= 1) by apply predicted_row. nra.
  - split; [apply Rle_ge, Rlt_le, Rdiv_lt_0_compat; lra|]. intros [_ ?].
    unfold coin, choose. destruct (decide _); [|easy]. right. field. lra.
Qed.

Lemma built_class : @countable_class built.
Proof. repeat split; trivial. exists mass. intros h. exact (conj (sums h) (predicts h)). Qed.

Lemma built_certain : f_is_deterministic -> @the_target_is_certain built.
Proof.
  intros certain h a [[_ [answering _]] _]. cbn.
  assert (answers : forall b, ν μ h b = f (due h) b).
  { intros b. rewrite in_class. unfold choose at 1. now destruct (decide _). }
  rewrite answers, (sum_ext _ _ _ answers). split; [apply certain|]. destruct (is_law h a) as [_ E].
  apply Rminus_diag_eq. now symmetry.
Qed.

Lemma built_imitates : @imitates built.
Proof.
  assert (draws : @the_agent_draws_its_token_from_P built) by easy.
  assert (answers : @the_world_prompts_and_answers_by_f built) by (intros h who; apply in_class).
  assert (is_built : @built_for_f built) by easy.
  pose proof built_process as process. pose proof built_class as class.
  pose proof (Limits.universal_bound_infinite built process class) as bounded.
  pose proof (fun h who => proj2 (Proofs.built_is_a_measure built answers coded is_law h who 0)).
  pose proof (recurs built). pose proof (renews built).
  unfold imitates. repeat (apply conj; [assumption || easy|]). split.
  - now apply Limits.deviation_tail_infinite.
  - intros certain%built_certain. now apply Limits.mistake_bound_infinite.
Qed.
End Construction.

Theorem function_imitation_infinite : function_imitation_infinite.
Proof.
  intros model is_law (coded & fair & (positive & total & chances & rows) & at_most_1 & in_class).
  exists (built positive total chances at_most_1). split; [reflexivity|now apply built_imitates].
Qed.

Theorem preference_pluralism_infinite : preference_pluralism_infinite.
Proof.
  intros model combined laws. apply function_imitation_infinite. intros h a.
  rewrite combined, (sum_ext _ _ _ (combined (due h))). apply laws.
Qed.
