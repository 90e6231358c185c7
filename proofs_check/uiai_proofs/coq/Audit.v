(* What is proved is what Statements.v claims. Coq then lists every axiom that the proof uses. *)
From Uiai Require Statements Claims.
Definition checked : Uiai.Statements.all_claims := Uiai.Claims.all_claims.
Print Assumptions checked.
