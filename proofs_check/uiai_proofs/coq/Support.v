(* Why the kernel's rules, and the facts that it assumes of the reals, hold in Coq. *)
From Coq Require Import Reals Lra ClassicalEpsilon.
From Uiai Require Import Statements.

Lemma if_cases (c : Prop) x y : (c -> choose c x y = x) /\ (~ c -> choose c x y = y).
Proof. unfold choose. destruct (decide c); tauto. Qed.

Lemma same_writer u v : u = v <-> (u = agent -> v = agent) /\ (v = agent -> u = agent).
Proof. destruct u, v; intuition easy. Qed.

Lemma world_is_not_agent : ~ world = agent.
Proof. easy. Qed.

Lemma is_true : True <-> agent = agent.
Proof. easy. Qed.

Lemma is_false : False <-> world = agent.
Proof. easy. Qed.

(** * Natural numbers as reals *)

Lemma real_INR n : real n = INR n.
Proof. induction n as [|n IH]; [easy|]. now rewrite S_INR, <- IH. Qed.

Lemma real_nonnegative n : real n >= 0.
Proof. rewrite real_INR. apply Rle_ge, pos_INR. Qed.

Lemma real_injective m n : real m = real n -> m = n.
Proof. rewrite 2 real_INR. apply INR_eq. Qed.

Lemma real_number n : real n = IZR (Z.of_nat n).
Proof. rewrite real_INR. apply INR_IZR_INZ. Qed.

Lemma real_add {m n x y} : real m = x -> real n = y -> real (n + m) = x + y.
Proof. intros <- <-. rewrite 3 real_INR, plus_INR. ring. Qed.

Lemma real_mul {m n x y} : real m = x -> real n = y -> real (m * n) = x * y.
Proof. intros <- <-. rewrite 3 real_INR. apply mult_INR. Qed.

Lemma real_if c {m n x y} :
  real m = x -> real n = y -> real (if decide c then m else n) = choose c x y.
Proof. unfold choose. now destruct (decide c). Qed.

Ltac equals := let E := fresh in
  intros *; intros E; try apply real_injective in E; destruct E; reflexivity.

(** * Division, ln and sqrt *)

Lemma division x y : ~ y = 0 -> x / y * y = x.
Proof. intros. now field. Qed.

Lemma root x : x >= 0 -> sqrt x >= 0 /\ sqrt x * sqrt x = x.
Proof. split; [apply Rle_ge, sqrt_pos|apply sqrt_sqrt; lra]. Qed.

Ltac of_the_reals := intros *; first [apply division | apply ln_1 | apply root].
