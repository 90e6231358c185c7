(* What this project claims for finite sizes, and each definition that the claims use. Claims.v
   proves `all_claims`, the last definition here. Each part uses only what stands above it.
   A comment explains, and is not proved. *)
From Coq Require Import Reals ClassicalEpsilon.
Open Scope R_scope.
Local Set Warnings "-non-recursive,-inconsistent-scopes".

(** * Notation *)

Notation decide := excluded_middle_informative.
Definition choose (c : Prop) (x y : R) := if decide c then x else y.
Notation "'If' c 'then' x 'else' y" := (choose c x y) (at level 200).
Notation "⟦ c ⟧" := (choose c 1 0).
Definition abs x := If x >= 0 then x else 0 - x.

(* A natural number may stand for a real. "x = y :> R" compares two of them as reals. *)
Fixpoint real n : R := match n with 0%nat => 0 | S n => real n + 1 end.
Coercion real : nat >-> R.

(* Σ (i < n) reaches to the next + or −. *)
Fixpoint sum n (f : nat -> R) : R := match n with 0%nat => 0 | S n => sum n f + f n end.
Notation "'Σ' ( i < n ) x" := (sum n (fun i : nat => x%R))
  (at level 45, i name, n at level 49, x at level 45, right associativity).

(* A quantity X that may be infinite is X fin + X inf · ∞, with 0 · ∞ = 0. *)
Inductive Part := fin | inf.

(* A history is a finite list of letters, each with its writer. A letter is a number, which stands
   for a whole token or for a symbol. A horizon n counts letters: the opening and k slots, each
   after its prompt, are n = 2k + 1 tokens. *)
Inductive Writer := agent | world.
Inductive History := start | extend (h : History) (who : Writer) (a : nat).
