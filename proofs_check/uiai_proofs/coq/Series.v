(* Finite sums, series, and the inequalities between two laws on a countable set. *)
From Coq Require Import Reals Lra Lia List ClassicalEpsilon.
From Uiai Require Import Calculus Report.
Import ListNotations.

Lemma if_true (c : Prop) : c -> ⟦c⟧ = 1.
Proof. unfold indicator. now destruct excluded_middle_informative. Qed.
Lemma if_false (c : Prop) : ~ c -> ⟦c⟧ = 0.
Proof. unfold indicator. now destruct excluded_middle_informative. Qed.
Ltac cases := unfold indicator; repeat destruct excluded_middle_informative.
Lemma if_nonneg c : 0 <= ⟦c⟧.
Proof. cases; lra. Qed.
Lemma if_same {X} (x : X) : ⟦x = x⟧ = 1.
Proof. now apply if_true. Qed.
Lemma if_both c d : ⟦c /\ d⟧ = ⟦c⟧ * ⟦d⟧.
Proof. cases; tauto || ring. Qed.

Lemma times_le c x y : 0 <= c -> (0 < c -> x <= y) -> c * x <= c * y.
Proof. intros [Hc| <-] H; [specialize (H Hc)|]; nra. Qed.

(** * What all sums and means share *)
Class Linear {X} (S : (X -> R) -> R) : Prop := {
  monotone f g : (forall x, f x <= g x) -> S f <= S g;
  linear a b f g : S (fun x => a * f x + b * g x) = a * S f + b * S g }.

Section Linear.
Context {X} (S : (X -> R) -> R) {L : Linear S}.
Lemma same f g : (forall x, f x = g x) -> S f = S g.
Proof. intros H. apply Rle_antisym; apply monotone; intros x; rewrite H; lra. Qed.
Lemma combined a f b g k : (forall x, k x = a * f x + b * g x) -> S k = a * S f + b * S g.
Proof. rewrite <- linear. apply same. Qed.
Lemma scaled a f k : (forall x, k x = a * f x) -> S k = a * S f.
Proof. intros H. rewrite (combined a f 0 f); [ring|intros; rewrite H; ring]. Qed.
Lemma zero k : (forall x, k x = 0) -> S k = 0.
Proof. intros H. rewrite (scaled 0 k); [ring|intros; rewrite H; ring]. Qed.
Lemma nonneg k : (forall x, 0 <= k x) -> 0 <= S k.
Proof. intros H. rewrite <- (zero (fun _ => 0)) by easy. now apply monotone. Qed.
End Linear.

#[global] Instance sum_linear {X} (l : list X) : Linear (sum l).
Proof.
  split; [intros f g H|intros]; induction l as [|x l IH]; cbn; try specialize (H x); nra.
Qed.
#[global] Instance shorter_linear {X} (l : list X) n : Linear (shorter l n).
Proof.
  induction n as [|n IH]; split; intros; cbn; try lra.
  - apply Rplus_le_compat; [easy|]. apply monotone. intros. now apply monotone.
  - rewrite (combined (sum l) a (fun x => shorter l n (fun s => f (x :: s)))
      b (fun x => shorter l n (fun s => g (x :: s)))); [ring|intros; apply linear].
Qed.

Lemma sum_term {X} (l : list X) f x : (forall y, 0 <= f y) -> In x l -> f x <= sum l f.
Proof.
  intros H. induction l as [|y l IH]; [easy|]. pose (nonneg (sum l) f H). pose (H y).
  intros [->|I%IH]; cbn; lra.
Qed.
Lemma sum_only {X} (l : list X) f x : NoDup l -> In x l -> (forall y, y <> x -> f y = 0) ->
  sum l f = f x.
Proof.
  intros D I H. enough (sum l f = ⟦In x l⟧ * f x) as -> by (rewrite if_true by easy; ring).
  clear I. induction D as [|y l N _ IH]; cbn; [|rewrite IH; destruct (classic (y = x)) as [->|]].
  3: rewrite (H y) by easy. all: cases; tauto || lra.
Qed.

(** * Series *)
Lemma lim_is u x : Un_cv u x -> lim u = x.
Proof. intros H. exact (UL_sequence u _ _ (epsilon_spec _ (Un_cv u) (ex_intro _ x H)) H). Qed.
Lemma ends_at u x N : (forall n, (N <= n)%nat -> u n = x) -> Un_cv u x.
Proof. intros H e He. exists N. intros n ->%H. now rewrite R_dist_eq. Qed.
Lemma constant x : Un_cv (fun _ => x) x.
Proof. now apply (ends_at _ _ 0). Qed.
Lemma sum_of_limits {X} (l : list X) u v : (forall x, Un_cv (u x) (v x)) ->
  Un_cv (fun n => Σ (x ∈ l) u x n) (sum l v).
Proof. intros H. induction l; cbn; [apply constant|now apply CV_plus]. Qed.

(* S n is the n-th partial sum over X. *)
Class Series {X} (S : nat -> (X -> R) -> R) : Prop := {
  partial n : Linear (S n);
  grows f n : (forall x, 0 <= f x) -> S n f <= S (1 + n)%nat f;
  covers f x : (forall x, 0 <= f x) -> exists n, f x <= S n f }.
#[global] Existing Instance partial.
Notation sums S f x := (Un_cv (fun n => S n f) x).

Definition below n := sum (seq 0 n).
Lemma below_next n f : below (S n) f = below n f + f n.
Proof. unfold below. rewrite seq_S. induction (seq 0 n); cbn in *; lra. Qed.
Lemma finite_class k f : (forall p, (k <= p)%nat -> f p = 0) -> sums below f (below k f).
Proof.
  intros H. apply (ends_at _ _ k). induction 1; [easy|]. rewrite below_next, H by easy. lra.
Qed.
#[global] Instance numbers : Series below.
Proof.
  split; [intros; apply sum_linear|intros f n H|intros f p H; exists (S p)].
  - change (1 + n)%nat with (S n). rewrite below_next. specialize (H n). lra.
  - apply sum_term, in_seq; [easy|lia].
Qed.
Lemma strings {X} (l : list X) : lists_all l -> Series (shorter l).
Proof.
  intros [_ all]. split; [exact _|intros f n; revert f|intros f s; revert f].
  - induction n as [|n IH]; intros f H; [now apply (nonneg (shorter l 1))|].
    apply Rplus_le_compat_l, monotone. intros. now apply IH.
  - induction s as [|x s IH]; intros f H.
    + exists 1%nat. cbn. rewrite (zero (sum l)) by easy. lra.
    + destruct (IH (fun s => f (x :: s))) as [n Hn]; [easy|]. exists (S n). cbn.
      pose (sum_term l (fun x => shorter l n (fun s => f (x :: s))) x
        (fun _ => nonneg _ _ (fun _ => H _)) (all x)). pose (H []). lra.
Qed.

Section Series.
Context {X} (S : nat -> (X -> R) -> R) {HS : Series S}.
Lemma sums_combined {f g x y} a b k : sums S f x -> sums S g y ->
  (forall z, k z = a * f z + b * g z) -> sums S k (a * x + b * y).
Proof.
  intros F G H. eapply Un_cv_ext; [intros; symmetry; apply (combined _ _ _ _ _ _ H)|].
  apply CV_plus; apply CV_mult; easy || apply constant.
Qed.
Lemma sums_scaled {f x} a k : sums S f x -> (forall z, k z = a * f z) -> sums S k (a * x).
Proof.
  intros F H. replace (a * x) with (a * x + 0 * x) by ring.
  apply (sums_combined _ _ _ F F). intros. rewrite H. ring.
Qed.
Lemma sums_le {f g x y} : sums S f x -> sums S g y -> (forall z, f z <= g z) -> x <= y.
Proof. intros F G H. refine (Rle_cv_lim _ F G). intros. now apply monotone. Qed.
Lemma partial_le {f x} n : sums S f x -> (forall z, 0 <= f z) -> S n f <= x.
Proof. intros F H. refine (growing_ineq (fun n => S n f) _ _ F n). intro. now apply grows. Qed.
Lemma term_le {f x} z : sums S f x -> (forall z, 0 <= f z) -> f z <= x.
Proof. intros F H. destruct (covers f z H) as [n Hn]. pose (partial_le n F H). lra. Qed.
Lemma bounded f b : (forall z, 0 <= f z) -> (forall n, S n f <= b) ->
  let x := lim (fun n => S n f) in sums S f x /\ 0 <= x <= b.
Proof.
  intros H B. destruct (growing_cv (fun n => S n f)) as [x F].
  - intro. now apply grows.
  - exists b. now intros ? [n ->].
  - cbn. rewrite (lim_is _ _ F). repeat split; [easy| |exact (Rle_cv_lim B F (constant b))].
    exact (Rle_cv_lim (fun n => nonneg _ f H) (constant 0) F).
Qed.
Lemma dominated f {g y} : sums S g y -> (forall z, 0 <= f z <= g z) ->
  sums S f (lim (fun n => S n f)).
Proof.
  intros G H. apply (bounded f y); [apply H|]. intros n.
  apply Rle_trans with (S n g); [apply monotone, H|apply (partial_le n G)].
  intros z. specialize (H z). lra.
Qed.
End Series.

(* Giving the empty string another term. *)
Lemma sums_but_nil {X} (l : list X) f g x : sums (shorter l) f x ->
  (forall c s, g (c :: s) = f (c :: s)) -> sums (shorter l) g (x + (g [] - f [])).
Proof.
  intros F H e He. destruct (F e He) as [N HN]. exists (S N). intros [|n] Hn; [lia|].
  specialize (HN (S n) ltac:(lia)). unfold R_dist in *. cbn in *.
  rewrite (same (sum l) _ _ (fun c => same (shorter l n) _ _ (H c))).
  revert HN. unfold Rabs. repeat destruct Rcase_abs; lra.
Qed.

(** * The logarithm *)
Lemma ln_ratio x y : 0 < x -> 0 < y -> ln (x / y) = ln x - ln y.
Proof. intros. unfold Rdiv. now rewrite ln_mult, ln_Rinv by auto with real. Qed.
Lemma ln_mono x y : 0 < x -> x <= y -> ln x <= ln y.
Proof. intros H [L| ->]; [left; now apply ln_increasing|lra]. Qed.
Lemma tangent t p : 0 < t -> 0 < p -> t - p <= t * (ln t - ln p).
Proof.
  intros Ht Hp. pose proof (exp_ineq1_le (ln (p / t))) as H.
  rewrite exp_ln, ln_ratio in H by (easy || now apply Rdiv_lt_0_compat).
  assert (p / t * t = p) by (field; lra). nra.
Qed.

Lemma pade z : 0 < z -> (z - 1) * (5 * z + 1) / (2 * z * (z + 2)) <= ln z.
Proof.
  intros Hz. set (d z := / (z * z * (z + 2) * (z + 2))).
  destruct (mean_value (fun z => ln z - (z - 1) * (5 * z + 1) / (2 * z * (z + 2)))
    (fun x => (x - 1) * (x - 1) * d x * (x - 1)) z Hz) as [between slope].
  - intros x Hx. assert (2 * x * (x + 2) <> 0) by nra.
    eapply eq_ind; [differentiate|unfold d; field; lra].
  - set (x := mean_point _ _ _) in *. rewrite ln_1 in slope.
    assert (0 < d x) by (apply Rinv_0_lt_compat; repeat apply Rmult_lt_0_compat; lra).
    assert (0 <= (x - 1) * (x - 1) * d x * ((x - 1) * (z - 1))); [|lra].
    apply Rmult_le_pos; [apply Rmult_le_pos; [apply Rle_0_sqr|lra]|destruct between; nra].
Qed.

(* Pinsker's inequality for one outcome, in a form that can be summed. *)
Lemma one_outcome t p e : 0 <= t -> 0 <= p -> (0 < t -> 0 < p) -> 0 <= e ->
  e * Rabs (t - p) <= t * ln (t / p) - t + p + e * e * (t + 2 * p) / 6.
Proof.
  intros [Ht| <-] Hp pos He.
  2:{ rewrite Rabs_left1 by lra. pose proof (Rle_0_sqr (e - 3 / 2)). unfold Rsqr in *. nra. }
  specialize (pos Ht). pose proof (pade (t / p) (Rdiv_lt_0_compat _ _ Ht pos)) as H.
  apply (Rmult_le_compat_l t) in H; [|lra].
  assert (B : forall s, s * (t - p) <= t * ln (t / p) - t + p + s * s * (t + 2 * p) / 6).
  { intros s. set (low := t * (_ / _)) in H.
    enough (0 <= low - t + p + s * s * (t + 2 * p) / 6 - s * (t - p)) by lra.
    replace (_ - s * _) with ((3 * (t - p) - s * (t + 2 * p))² / (6 * (t + 2 * p))).
    - apply Rle_mult_inv_pos; [apply Rle_0_sqr|lra].
    - unfold low, Rsqr. field. lra. }
  pose (B e). pose (B (- e)). unfold Rabs. destruct Rcase_abs; lra.
Qed.

(** * Two laws t and p, between which KL is the finite number K *)
Section Divergence.
Context {X} (S : nat -> (X -> R) -> R) {HS : Series S}.
Definition law t := (forall z, 0 <= t z) /\ sums S t 1.
Context {t p K} (Lt : law t) (Lp : law p) (pos : forall z, 0 < t z -> 0 < p z)
  (HK : sums S (fun z => t z * ln (t z / p z)) K).
Let distance := lim (fun n => S n (fun z => Rabs (t z - p z))).

Lemma distance_sums : sums S (fun z => Rabs (t z - p z)) distance.
Proof.
  destruct Lt as [t0 t1], Lp as [p0 p1].
  apply (dominated S _ (sums_combined S 1 1 _ t1 p1 (fun _ => eq_refl))).
  intros z. pose (t0 z). pose (p0 z). unfold Rabs. destruct Rcase_abs; lra.
Qed.
Lemma pinsker : 2 * (distance / 2) * (distance / 2) <= K.
Proof.
  destruct Lt as [t0 t1], Lp as [p0 p1]. set (e := distance).
  assert (0 <= e) by exact (Rle_cv_lim (fun n => nonneg _ _ (fun _ => Rabs_pos _)) (constant 0)
    distance_sums).
  pose proof (sums_combined S (e * e / 6 - 1) (e * e / 3 + 1) _ t1 p1 (fun _ => eq_refl)) as both.
  epose proof (sums_le S (sums_scaled S e _ distance_sums (fun _ => eq_refl))
    (sums_combined S 1 1 _ HK both (fun _ => eq_refl)) ?[each]) as B. fold e in B. lra.
  Unshelve. intros z. pose (one_outcome _ _ e (t0 z) (p0 z) (pos z) H). cbn. lra.
Qed.
Lemma point_mass a : t a = 1 -> 1 - p a <= K.
Proof.
  destruct Lt as [t0 t1], Lp as [p0 p1]. intros sure.
  set (at_a z := ⟦z = a⟧ * t z).
  assert (R : forall z, 0 <= at_a z <= t z) by (intros z; pose (t0 z); unfold at_a; cases; lra).
  pose proof (dominated S _ t1 R) as A. set (x := lim _) in A.
  pose proof (term_le S a A (fun z => proj1 (R z))) as one.
  unfold at_a in one. rewrite if_true in one by easy.
  enough (1 - p a * 1 <= K) by lra. replace (1 - p a * 1) with ((1 - p a) * 1) by ring.
  apply (sums_le S (sums_scaled S (1 - p a) _ t1 (fun _ => eq_refl)) HK). intros z.
  destruct (classic (z = a)) as [->|other].
  - assert (0 < p a) by (apply pos; lra). pose (tangent 1 (p a)). rewrite sure, ln_ratio; lra.
  - assert (rest : 1 * t z + -1 * at_a z <= 1 * 1 + -1 * x).
    { apply (term_le S z (sums_combined S 1 (-1) _ t1 A (fun _ => eq_refl))).
      intros y. specialize (R y). lra. }
    unfold at_a in rest. rewrite if_false in rest by easy. pose (t0 z). replace (t z) with 0; lra.
Qed.
End Divergence.
