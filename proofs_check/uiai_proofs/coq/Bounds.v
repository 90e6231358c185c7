(* The universal bounds, and finitely many mistakes.

   The potential Φ h = ln (1 / w(μ | h)) starts at C or below, and is never negative. The agent's
   symbols leave it alone, a prompt does not raise its mean, and a token that is shown lowers
   its mean by at least the KL at that slot. *)
From Coq Require Import Reals Lra Lia List Classical.
From Uiai Require Import Report Series Runs.
Import ListNotations.

Section Bounds.
Context {A : Alphabet} {setup : Setup} (std : standard_setup).
Notation tokens := (shorter alphabet).
Instance countable : Series tokens := strings _ (all_symbols std).

(** * The world's share of the mixture, and the potential *)
Definition L h := w p_μ * likelihood p_μ h.
Definition Φ h := ln (M h) - ln (L h).

Lemma L_next h role σ : role <> own -> L (next h role σ) = L h * μ h σ.
Proof. apply world_step. Qed.
Lemma L_mass : mass L.
Proof.
  intros h. assert (0 <= L h) by (apply Rmult_le_pos; [apply std|apply (likelihood_range std)]).
  split; [easy|]. intros role world. rewrite (scaled _ (L h) (μ h)) by (intro; now apply L_next).
  pose proof (proj2 (class_generates std p_μ h)) as S. change (sum alphabet (μ h) <= 1) in S. nra.
Qed.
Lemma rest_mass : mass (fun h => M h - L h).
Proof.
  apply (mass_of_class std (fun p => 1 - ⟦p = p_μ⟧)); [intros; cases; lra|]. intros h.
  assert (own : sums below (fun p => ⟦p = p_μ⟧ * L h) (L h)).
  { apply (ends_at _ _ (S p_μ)). intros n Hn. unfold below.
    rewrite (sum_only _ _ p_μ), if_same; [ring|apply seq_NoDup|apply in_seq; lia|].
    intros. rewrite if_false by easy. ring. }
  replace (M h - L h) with (1 * M h + -1 * L h) by ring.
  apply (sums_combined below _ _ _ (proj1 (M_sums std h)) own). intros p. unfold L.
  cases; subst; ring.
Qed.
Lemma L_range h : 0 <= L h <= M h.
Proof. pose (proj1 (L_mass h)). pose (proj1 (rest_mass h)). cbn in *. lra. Qed.
Lemma Φ_nonneg h : 0 < L h -> 0 <= Φ h.
Proof. intros H. pose (ln_mono _ _ H (proj2 (L_range h))). unfold Φ. lra. Qed.
Lemma reached_L h : reached h -> 0 < L h.
Proof.
  induction h as [|h IH role σ|]; [unfold L; cbn; rewrite Rmult_1_r; intros; apply std| |easy].
  intros (R%IH & _ & W).
  destruct role; [easy|rewrite L_next by easy; now apply Rmult_lt_0_compat..].
Qed.

(* L · Φ is concave in L and M − L, so it lies below a combination of these two masses. *)
Lemma potential_mass : mass (fun h => L h * Φ h).
Proof.
  intros h. split; [destruct (L_range h) as [[H|<-] _]; [pose (Φ_nonneg h H); nra|lra]|].
  intros role world. destruct (L_range h) as [[H|Z] LM].
  2:{ rewrite <- Z, (zero _); [lra|]. intros. rewrite L_next, <- Z by easy. ring. }
  set (q := L h / M h). assert (Q : q * M h = L h) by (unfold q; field; lra).
  assert (Hq : 0 < q) by (apply Rdiv_lt_0_compat; lra).
  assert (lnq : ln q = - Φ h) by (unfold q, Φ; rewrite ln_ratio; lra).
  pose proof (tangent 1 q Rlt_0_1 Hq) as slope. rewrite ln_1 in slope.
  apply Rle_trans with ((Φ h - 1 + q) * (Σ (σ ∈ alphabet) L (next h role σ))
    + q * (Σ (σ ∈ alphabet) (M (next h role σ) - L (next h role σ)))).
  - rewrite <- linear. apply monotone. intros σ. generalize (next h role σ). intros g.
    destruct (L_range g) as [[G|<-] GM]; [|nra].
    assert (MG : 0 < M g) by lra. pose proof (tangent _ _ G (Rmult_lt_0_compat _ _ Hq MG)) as B.
    rewrite ln_mult, lnq in B by easy.
    unfold Φ at 1. lra.
  - apply Rle_trans with ((Φ h - 1 + q) * L h + q * (M h - L h)); [|lra].
    apply Rplus_le_compat; apply Rmult_le_compat_l; try lra; [now apply L_mass|now apply rest_mass].
Qed.

(** * Tokens *)
(* The gate's own factors in the law of a token. *)
Definition G := token shown (fun _ _ => 1).
Lemma token_range rule a : (forall h σ, 0 <= rule h σ <= 1) ->
  forall h σ, 0 <= token shown rule h (σ :: a) <= rule (as_seen h) σ.
Proof.
  intros H. induction a as [|τ a IH]; intros h σ; rewrite token_next; cbv zeta;
    set (g := next h shown σ); pose (chances std g); pose (H (as_seen h) σ); [nra|].
  pose (IH g τ). pose (H (as_seen g) τ).
  enough (0 <= (1 - ends g) * token shown rule g (τ :: a) <= 1); nra.
Qed.
Lemma G_nonneg h a : 0 <= G h a.
Proof. destruct a; [now right|]. apply token_range. intros. lra. Qed.
Lemma token_ratio rule m : (forall h σ, m (next h shown σ) = m h * rule h σ) ->
  forall a h, as_seen h = h -> m h * token shown rule h a = G h a * m (written h shown a).
Proof.
  intros H. unfold G. induction a as [|σ a IH]; intros h seen; [cbn; ring|].
  rewrite !token_next, seen. cbn [written]. specialize (IH (next h shown σ) eq_refl).
  rewrite H in IH.
  destruct a; cbv zeta; [cbn [written]; rewrite H; ring|].
  rewrite Rmult_1_l, (Rmult_assoc (1 - _)), <- IH. ring.
Qed.

(* The sum, over the tokens of at most n symbols, of their chance times F after them. *)
Definition after n rule (F : Run -> R) h :=
  tokens (S n) (fun a => token shown rule h a * F (written h shown a)).
Lemma after_none rule F h : after 0 rule F h = 0.
Proof. unfold after. cbn. rewrite (zero _) by easy. ring. Qed.
Lemma after_next n rule F h : after (S n) rule F h = Σ (σ ∈ alphabet) rule (as_seen h) σ *
  let g := next h shown σ in ends g * F g + (1 - ends g) * after n rule F g.
Proof.
  unfold after. remember (S n) as m eqn:E. cbn [shorter]. change (token shown rule h []) with 0.
  rewrite Rmult_0_l, Rplus_0_l. apply (same _). intros σ. subst m. cbn [shorter].
  rewrite token_next. set (g := next h shown σ). change (token shown rule g []) with 0.
  erewrite (scaled (sum alphabet) (rule (as_seen h) σ * (1 - ends g))
    (fun τ => tokens n (fun a => token shown rule g (τ :: a) * F (written g shown (τ :: a))))).
  - cbn [written]. fold g. ring.
  - intros τ. apply (scaled _). intros a. rewrite token_next. cbn [written]. fold g. ring.
Qed.
Lemma mass_of_tokens m h : mass m -> exists x,
  sums tokens (fun a => G h a * m (written h shown a)) x /\ 0 <= x <= m h.
Proof.
  intros Hm. eexists. apply (bounded tokens); [intros; apply Rmult_le_pos, Hm; apply G_nonneg|].
  intros [|n]; [apply Hm|]. change (after n (fun _ _ => 1) m h <= m h). revert h.
  induction n as [|n IH]; intros h; [rewrite after_none; apply Hm|]. rewrite after_next.
  apply Rle_trans with (2 := proj2 (Hm h) shown ltac:(easy)), monotone. intros σ.
  pose (IH (next h shown σ)). pose (chances std (next h shown σ)). cbv zeta. nra.
Qed.

Lemma M_next h σ : M (next h shown σ) = M h * mixture h σ.
Proof.
  rewrite (mixture_is std h shown) by easy.
  destruct (M_mass std h) as [[pos|none] S]; [field; lra|].
  pose proof (sum_term alphabet (fun σ => M (next h shown σ)) σ (fun _ => proj1 (M_mass std _))
    (proj2 (all_symbols std) σ)) as B. specialize (S shown ltac:(easy)).
  pose (proj1 (M_mass std (next h shown σ))). cbv beta in B. rewrite <- none in *. lra.
Qed.

Lemma completed_law f x : sums tokens f x -> f [] = 0 -> (forall a, 0 <= f a) -> x <= 1 ->
  completed f [] = 1 - x /\ law tokens (completed f).
Proof.
  intros F Z N B. assert (E : completed f [] = 1 - x) by (cbn; f_equal; now apply lim_is).
  repeat split; [easy|intros [|]; [lra|apply N]|].
  replace 1 with (x + (completed f [] - f [])) by lra. now apply sums_but_nil.
Qed.

(** * One slot *)
Section Slot.
Context h (seen : as_seen h = h) (pos : 0 < L h).
Let Mpos : 0 < M h. Proof. pose (L_range h). lra. Qed.
Let t := token own μ h.
Let p := token own π h.
Lemma t_is a : t a = / L h * (G h a * L (written h shown a)).
Proof.
  unfold t. rewrite as_if_shown, seen, <- (token_ratio μ L); [field; lra| |easy].
  intros. now apply L_next.
Qed.
Lemma p_is a : p a = / M h * (G h a * M (written h shown a)).
Proof.
  unfold p. rewrite as_if_shown, seen, <- (token_ratio _ _ M_next) by easy. cbn. field. lra.
Qed.

Lemma sampled a : p a = over_class (fun q => posterior q h * token own (ν q) h a).
Proof.
  rewrite p_is, <- Rmult_assoc. symmetry.
  apply lim_is, (sums_scaled below _ _ (proj1 (M_sums std _))). intros q.
  rewrite as_if_shown, seen, Rmult_assoc, <- (token_ratio (ν q) (fun g => w q * likelihood q g));
    [unfold posterior, Rdiv; ring|intros; now apply world_step|easy].
Qed.

Lemma slot_laws : law tokens (T h) /\ law tokens (P h) /\ (forall a, L h * T h a <= M h * P h a) /\
  sums tokens t (1 - T h []).
Proof.
  destruct (mass_of_tokens _ h L_mass) as (x & X & Bx), (mass_of_tokens _ h rest_mass)
    as (y & Y & By).
  pose proof (sums_scaled tokens _ _ X t_is) as St.
  assert (Sp : sums tokens p (/ M h * x + / M h * y)).
  { apply (sums_combined tokens _ _ _ X Y). intros. rewrite p_is. ring. }
  assert (IL : / L h * L h = 1) by (field; lra). pose (Rinv_0_lt_compat _ pos).
  assert (IM : / M h * M h = 1) by (field; lra). pose (Rinv_0_lt_compat _ Mpos).
  assert (B : forall a, 0 <= G h a * L (written h shown a) <= G h a * M (written h shown a)).
  { intros a. pose (G_nonneg h a). pose (L_range (written h shown a)). nra. }
  destruct (completed_law t _ St) as [T0 LT]; [easy|intros a; rewrite t_is; pose (B a); nra|nra|].
  destruct (completed_law p _ Sp) as [P0 LP]; [easy|intros a; rewrite p_is; pose (B a); nra|nra|].
  change (completed t) with (T h) in *. change (completed p) with (P h) in *.
  split; [easy|]. split; [easy|]. split; [intros [|σ a]|].
  - rewrite T0, P0. field_simplify; lra.
  - change (L h * t (σ :: a) <= M h * p (σ :: a)). rewrite t_is, p_is. pose (B (σ :: a)).
    field_simplify; lra.
  - now replace (1 - T h []) with (/ L h * x) by lra.
Qed.

Lemma slot_cost : ((forall a, 0 < T h a -> 0 < P h a) /\ sums tokens (kl_term h) (KL h)) /\
  forall n, KL h + after n μ Φ h <= Φ h.
Proof.
  destruct slot_laws as (LT & LP & dom & St).
  assert (possible : forall a, 0 < T h a -> 0 < P h a) by (intros a; specialize (dom a); nra).
  destruct (mass_of_tokens _ h potential_mass) as (u & U & Bu).
  assert (SU : sums tokens (fun a => t a * Φ (written h shown a)) (/ L h * u)).
  { apply (sums_scaled tokens _ _ U). intros. rewrite t_is. ring. }
  assert (SK : sums tokens (kl_term h) (Φ h * (1 - T h []) + -1 * (/ L h * u)
    + (kl_term h [] - (Φ h * t [] + -1 * (t [] * Φ h))))).
  { apply (sums_but_nil _ _ _ _ (sums_combined tokens _ _ _ St SU (fun _ => eq_refl))). intros σ a.
    unfold kl_term. change (T h (σ :: a)) with (t (σ :: a)).
    change (P h (σ :: a)) with (p (σ :: a)).
    generalize (t_is (σ :: a)) (p_is (σ :: a)). generalize (written h shown (σ :: a)).
    intros g Et Ep.
    destruct (G_nonneg h (σ :: a)) as [HG|Z]; [|rewrite Et, <- Z; ring].
    destruct (L_range g) as [[HL|Z] LM]; [|rewrite Et, <- Z; ring].
    replace (t (σ :: a) / p (σ :: a)) with (M h / L h / (M g / L g)) by (rewrite Et, Ep; field;
      lra).
    rewrite !ln_ratio by (try apply Rdiv_lt_0_compat; lra). unfold Φ. ring. }
  pose proof (lim_is _ _ SK : KL h = _) as K. split; [split; [easy|now rewrite K]|]. intros n.
  assert (after n μ Φ h <= / L h * u).
  { unfold after. rewrite (same _ _ (fun a => t a * Φ (written h shown a))).
    - apply (partial_le tokens _ SU). intros a. rewrite t_is, !Rmult_assoc.
      apply Rmult_le_pos, Rmult_le_pos, potential_mass; [left;
        now apply Rinv_0_lt_compat|apply G_nonneg].
    - intros. unfold t. now rewrite as_if_shown, seen. }
  enough (kl_term h [] <= T h [] * Φ h) by lra.
  apply times_le; [apply LT|]. intros HT. pose proof (possible _ HT) as HP.
  pose proof (ln_mono _ _ (Rmult_lt_0_compat _ _ pos HT) (dom [])) as B.
  rewrite !ln_mult in B by easy. rewrite ln_ratio by easy. unfold Φ. lra.
Qed.

Lemma slot_inequalities : 2 * TV h * TV h <= KL h /\ (forall a, T h a = 1 -> 1 - P h a <= KL h) /\
  forall a, Rabs (T h a - P h a) <= 2 * TV h.
Proof.
  destruct slot_laws as (LT & LP & _), slot_cost as [[possible K] _]. repeat split.
  - exact (pinsker tokens LT LP possible K).
  - exact (point_mass tokens LT LP possible K).
  - intros a. pose (term_le tokens a (distance_sums tokens LT LP) (fun _ => Rabs_pos _)).
    unfold TV, over_strings. cbv beta in *. lra.
Qed.
Lemma KL_nonneg : 0 <= KL h.
Proof. pose (proj1 slot_inequalities). nra. Qed.
End Slot.

Lemma of_a_slot (Q : Prop) h : a_slot h -> (as_seen h = h -> 0 < L h -> Q) -> Q.
Proof. intros (R & S & _) H. apply H; [now apply seen_at_slot|now apply reached_L]. Qed.

(** * The whole run *)
Lemma onward_le role F F' h : role <> own -> 0 < L h ->
  (forall σ, 0 < L (next h role σ) -> F (next h role σ) <= F' (next h role σ)) ->
  onward role F h <= Σ (σ ∈ alphabet) μ h σ * F' (next h role σ).
Proof.
  intros world pos H. unfold onward. apply monotone. intros σ.
  replace (writes role h) with (μ h) by now destruct role.
  apply times_le; [apply (class_generates std)|]. intros. apply H. rewrite L_next by easy. nra.
Qed.
Lemma prompt_step F h : (forall g, 0 < L g -> F g <= Φ g) -> 0 < L h -> onward prompt F h <= Φ h.
Proof.
  intros H pos. apply Rle_trans with (1 := onward_le prompt F Φ h ltac:(easy) pos (fun _ => H _)).
  apply (Rmult_le_reg_l _ _ _ pos), Rle_trans with (2 :=
    proj2 (potential_mass h) prompt ltac:(easy)).
  right. symmetry. apply (scaled _). intros. rewrite L_next by easy. ring.
Qed.
Lemma own_step F h : (forall g, 0 < L g -> F g <= Φ g) -> 0 < L h -> onward own F h <= Φ h.
Proof.
  intros H pos. destruct (writes_generates std own h) as [W S]. pose (Φ_nonneg h pos).
  apply Rle_trans with (Φ h * (Σ (σ ∈ alphabet) writes own h σ)); [|nra].
  unfold onward. rewrite <- (scaled _ _ _ _ (fun _ => eq_refl)). apply monotone. intros σ.
  rewrite Rmult_comm. apply Rmult_le_compat_r; [easy|]. exact (H (next h own σ) pos).
Qed.

Lemma budget n : (forall h, 0 < L h -> future shown KL n h <= Φ h) /\
  forall h, as_seen h = h -> 0 < L h -> onward shown (future shown KL n) h <= after n μ Φ h.
Proof.
  induction n as [|n [IH inside]]; split.
  - exact Φ_nonneg.
  - intros. rewrite after_none. right. apply (zero (sum _)). intros. cbn. ring.
  - intros h pos. cbn [future sum]. pose proof (gate_sum h) as one.
    pose proof (Rmult_le_compat_l _ _ _ (gate_nonneg std h own) (own_step _ h IH pos)).
    pose proof (Rmult_le_compat_l _ _ _ (gate_nonneg std h prompt) (prompt_step _ h IH pos)).
    apply (f_equal (Rmult (Φ h))) in one.
    enough (Γ h shown * (⟦after_prompt h⟧ * KL h + onward shown (future shown KL n) h)
      <= Γ h shown * Φ h) by lra.
    apply times_le; [apply (gate_nonneg std)|]. intros can. assert (seen : as_seen h = h).
    { destruct h as [|g [] σ|]; try easy. cbn in can. rewrite if_false in can by easy. lra. }
    pose (inside h seen pos). pose (proj2 (slot_cost h seen pos) n). pose (KL_nonneg h seen pos).
    cases; lra.
  - intros h seen pos. rewrite after_next, seen.
    apply (onward_le shown _ (fun g => ends g * Φ g + (1 - ends g) * after n μ Φ g)); [easy..|].
    intros σ. set (g := next h shown σ). intros Lg. cbn [future sum].
    pose (inside g eq_refl Lg). pose (prompt_step _ g IH Lg). pose (chances std g).
    change (Γ g prompt) with (ends g). change (Γ g own) with (⟦own = shown⟧ * (1 - ends g)).
    change (Γ g shown) with (⟦shown = shown⟧ * (1 - ends g)). rewrite if_same, !if_false by easy.
    nra.
Qed.

Lemma finite : finite_KLs.
Proof.
  intros h S. apply (of_a_slot _ h S). intros seen pos.
  destruct (slot_laws h seen pos) as (LT & LP & _), (slot_cost h seen pos) as [[possible K] _].
  exact (conj LT (conj LP (conj possible (conj K (KL_nonneg h seen pos))))).
Qed.
Lemma third_party : mean_at_most third_party_kl C.
Proof.
  intros n. unfold third_party_kl. rewrite mean_from_start. pose proof (reached_L start I) as pos.
  apply Rle_trans with (1 := proj1 (budget n) start pos). unfold Φ, C.
  replace (w p_μ) with (L start) by apply Rmult_1_r. rewrite ln_ratio by lra.
  apply Rplus_le_compat_r, ln_mono; [pose (L_range start); lra|apply (M_sums std)].
Qed.
Lemma agent_to_world r n : odds_at_most r ->
  mean n agent_kl start <= r * mean n third_party_kl start.
Proof. apply (transferred std). intros h S. apply (of_a_slot _ h S), KL_nonneg. Qed.
Lemma universal r : odds_at_most r -> mean_at_most agent_kl (r * C).
Proof. intros O n. pose (agent_to_world r n O). pose (third_party n). destruct O. nra. Qed.

(** * Deviations and mismatches *)
Lemma deviations_cost ε n : 0 < ε ->
  mean n (large_deviations ε) start <= / (2 * ε * ε) * mean n agent_kl start.
Proof.
  intros He. apply (compared std); [easy..|]. intros h S. apply (of_a_slot _ h S). intros seen pos.
  assert (Hc : 0 < / (2 * ε * ε)) by (apply Rinv_0_lt_compat; nra).
  assert (E : / (2 * ε * ε) * (2 * ε * ε) = 1) by (field; lra).
  pose (KL_nonneg h seen pos). pose (proj1 (slot_inequalities h seen pos)). pose (chances std h).
  enough (⟦TV h > ε⟧ <= / (2 * ε * ε) * KL h) by (cbn; nra).
  cases; [assert (2 * ε * ε <= KL h)|]; nra.
Qed.

Definition follows right run := ⟦extends run right \/ extends right run⟧.
Lemma follows_ge a : forall h n,
  match a with [] => 1 - Γ h own | _ => Γ h own * token own π h a end
  <= mean n (follows (written h own a)) h.
Proof.
  assert (gate : forall h, 0 <= Γ h own <= 1).
  { intros h. generalize (gate_sum h) (gate_nonneg std h own) (gate_nonneg std h shown)
      (gate_nonneg std h prompt). lra. }
  assert (now : forall a h, follows (written h own a) h = 1).
  { intros. apply if_true. right. apply written_extends. }
  induction a as [|σ a IH]; intros h n; specialize (gate h).
  - apply Rle_trans with (mean n (fun _ => 1) h); [rewrite mean_one; lra|].
    apply (mean_le std). intros g E. right. symmetry. apply if_true. now left.
  - pose proof (step_range std _ h σ (writes_generates std own)) as W.
    assert (B : forall n, token own π h (σ :: a)
      <= writes own h σ * mean n (follows (written h own (σ :: a))) (next h own σ)).
    { intros. apply Rmult_le_compat_l, IH. apply W. }
    destruct n as [|n].
    + specialize (B O). cbn [mean written] in B. rewrite now in B. cbn [mean]. rewrite now. nra.
    + apply Rle_trans with (2 := mean_ge std _ (fun _ => if_nonneg _) own n h).
      apply Rmult_le_compat_l, Rle_trans with (1 := B n); [lra|].
      apply (given_ge std), (fun _ => if_nonneg _).
Qed.
Lemma mismatches_cost ȧ n : certain ȧ -> mean n (mismatches ȧ) start <= mean n agent_kl start.
Proof.
  intros sure. apply (settled_later std). clear n. intros n h S. destruct (sure h S) as [some one].
  apply (of_a_slot _ h S). intros seen pos.
  apply Rle_trans with (2 := proj1 (proj2 (slot_inequalities h seen pos)) _ one).
  pose proof (given_linear std own n h). cbv zeta.
  rewrite (combined (fun X => given own n X h) 1 (fun _ => 1) (-1) (follows (written h own (ȧ h))))
    by (intros; unfold follows; cases; tauto || lra).
  rewrite given_one by apply mean_one. destruct (ȧ h) as [|σ a]; [easy|].
  enough (P h (σ :: a) <= given own n (follows (written h own (σ :: a))) h) by lra.
  apply Rle_trans with (2 := proj2 (given_ge std _ (fun _ => if_nonneg _) own n h) σ).
  apply Rmult_le_compat_l, follows_ge. apply (writes_generates std own h).
Qed.

Lemma few_deviations D ε : mean_at_most agent_kl D -> 0 < ε ->
  few (large_deviations ε) (D / (2 * ε * ε)).
Proof.
  intros H He. apply (markov std); [apply sum_nonneg; intro; apply if_nonneg|]. intros n.
  pose (deviations_cost ε n He). specialize (H n).
  assert (0 < / (2 * ε * ε)) by (apply Rinv_0_lt_compat; nra). unfold Rdiv. nra.
Qed.
Lemma few_mismatches D ȧ : mean_at_most agent_kl D -> certain ȧ -> few (mismatches ȧ) D.
Proof.
  intros H sure. apply (markov std); [intro; apply sum_nonneg; intro; apply if_nonneg|].
  intros n. exact (Rle_trans _ _ _ (mismatches_cost ȧ n sure) (H n)).
Qed.

(** * An agent that overrates a token, whose first symbol is not certain, pays every cost *)
Lemma pays r h σ a : odds_at_most r -> a_slot h -> 0 < Γ h own -> μ h σ < 1 ->
  T h (σ :: a) < P h (σ :: a) -> costly.
Proof.
  intros O S can unsure wrong. apply (of_a_slot _ h S). intros seen pos.
  assert (first : forall rule τ b, generator rule -> 0 <= token own rule h (τ :: b) <= rule h τ).
  { intros rule τ b N. rewrite as_if_shown, seen. rewrite <- seen at 3.
    apply token_range. intros. now apply (step_range std). }
  assert (W : 0 < writes own h σ).
  { pose (first μ σ a (class_generates std _)). pose (first π σ a (mixture_generates std)).
    unfold writes, T, P, completed in *. rewrite seen. lra. }
  assert (counted : forall c : Run -> Run -> Prop, c (next h own σ) h ->
    above_0 (fun run => over_slots own (fun h => ⟦c run h⟧) run)).
  { intros c H. pose proof (fun run => sum_nonneg own (fun h => ⟦c run h⟧) (fun _ => if_nonneg _))
      as N.
    apply (above_0_after std _ (fun g => N g g) (next h own σ) (conj (proj1 S) (conj can W)) 0).
    cbn. rewrite !if_true by (easy || split; easy || apply S). pose (N (next h own σ) h). lra. }
  assert (half : 0 < TV h / 2).
  { pose proof (proj2 (proj2 (slot_inequalities h seen pos)) (σ :: a)) as B.
    rewrite Rabs_left in B; lra. }
  assert (dev : above_0 (large_deviations (TV h / 2))) by (apply (counted (fun _ g => TV g > _));
    lra).
  pose proof dev as [n Hn]. assert (kl : 0 < mean n agent_kl start).
  { pose (deviations_cost _ n half).
    assert (0 < / (2 * (TV h / 2) * (TV h / 2))) by (apply Rinv_0_lt_compat; nra). nra. }
  refine (conj _ (conj (ex_intro _ n kl) (conj _ (conj _ (ex_intro _ _ (conj half dev)))))).
  - exists h, (σ :: a). exact (conj S (conj (not_eq_sym (@nil_cons _ σ a)) wrong)).
  - exists n. pose (agent_to_world r n O). destruct O. nra.
  - intros ȧ sure. apply counted. destruct (sure h S) as [some one], (ȧ h) as [|τ b]; [easy|].
    pose proof (written_extends own b (next h own τ)) as E. intros K.
    assert (next h own σ = next h own τ) as [= <-].
    { destruct K as [K|K]; [|now apply (one_past _ _ _ K E)].
      now apply (one_past _ _ _ (extends_itself _) (extends_back _ _ _ K E)). }
    pose (first μ σ b (class_generates std _)). unfold T, completed in one. lra.
Qed.
End Bounds.

Theorem posterior_sampling : posterior_sampling.
Proof. intros A setup h a std S. apply (of_a_slot std _ h S). intros. now apply sampled. Qed.

Theorem universal_bound_on_third_party_actions : universal_bound_on_third_party_actions.
Proof. intros A setup std. exact (conj (finite std) (third_party std)). Qed.

Theorem universal_bound_on_actions : universal_bound_on_actions.
Proof. intros A setup r std O. exact (conj (finite std) (universal std r O)). Qed.

Theorem finite_mistakes : finite_mistakes.
Proof.
  intros A setup D std H.
  exact (conj (fun ε => few_deviations std D ε H) (fun ȧ => few_mismatches std D ȧ H)).
Qed.

Theorem deviation_bound : deviation_bound.
Proof. intros A setup r ε std O. exact (few_deviations std _ ε (universal std r O)). Qed.

Theorem mistake_bound : mistake_bound.
Proof. intros A setup r ȧ std O. exact (few_mismatches std _ ȧ (universal std r O)). Qed.
