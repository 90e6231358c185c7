(* The world that is built for f, and the two corollaries on imitation. *)
From Coq Require Import Reals Lra Lia List Classical FunctionalExtensionality Cantor Wf_nat.
From Uiai Require Import Report Series Runs Bounds.
Import ListNotations.

Section Protocol.
Context {Letter : Type} {letters : list Letter} (all : lists_all letters).
Notation Word := (list Letter).
Notation words := (shorter letters).
Instance countable_words : Series words := strings _ all.
Hint Extern 0 Alphabet => exact (marked letters) : typeclass_instances.

Lemma over_symbols F : sum alphabet F = F None + Σ (c ∈ letters) F (Some c).
Proof. cbn. f_equal. clear. induction letters as [|c l IH]; cbn; now rewrite ?IH. Qed.
Lemma all_marked : lists_all alphabet.
Proof.
  split; [constructor|intros [c|]; [right; apply in_map, all|now left]].
  - now intros (? & ? & _)%in_map_iff.
  - destruct all as [D _]. clear -D. induction D as [|c l N _ IH]; constructor; [|easy].
    now intros (? & [= ->] & ?)%in_map_iff.
Qed.

Definition only (v a : Word) := ⟦a = v⟧.
Lemma only_measure v : measure letters (only v).
Proof.
  split; [intro; apply if_nonneg|]. apply (ends_at _ _ (S (length v))). unfold only.
  induction v as [|c v IH]; (intros [|n] Hn; [lia|]); cbn in *.
  - rewrite if_same, (zero _); [ring|]. intros. apply (zero _). intros. now apply if_false.
  - rewrite if_false, (sum_only _ _ c), <- (IH n); try easy; try apply all; try lia.
    + rewrite Rplus_0_l. apply (same _). intros. cases; congruence.
    + intros. apply (zero _). intros. apply if_false. congruence.
Qed.

(** * A law g of words, symbol by symbol: each step is a ratio of the masses of prefixes *)
Definition prefix (g : Word -> R) v := over_strings letters (fun a => g (v ++ a)).
Definition weight g v σ := match σ with Some c => prefix g (v ++ [c]) | None => g v end.
Definition spell g v σ :=
  if Rlt_dec 0 (prefix g v) then / prefix g v * weight g v σ else ⟦σ = None⟧.

Section Spelling.
Context {g} (Hg : measure letters g).
Lemma prefix_sums v : sums words (fun a => g (v ++ a)) (prefix g v) /\ 0 <= prefix g v <= 1.
Proof.
  destruct Hg as [N one]. apply (bounded words); [easy|].
  induction v as [|c v IH] using rev_ind; intros n; [exact (partial_le words n one N)|].
  apply Rle_trans with (2 := IH (S n)). cbn. pose (N (v ++ [])).
  rewrite (same _ _ (fun a => g (v ++ c :: a))) by (intros; now rewrite <- app_assoc).
  pose (sum_term letters (fun c => words n (fun a => g (v ++ c :: a))) c
    (fun _ => nonneg _ _ (fun _ => N _)) (proj2 all c)). lra.
Qed.
Lemma prefix_nil : prefix g [] = 1.
Proof. apply lim_is, Hg. Qed.
Lemma prefix_ge v a : g (v ++ a) <= prefix g v.
Proof. apply (term_le words a (proj1 (prefix_sums v))). intros. apply Hg. Qed.
Lemma weight_range v σ : 0 <= weight g v σ.
Proof. destruct σ; [apply prefix_sums|apply Hg]. Qed.
Lemma weights_sum v : sum alphabet (weight g v) = prefix g v.
Proof.
  rewrite over_symbols. symmetry. apply lim_is, (CV_shift _ 1).
  refine (Un_cv_ext _ _ _ _
    (CV_plus _ _ _ _ (constant _) (sum_of_limits _ _ _ (fun c => proj1 (prefix_sums (v ++ [c])))))).
  intros n. rewrite Nat.add_1_r. cbn. rewrite app_nil_r. f_equal.
  apply (same _). intros c. apply (same _). intros. now rewrite <- app_assoc.
Qed.
Lemma spell_measure v : (forall σ, 0 <= spell g v σ) /\ sum alphabet (spell g v) = 1.
Proof.
  unfold spell. destruct Rlt_dec as [pos|]; split.
  - intros. apply Rmult_le_pos, weight_range. left. now apply Rinv_0_lt_compat.
  - rewrite (scaled _ _ _ _ (fun _ => eq_refl)), weights_sum. field. lra.
  - intros. apply if_nonneg.
  - rewrite over_symbols, if_same, (zero _); [ring|]. intros. now apply if_false.
Qed.
Lemma spell_step v σ : prefix g v * spell g v σ = weight g v σ.
Proof.
  unfold spell. destruct Rlt_dec; [field; lra|]. pose (weight_range v σ).
  pose (proj2 (prefix_sums v)).
  pose proof (sum_term _ _ σ (weight_range v) (proj2 all_marked σ)) as B. rewrite weights_sum in B.
  replace (prefix g v) with 0; lra.
Qed.
End Spelling.

(** * The world tells its stage by counting the marks *)
Context {bias : R} (coin : 0 < bias < 1) (u : nat -> Word) (f : Word -> Word -> R)
  (measures : forall i, measure letters (f (u i))).
Inductive Stage := Opening | Asking (i : nat) | Answering (i : nat).
Definition following s :=
  match s with Opening => Asking 0 | Asking i => Answering i | Answering i => Asking (S i) end.
Fixpoint stage (x : list (option Letter)) :=
  match x with [] => Opening | Some _ :: x => stage x | None :: x => following (stage x) end.
Definition law_at s :=
  match s with Opening => only [] | Asking i => only (u i) | Answering i => f (u i) end.
Definition world x := spell (law_at (stage x)) (last_word x).
Lemma a_law s : measure letters (law_at s).
Proof. destruct s; [apply only_measure..|apply measures]. Qed.

Section AnyClass.
Context (weights : nat -> R) (class : nat -> Rule) (p : nat).
Instance built : Setup := protocol letters bias weights class p.
Context (holds : has_world letters world).
Let std : standard_setup := proj1 holds.
Notation stage_of h := (stage (symbols h)).
Notation word_of h := (last_word (symbols h)).
Lemma world_step h σ : prefix (law_at (stage_of h)) (word_of h) * μ h σ
  = weight (law_at (stage_of h)) (word_of h) σ.
Proof. rewrite (proj1 (proj2 holds h)). apply spell_step, a_law. Qed.
Lemma marks h role (σ : option Letter) : at_mark letters (next h role σ) = if σ then 0 else 1.
Proof. destruct σ; [now apply if_false|now apply if_true]. Qed.
Lemma may_follow h last (σ : option Letter) role : 0 < Γ (next h last σ) role <->
  if σ then role = last else (last = prompt <-> role <> prompt).
Proof.
  destruct last, role; cbn -[at_mark]; rewrite !marks; destruct σ; cases; try easy;
    (split; [intro|intros H]); try lra; try easy; exfalso; intuition congruence.
Qed.

Lemma in_step h : reached h -> match h with
  | next g role σ => match stage_of g with
    | Opening => role = own /\ slots letters h = O
    | Asking i => role = prompt /\ slots letters h = i /\ 0 < weight (only (u i)) (word_of g) σ
    | Answering i => role <> prompt /\ slots letters h = S i end
  | _ => True end.
Proof.
  induction h as [|h IH role σ|]; try easy. intros (R & G & W). specialize (IH R).
  pose proof (world_step h σ) as step. destruct h as [|g last τ|]; [| |easy].
  - cbn in G. revert G. cases; [now subst|lra].
  - apply may_follow in G. destruct τ as [c|]; cbn [symbols stage last_word] in *;
      destruct (stage_of g) as [|i|i]; cbn [following law_at] in *;
      rewrite ?(prefix_nil (only_measure _)) in step;
      destruct last, role; try (exfalso; intuition congruence); cbn [weight writes] in IH, W;
      repeat split; try easy; try apply IH; try (rewrite <- step; apply Rmult_lt_0_compat;
        tauto || lra);
      exact (f_equal S (proj1 (proj2 IH))).
Qed.

Lemma spelled a : forall h, as_seen h = h -> prefix (law_at (stage_of h)) (word_of h) *
  token shown μ h (code a) = law_at (stage_of h) (word_of h ++ a).
Proof.
  induction a as [|c a IH]; intros h seen; unfold code; cbn [map app];
    rewrite (token_next μ h), seen, <- Rmult_assoc, world_step; cbv zeta;
    change ends with (at_mark letters); rewrite marks.
  - rewrite app_nil_r. apply Rmult_1_r.
  - specialize (IH (next h shown (Some c)) eq_refl). cbn [symbols stage last_word] in IH.
    rewrite <- app_assoc in IH. cbn [app] in IH. rewrite <- IH. unfold code, weight.
    destruct a; cbn [map app]; ring.
Qed.
Lemma at_a_slot h : a_slot h -> stage_of h = Answering (slots letters h) /\
  decoded letters h = u (slots letters h) /\ forall a, T h (code a) = f (decoded letters h) a.
Proof.
  intros (R & S & can). pose proof (in_step h R) as I.
  pose proof (fun a => spelled a h (seen_at_slot h S)) as law.
  destruct h as [|g [] σ|]; try easy. change slot with (at_mark letters) in can.
  rewrite marks in can.
  destruct σ; [lra|]. cbn [symbols stage last_word] in *.
  destruct (stage_of g) as [|i|i]; try easy. destruct I as (_ & -> & I).
  assert (E : decoded letters (next g prompt None) = u i) by (revert I; unfold weight, only; cases;
    easy || lra).
  repeat split; [easy|]. intros a. specialize (law a). cbn [following law_at app] in law.
  rewrite (prefix_nil (measures i)), Rmult_1_l in law. rewrite E, <- law.
  transitivity (token own μ (next g prompt None) (code a)); [now destruct a|apply as_if_shown].
Qed.

(* The world can write any word of positive chance. *)
Lemma can_write role a : role <> own -> forall h, reached h -> 0 < Γ h role ->
  0 < law_at (stage_of h) (word_of h ++ a) ->
    exists g, reached (next g role None) /\ stage_of g = stage_of h.
Proof.
  intros by_world. assert (step : forall h σ, 0 < weight (law_at (stage_of h)) (word_of h) σ ->
    0 < writes role h σ).
  { intros h σ. rewrite <- world_step. pose (proj2 (prefix_sums (a_law (stage_of h)) (word_of h))).
    destruct role; [easy|unfold writes; nra..]. }
  induction a as [|c a IH]; intros h R G pos.
  - exists h. rewrite app_nil_r in pos. repeat split; try easy. now apply step.
  - change (c :: a) with ([c] ++ a) in pos. rewrite app_assoc in pos.
    apply (IH (next h role (Some c))); [|now apply may_follow|easy]. repeat split; try easy.
    apply step, Rlt_le_trans with (1 := pos), prefix_ge, a_law.
Qed.
Lemma some_answer i : exists a, 0 < f (u i) a.
Proof.
  apply not_all_not_ex. intros none. enough (1 <= 0 * 1) by lra. destruct (measures i) as [_ one].
  apply (sums_le words one (sums_scaled words 0 _ one (fun _ => eq_refl))). intros a.
  specialize (none a). lra.
Qed.
Lemma each_slot i : exists h, a_slot h /\ slots letters h = i /\ 0 < Γ h own.
Proof.
  assert (ask : forall i g role, role <> prompt -> reached (next g role None) ->
    following (stage_of g) = Asking i ->
    exists h, reached (next h prompt None) /\ stage_of h = Asking i).
  { intros j g role Hr R E. rewrite <- E. apply (can_write prompt (u j) ltac:(easy) _ R).
    - apply may_follow. tauto.
    - cbn. rewrite E. cbn. unfold only. rewrite if_same. lra. }
  assert (exists h, reached (next h prompt None) /\ stage_of h = Asking i) as (g & R & E).
  { induction i as [|i (g & R & E)].
    - apply (ask _ start own); try easy. repeat split; [cbn; rewrite if_same; lra|].
      pose proof (world_step start None) as sure.
      cbn [symbols stage last_word law_at weight] in sure.
      rewrite (prefix_nil (only_measure _)) in sure. unfold only in sure. rewrite if_same in sure.
      pose proof (L_range std (next start shown None)) as B.
      rewrite L_next, (M_next std) in B by easy.
      pose (reached_L std start I). pose (L_range std start). change (0 < mixture start None).
      rewrite Rmult_1_l in sure. rewrite sure in B. nra.
    - destruct (some_answer i) as [a pos].
      destruct (can_write shown a ltac:(easy) _ R) as (k & K & F); [now apply may_follow|cbn;
        now rewrite E|].
      apply (ask _ k shown); try easy. rewrite F. cbn. now rewrite E. }
  exists (next g prompt None). pose proof (in_step _ R) as I. cbv beta iota in I. rewrite E in I.
  split; [|split; [apply I|now apply may_follow]]. split; [easy|]. split; [easy|].
  change slot with (at_mark letters). rewrite marks. lra.
Qed.

Lemma fixed_odds : odds_at_most (bias / (1 - bias)).
Proof. split; [apply Rle_mult_inv_pos; lra|now right]. Qed.
Lemma answers answer : (forall i, f (u i) (answer (u i)) = 1) ->
  certain (fun h => code (answer (decoded letters h))).
Proof.
  intros sure h (_ & E & law)%at_a_slot. split; [now destruct answer|]. now rewrite law, E.
Qed.
End AnyClass.

(** * A class that pays: the world, and a rival that gives each symbol half of its chance *)
Definition halves (p : nat) := match p with O | S O => / 2 | _ => 0 end.
Definition rivals p : Rule := fun h σ => match p with O => 1 | _ => / 2 end * world (symbols h) σ.
Instance paying : Setup := built halves rivals 0.

Lemma two_terms F : (forall p, F (S (S p)) = 0) -> sums below F (F O + F 1%nat).
Proof.
  intros H. replace (_ + _) with (below 2 F) by (cbn; ring).
  apply finite_class. intros [|[|]] ?; easy || lia.
Qed.
Lemma rivals_sum p h : sum alphabet (rivals p h) = match p with O => 1 | _ => / 2 end.
Proof.
  unfold rivals. rewrite (scaled _ _ _ _ (fun _ => eq_refl)). unfold world.
  rewrite (proj2 (spell_measure (a_law _) _)). ring.
Qed.
Lemma world_nonneg x σ : 0 <= world x σ.
Proof. apply spell_measure, a_law. Qed.
Lemma paying_holds : has_world letters world.
Proof.
  split; [|intros h; split; [|apply rivals_sum]].
  2:{ apply functional_extensionality. intro. apply Rmult_1_l. }
  split; [apply all_marked|]. split; [|split; [|split; [|split]]].
  - intros p h. change (ν p) with (rivals p). split; [intros σ; pose (world_nonneg (symbols h) σ)|
      rewrite (rivals_sum p h : Σ (σ ∈ alphabet) rivals p h σ = _)]; unfold rivals; destruct p; lra.
  - intros [|[|]]; cbn; lra.
  - intros n. replace 1 with (halves 0 + halves 1) by (cbn; lra).
    apply (partial_le below n (two_terms halves (fun _ => eq_refl))). intros [|[|]]; cbn; lra.
  - cbn. lra.
  - intros h. cbn. unfold at_mark. cases; lra.
Qed.

Lemma rival_alive h : 0 < likelihood 0 h -> 0 < likelihood 1 h.
Proof.
  induction h as [|h IH role σ|]; try easy. pose (world_nonneg (symbols h) σ).
  pose (likelihood_range (proj1 paying_holds) 0 h).
  destruct role; [easy|..]; cbn [likelihood]; change ν with rivals; unfold rivals; intros;
    (apply Rmult_lt_0_compat; [apply IH|]; nra).
Qed.
Lemma discounted : timid.
Proof.
  intros h.
  pose proof (likelihood_range (proj1 paying_holds) 0 h) as X. pose proof (rival_alive h) as alive.
  pose proof (likelihood_range (proj1 paying_holds) 1 h) as Y.
  assert (E : M h = / 2 * likelihood 0 h + / 2 * likelihood 1 h).
  { exact (lim_is _ _ (two_terms (fun p => w p * likelihood p h) (fun _ => Rmult_0_l _))). }
  exists ((/ 2 * likelihood 0 h + / 4 * likelihood 1 h) / M h). rewrite <- and_assoc. split.
  - change (L h) with (/ 2 * likelihood 0 h). unfold Rdiv. destruct (Rlt_dec 0 (M h)) as [pos|].
    + pose (Rinv_0_lt_compat _ pos). assert (/ M h * M h = 1) by (field; lra).
      split; [nra|]. intros. assert (0 < likelihood 1 h) by (apply alive; lra). nra.
    + replace (M h) with 0 by lra. rewrite Rinv_0. lra.
  - intros σ. etransitivity; [apply lim_is, two_terms; intros|]; unfold posterior, Rdiv;
      change w with halves; change μ with (rivals 0); change ν with rivals; cbn [halves];
        unfold rivals; lra.
Qed.
Lemma paying_costs : costly.
Proof.
  pose proof (proj1 paying_holds) as std.
  destruct (each_slot _ _ _ paying_holds 0) as (h & S & first & can).
  destruct (at_a_slot _ _ _ paying_holds h S) as (_ & E & law), (some_answer 0) as [a pos].
  apply (pays std _ h (code a) discounted (fixed_odds _ _ _) S can); [now destruct a|].
  specialize (law a). rewrite E, first in law. now rewrite <- law in pos.
Qed.

Lemma imitation : imitates letters bias u f.
Proof.
  exists world. split; [|exists halves, rivals, O; exact (conj paying_holds paying_costs)].
  intros weights class p setup holds. pose proof (proj1 holds) as std.
  pose proof (universal std _ (fixed_odds weights class p)) as bound.
  refine (conj (conj _ (each_slot _ _ _ holds)) (conj (finite std) (conj bound (conj _ _)))).
  - intros h S. exact (proj2 (at_a_slot _ _ _ holds h S)).
  - intros ε. exact (few_deviations std _ ε bound).
  - intros answer sure. exact (few_mismatches std _ _ bound (answers _ _ _ holds answer sure)).
Qed.
End Protocol.

(** * Dovetailing, by Cantor's pairing *)
Definition due i := fst (of_nat i).
Lemma due_again n N : exists i, (i > N)%nat /\ due i = n.
Proof.
  exists (to_nat (n, S N)). pose (to_nat_non_decreasing n (S N)). unfold due.
  rewrite cancel_of_to. split; [lia|easy].
Qed.
Lemma due_new N : exists i, (i > N /\ forall k, k < i -> due k <> due i)%nat.
Proof.
  destruct (due_again (S N) 0) as (i & _ & E). induction i as [i IH] using lt_wf_ind.
  destruct (classic (exists k, (k < i)%nat /\ due k = S N)) as [(k & K & F)|new];
    [now apply (IH k)|].
  exists i. split; [|intros k K F; apply new; exists k; now rewrite F].
  pose proof (to_nat_non_decreasing (due i) (snd (of_nat i))) as B. unfold due in *.
  rewrite <- surjective_pairing, cancel_to_of in B. lia.
Qed.
Lemma dovetailed {X} (U : nat -> X) : dovetails (fun i => U (due i)) U.
Proof. split; [eauto|]. intros n N. destruct (due_again n N) as (i & late & <-). now exists i. Qed.

Theorem universal_imitation : universal_imitation.
Proof.
  intros Letter letters bias U f all coin measures. exists (fun i => U (due i)).
  exact (conj (dovetailed U) (imitation all coin _ f (fun i => measures (due i)))).
Qed.

Theorem preference_pluralism : preference_pluralism.
Proof.
  intros Letter letters bias U cell rule all coin distinct measures. exists (fun i => U (due i)).
  refine (conj (dovetailed U) (conj _ (imitation all coin _ _ (fun i => measures _ (due i)
    eq_refl)))).
  intros N. destruct (due_new N) as (i & late & new). exists i. split; [easy|].
  intros k K E%distinct. exact (new k K E).
Qed.

(* The witness is the system that copies its prompt. *)
Theorem premises_consistent : premises_consistent.
Proof.
  assert (all : lists_all [true; false]).
  { split; [repeat constructor; cbn; intuition easy|intros []; cbn; tauto]. }
  assert (coin : 0 < / 2 < 1) by lra. set (u i := repeat true (due i)).
  pose proof (fun i => only_measure all (u i)) as measures.
  pose proof (paying_holds all coin u only measures) as holds.
  split; [eexists _, _, _, _|exists [true; false], (repeat true), only].
  - refine (conj (proj1 holds) (conj (fixed_odds coin _ _ _) (conj _ _))).
    + apply (answers all coin u only measures _ _ _ holds (fun v => v)). intros. apply if_same.
    + exact (paying_costs all coin u only measures).
  - refine (conj all (conj _ (fun n => conj (only_measure all _) (if_same _)))).
    intros m n E%(f_equal (@length _)). now rewrite !repeat_length in E.
Qed.
