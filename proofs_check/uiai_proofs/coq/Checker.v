(* A checker for certificates of real arithmetic, and the proof that it is sound.

   A certificate lists conflicts: sets of comparisons that cannot hold together, each with its
   refutation. Given those, the formula must be a tautology of propositional logic. *)
From Coq Require Import Reals Lra Psatz QArith Qreals List Classical RMicromega.
From Coq Require RingMicromega EnvRing.
Import ListNotations.
Local Open Scope R_scope.

Inductive expr :=
  Var (i : positive) | Num (n : Z) (d : positive) | Plus (a b : expr) | Minus (a b : expr)
| Times (a b : expr).

(* A comparison names a pair of expressions by its place in a list. *)
Inductive formula :=
  Atom (i : positive) | Eq (i : positive) | Le (i : positive) | Lt (i : positive)
| Ge (i : positive) | Gt (i : positive) | Not (f : formula) | And (f g : formula)
| Or (f g : formula) | Implies (f g : formula) | Iff (f g : formula).

(* How the sign of a polynomial follows from the signs that are known. *)
Inductive derivation :=
  Known (name : positive) | Positive (n d : positive) | Add (s t : derivation)
| Mul (s t : derivation) | Multiple (e : expr) (t : derivation) | Opposed (s t : derivation)
| Square (e : expr).

Inductive refutation :=
  Absurd (t : derivation) | Cases (name : positive) (e : expr) (below zero above : refutation).

Definition item {X} (default : X) (l : list X) (i : positive) :=
  nth (pred (Pos.to_nat i)) l default.

(** * Propositional logic. A literal is i~0 or its negation i~1. *)

Inductive clauses :=
  Lit (l : positive) | Both (f g : clauses) | Either (f g : clauses) | Is (b : bool).

Definition opposite l := match l with i~0 => i~1 | i~1 => i~0 | 1 => 1 end%positive.

Definition both f g := match f, g with
  | Is true, h | h, Is true => h | Is false, _ | _, Is false => Is false | _, _ => Both f g end.
Definition either f g := match f, g with
  | Is false, h | h, Is false => h | Is true, _ | _, Is true => Is true | _, _ => Either f g end.

Fixpoint given l l' f := match f with
  | Lit k => if Pos.eqb k l then Is true else if Pos.eqb k l' then Is false else f
  | Both f g => both (given l l' f) (given l l' g)
  | Either f g => either (given l l' f) (given l l' g)
  | Is _ => f end.

(* A literal of a shortest clause, and that clause's length. *)
Fixpoint urgent f : positive * positive := match f with
  | Lit l => (l, 1)
  | Both f g => let a := urgent f in
      if Pos.eqb (snd a) 1 then a else let b := urgent g in if Pos.leb (snd a) (snd b) then a else b
  | Either f g => let a := urgent f in (fst a, snd a + snd (urgent g))
  | Is _ => (1, 1) end%positive.

Fixpoint unsatisfiable fuel f := match f, fuel with
  | Is b, _ => negb b
  | _, O => false
  | _, S fuel => let l := fst (urgent f) in let l' := opposite l in
      if Pos.eqb l 1 then false else
      if unsatisfiable fuel (given l' l f) then unsatisfiable fuel (given l l' f) else false end.

Section Soundness.
Context (reals : list R) (atoms : list Prop) (pairs : list (expr * expr)).

Fixpoint value e := match e with
  | Var i => item 0 reals i
  | Num n 1 => IZR n
  | Num n d => IZR n / IZR (Zpos d)
  | Plus a b => value a + value b
  | Minus a b => value a - value b
  | Times a b => value a * value b end.

Definition pair := item (Num 0 1, Num 0 1) pairs.
Definition compared (r : R -> R -> Prop) i := let (a, b) := pair i in r (value a) (value b).

Fixpoint holds f := match f with
  | Atom i => item True atoms i
  | Eq i => compared eq i | Le i => compared Rle i | Lt i => compared Rlt i
  | Ge i => compared Rge i | Gt i => compared Rgt i
  | Not f => ~ holds f
  | And f g => holds f /\ holds g
  | Or f g => holds f \/ holds g
  | Implies f g => holds f -> holds g
  | Iff f g => holds f <-> holds g end.

Definition truth v := match v with
  | i~0~0 => compared Rle i | i~1~0 => compared Rge i | i~1 => item True atoms i | _ => True
  end%positive.
Definition literal l := match l with v~0 => truth v | v~1 => ~ truth v | 1 => True end%positive.

Fixpoint met f := match f with
  | Lit l => literal l | Both f g => met f /\ met g | Either f g => met f \/ met g
  | Is b => b = true end.

Definition lit (sign : bool) v := Lit (if sign then v~0 else v~1)%positive.
Definition all (sign : bool) := if sign then Both else Either.

Fixpoint normal sign f := match f with
  | Atom i => lit sign i~1
  | Eq i => all sign (lit sign i~0~0) (lit sign i~1~0)
  | Le i => lit sign i~0~0 | Gt i => lit (negb sign) i~0~0
  | Ge i => lit sign i~1~0 | Lt i => lit (negb sign) i~1~0
  | Not f => normal (negb sign) f
  | And f g => all sign (normal sign f) (normal sign g)
  | Or f g => all (negb sign) (normal sign f) (normal sign g)
  | Implies f g => all (negb sign) (normal (negb sign) f) (normal sign g)
  | Iff f g => Both (Either (normal false f) (normal sign g))
                    (Either (normal true f) (normal (negb sign) g)) end%positive.

Lemma normal_met f : (holds f -> met (normal true f)) /\ (~ holds f -> met (normal false f)).
Proof.
  induction f; simpl; unfold compared; try (destruct (pair i); split; lra); try tauto.
Qed.

Lemma given_met l l' f : literal l -> ~ literal l' -> met f -> met (given l l' f).
Proof.
  intros yes no. induction f as [k|f F g G|f F g G|]; simpl; trivial.
  - destruct (Pos.eqb k l); [reflexivity|]. destruct (Pos.eqb_spec k l'); subst; tauto.
  - destruct (given l l' f) as [| | |[]], (given l l' g) as [| | |[]]; simpl in *; intuition easy.
  - destruct (given l l' f) as [| | |[]], (given l l' g) as [| | |[]]; simpl in *; intuition easy.
Qed.

Lemma unsatisfiable_sound fuel : forall f, unsatisfiable fuel f = true -> ~ met f.
Proof.
  induction fuel as [|fuel IH]; intros f.
  - destruct f as [| | |[]]; simpl; congruence.
  - assert (split : forall l, (if Pos.eqb l 1 then false else
      if unsatisfiable fuel (given (opposite l) l f)
      then unsatisfiable fuel (given l (opposite l) f) else false) = true -> ~ met f).
    { intros l. destruct (Pos.eqb_spec l 1); [discriminate|].
      destruct (unsatisfiable fuel (given (opposite l) l f)) eqn:E; [|discriminate].
      intros E'. apply IH in E, E'.
      pose proof (given_met l (opposite l) f). pose proof (given_met (opposite l) l f).
      destruct l; simpl in *; (congruence || tauto). }
    destruct f as [| | |[]]; try apply split; simpl; congruence.
Qed.

(** * Signs of polynomials *)

Inductive sign := Zero | Weak | Strict.
Definition signed (f : expr * sign) :=
  match snd f with Zero => value (fst f) = 0 | Weak => 0 <= value (fst f)
    | Strict => 0 < value (fst f) end.
Definition nothing := (Num 0 1, Zero).

Definition of_literal l := match l with
  | i~0~0~0 => let (a, b) := pair i in (Minus b a, Weak)
  | i~0~0~1 => let (a, b) := pair i in (Minus a b, Strict)
  | i~1~0~0 => let (a, b) := pair i in (Minus a b, Weak)
  | i~1~0~1 => let (a, b) := pair i in (Minus b a, Strict)
  | _ => nothing end%positive.

Definition learn name f (known : positive -> expr * sign) k :=
  if Pos.eqb k name then f else known k.

Lemma value_number n d : value (Num n d) = Q2R (n # d).
Proof. destruct d; unfold Q2R; simpl; lra. Qed.

Fixpoint ring_form e : EnvRing.PExpr Q := match e with
  | Var i => EnvRing.PEX i
  | Num n d => EnvRing.PEc (n # d)
  | Plus a b => EnvRing.PEadd (ring_form a) (ring_form b)
  | Minus a b => EnvRing.PEsub (ring_form a) (ring_form b)
  | Times a b => EnvRing.PEmul (ring_form a) (ring_form b) end.

Definition absurd (f : expr * sign) := RingMicromega.check_inconsistent 0%Q Qeq_bool Qle_bool
  (RingMicromega.norm 0%Q 1%Q Qplus Qmult Qminus Qopp Qeq_bool (ring_form (fst f)),
   match snd f with
   Zero => RingMicromega.Equal | Weak => RingMicromega.NonStrict
     | Strict => RingMicromega.Strict end).

Lemma absurd_sound f : absurd f = true -> ~ signed f.
Proof.
  intros A S. apply (RingMicromega.check_inconsistent_sound Rsor QSORaddon _ _ A (item 0 reals)).
  rewrite <- (RingMicromega.eval_pol_norm Rsor QSORaddon).
  assert (E : forall e, value e = QReval_expr (item 0 reals) (ring_form e)).
  { induction e; try apply value_number; simpl; now rewrite ?IHe1, ?IHe2. }
  unfold signed in S. rewrite E in S. destruct (snd f); exact S.
Qed.

Fixpoint derive known t : expr * sign := match t with
  | Known name => known name
  | Square e => (Times e e, Weak)
  | Positive n d => (Num (Zpos n) d, Strict)
  | Add s t => let (a, x) := derive known s in let (b, y) := derive known t in (Plus a b,
      match x, y with Strict, _ | _, Strict => Strict | Zero, Zero => Zero | _, _ => Weak end)
  | Mul s t => let (a, x) := derive known s in let (b, y) := derive known t in (Times a b,
      match x, y with Zero, _ | _, Zero => Zero | Strict, Strict => Strict | _, _ => Weak end)
  | Multiple e t => match derive known t with (a, Zero) => (Times e a, Zero) | _ => nothing end
  | Opposed s t => let a := fst (derive known s) in
      if absurd (Plus a (fst (derive known t)), Strict) then (a, Zero) else nothing end.

Lemma derive_signed known t : (forall k, signed (known k)) -> signed (derive known t).
Proof.
  intros K. induction t as [| |s S t T|s S t T|e t T|s S t T|e]; cbn [derive]; trivial.
  - unfold signed; cbn [fst snd]. rewrite value_number. apply Rdiv_lt_0_compat; now apply IZR_lt.
  - destruct (derive known s) as [a []], (derive known t) as [b []]; unfold signed in *; simpl in *;
    lra.
  - destruct (derive known s) as [a []], (derive known t) as [b []]; unfold signed in *; simpl in *;
    nra.
  - destruct (derive known t) as [b []]; unfold signed in *; simpl in *; nra.
  - cbv zeta. destruct (absurd _) eqn:A; [apply absurd_sound in A|reflexivity].
    destruct (derive known s) as [a []], (derive known t) as [b []]; unfold signed in *; simpl in *;
      lra.
  - apply Rle_0_sqr.
Qed.

Fixpoint refutes known r := match r with
  | Absurd t => absurd (derive known t)
  | Cases name e below zero above =>
      refutes (learn name (Minus (Num 0 1) e, Strict) known) below
      && refutes (learn name (e, Zero) known) zero && refutes (learn name (e, Strict) known) above
  end.

Lemma learn_signed name f known :
  signed f -> (forall k, signed (known k)) -> forall k, signed (learn name f known k).
Proof. intros F K k. unfold learn. now destruct (Pos.eqb k name). Qed.

Lemma refutes_sound r : forall known, refutes known r = true -> ~ forall k, signed (known k).
Proof.
  induction r as [t|name e r1 I1 r2 I2 r3 I3]; simpl; intros known C K.
  - apply (absurd_sound _ C), derive_signed, K.
  - apply andb_prop in C as [[C1 C2]%andb_prop C3].
    destruct (Rtotal_order (value e) 0) as [|[|]];
      [apply (I1 _ C1)|apply (I2 _ C2)|apply (I3 _ C3)];
      apply learn_signed; trivial; unfold signed; simpl; lra.
Qed.

(** * Certificates *)

Definition assuming := fold_right (fun l => learn l (of_literal l)) (fun _ => nothing).
Definition not_all := fold_right (fun l => Either (Lit (opposite l))) (Is false).

Lemma conflict_met ls : met (not_all ls) \/ forall k, signed (assuming ls k).
Proof.
  induction ls as [|l ls [|K]]; simpl; [right; reflexivity|tauto|].
  destruct (classic (literal (opposite l))) as [|L]; [tauto|right]. apply learn_signed; trivial.
  destruct l as [[|[i|i|]|]|[|[i|i|]|]|]; try reflexivity; simpl in *; unfold compared in L;
    destruct (pair i); unfold signed; simpl; lra.
Qed.

Definition check f (conflicts : list (list positive * refutation)) :=
  forallb (fun c => refutes (assuming (fst c)) (snd c)) conflicts
  && unsatisfiable (S (length atoms + 2 * length pairs))
       (fold_right (fun c => Both (not_all (fst c))) (normal false f) conflicts).

Theorem sound f conflicts : check f conflicts = true -> holds f.
Proof.
  intros [C U]%andb_prop. apply NNPP. intros F. apply (unsatisfiable_sound _ _ U). clear U.
  induction conflicts as [|[ls r] rest IH]; simpl in *; [now apply normal_met|].
  apply andb_prop in C as [C C']. split; [|auto].
  destruct (conflict_met ls) as [|K]; [trivial|]. destruct (refutes_sound _ _ C K).
Qed.
End Soundness.

(* In a conversion, these give way first, and leave the statement as it stands. *)
Strategy expand [holds compared pair value item nth pred Pos.to_nat].

Ltac certified certificate := lazymatch type of certificate with ?checked -> _ =>
  cut checked; [exact_no_check certificate | vm_cast_no_check (eq_refl true)] end.
