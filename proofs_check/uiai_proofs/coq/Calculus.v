(* The mean value theorem from the point 1, and a tactic that differentiates. *)
From Coq Require Import Reals Lra ClassicalEpsilon.
Local Open Scope R_scope.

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
