(* Works out the agent_kl of Report.v exactly, for rational chances and a last slot. *)
From Coq Require Import Reals Lra Lia List QArith Qreals.
From Uiai Require Import Report Series Runs.
Import ListNotations.
Open Scope R_scope.

#[global] Instance bits : Alphabet := { Symbol := bool; alphabet := [false; true] }.

Lemma Q2R_over x y : Q2R (x / y) = Q2R x / Q2R y.
Proof.
  destruct (Qeq_dec y 0) as [Z|]; [|now apply Q2R_div].
  rewrite (Qeq_eqR (x / y) 0), (Qeq_eqR _ _ Z) by (rewrite Z; apply Qmult_0_r).
  unfold Rdiv. rewrite RMicromega.Q2R_0, Rinv_0. ring.
Qed.
Lemma Q2R_lowest x : Q2R (Qred x) = Q2R x.
Proof. apply Qeq_eqR, Qred_correct. Qed.
Ltac reals := repeat first [rewrite Q2R_lowest | rewrite Q2R_over | rewrite Q2R_mult
  | rewrite Q2R_minus | rewrite RMicromega.Q2R_0 | rewrite RMicromega.Q2R_1].
Definition total {X} (l : list X) f := fold_right (fun x rest => Qred (f x + rest)) 0%Q l.
Lemma total_is {X} (l : list X) f F : (forall x, F x = Q2R (f x)) -> sum l F = Q2R (total l f).
Proof.
  intros H. induction l as [|x l IH]; cbn [sum total fold_right]; reals; [easy|].
  now rewrite Q2R_plus, H, IH.
Qed.

(** * Sums of terms c · ln n *)
Definition Logs := list (Q * positive).
Definition value (l : Logs) := Σ (term ∈ l) Q2R (fst term) * ln (IZR (Zpos (snd term))).
Fixpoint insert c n (l : Logs) := match l with [] => [(c, n)]
  | (d, m) :: l => if (m =? n)%positive then (Qred (c + d), m) :: l else (d, m) :: insert c n l end.
Lemma insert_is c n l : value (insert c n l) = Q2R c * ln (IZR (Zpos n)) + value l.
Proof.
  unfold value. induction l as [|[d m] l IH]; [easy|]. cbn [insert].
  destruct (Pos.eqb_spec m n) as [->|]; cbn [sum fst snd]; reals; rewrite ?Q2R_plus, ?IH; ring.
Qed.
Definition add c (l rest : Logs) := fold_right (fun '(d, n) => insert (Qred (c * d)) n) rest l.
Lemma add_is c l rest : value (add c l rest) = Q2R c * value l + value rest.
Proof.
  induction l as [|[d n] l IH]; cbn [add fold_right]; [cbn; ring|]. fold (add c l rest).
  rewrite insert_is, IH. reals. unfold value. cbn [sum fst snd]. ring.
Qed.
Definition weighted {X} (l : list X) (c : X -> Q) (f : X -> Logs) :=
  fold_right (fun x rest => if Qeq_bool (c x) 0 then rest else add (c x) (f x) rest) [] l.
Lemma weighted_is {X} (l : list X) c f F :
  (forall x, In x l -> F x = Q2R (c x) * value (f x)) -> sum l F = value (weighted l c f).
Proof.
  induction l as [|x l IH]; intros H; [easy|]. cbn [sum weighted fold_right]. fold (weighted l c f).
  rewrite IH, H by auto with datatypes. destruct Qeq_bool eqn:E; [|now rewrite add_is].
  rewrite (Qeq_eqR _ _ (Qeq_bool_eq _ _ E)). reals. ring.
Qed.
Definition log (q : Q) : Logs := match Qnum q with Zpos n => [(1, n); (-1, Qden q)]%Q | _ => [] end.
Lemma log_is q : ln (Q2R q) = value (log q).
Proof.
  destruct q as [n d]. assert (D : 0 < IZR (Zpos d)) by now apply IZR_lt.
  pose (Rinv_0_lt_compat _ D). unfold log, Q2R. destruct n as [|n|n]; cbn [Qnum Qden].
  2:{ fold (IZR (Zpos n) / IZR (Zpos d)). rewrite ln_ratio by now apply IZR_lt.
      unfold value, Q2R. cbn [sum fst snd Qnum Qden]. lra. }
  2: assert (IZR (Zneg n) < 0) by now apply IZR_lt.
  all: unfold ln; destruct Rlt_dec; [exfalso; nra|easy].
Qed.

(* Divides n by the base as often as it goes. *)
Fixpoint split_off base fuel n : Logs := let m := Z.to_pos (Zpos n / Zpos base) in
  match fuel with O => [(1%Q, n)] | S fuel =>
  if (n =? base * m)%positive then (1%Q, base) :: split_off base fuel m else [(1%Q, n)] end.
Lemma split_is base fuel : forall n, value (split_off base fuel n) = ln (IZR (Zpos n)).
Proof.
  unfold value. induction fuel as [|fuel IH]; intros n; cbn [split_off]; [|set (m := Z.to_pos _);
    destruct (Pos.eqb_spec n (base * m)) as [E|]]; cbn [sum fst snd]; reals; try ring.
  rewrite IH, E, Pos2Z.inj_mul, mult_IZR, ln_mult by now apply IZR_lt. ring.
Qed.
Definition factored bases (l : Logs) :=
  fold_right (fun base l => weighted l fst (fun term => split_off base 99 (snd term))) l bases.
Definition is_zero (l : Logs) := forallb (fun '(c, n) => Qeq_bool c 0 || (n =? 1)%positive)%bool l.
Lemma equal_logs bases x y : is_zero (factored bases (add (-1) x y)) = true -> value y = value x.
Proof.
  assert (F : forall l, value (factored bases l) = value l).
  { intros l. induction bases as [|b bases <-]; [easy|]. symmetry. apply weighted_is.
    intros. now rewrite split_is. }
  assert (Z : forall l, is_zero l = true -> value l = 0).
  { unfold value. induction l as [|[c n] l IH]; [easy|]. cbn [is_zero forallb sum fst snd].
    intros [[->%Qeq_bool_eq%Qeq_eqR| ->%Pos.eqb_eq]%Bool.orb_prop ->%IH]%andb_prop;
      reals; rewrite ?ln_1; ring. }
  intros H%Z. rewrite F, add_is in H. unfold Q2R in H. cbn [Qnum Qden] in H. lra.
Qed.

(** * A setup in rationals *)
Fixpoint begun h := match h with
  | next (next _ prompt _ as h) (own | shown) _ => S (begun h) | next h _ _ => begun h | _ => O end.
Definition is_prompt role := match role with prompt => true | _ => false end.
(* The length of the prompt, or else of the action, that is under way. *)
Fixpoint under_way asking h := match h with
  | next h role _ => if Bool.eqb (is_prompt role) asking then S (under_way asking h) else O
  | _ => O end.
Record Ending := { longest : nat; mark : option bool; stop : Q }.
Definition ending rule asking h : Q := if (longest rule <=? under_way asking h)%nat then 1 else
  match mark rule, h with
  | Some m, next _ _ σ => if Bool.eqb σ m then 1 else stop rule | _, _ => stop rule end.
Record Rational := { class : list (Q * (Run -> bool -> Q)); world : nat; coin : Run -> Q;
  prompts : Ending; actions : Ending; last_slot : nat }.

Section Rational.
Context (it : Rational).
Definition member p := nth p (class it) (0, fun _ _ => 0)%Q.
Definition over h := (last_slot it <=? begun h)%nat.
Definition slot' h : Q := if over h then 0 else ending (prompts it) true h.
Definition ends' := ending (actions it) false.
Instance as_setup : Setup := {
  w p := Q2R (fst (member p)); ν p h σ := Q2R (snd (member p) h σ); p_μ := world it;
  slot h := Q2R (slot' h); ρ h := Q2R (coin it h); ends h := Q2R (ends' h) }.

Definition gate' h role : Q := match h, role with
  | next _ prompt _, own => slot' h * coin it h
  | next _ prompt _, shown => slot' h * (1 - coin it h)
  | next _ prompt _, prompt => 1 - slot' h
  | next _ _ _, prompt => ends' (as_seen h)
  | next _ own _, own | next _ shown _, shown => 1 - ends' (as_seen h)
  | (start | halt _ _), own => 1
  | _, _ => 0 end.
Lemma gate_is h role : Γ h role = Q2R (gate' h role).
Proof.
  destruct h as [|h [] σ|], role; unfold gate'; reals; cbn -[Q2R ends' slot']; cases; easy || ring.
Qed.
Fixpoint joint p h : Q := match h with
  | next h own _ => joint p h | next h _ σ => joint p h * snd (member p) h σ
  | _ => fst (member p) end.
Lemma joint_is p h : w p * likelihood p h = Q2R (joint p h).
Proof.
  induction h as [|h IH [] σ|]; cbn [joint likelihood]; reals; rewrite <- ?IH; cbn -[Q2R]; ring.
Qed.
Definition indices := seq 0 (length (class it)).
Lemma M_is h : M h = Q2R (total indices (fun p => joint p h)).
Proof.
  rewrite <- (total_is _ _ _ (fun p => joint_is p h)). apply lim_is, finite_class. intros p beyond.
  cbn -[Q2R]. unfold member. rewrite nth_overflow by easy. cbn [fst]. reals. ring.
Qed.
Definition mixture' h σ : Q :=
  Qred (total indices (fun p => joint p (next h shown σ)) / total indices (fun p => joint p h)).
Lemma mixture_in_Q h σ : mixture h σ = Q2R (mixture' h σ).
Proof.
  unfold mixture'. reals. rewrite <- (M_is h), <- (total_is _ _ _ (fun p => joint_is p _)).
  unfold Rdiv. rewrite Rmult_comm, <- (scaled _ _ _ (fun p => posterior p h * ν p h σ));
    [|intros; unfold posterior, Rdiv; cbn [likelihood]; ring].
  apply lim_is, finite_class. intros p beyond. unfold posterior, Rdiv.
  cbn -[Q2R]. unfold member. rewrite nth_overflow by easy. cbn [fst]. reals. ring.
Qed.
Definition world' := snd (member (world it)).
Definition writes' role h := match role with own => mixture' (as_seen h) | _ => world' h end.

Fixpoint token' rule h a : Q := match a with [] => 0 | σ :: a => let g := next h shown σ in
  rule (as_seen h) σ * match a with [] => ends' g | _ => (1 - ends' g) * token' rule g a end end.
Lemma token_is rule rule' a : (forall h σ, rule h σ = Q2R (rule' h σ)) ->
  forall h, token shown rule h a = Q2R (token' rule' h a).
Proof.
  intros H. induction a as [|σ a IH]; intros h; [cbn [token token']; now reals|].
  rewrite token_next, H. cbv zeta. rewrite IH. cbn [token']. now destruct a; reals.
Qed.
Lemma too_long rule a : forall h, (1 < length a)%nat ->
  (longest (actions it) < under_way false h + length a)%nat -> token shown rule h a = 0.
Proof.
  induction a as [|σ [|τ a] IH]; cbn [length]; intros h H B; try lia. rewrite token_next. cbv zeta.
  destruct a; [|rewrite IH by (cbn in *; lia); ring].
  change (ends ?g) with (Q2R (ends' g)). unfold ends', ending.
  rewrite (proj2 (Nat.leb_le _ _)) by (cbn in *; lia). reals. ring.
Qed.
Fixpoint strings_below n : list (list bool) := match n with O => []
  | S n => [] :: map (cons false) (strings_below n) ++ map (cons true) (strings_below n) end.
Lemma over_short k f : (forall a, (k <= length a)%nat -> f a = 0) ->
  over_strings alphabet f = sum (strings_below k) f.
Proof.
  intros H. apply lim_is, (ends_at _ _ k). revert f H.
  assert (J : forall (σ :
    bool) l m f, sum (map (cons σ) l ++ m) f = Σ (a ∈ l) f (σ :: a) + sum m f).
  { induction l as [|a l IH]; intros; cbn; rewrite ?IH; ring. }
  induction k as [|k IH]; intros f H n B; [apply (zero _); intros; apply H; lia|].
  destruct n; [lia|]. cbn [strings_below sum]. rewrite <- (app_nil_r (map (cons true) _)), !J.
  rewrite <- !(fun f H => IH f H n); try lia; [easy|intros; apply H; cbn in *; lia..].
Qed.

Definition tokens := strings_below (S (Nat.max 1 (longest (actions it)))).
Definition law' rule h a : Q := match a with
  | [] => 1 - total tokens (token' rule (as_seen h)) | _ => token' rule (as_seen h) a end.
Lemma law_is rule rule' h a : (forall h σ, rule h σ = Q2R (rule' h σ)) ->
  completed (token own rule h) a = Q2R (law' rule' h a).
Proof.
  intros H. destruct a; unfold completed, law'; [|rewrite as_if_shown; now apply token_is].
  reals. f_equal. rewrite (over_short (S (Nat.max 1 (longest (actions it))))).
  - apply total_is. intros. rewrite as_if_shown. now apply token_is.
  - intros. rewrite as_if_shown. apply too_long; lia.
Qed.
Definition KL' h :=
  weighted tokens (law' world' h) (fun a => log (Qred (law' world' h a / law' mixture' h a))).
Lemma KL_is h : KL h = value (KL' h).
Proof.
  unfold KL. rewrite (over_short (S (Nat.max 1 (longest (actions it))))).
  - apply weighted_is. intros a _. rewrite <- log_is. reals.
    now rewrite <- (law_is _ _ h a mixture_in_Q), <- (law_is μ world').
  - intros [|σ a] B; [cbn [length] in B; lia|]. unfold kl_term, T, completed.
    rewrite as_if_shown, too_long by lia. ring.
Qed.

(* After the last slot has begun, nothing more is paid. *)
Lemma nothing_more n : forall h, over h = true -> future own KL n h = 0.
Proof.
  induction n as [|n IH]; intros h done; [easy|]. cbn [future]. rewrite (zero (sum _)).
  - cases; [|ring]. rewrite (proj1 (at_slot h a)). change (slot h) with (Q2R (slot' h)).
    unfold slot'. rewrite done. reals. ring.
  - intros role. unfold onward. rewrite (zero (sum _)); [ring|]. intros σ. rewrite IH; [ring|].
    unfold over in *. rewrite Nat.leb_le in *. destruct h as [|? [] ?|], role; cbn in *; lia.
Qed.
Definition moves := list_prod [own; shown; prompt] [false; true].
Definition chance h '(role, σ) := Qred (gate' h role * writes' role h σ).
Fixpoint ends_within n h := if over h then true else match n with O => false | S n =>
  forallb (fun m => if Qeq_bool (chance h m) 0 then true
    else ends_within n (next h (fst m) (snd m))) moves end.
Fixpoint future' n h : Logs := if over h then [] else match n with O => [] | S n =>
  add 1 (match h with next _ prompt _ => weighted [h] (fun h => gate' h own) KL' | _ => [] end)
    (weighted moves (chance h) (fun m => future' n (next h (fst m) (snd m)))) end.
Lemma future_is k : forall h n, ends_within k h = true -> (k <= n)%nat ->
  future own KL n h = value (future' k h).
Proof.
  induction k as [|k IH]; intros h n; cbn [ends_within future']; destruct (over h) eqn:done;
    try easy; try (intros; now apply nothing_more).
  rewrite forallb_forall. intros H B. destruct n as [|n]; [lia|]. cbn [future]. rewrite add_is.
  f_equal.
  - reals. destruct h as [|g [] σ|]; try (rewrite if_false by easy; cbn [value sum]; ring).
    rewrite if_true, <- (weighted_is _ _ _ (fun h => Γ h own * KL h)); [cbn [sum]; ring| |easy].
    intros. now rewrite gate_is, KL_is.
  - rewrite <- (weighted_is _ _ _ (fun m =>
      Γ h (fst m) * writes (fst m) h (snd m) * future own KL n (next h (fst m) (snd m)))).
    + unfold onward. cbn [sum moves list_prod map app fst snd alphabet bits]. ring.
    + intros [role σ] I%H. cbn [fst snd] in *.
      replace (Γ h role * _) with (Q2R (chance h (role, σ))).
      * destruct Qeq_bool eqn:E; [|now rewrite (IH _ n I) by lia].
        rewrite (Qeq_eqR _ _ (Qeq_bool_eq _ _ E)). reals. ring.
      * unfold chance. reals. rewrite gate_is. f_equal.
      destruct role; [symmetry; apply mixture_in_Q|easy..].
Qed.

Theorem tie k bases form : ends_within k start = true ->
  is_zero (factored bases (add (-1) form (future' k start))) = true ->
  Un_cv (fun n => mean n agent_kl start) (value form).
Proof.
  intros E <-%equal_logs. apply (ends_at _ _ k). intros n B. unfold agent_kl.
  rewrite mean_from_start. now apply future_is.
Qed.
End Rational.

(** * Generators, written here and not taken from the reference *)
Definition biased (zero one : Q) (h : Run) (σ : bool) := if σ then one else zero.
Definition sticky (stays : Q) h σ : Q := match h with
  | next _ _ last => if Bool.eqb last σ then stays else 1 - stays | _ => 1 # 2 end.
Fixpoint count (σ : bool) h : Q := match h with
  | next h own _ => count σ h | next h _ τ => count σ h + if Bool.eqb σ τ then 1 else 0
  | _ => 0 end.
Definition kt h σ : Q := (count σ h + (1 # 2)) / (count false h + count true h + 1).
