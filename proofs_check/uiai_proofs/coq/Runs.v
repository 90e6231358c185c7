(* Means over the runs of the standard setup, and the transfer lemma. *)
From Coq Require Import Reals Lra Lia List Classical.
From Uiai Require Import Report Series.
Import ListNotations.

Notation roles := [own; shown; prompt].

Section Runs.
Context {A : Alphabet} {setup : Setup}.

(** * What holds of any setup *)
Lemma gate_sum h : Γ h own + Γ h shown + Γ h prompt = 1.
Proof. destruct h as [|h [] σ|]; cbn; cases; easy || lra. Qed.
Lemma seen_once h : as_seen (as_seen h) = as_seen h.
Proof. now destruct h as [|h [] σ|]. Qed.
Lemma seen_at_slot h : after_prompt h -> as_seen h = h.
Proof. now destruct h as [|h [] σ|]. Qed.
Lemma kept h σ role : role <> prompt ->
  Γ (next h role σ) role = 1 - ends (as_seen (next h role σ)).
Proof. destruct role; [| |easy]; cbn; rewrite if_true by easy; intros; ring. Qed.
Lemma as_if_shown rule a : forall h, token own rule h a = token shown rule (as_seen h) a.
Proof.
  induction a as [|σ a IH]; intros h; [easy|]. cbn [token]. now rewrite IH, !kept, seen_once.
Qed.
Lemma token_next rule h σ a : token shown rule h (σ :: a) = rule (as_seen h) σ *
  let g := next h shown σ in
    match a with [] => ends g | _ => (1 - ends g) * token shown rule g a end.
Proof. cbn [token]. rewrite kept by easy. destruct a; cbn [as_seen]; ring. Qed.

Lemma extends_back g h k : extends g h -> extends h k -> extends g k.
Proof. induction g; intros [<-|E] K; try easy; right; auto. Qed.
Lemma extends_itself h : extends h h.
Proof. destruct h; now left. Qed.
Lemma written_extends role a : forall h, extends (written h role a) h.
Proof.
  induction a as [|σ a IH]; intros h; [apply extends_itself|].
  apply (extends_back _ _ _ (IH _)). right. apply extends_itself.
Qed.
Fixpoint size h := match h with start => O | next h _ _ | halt h _ => S (size h) end.
Lemma extends_size g h : extends g h -> (size h <= size g)%nat.
Proof. induction g; intros [<-|E]; try easy; specialize (IHg E); cbn; lia. Qed.
Lemma one_past g h k : extends g h -> extends g k -> size h = size k -> h = k.
Proof.
  induction g; intros [<-|H] [<-|K] E; try tauto;
    (apply extends_size in H || apply extends_size in K); cbn in E; lia.
Qed.

(* The mean once the gate has drawn the role. *)
Definition given role n X h := Σ (σ ∈ alphabet) writes role h σ * mean n X (next h role σ)
  + (1 - sum alphabet (writes role h)) * X (halt h role).
Lemma mean_next n X h : mean (S n) X h = Σ (role ∈ roles) Γ h role * given role n X h.
Proof. easy. Qed.

(* The mean of what a sum over slots gains in the next n symbols. *)
Definition onward role (F : Run -> R) h := Σ (σ ∈ alphabet) writes role h σ * F (next h role σ).
Fixpoint future holder (Δ : Run -> R) n h := match n with O => 0 | S n =>
  ⟦after_prompt h⟧ * Γ h holder * Δ h +
  Σ (role ∈ roles) Γ h role * onward role (future holder Δ n) h end.
Lemma mean_of_sum holder Δ n : forall h,
  mean n (over_slots holder Δ) h = over_slots holder Δ h + future holder Δ n h.
Proof.
  induction n as [|n IH]; intros h; [cbn; ring|]. rewrite mean_next. cbn [future sum].
  assert (G : forall role, given role n (over_slots holder Δ) h = over_slots holder Δ h
    + ⟦after_prompt h /\ role = holder⟧ * Δ h + onward role (future holder Δ n) h).
  { intros. unfold given, onward. cbn [over_slots]. set (c := over_slots _ _ h + _).
    rewrite (combined _ c (writes role h) 1
      (fun σ => writes role h σ * future holder Δ n (next h role σ))); [ring|].
    intros. rewrite IH. cbn [over_slots]. fold c. ring. }
  rewrite !G, !if_both. pose proof (gate_sum h) as one.
  apply (f_equal (Rmult (over_slots holder Δ h))) in one.
  destruct holder; rewrite if_same, !(if_false (_ = _)) by easy; lra.
Qed.
Lemma mean_from_start holder Δ n : mean n (over_slots holder Δ) start = future holder Δ n start.
Proof. rewrite mean_of_sum. apply Rplus_0_l. Qed.

(** * The mixture is a generator *)
Context (std : standard_setup).
Lemma all_symbols : lists_all alphabet. Proof. apply std. Qed.
Lemma class_generates p : generator (ν p). Proof. apply std. Qed.
Lemma weight_nonneg p : 0 <= w p. Proof. apply std. Qed.
Lemma chances h : 0 <= slot h <= 1 /\ 0 <= ρ h < 1 /\ 0 <= ends h <= 1. Proof. apply std. Qed.
Lemma gate_nonneg h role : 0 <= Γ h role.
Proof.
  pose (chances h). pose (chances (as_seen h)).
  destruct h as [|h [] σ|], role; cbn in *; cases; nra.
Qed.
Lemma step_range rule h σ : generator rule -> 0 <= rule h σ <= 1.
Proof.
  intros G. destruct (G h) as [N S]. split; [easy|].
  apply Rle_trans with (2 := S), sum_term, all_symbols. easy.
Qed.
Lemma likelihood_range p h : 0 <= likelihood p h <= 1.
Proof.
  induction h as [|h IH [] σ|]; cbn; try pose (step_range _ h σ (class_generates p)); nra.
Qed.
Lemma M_sums h : sums below (fun p => w p * likelihood p h) (M h) /\ 0 <= M h <= 1.
Proof.
  assert (R : forall p, 0 <= w p * likelihood p h <= w p).
  { intros p. pose (likelihood_range p h). pose (weight_nonneg p). nra. }
  apply (bounded below); [apply R|]. intros n.
  apply Rle_trans with (below n w); [apply monotone, R|apply std].
Qed.
Lemma world_step p h role σ : role <> own ->
  w p * likelihood p (next h role σ) = w p * likelihood p h * ν p h σ.
Proof. destruct role; [easy| |]; cbn; intros; ring. Qed.

(* A mass is like a semimeasure on the world's symbols. *)
Definition mass (m : Run -> R) := forall h, 0 <= m h /\
  forall role, role <> own -> Σ (σ ∈ alphabet) m (next h role σ) <= m h.
Lemma mass_of_class (c : nat -> R) m : (forall p, 0 <= c p) ->
  (forall h, sums below (fun p => c p * (w p * likelihood p h)) (m h)) -> mass m.
Proof.
  intros Hc F h. assert (N : forall p, 0 <= c p * (w p * likelihood p h)).
  { intros. repeat apply Rmult_le_pos; [easy|apply weight_nonneg|apply likelihood_range]. }
  split; [exact (Rle_trans _ _ _ (N O) (term_le below O (F h) N))|]. intros role world.
  assert (G : forall l, sums below (fun p => c p * (w p * likelihood p h) * sum l (ν p h))
    (Σ (σ ∈ l) m (next h role σ))).
  { induction l as [|σ l IH]; cbn [sum].
    - rewrite <- (Rmult_0_l (m h)) at 1. apply (sums_scaled below _ _ (F h)). intros. ring.
    - rewrite <- (Rmult_1_l (m _)), <- (Rmult_1_l (sum _ _)).
      apply (sums_combined below _ _ _ (F _) IH). intros. rewrite world_step by easy. ring. }
  apply (sums_le below (G alphabet) (F h)). intros p.
  pose (N p). pose (proj2 (class_generates p h)).
  change (Σ (σ ∈ alphabet) ν p h σ) with (sum alphabet (ν p h)) in *. nra.
Qed.
Lemma M_mass : mass M.
Proof.
  apply (mass_of_class (fun _ => 1)); [intros; lra|]. intros h. rewrite <- (Rmult_1_l (M h)).
  now apply (sums_scaled below _ _ (proj1 (M_sums h))).
Qed.
Lemma mixture_is h role σ : role <> own -> mixture h σ = / M h * M (next h role σ).
Proof.
  intros. apply lim_is, (sums_scaled below _ _ (proj1 (M_sums _))). intros p.
  rewrite world_step by easy. unfold posterior, Rdiv. ring.
Qed.
Lemma mixture_generates : generator mixture.
Proof.
  intros h. destruct (M_mass h) as [[pos|none] S].
  - pose (Rinv_0_lt_compat _ pos). split.
    + intros σ. rewrite (mixture_is h shown) by easy. apply Rmult_le_pos, M_mass. lra.
    + rewrite (scaled _ _ _ _ (fun σ => mixture_is h shown σ ltac:(easy))), <- (Rinv_l (M h))
        by lra.
      apply Rmult_le_compat_l; [lra|now apply S].
  - assert (Z : forall σ, mixture h σ = 0).
    { intros. rewrite (mixture_is h shown), <- none, Rinv_0 by easy. ring. }
    rewrite (zero _ _ Z). split; intros; rewrite ?Z; lra.
Qed.
Lemma writes_generates role : generator (writes role).
Proof. intros h. destruct role; [apply mixture_generates|apply class_generates..]. Qed.

(** * Means are linear *)
Lemma given_le role n h X Y : (forall σ, mean n X (next h role σ) <= mean n Y (next h role σ)) ->
  X (halt h role) <= Y (halt h role) -> given role n X h <= given role n Y h.
Proof.
  intros N H. destruct (writes_generates role h) as [W S]. apply Rplus_le_compat.
  - apply monotone. intros. now apply Rmult_le_compat_l.
  - apply Rmult_le_compat_l; [|easy]. change (sum alphabet (writes role h) <= 1) in S. lra.
Qed.
Lemma mean_le X Y n : forall h, (forall g, extends g h -> X g <= Y g) -> mean n X h <= mean n Y h.
Proof.
  induction n as [|n IH]; intros h H; [apply H, extends_itself|]. rewrite !mean_next.
  apply monotone. intros role. apply Rmult_le_compat_l; [apply gate_nonneg|].
  apply given_le; [intros σ; apply IH; intros g E|]; apply H; [apply (extends_back _ _ _ E)|];
    right; apply extends_itself.
Qed.
Lemma given_combined role n h a b X Y : (forall g,
  mean n (fun run => a * X run + b * Y run) g = a * mean n X g + b * mean n Y g) ->
  given role n (fun run => a * X run + b * Y run) h = a * given role n X h + b * given role n Y h.
Proof.
  intros H. unfold given.
  rewrite (combined _ a (fun σ => writes role h σ * mean n X (next h role σ))
    b (fun σ => writes role h σ * mean n Y (next h role σ))); [ring|]. intros. rewrite H. ring.
Qed.
Instance mean_linear n : forall h, Linear (fun X => mean n X h).
Proof.
  induction n as [|n IH]; intros h; (split; intros; [now apply mean_le|]); [easy|].
  rewrite !mean_next. cbn [sum]. rewrite !given_combined by (intros; apply IH). ring.
Qed.
Instance given_linear role n h : Linear (fun X => given role n X h).
Proof.
  split; intros; [apply given_le; intros; [now apply mean_le|easy]|].
  apply given_combined. intros. apply mean_linear.
Qed.
Lemma given_one role n h : (forall g, mean n (fun _ => 1) g = 1) -> given role n (fun _ => 1) h = 1.
Proof.
  intros H. unfold given. rewrite (same _ _ (writes role h)); [ring|]. intros. rewrite H. ring.
Qed.
Lemma mean_one n : forall h, mean n (fun _ => 1) h = 1.
Proof.
  induction n as [|n IH]; intros h; [easy|]. rewrite mean_next. cbn [sum].
  rewrite !given_one by easy. pose (gate_sum h). lra.
Qed.

(* A token's law is its chance in the run, if `rule` is what the holder of the role writes by. *)
Lemma in_the_run role rule a :
  (forall h σ, writes role (next h role σ) = rule (as_seen (next h role σ))) ->
  forall h, writes role h = rule (as_seen h) -> goes_on_with role h a =
  match a with [] => 1 - Γ h role | _ => Γ h role * token role rule h a end.
Proof.
  intros later. unfold goes_on_with. induction a as [|σ a IH]; intros h first.
  { cbn [length mean written]. rewrite if_same. ring. }
  cbn [length written]. specialize (IH _ (later h σ)). set (X := fun run => _) in IH |- *.
  assert (Z : forall n k, size k = S (size h) -> k <> next h role σ -> mean n X k = 0).
  { intros n k E other. rewrite <- (zero (fun X => mean n X k) (fun _ => 0)) by easy.
    apply Rle_antisym; apply mean_le; intros g G; unfold X; cases; try lra; subst g;
      now destruct other; apply (one_past _ _ _ G (written_extends _ _ _)). }
  rewrite mean_next, (sum_only _ _ role); unfold given.
  - rewrite (Z O (halt h role) eq_refl ltac:(easy) : X _ = 0), (sum_only _ _ σ), IH, first;
      [cbn [token]; ring|apply all_symbols..|]. intros. rewrite Z; [ring|easy|congruence].
  - repeat constructor; cbn; intuition easy.
  - destruct role; cbn; tauto.
  - intros other N. rewrite (Z O (halt h other) eq_refl ltac:(easy) : X _ = 0).
    rewrite (zero (sum _) (fun _ => _ * _)); [ring|]. intros. rewrite Z; [ring|easy|congruence].
Qed.

Section Nonnegative.
Context (X : Run -> R) (N : forall g, 0 <= X g).
Lemma given_ge role n h : (1 - sum alphabet (writes role h)) * X (halt h role) <= given role n X h
  /\ forall σ, writes role h σ * mean n X (next h role σ) <= given role n X h.
Proof.
  destruct (writes_generates role h) as [W S]. change (sum alphabet (writes role h) <= 1) in S.
  unfold given. set (f σ := writes role h σ * mean n X (next h role σ)).
  assert (F : forall σ, 0 <= f σ) by (intro;
    now apply Rmult_le_pos, (nonneg (fun X => mean n X _))).
  pose (nonneg (sum alphabet) f F). pose (N (halt h role)). split; [lra|]. intros σ.
  pose (sum_term alphabet f σ F (proj2 all_symbols σ)). fold (f σ). nra.
Qed.
Lemma mean_ge role n h : Γ h role * given role n X h <= mean (S n) X h.
Proof.
  apply (sum_term roles (fun role => Γ h role * given role n X h)); [|destruct role; cbn; tauto].
  intros. now apply Rmult_le_pos, (nonneg (fun X => given _ n X h)); [apply gate_nonneg|].
Qed.
Lemma above_0_after h : reached h -> forall n, 0 < mean n X h -> above_0 X.
Proof.
  induction h as [|h IH role σ|]; [intros _ n; now exists n| |easy]. intros (R & G & W) n H.
  apply (IH R (S n)). pose (mean_ge role n h). pose (proj2 (given_ge role n h) σ).
  assert (0 < given role n X h); nra.
Qed.
Lemma markov c : mean_at_most X c -> few X c.
Proof.
  intros H. split; [easy|]. intros k Hk n. pose (Rinv_0_lt_compat _ Hk). specialize (H n).
  apply Rle_trans with (mean n (fun g => X g / k) start).
  - apply mean_le. intros g _. pose (N g). assert (X g / k * k = X g) by (field; lra). cases; nra.
  - rewrite (scaled (fun X => mean n X start) (/ k) X), Rmult_comm by (intro; apply Rmult_comm).
    apply Rmult_le_compat_r; lra.
Qed.
End Nonnegative.

Lemma sum_nonneg holder Δ : (forall h, 0 <= Δ h) -> forall g, 0 <= over_slots holder Δ g.
Proof. intros H g. induction g; cbn; try pose (H g); cases; lra. Qed.

(** * Comparing two sums over slots *)
Lemma at_slot h : after_prompt h -> Γ h own = slot h * ρ h /\ Γ h shown = slot h * (1 - ρ h).
Proof. now destruct h as [|h [] σ|]. Qed.
Definition share holder h := match holder with own => ρ h | _ => 1 - ρ h end.
Lemma compared x y Δ D c : x <> prompt -> y <> prompt ->
  (forall h, a_slot h -> share x h * Δ h <= c * (share y h * D h)) ->
  forall n, mean n (over_slots x Δ) start <= c * mean n (over_slots y D) start.
Proof.
  intros Hx Hy H n. rewrite !mean_from_start. generalize (I : reached start). generalize start.
  induction n as [|n IH]; intros h R; cbn [future]; [lra|]. rewrite Rmult_plus_distr_l.
  apply Rplus_le_compat.
  - cases; [|lra]. destruct (at_slot h a) as [G1 G2].
    enough (slot h * (share x h * Δ h) <= slot h * (c * (share y h * D h))).
    { destruct x, y; try easy; rewrite ?G1, ?G2; cbn [share] in *; lra. }
    apply times_le; [apply chances|]. intros. now apply H.
  - rewrite <- (scaled (sum roles) c _ _ (fun _ => eq_refl)). apply monotone. intros role.
    enough (Γ h role * onward role (future x Δ n) h <= Γ h role * (c * onward role (future y D n)
      h)) by lra.
    apply times_le; [apply gate_nonneg|]. intros G. unfold onward.
    rewrite <- (scaled (sum alphabet) c _ _ (fun _ => eq_refl)). apply monotone. intros σ.
    destruct (proj1 (writes_generates role h) σ) as [W|<-]; [|lra].
    specialize (IH (next h role σ) (conj R (conj G W))). nra.
Qed.
Lemma transferred Δ r n : (forall h, a_slot h -> 0 <= Δ h) -> odds_at_most r ->
  mean n (over_slots own Δ) start <= r * mean n (over_slots shown Δ) start.
Proof.
  intros N [_ O]. apply compared; [easy..|]. intros h S. specialize (N h S). specialize (O h S).
  pose (chances h). cbn. assert (ρ h = odds h * (1 - ρ h)) by (unfold odds; field; lra).
  assert (ρ h <= r * (1 - ρ h)); nra.
Qed.

(* A sum whose terms depend on what follows their slot is bounded through their means. *)
Lemma settled_later F Δ : (forall n h, a_slot h -> given own n (fun run => F run h) h <= Δ h) ->
  forall n, mean n (fun run => over_slots own (F run) run) start <= mean n (over_slots own Δ) start.
Proof.
  intros H n. rewrite mean_from_start. set (all run := over_slots own (F run) run).
  set (upto h run := over_slots own (F run) h).
  enough (B : forall h, reached h -> mean n all h <= mean n (upto h) h + future own Δ n h).
  { specialize (B start I). rewrite (zero (fun X => mean n X start) (upto start)) in B by easy.
    lra. }
  induction n as [|n IH]; intros h R; [cbn; unfold all, upto; lra|].
  assert (G : forall role, Γ h role * given role n all h <= Γ h role * (given role n (upto h) h
    + ⟦after_prompt h /\ role = own⟧ * Δ h + onward role (future own Δ n) h)).
  { intros role. apply times_le; [apply gate_nonneg|]. intros G.
    apply Rle_trans with (given role n (upto (halt h role)) h + onward role (future own Δ n) h).
    - unfold given. change (all (halt h role)) with (upto (halt h role) (halt h role)).
      enough (onward role (mean n all) h <= 1 * onward role (mean n (upto (halt h role))) h
        + 1 * onward role (future own Δ n) h) by (unfold onward in *; lra).
      unfold onward. rewrite <- linear. apply monotone. intros σ.
      destruct (proj1 (writes_generates role h) σ) as [W|<-]; [|lra].
      specialize (IH (next h role σ) (conj R (conj G W))).
      change (upto (next h role σ)) with (upto (halt h role)) in IH. nra.
    - rewrite (combined (fun X => given role n X h) 1 (upto h) ⟦after_prompt h /\ role = own⟧
        (fun run => F run h)) by (intros; unfold upto; cbn; ring).
      cases; [|lra]. destruct a as [S ->]. enough (a_slot h) as B%(H n) by lra.
      repeat split; try easy. rewrite (proj1 (at_slot h S)) in G. pose (chances h). nra. }
  rewrite !mean_next. cbn [future sum]. generalize (G own) (G shown) (G prompt).
  rewrite !if_both, if_same, !(if_false (_ = _)) by easy. lra.
Qed.
End Runs.

Theorem counterfactual_is_third_party : counterfactual_is_third_party.
Proof.
  intros A setup h a std (_ & seen%seen_at_slot & _) some.
  rewrite (in_the_run std shown μ), (in_the_run std own π); try easy; [|now rewrite seen].
  destruct a; [easy|]. unfold T, completed. now rewrite (as_if_shown μ), seen.
Qed.

Theorem transfer : transfer.
Proof.
  intros A setup Δ std N n. refine (conj _ (fun r => transferred std Δ r n N)).
  apply Rle_antisym; rewrite <- Rmult_1_l; apply (compared std); try easy;
    intros h _; pose (chances std h); right; unfold odds; cbn; field; lra.
Qed.
