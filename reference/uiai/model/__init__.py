"""The report's definitions, one short function each, in exact arithmetic.

Read the modules in this order. On the right is the part of the report that each goes with.

semimeasure   generators ν(σ | x), prefix masses ν(x)        Setup and the universal prior
divergence    completion with ⊥, KL and TV                   the same
history       tokens, and histories cut by the gate          Interaction systems
mixture       M(x), M(âo), the intervention posterior        the same; the universal prior
tokens        where a token ends, and its law ν(a)           Interaction systems
agents        the action rule M(a | h), and other agents     the same; Observations on the model
interaction   (Σ, Γ, π, μ); the two kinds of action ȧ        Counterfactual and third-party action
coins         the chance ρ_i that the agent gets a slot      Assumption: Standard setup
standard      an instance of that setup; C and the odds      the same
schedule      the opening, then prompts and slots            Definition: Action schedule
runs          T_i, P_i and every run with its chance         Induced interventions and world targets
quantities    the expected sums that the theorems bound      Deviation measures; the lemmas

A function of `inputs`, or one named `as_…`, only checks and spells what it is given. Those named
`ask` and `watched_…` call a user's function, and check its answer. (+) marks what is ours.
"""
