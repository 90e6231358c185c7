(* All that this project claims, and each definition that the claims use.

   Claims.v proves `all_claims`, the last definition here, and each of its parts under its own name.
   To believe them you need trust only Coq and this file. The reals, ln and sqrt are Coq's own.

   Each claim holds in every model, under the assumptions that it names. Each section uses only what
   stands above it. Where there are limits, the main results come first, and a line marks their end.
   C is ln(1 / w μ). A comment explains; only the text after it is proved.

   Finitely many letters can follow a history, even in the limits, though with no common bound. The
   mass that a law gives to no letter below A h is that of ⊥, which ends the run.

   A quantity X that may be infinite is a pair of reals, X and X_inf. It is infinite where
   X_inf > 0, and is the real number X where X_inf = 0. A horizon n counts tokens: the opening and
   k slots, each after its prompt, are n = 2k + 1. *)
From Coq Require Import Reals ClassicalEpsilon.
Open Scope R_scope.
Local Set Warnings "-non-recursive,-inconsistent-scopes".

(** * Notation *)

Notation decide := excluded_middle_informative.
Definition choose (c : Prop) (x y : R) : R := if decide c then x else y.
Notation "'If' c 'then' x 'else' y" := (choose c x y) (at level 200).
Definition abs (x : R) : R := If x >= 0 then x else 0 - x.

(* A natural number may stand for a real. "x = y :> R" compares two numbers as reals. *)
Fixpoint real (n : nat) : R := match n with 0%nat => 0 | S n => real n + 1 end.
Coercion real : nat >-> R.

(* Σ (i < n) adds the terms for i = 0, …, n − 1. It reaches to the next + or −. *)
Fixpoint sum (n : nat) (f : nat -> R) : R := match n with 0%nat => 0 | S n => sum n f + f n end.
Notation "'Σ' ( i < n ) x" := (sum n (fun i : nat => x%R))
  (at level 45, i name, n at level 49, x at level 45, right associativity).

(* A history is a finite list of letters, each with its writer. A letter is a number, which stands
   for a whole token or for a symbol. *)
Inductive Writer := agent | world.
Inductive History := start | extend (h : History) (who : Writer) (a : nat).
