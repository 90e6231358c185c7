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

Definition is_mean_point (f f' : R -> R) x z :=
  (z >= 1 /\ z <= x \/ z >= x /\ z <= 1) /\ f x - f 1 = f' z * (x - 1).
Definition mean_point f f' x := epsilon (inhabits 0) (is_mean_point f f' x).

Lemma mean_value f f' x : x > 0 -> (forall z, z > 0 -> derivable_pt_lim f z (f' z)) ->
  is_mean_point f f' x (mean_point f f' x).
Proof.
  intros positive D. apply (epsilon_spec _ (is_mean_point f f' x)). unfold is_mean_point.
  destruct (Rtotal_order x 1) as [below|[->|above]].
  - destruct (MVT_cor2 f f' x 1 below) as [z ?]; [intros; apply D; lra|]. exists z. lra.
  - exists 1. lra.
  - destruct (MVT_cor2 f f' 1 x above) as [z ?]; [intros; apply D; lra|]. exists z. lra.
Qed.

Section Derivatives.
Context (u v : R -> R) (z du dv : R) (U : derivable_pt_lim u z du) (V : derivable_pt_lim v z dv).

Lemma of_quotient : v z <> 0 ->
  derivable_pt_lim (fun x => u x / v x) z ((du * v z - u z * dv) / (v z * v z)).
Proof. intros. rewrite (Rmult_comm (u z)). now apply derivable_pt_lim_div. Qed.

Lemma of_ln : u z > 0 -> derivable_pt_lim (fun x => ln (u x)) z (du / u z).
Proof.
  intros. unfold Rdiv. rewrite Rmult_comm.
  apply (derivable_pt_lim_comp u ln); [exact U|now apply derivable_pt_lim_ln].
Qed.
End Derivatives.

Ltac differentiate := cbv beta; lazymatch goal with
  | |- derivable_pt_lim (fun _ => ?c) _ _ => apply (derivable_pt_lim_const c)
  | |- derivable_pt_lim (fun x => x) _ _ => apply derivable_pt_lim_id
  | |- derivable_pt_lim (fun x => @?u x + @?v x) _ _ =>
    apply (derivable_pt_lim_plus u v); differentiate
  | |- derivable_pt_lim (fun x => @?u x - @?v x) _ _ =>
    apply (derivable_pt_lim_minus u v); differentiate
  | |- derivable_pt_lim (fun x => @?u x * @?v x) _ _ =>
    apply (derivable_pt_lim_mult u v); differentiate
  | |- derivable_pt_lim (fun x => @?u x / @?v x) _ _ => apply (of_quotient u v); differentiate
  | |- derivable_pt_lim (fun x => ln (@?u x)) _ _ => apply (of_ln u); differentiate
  | |- derivable_pt_lim ln _ _ => apply (of_ln (fun x => x)); differentiate
  | |- _ => tauto end.
