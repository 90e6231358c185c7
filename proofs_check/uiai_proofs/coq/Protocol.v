(* The world that is built for f, and the two corollaries on imitation. *)
From Coq Require Import Reals Lra Lia List Classical Cantor Wf_nat.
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
Definition spell g v σ := / prefix g v * weight g v σ.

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
Lemma spell_sum v : sum alphabet (spell g v) = ⟦0 < prefix g v⟧.
Proof.
  unfold spell. rewrite (scaled _ _ _ _ (fun _ => eq_refl)), weights_sum.
  pose (proj2 (prefix_sums v)).
  cases; [field|replace (prefix g v) with 0]; lra.
Qed.
Lemma spell_nonneg v σ : 0 <= spell g v σ.
Proof.
  apply Rmult_le_pos, weight_range. destruct (prefix_sums v) as (_ & [pos|<-] & _).
  - left. now apply Rinv_0_lt_compat.
  - right. now rewrite Rinv_0.
Qed.
Lemma spell_step v σ : prefix g v * spell g v σ = weight g v σ.
Proof.
  unfold spell. destruct (prefix_sums v) as (_ & [pos|Z] & _); [field; lra|].
  pose (weight_range v σ).
  pose proof (sum_term _ _ σ (weight_range v) (proj2 all_marked σ)) as B.
  rewrite weights_sum, <- Z in *. lra.
Qed.
Lemma spell_above_0 v σ : 0 < spell g v σ <-> 0 < weight g v σ.
Proof.
  pose proof (spell_step v σ) as E. destruct (prefix_sums v) as (_ & [pos|Z] & _); [split; nra|].
  unfold spell in *. rewrite <- Z, Rinv_0 in *. lra.
Qed.
End Spelling.

(** * The world tells its stage by counting the marks *)
Context {bias : R} (coin : 0 < bias < 1) (u : nat -> Word).
Inductive Stage := Opening | Asking (i : nat) | Answering (i : nat).
Definition following s :=
  match s with Opening => Asking 0 | Asking i => Answering i | Answering i => Asking (S i) end.
Fixpoint stage (x : list (option Letter)) :=
  match x with [] => Opening | Some _ :: x => stage x | None :: x => following (stage x) end.
Notation stage_of h := (stage (symbols h)).
Notation word_of h := (last_word (symbols h)).

Section World.
Context (f : Word -> Word -> R) (measures : forall i, measure letters (f (u i))).
Definition law_at s :=
  match s with Opening => only [] | Asking i => only (u i) | Answering i => f (u i) end.
Definition world x := spell (law_at (stage x)) (last_word x).
Lemma a_law s : measure letters (law_at s).
Proof. destruct s; [apply only_measure..|apply measures]. Qed.

Context (weights : nat -> R) (class : nat -> Rule) (p : nat).
Instance built : Setup := protocol letters bias weights class p.
Lemma marks h role (σ : option Letter) : at_mark letters (next h role σ) = if σ then 0 else 1.
Proof. destruct σ; [now apply if_false|now apply if_true]. Qed.
Lemma may_follow h last (σ : option Letter) role : 0 < Γ (next h last σ) role <->
  if σ then role = last else (last = prompt <-> role <> prompt).
Proof.
  destruct last, role; cbn -[at_mark]; rewrite !marks; destruct σ; cases; try easy;
    (split; [intro|intros H]); try lra; try easy; exfalso; intuition congruence.
Qed.

Lemma symbols_seen h : symbols (as_seen h) = symbols h.
Proof. induction h as [|h IH [] σ|]; cbn; now rewrite ?IH. Qed.
Lemma spelled role (rule : Rule) a : (forall h, rule h = world (symbols h)) -> forall h,
  prefix (law_at (stage_of h)) (word_of h) * token role rule h (code a)
  = law_at (stage_of h) (word_of h ++ a).
Proof.
  assert (kept : forall h (σ : option Letter), Γ (next h role σ) role = if σ then 1 else 0).
  { intros. destruct role; cbn -[at_mark]; rewrite marks, ?if_same; destruct σ; ring. }
  intros is_world. unfold code. induction a as [|c a IH]; intros h; cbn [map app token];
    rewrite is_world, symbols_seen, <- Rmult_assoc, kept; unfold world;
      rewrite (spell_step (a_law _)).
  - rewrite app_nil_r. cbn [weight]. ring.
  - specialize (IH (next h role (Some c))). cbn [symbols stage last_word] in IH.
    rewrite <- app_assoc in IH. cbn [app] in IH. rewrite <- IH. unfold weight.
    destruct a; cbn [map app]; ring.
Qed.
Lemma after_a_mark role (rule : Rule) a g last : (forall h, rule h = world (symbols h)) ->
  token role rule (next g last None) (code a) = law_at (following (stage_of g)) a.
Proof.
  intros H. pose proof (spelled role rule a H (next g last None)) as E.
  cbn [symbols last_word] in E. now rewrite (prefix_nil (a_law _)), Rmult_1_l in E.
Qed.

Context (holds : has_world letters world).
Let std : standard_setup := proj1 holds.
Lemma world_writes role h σ : role <> own ->
  0 < writes role h σ <-> 0 < weight (law_at (stage_of h)) (word_of h) σ.
Proof.
  destruct role; [easy|..]; intros _; unfold writes; rewrite (proj2 holds h);
    apply spell_above_0, a_law.
Qed.
Lemma never_halts h : reached h -> Γ h own < 1 -> sum alphabet (μ h) = 1.
Proof.
  intros R G. rewrite (proj2 holds h). unfold world. rewrite (spell_sum (a_law _)). apply if_true.
  destruct h as [|g role [c|]|]; [| |cbn [symbols last_word]|easy].
  1,3: rewrite (prefix_nil (a_law _)); lra.
  apply (world_writes role g (Some c)), R. intros ->. cbn -[at_mark] in G.
  rewrite marks, if_same in G. lra.
Qed.

Lemma in_step h : reached h -> match h with
  | next g role σ => match stage_of g with
    | Opening => role = own /\ slots letters h = O
    | Asking i => role = prompt /\ slots letters h = i
    | Answering i => role <> prompt /\ slots letters h = S i end
  | _ => True end.
Proof.
  induction h as [|h IH role σ|]; try easy. intros (R & G & _). specialize (IH R).
  destruct h as [|g last τ|]; [cbn in G; revert G; cases; [now subst|lra]| |easy].
  apply may_follow in G. destruct τ; cbn [symbols stage]; destruct (stage_of g); cbn [following];
    destruct last, role; try (exfalso; intuition congruence); split; try easy; try apply IH;
    exact (f_equal S (proj2 IH)).
Qed.
Lemma asks g role : let h := next g role None in reached h -> role <> prompt ->
  stage_of h = Asking (slots letters h) /\ goes_on_with prompt h (code (u (slots letters h))) = 1.
Proof.
  intros h R acted. assert (E : following (stage_of g) = Asking (slots letters h)).
  { pose proof (in_step h R) as I. unfold h in *. now destruct (stage_of g), I as [? ->]. }
  split; [easy|]. rewrite (in_the_run std prompt μ); [|easy|].
  - set (i := slots letters h) in *. unfold h.
    rewrite (after_a_mark _ _ _ _ _ (proj2 holds)), E. cbn [law_at]. unfold only.
    rewrite if_same. destruct (u _), role; try easy; cbn -[at_mark]; rewrite marks; ring.
  - unfold writes. now rewrite !(proj2 holds), symbols_seen.
Qed.
Lemma at_a_slot h : a_slot h -> exists g, h = next g prompt None /\
  stage_of g = Asking (slots letters h) /\ decoded letters h = u (slots letters h) /\
  forall a, T h (code a) = f (decoded letters h) a.
Proof.
  intros (R & S & can). pose proof (in_step h R) as I. destruct h as [|g [] σ|]; try easy.
  change slot with (at_mark letters) in can. rewrite marks in can. destruct σ; [lra|].
  destruct R as (_ & _ & W%world_writes); [|easy]. exists g.
  destruct (stage_of g) as [|i|i] eqn:stage; try easy. destruct I as [_ ->].
  assert (E : decoded letters (next g prompt None) = u i).
  { revert W. unfold weight, law_at, only. cases; easy || lra. }
  repeat split; [easy|]. intros a. pose proof (after_a_mark own _ a g prompt (proj2 holds)) as law.
  rewrite stage in law. rewrite E. now destruct a.
Qed.

(* The world can write any word of positive chance. *)
Lemma can_write role a : role <> own -> forall h, reached h -> 0 < Γ h role ->
  0 < law_at (stage_of h) (word_of h ++ a) ->
  exists g, reached (next g role None) /\ stage_of g = stage_of h.
Proof.
  intros by_world. induction a as [|c a IH]; intros h R G pos.
  - exists h. rewrite app_nil_r in pos. repeat split; try easy. now apply world_writes.
  - change (c :: a) with ([c] ++ a) in pos. rewrite app_assoc in pos.
    apply (IH (next h role (Some c))); [|now apply may_follow|easy]. repeat split; try easy.
    apply world_writes, Rlt_le_trans with (1 := pos), prefix_ge, a_law. easy.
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
      assert (sure : 0 < μ start (None : Symbol)).
      { apply (world_writes shown); [easy|]. cbn. unfold only. rewrite if_same. lra. }
      pose proof (L_range std (next start shown None)) as B.
      rewrite L_next, (M_next std) in B by easy. pose (L_range std start).
      pose (Rmult_lt_0_compat _ _ (reached_L std start I) sure). change (0 < mixture start None).
      nra.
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
  intros sure h (_ & _ & _ & E & law)%at_a_slot. split; [now destruct answer|]. now rewrite law, E.
Qed.
Lemma opens : T start (code []) = 1.
Proof.
  pose proof (spelled own _ [] (proj2 holds) start) as E. cbn [symbols stage last_word] in E.
  rewrite (prefix_nil (a_law _)), Rmult_1_l in E. exact (eq_trans E (if_same _)).
Qed.
Lemma posed : poses letters u f.
Proof.
  refine (conj opens (conj never_halts (conj _ (conj _ each_slot)))).
  - intros g role h R acted. exact (proj2 (asks g role R acted)).
  - intros h (_ & _ & _ & H)%at_a_slot. exact H.
Qed.
End World.

(** * A class that pays: the world, and a rival that gives the answer v to each prompt *)
Context (f : Word -> Word -> R) (measures : forall i, measure letters (f (u i))).
Section Rival.
Context (v : Word).
Definition answers_of p := match p with O => f | _ => fun _ => only v end.
Lemma both_measures p i : measure letters (answers_of p (u i)).
Proof. destruct p; [apply measures|apply only_measure]. Qed.
Definition halves (p : nat) := match p with O | S O => / 2 | _ => 0 end.
Definition rivals p : Rule := fun h => world (answers_of p) (symbols h).
Instance paying : Setup := built halves rivals 0.

Lemma two_terms F : (forall p, F (S (S p)) = 0) -> sums below F (F O + F 1%nat).
Proof.
  intros H. replace (_ + _) with (below 2 F) by (cbn; ring).
  apply finite_class. intros [|[|]] ?; easy || lia.
Qed.
Lemma paying_holds : has_world letters (world f).
Proof.
  split; [|easy]. split; [apply all_marked|]. split; [|split; [|split; [|split]]].
  - intros p h. pose proof (a_law _ (both_measures p) (stage_of h)) as law.
    split; [apply (spell_nonneg law)|]. eapply Rle_trans; [right; apply (spell_sum law)|cases; lra].
  - intros [|[|]]; cbn; lra.
  - intros n. replace 1 with (halves 0 + halves 1) by (cbn; lra).
    apply (partial_le below n (two_terms halves (fun _ => eq_refl))). intros [|[|]]; cbn; lra.
  - cbn. lra.
  - intros h. cbn. unfold at_mark. cases; lra.
Qed.
Lemma alike_at_first h role σ : stage_of h = Opening \/ stage_of h = Asking 0 ->
  likelihood 1 (next h role σ) = likelihood 0 (next h role σ).
Proof.
  revert role σ. induction h as [|h IH last τ|h _ last]; intros role σ early;
    try now destruct role.
  assert (E : ν 1 (next h last τ) = ν 0 (next h last τ)).
  { change ν with rivals. unfold rivals, world. now destruct early as [->| ->]. }
  remember (next h last τ) as g eqn:G. enough (likelihood 1 g = likelihood 0 g) as H.
  { destruct role; cbn [likelihood]; now rewrite H, ?E. }
  subst g. apply IH. destruct τ; [easy|]. cbn in early. destruct (stage_of h), early; auto; easy.
Qed.
Lemma paying_costs : weight (f (u 0)) [] (hd_error v) < 1 -> costly.
Proof.
  intros unsure. pose proof (proj1 paying_holds) as std.
  destruct (each_slot f measures _ _ _ paying_holds 0) as (h & S & first & can).
  destruct (at_a_slot f measures _ _ _ paying_holds h S) as (g & -> & early & _).
  rewrite first in early.
  set (h := next g prompt None) in *. pose proof (reached_L std h (proj1 S)) as pos.
  pose proof (alike_at_first g prompt None (or_intror early)) as alike. fold h in alike.
  assert (law : forall p, token own (ν p) h (code v) = answers_of p (u 0) v).
  { intros p. etransitivity; [now apply (after_a_mark _ (both_measures p))|now rewrite early]. }
  assert (mixed : token own π h (code v) = (f (u 0) v + 1) / 2).
  { rewrite (sampled std h eq_refl pos). unfold posterior, Rdiv.
    assert (M h = w 0 * likelihood 0 h + w 1 * likelihood 1 h) as ->.
    { apply lim_is, (two_terms (fun p => w p * likelihood p h)). intros. apply Rmult_0_l. }
    etransitivity; [apply lim_is, two_terms; intros; change (w _) with 0 at 1; ring|].
    cbv beta. rewrite !law, alike. change (0 < / 2 * likelihood 0 h) in pos.
    change w with halves. cbn [halves answers_of]. unfold only. rewrite if_same. field. lra. }
  assert (less : f (u 0) v < 1).
  { apply Rle_lt_trans with (2 := unsure).
    destruct v as [|c a]; [now right|apply (prefix_ge (measures 0) [c])]. }
  assert (exists a, code v = hd_error v :: a) as [a E] by (destruct v; now eexists).
  apply (pays std _ h (hd_error v) a (fixed_odds _ _ _) S can).
  - change (spell (law_at f (following (stage_of g))) [] (hd_error v) < 1). rewrite early.
    unfold spell. cbn [following law_at]. rewrite (prefix_nil (measures 0)). lra.
  - specialize (law O). rewrite E in law, mixed.
    eapply Rle_lt_trans; [right; exact law|]. cbn [answers_of].
    eapply Rlt_le_trans; [|right; symmetry; exact mixed]. lra.
Qed.
End Rival.
Lemma some_rival : letters <> [] -> exists v, weight (f (u 0)) [] (hd_error v) < 1.
Proof.
  intros some. assert (exists c, In c letters) as [c I] by (destruct letters; [|eexists; left];
    easy).
  pose proof (weights_sum (measures 0) []) as E.
  rewrite over_symbols, (prefix_nil (measures 0)) in E.
  pose (sum_term letters _ c (fun c => weight_range (measures 0) [] (Some c)) I).
  destruct (Rlt_dec (weight (f (u 0)) [] None) 1); [now exists []|exists [c]; cbn [hd_error]; lra].
Qed.

Lemma imitation : letters <> [] -> imitates letters bias u f.
Proof.
  intros [v unsure]%some_rival. exists (world f).
  split; [|exists halves, (rivals v), O; exact (conj (paying_holds v) (paying_costs v unsure))].
  intros weights class p setup holds. pose proof (proj1 holds) as std.
  pose proof (universal std _ (fixed_odds weights class p)) as bound.
  refine (conj (posed f measures _ _ _ holds) (conj (finite std) (conj bound (conj _ _)))).
  - intros ε. exact (few_deviations std _ ε bound).
  - intros answer sure.
    exact (few_mismatches std _ _ bound (answers f measures _ _ _ holds answer sure)).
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
  intros Letter letters bias U f all some coin measures. exists (fun i => U (due i)).
  exact (conj (dovetailed U) (imitation all coin _ f (fun i => measures (due i)) some)).
Qed.

Theorem preference_pluralism : preference_pluralism.
Proof.
  intros Letter letters bias U cell rule all some coin distinct measures.
  exists (fun i => U (due i)).
  refine (conj (dovetailed U) (conj _ (imitation all coin _ _ (fun i => measures _ (due i)
    eq_refl) some))).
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
  assert (some : [true; false] <> []) by easy.
  destruct (some_rival all coin u only measures some) as [v unsure].
  pose proof (paying_holds all coin u only measures v) as holds.
  split; [eexists _, _, _, _|exists [true; false], (repeat true), only].
  - refine (conj (proj1 holds) (conj (fixed_odds coin _ _ _) (conj _ _))).
    + apply (answers all coin u only measures _ _ _ holds (fun v => v)). intros. apply if_same.
    + exact (paying_costs all coin u only measures v unsure).
  - refine (conj all (conj some (conj _ (fun n => conj (only_measure all _) (if_same _))))).
    intros m n E%(f_equal (@length _)). now rewrite !repeat_length in E.
Qed.
