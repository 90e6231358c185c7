(* From every finite horizon and class to an infinite horizon and a countable class.

   A countable class is a class of two with the same agent: the world, and all the rest merged. The
   bounds for that class do not depend on the horizon, and what they bound grows with it. *)
From Coq Require Import Reals Lra Lia Psatz ClassicalEpsilon.
From Uiai Require Import Statements Support.
From Uiai Require Proofs.

Coercion system : Model >-> System.

Lemma likelihood_after {s : System} h who a p :
  likelihood (extend h who a) p = likelihood h p * match who with agent => 1 | world => ν p h a end.
Proof. unfold likelihood. simpl. unfold choose at 2. now destruct who, (decide _). Qed.

Arguments likelihood _ !h p /.

(** * Sums and series *)

Lemma sum_nonnegative n u : (forall i, 0 <= u i) -> 0 <= sum n u.
Proof. intros U. induction n; simpl; [|specialize (U n)]; lra. Qed.

Lemma sum_scaled n c u : Σ (i < n) c * u i = c * sum n u.
Proof. induction n; simpl; lra. Qed.

Lemma sum_ext n u v : (forall i, u i = v i) -> sum n u = sum n v.
Proof. intros E. induction n; simpl; congruence. Qed.

Lemma limit_ext u v l : (forall n, u n = v n) -> Un_cv u l -> Un_cv v l.
Proof. intros E U e positive. destruct (U e positive) as [m M]. exists m. intros n. rewrite <- E.
  apply M. Qed.

Lemma eventually u l m : (forall n, (m <= n)%nat -> u n = l) -> Un_cv u l.
Proof. intros E e positive. exists m. intros n later. rewrite (E n later), R_dist_eq. lra. Qed.

Lemma limit_at_most u l bound : Un_cv u l -> (forall n, u n <= bound) -> l <= bound.
Proof. intros U B. apply (Rle_cv_lim B U), (eventually _ _ 0). easy. Qed.

Lemma limit_scaled c u l : Un_cv u l -> Un_cv (fun n => c * u n) (c * l).
Proof. apply (CV_mult (fun _ => c)), (eventually _ _ 0). easy. Qed.

Lemma rising_limit u bound :
  (forall n, u n <= u (S n)) -> (forall n, u n <= bound) -> {l | Un_cv u l}.
Proof. intros G B. apply (growing_cv u G). exists bound. intros x [n ->]. apply B. Qed.

Lemma sums_to_ext u v s : (forall p, u p = v p) -> sums_to u s -> sums_to v s.
Proof. intros E. apply limit_ext. intros n. now apply sum_ext. Qed.

Lemma sums_to_minus u v s t : sums_to u s -> sums_to v t -> sums_to (fun p => u p - v p) (s - t).
Proof.
  intros U V. refine (limit_ext _ _ _ _ (CV_minus _ _ _ _ U V)). induction n; simpl in *; lra.
Qed.

Lemma sums_to_exchanged u s m : (forall a, sums_to (u a) (s a)) ->
  sums_to (fun p => Σ (a < m) u a p) (sum m s).
Proof.
  intros U. induction m as [|m IH]; simpl.
  - apply (eventually _ _ 0). intros n _. induction n; simpl; lra.
  - refine (limit_ext _ _ _ _ (CV_plus _ _ _ _ IH (U m))). induction n; simpl in *; lra.
Qed.

Lemma term_at_most u s q : (forall p, 0 <= u p) -> sums_to u s -> u q <= s.
Proof.
  intros U Sum. assert (B : sum (S q) u <= s).
  { apply (growing_ineq (fun n => sum n u)); [|exact Sum]. intros n. simpl. specialize (U n). lra. }
  simpl in B. pose proof (sum_nonnegative q u U). lra.
Qed.

Definition without q (u : nat -> R) p := if Nat.eq_dec p q then 0 else u p.

Lemma sums_to_without u s q : sums_to u s -> sums_to (without q u) (s - u q).
Proof.
  intros U. apply (sums_to_ext (fun p => u p - (u p - without q u p))); [intros; lra|].
  apply (sums_to_minus _ _ _ _ U), (eventually _ _ (S q)). intros n.
  enough (Σ (p < n) (u p - without q u p) = if le_dec (S q) n then u q else 0) as ->
    by now destruct le_dec.
  induction n as [|n IH]; cbn [sum]; [now destruct le_dec|]. rewrite IH. unfold without.
  destruct (le_dec (S q) n), (le_dec (S q) (S n)), (Nat.eq_dec n q); subst; (lia || lra).
Qed.

(** * A countable class as a class of two *)

Section Merging.
Context {model : Model} (signs : T_and_P_are_not_negative) (completed : T_and_P_sum_to_at_most_1)
  (class : countable_class).

Section GivenTheMass.
Context (M : History -> R) (sums : forall h, sums_to (fun p => w p * likelihood h p) (M h))
  (predicts : forall h a, P world h a * M h = M (extend h world a)).

Let positive : weights_are_positive. Proof. apply class. Qed.
Let chances : chances_are_not_negative. Proof. apply class. Qed.
Let rows : a_row_sums_to_at_most_1. Proof. apply class. Qed.

Let share h p := w p * likelihood h p.
Let rest h := M h - share h μ.

Lemma share_after h who a p :
  share (extend h who a) p = share h p * match who with agent => 1 | world => ν p h a end.
Proof. unfold share. rewrite likelihood_after. ring. Qed.

Lemma share_nonnegative h p : 0 <= share h p.
Proof.
  induction h as [|h IH who a]; [unfold share; simpl; specialize (positive p); lra|].
  rewrite share_after. specialize (chances h p a). destruct who; nra.
Qed.

Lemma rest_sums h : sums_to (without μ (share h)) (rest h).
Proof. apply sums_to_without, sums. Qed.

Lemma other_at_most_rest h p : 0 <= without μ (share h) p <= rest h.
Proof.
  assert (U : forall p, 0 <= without μ (share h) p).
  { intros q. unfold without. destruct Nat.eq_dec; [lra|apply share_nonnegative]. }
  split; [apply U|apply (term_at_most _ _ _ U), rest_sums].
Qed.

Lemma rest_nonnegative h : 0 <= rest h.
Proof. pose proof (other_at_most_rest h 0). lra. Qed.

Lemma rest_at_start : rest start > 0.
Proof.
  pose proof (other_at_most_rest start (S μ)) as B. unfold without, share in B.
  destruct Nat.eq_dec; [lia|]. specialize (positive (S μ)). simpl in B. lra.
Qed.

Lemma rest_unchanged h who a : who = agent \/ rest h = 0 -> rest (extend h who a) = rest h.
Proof.
  intros why. apply (UL_sequence _ _ _ (rest_sums _)). refine (sums_to_ext _ _ _ _ (rest_sums h)).
  intros p. pose proof (other_at_most_rest h p) as B. unfold without in *.
  destruct Nat.eq_dec; [easy|]. rewrite share_after. destruct why as [->|]; [ring|].
  replace (share h p) with 0 by lra. ring.
Qed.

Lemma rest_row h : Σ (a < A h) rest (extend h world a) <= rest h.
Proof.
  pose proof (sums_to_minus _ _ _ _ (rest_sums h)
    (sums_to_exchanged _ _ (A h) (fun a => rest_sums (extend h world a)))) as gap.
  assert (U : forall p,
    0 <= without μ (share h) p - Σ (a < A h) without μ (share (extend h world a)) p).
  { intros p. rewrite (sum_ext _ _ (fun a => without μ (share h) p * ν p h a)), sum_scaled.
    - pose proof (other_at_most_rest h p). assert (sum (A h) (ν p h) <= 1) by apply rows. nra.
    - intros a. unfold without. rewrite share_after. destruct Nat.eq_dec; ring. }
  pose proof (term_at_most _ _ 0 U gap) as B. specialize (U 0%nat). cbv beta in B. lra.
Qed.

(* Where the others are all refuted, their law is of no account, and is taken to be the agent's. *)
Let law h a := if Req_EM_T (rest h) 0 then P world h a else / rest h * rest (extend h world a).
Let weight h := if Req_EM_T (M h) 0 then 0 else share h μ / M h.
Let two {X} (first second : X) p := match p with 0%nat => first | _ => second end.

Definition merged := Proofs.with_class model 2 (two (w μ) (rest start)) (two (ν μ) law) 0
  (fun h => two (weight h) (1 - weight h)).

Lemma merged_share h p : @w merged p * @likelihood merged h p = two (share h μ) (rest h) p.
Proof.
  induction h as [|h IH who a]; [destruct p; unfold share; simpl; ring|].
  rewrite likelihood_after, <- Rmult_assoc, IH. destruct p; cbn; [now rewrite share_after|].
  unfold law. destruct who; [rewrite rest_unchanged; auto; ring|].
  destruct Req_EM_T as [E|]; [rewrite rest_unchanged, E; auto; ring|now field].
Qed.

Lemma merged_mass h : @interventional_mass merged h = M h.
Proof.
  unfold interventional_mass. change (@N merged) with 2%nat. cbn [sum].
  rewrite 2 merged_share. unfold two, rest. ring.
Qed.

Lemma merged_class :
  @weights_are_positive merged /\ @the_weights_sum_to_at_most_1 merged /\
  @chances_are_not_negative merged /\ @a_row_sums_to_at_most_1 merged /\
  @the_world_is_in_the_class merged /\ @the_agent_mixes_whole_tokens merged /\
  @only_the_world's_tokens_are_evidence merged.
Proof.
  repeat apply conj.
  - intros [|p]; [apply positive|apply rest_at_start].
  - enough (M start <= 1)
    by (unfold the_weights_sum_to_at_most_1, W; cbn; unfold rest, share; simpl; lra).
    apply (limit_at_most _ _ _ (sums start)). intros n.
    rewrite (sum_ext _ _ w); [apply class|intros; simpl; ring].
  - intros h [|p] a; [apply chances|]. cbn. unfold law. destruct Req_EM_T; [apply signs|].
    apply Rle_ge, Rmult_le_pos; [|apply rest_nonnegative].
    apply Rlt_le, Rinv_0_lt_compat. pose proof (rest_nonnegative h). lra.
  - intros h [|p]; [apply rows|]. cbn. unfold law. destruct Req_EM_T as [|E].
    + pose proof (completed h world). lra.
    + rewrite sum_scaled. pose proof (rest_row h). pose proof (rest_nonnegative h).
      apply (Rmult_le_reg_l (rest h)); [lra|]. rewrite <- Rmult_assoc, Rinv_r; lra.
  - intros h a. split; [cbn; lra|apply class].
  - intros h a. cbn. unfold weight, law. specialize (predicts h a).
    pose proof (rest_nonnegative h). pose proof (share_nonnegative h μ).
    pose proof (rest_unchanged h world a) as same. unfold rest in *. rewrite share_after in *.
    rewrite <- predicts in *. destruct (Req_EM_T (M h) 0), Req_EM_T as [E|]; try lra.
    + specialize (same (or_intror E)). replace (share h μ) with (M h) in * by lra.
      replace (M h / M h) with 1 by now field. nra.
    + now field.
  - intros h p. unfold posterior. rewrite merged_share, merged_mass. intros ?.
    cbn. unfold weight, rest. destruct Req_EM_T, p; cbn; (lra || now field).
Qed.
End GivenTheMass.

(* What holds of the process with any finite class holds of it with this one. *)
Lemma by_merging (goal : Prop) :
  (forall N' w' ν' belief', let finite := Proofs.with_class model N' w' ν' 0 belief' in
   w' 0%nat = @w model (@μ model) ->
   @weights_are_positive finite -> @the_weights_sum_to_at_most_1 finite ->
   @chances_are_not_negative finite -> @a_row_sums_to_at_most_1 finite ->
   @the_world_is_in_the_class finite -> @the_agent_mixes_whole_tokens finite ->
   @only_the_world's_tokens_are_evidence finite -> goal) -> goal.
Proof.
  intros G. pose proof class as (_ & _ & M & mass).
  pose proof (merged_class M (fun h => proj1 (mass h)) (fun h => proj2 (mass h)))
    as (H1 & H2 & H3 & H4 & H5 & H6 & H7).
  refine (G _ _ _ _ _ H1 H2 H3 H4 H5 H6 H7). reflexivity.
Qed.
End Merging.

(** * The mean of costs that are not negative grows with the horizon *)

(* A number that may be infinite, given by its two parts, is not negative. *)
Definition not_negative (x x_inf : R) := 0 <= x_inf /\ (x_inf = 0 -> 0 <= x).

Lemma paid_not_negative chance (counts : Prop) x x_inf : 0 <= chance -> not_negative x x_inf ->
  not_negative (chance * (If counts then x else 0)) (chance * (If counts then x_inf else 0)).
Proof.
  unfold not_negative, choose. intros ? []. destruct (decide _); split; intros; try nra.
  destruct (Rmult_integral chance x_inf) as [->|]; nra.
Qed.

Lemma mean_grows n (m u v i : nat -> R) : (forall a, m a >= 0) ->
  (forall a, 0 <= i a /\ (i a = 0 -> u a <= v a)) ->
  0 <= Σ (a < n) m a * i a /\
  (Σ (a < n) m a * i a = 0 -> Σ (a < n) m a * u a <= Σ (a < n) m a * v a).
Proof.
  intros M I. induction n as [|n IH]; simpl; [lra|]. specialize (M n). specialize (I n).
  assert (0 <= m n * i n) by nra. split; [lra|]. intros.
  destruct (Rmult_integral (m n) (i n)) as [->|]; nra.
Qed.

Lemma mean_of_0 n m u : (forall a, u a = 0) -> Σ (a < n) m a * u a = 0.
Proof. intros U. induction n as [|n IH]; simpl; rewrite ?IH, ?U; lra. Qed.

Section Growth.
Context {model : Model} (moves : moves_have_chances).

Lemma expected_grows c c_inf : (forall h, not_negative (c h) (c_inf h)) -> forall n h,
  0 <= expected c_inf (S n) h /\
  (expected c_inf (S n) h = 0 -> expected c n h <= expected c (S n) h).
Proof.
  intros costs. induction n as [|n IH]; intros h; destruct (costs h).
  - simpl. rewrite 2 mean_of_0 by easy. lra.
  - pose proof (fun who => mean_grows (A h) (move h who) _ _ _ (moves h who)
      (fun a => IH (extend h who a))) as sides.
    pose proof (sides agent) as acts. pose proof (sides world) as sees. clear sides IH.
    cbn [expected] in *. lra.
Qed.

Lemma converges c c_inf bound :
  (forall n, expected c_inf n start = 0 /\ expected c n start <= bound) ->
  (forall h, not_negative (c h) (c_inf h)) ->
  (forall n, expected c_inf n start = 0) /\ total_at_most (expected c) bound.
Proof.
  intros B costs. split; [apply B|].
  destruct (rising_limit (fun n => expected c n start) bound) as [l L].
  - intros n. apply (expected_grows _ _ costs), B.
  - apply B.
  - exists l. split; [exact L|]. apply (limit_at_most _ _ _ L), B.
Qed.

Lemma finite_cost_converges c bound : ρ_is_a_chance -> (forall h, 0 <= c h) ->
  (forall n, over_agent_slots c n start <= bound) -> total_at_most (over_agent_slots c) bound.
Proof.
  intros coin costs B. apply (converges _ (fun _ => 0)).
  - intros n. split; [|apply B]. generalize start. induction n; intros h; simpl; [easy|].
    rewrite 2 mean_of_0 by easy. lra.
  - intros h. specialize (coin h). specialize (costs h). unfold not_negative, choose.
    destruct (decide _); nra.
Qed.
End Growth.

Lemma KL_not_negative {model : Model} who h : T_and_P_are_not_negative ->
  T_and_P_sum_to_at_most_1 -> not_negative (KL who h fin) (KL who h inf).
Proof.
  intros signs completed. pose proof (Proofs.finite_gibbs model (conj signs completed) h who).
  unfold not_negative. lra.
Qed.

Ltac unpack process := let parts := fresh in
  pose proof process as parts;
  unfold standard_process, gated_process, T_and_P_are_laws in parts;
  decompose [and] parts; clear parts.
Ltac by_finite theorem := let finite := fresh in
  apply by_merging; trivial; intros ? ? ? ? finite <- **; apply (theorem finite); trivial.

Theorem universal_bound_infinite (model : Model) : @universal_bound_infinite model.
Proof.
  intros process class. unpack process. apply converges; [easy|by_finite Proofs.finite_bound|].
  intros h. apply paid_not_negative; [apply Rge_le, process|now apply KL_not_negative].
Qed.

Theorem third_party_bound_infinite (model : Model) : @third_party_bound_infinite model.
Proof.
  intros process class. unpack process. pose proof process as (_ & coin & _).
  apply converges; [easy|by_finite Proofs.finite_third_party|].
  intros h. apply paid_not_negative; [specialize (coin h); lra|now apply KL_not_negative].
Qed.

Lemma divided c x bound : c > 0 -> c * x <= bound -> x <= bound / c.
Proof. intros. apply (Rmult_le_reg_l c); [easy|]. replace (c * (bound / c)) with bound; [easy|].
  field. lra. Qed.

Theorem deviation_bound_infinite (model : Model) : @deviation_bound_infinite model.
Proof.
  intros process class positive. unpack process. apply finite_cost_converges; trivial.
  - intros h. unfold choose. destruct (decide _); lra.
  - intros n. apply divided; [nra|]. by_finite Proofs.finite_mean_deviations. now apply Rgt_ge.
Qed.

Lemma mismatch_not_negative {model : Model} who h : T_and_P_are_not_negative ->
  T_and_P_sum_to_at_most_1 -> 0 <= mismatch who h.
Proof.
  intros signs completed. specialize (completed h who). unfold mismatch.
  assert (B : forall m, 0 <= Σ (a < m) T who h a /\ 0 <= Σ (a < m) P who h a /\
    Σ (a < m) T who h a * P who h a <= (Σ (a < m) T who h a) * (Σ (a < m) P who h a)).
  { induction m; simpl; [|specialize (signs h who m)]; nra. }
  specialize (B (A h)). nra.
Qed.

(** * Tails *)

Lemma tail_limit (tail : nat -> History -> R -> R) bound :
  (forall n k, tail n start k <= tail (S n) start k) ->
  (forall n k, tail n start k >= (If k <= 0 then 1 else 0) /\ tail n start k <= 1) ->
  (forall n k, k * tail n start k <= bound) -> finitely_many tail bound.
Proof.
  intros grows range B.
  pose (limit (k : nat) :=
    rising_limit (fun n => tail n start k) 1 (fun n => grows n k) (fun n => proj2 (range n k))).
  exists (fun k => proj1_sig (limit k)).
  assert (bounded : forall k : nat, k * proj1_sig (limit k) <= bound).
  { intros k. destruct (limit k) as [l L].
    exact (limit_at_most _ _ _ (limit_scaled _ _ _ L) (fun n => B n k)). }
  split; [|intros k; exact (conj (proj2_sig (limit k)) (bounded k))].
  intros e small. assert (exists m, INR m * e > bound) as [m M].
  { set (x := bound / e). exists (Z.to_nat (up x)). destruct (archimed x) as [M _].
    assert (IZR (up x) <= INR (Z.to_nat (up x))) by (rewrite INR_IZR_INZ; apply IZR_le; lia).
    replace bound with (x * e) by (unfold x; field; lra). apply Rmult_gt_compat_r; lra. }
  exists m. intros k later%le_INR. specialize (bounded k). destruct (limit k) as [l L]. simpl in *.
  assert (0 <= l).
  { apply Rle_trans with (tail 0%nat start k); [|exact (growing_ineq _ _ (fun n => grows n k) L 0)].
    destruct (range 0%nat k) as [low _]. unfold choose in low. destruct (decide _); lra. }
  unfold R_dist. rewrite Rminus_0_r, Rabs_pos_eq by easy. rewrite real_INR in bounded.
  pose proof (pos_INR m). nra.
Qed.

Theorem deviation_tail_infinite (model : Model) : @deviation_tail_infinite model.
Proof.
  intros process class positive. unpack process. apply tail_limit; intros.
  - now apply Proofs.deviations_grow.
  - now apply Proofs.deviations_in_range.
  - apply divided; [nra|]. rewrite <- Rmult_assoc.
    by_finite Proofs.finite_deviations. now apply Rgt_ge.
Qed.

Theorem mistake_bound_infinite (model : Model) : @mistake_bound_infinite model.
Proof.
  intros process class certain. unpack process. split.
  - apply finite_cost_converges; trivial; [|by_finite Proofs.finite_mean_mistakes].
    intros. now apply mismatch_not_negative.
  - intros draws. apply tail_limit; [..|by_finite Proofs.finite_mistakes_tail]; intros.
    + now apply Proofs.mistakes_grow.
    + now apply Proofs.mistakes_in_range.
Qed.

(** * A model with a countable class: a class of two, with its second member listed for ever *)

Section Spreading.
Context {model : Model} (two : N = 2%nat) (first : μ = 0%nat).

Let place p := match p with 0%nat => 0%nat | _ => 1%nat end.
Let part p := match p with 0%nat => 1 | _ => (/ 2) ^ p end.

Definition spread :=
  Proofs.with_class model N (fun p => part p * w (place p)) (fun p => ν (place p)) μ belief.

Lemma spread_sum u n : Σ (p < S n) part p * u (place p) = sum N u - u 1%nat * (/ 2) ^ n.
Proof. rewrite two. induction n as [|n IH]; [simpl; lra|]. cbn [sum] in *. rewrite IH. simpl.
  lra. Qed.

Lemma spread_sums_to u : sums_to (fun p => part p * u (place p)) (sum N u).
Proof.
  apply (CV_shift _ 1). apply (limit_ext (fun n => sum N u - u 1%nat / 2 ^ n)).
  - intros n. now rewrite Nat.add_1_r, spread_sum, pow_inv.
  - rewrite <- (Rminus_0_r (sum N u)) at 1.
    apply CV_minus; [now apply (eventually _ _ 0)|apply cv_pow_half].
Qed.

Lemma spread_likelihood h p : @likelihood spread h p = likelihood h (place p).
Proof. induction h as [|h IH]; now rewrite ?likelihood_after, ?IH. Qed.

Lemma spread_class : weights_are_positive -> the_weights_sum_to_at_most_1 ->
  chances_are_not_negative -> a_row_sums_to_at_most_1 -> the_world_is_in_the_class ->
  the_agent_mixes_whole_tokens -> only_the_world's_tokens_are_evidence -> @countable_class spread.
Proof.
  intros positive total chances rows in_class mixes believes.
  assert (halves : forall n, 0 < (/ 2) ^ n) by (intros; apply pow_lt; lra).
  repeat apply conj.
  - intros p. apply Rmult_lt_0_compat; [|apply positive]. destruct p; [apply Rlt_0_1|apply halves].
  - intros [|n]; [simpl; lra|]. change (Σ (p < S n) part p * w (place p) <= 1). rewrite spread_sum.
    specialize (halves n). specialize (positive 1%nat). change (sum N w <= 1) in total. nra.
  - intros h p. apply chances.
  - intros h p. apply rows.
  - intros h a. cbn. rewrite (proj2 (in_class h a)). now rewrite first.
  - exists interventional_mass. intros h. split.
    + refine (sums_to_ext _ _ _ _ (spread_sums_to _)). intros p. rewrite spread_likelihood.
      symmetry. apply Rmult_assoc.
    + intros a. change (@P spread) with (@P model). rewrite mixes.
      assert (shares : forall p, 0 <= w p * likelihood h p).
      { intros p. apply Rmult_le_pos; [apply Rlt_le, positive|].
        induction h as [|h IH who b]; [simpl; lra|].
        rewrite likelihood_after. specialize (chances h p b). destruct who; nra. }
      pose proof (shares 0%nat) as S0. pose proof (shares 1%nat) as S1.
      pose proof (believes h 0%nat) as B0. pose proof (believes h 1%nat) as B1.
      unfold posterior, interventional_mass in *. rewrite two in *. cbn [sum] in *.
      rewrite 2 likelihood_after, <- !Rmult_assoc.
      set (x := w 0 * _) in *. set (y := w 1 * _) in *. destruct (Req_dec (x + y) 0).
      * replace x with 0 by lra. replace y with 0 by lra. ring.
      * rewrite B0, B1 by lra. field. lra.
Qed.
End Spreading.

Theorem premises_consistent_infinite : premises_consistent_infinite.
Proof.
  pose (model := Proofs.the_model 0). pose proof (Proofs.the_model_holds 0) as held.
  cbv zeta in held. unfold finite_class, bayesian_agent, built_for_f in held.
  fold model in held. decompose [and] held.
  assert (class : @countable_class spread) by now apply spread_class.
  exists spread. repeat (apply conj; [assumption|]).
  split; [change (Proofs.meaning_of_ε 0 > 0); unfold Proofs.meaning_of_ε; lra|].
  assert (certain : @f_is_deterministic spread).
  { intros u a. cbn. unfold Proofs.meaning_of_f. cbn. unfold Proofs.meaning_of_rule, choose.
    destruct (decide _); lra. }
  repeat (apply conj; [assumption|]). split; [|repeat (apply conj; [assumption|]); now exists 3%nat].
  assert (fixed : @the_coin_has_a_fixed_bias model) by assumption.
  assert (answers : @the_world_prompts_and_answers_by_f model) by assumption.
  split; [assumption|]. split; [exact (proj1 fixed)|]. split; [apply class|]. split.
  - intros p h a. cbn. unfold Proofs.meaning_of_ν. cbn.
    unfold Proofs.meaning_of_spelled, Proofs.meaning_of_unbroken, Proofs.meaning_of_stop, choose.
    repeat destruct (decide _); lra.
  - intros h a. destruct class as (_ & <- & _). apply (answers h world).
Qed.
