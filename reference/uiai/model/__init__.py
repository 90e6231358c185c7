"""The report's definitions, one short function each, in exact arithmetic.

Read the modules in this order. Each line gives a definition, and then its name here.

Setup and the universal prior
  semimeasure   a generator ν(σ | x): `Generator`, `row`; the prefix mass ν(x): `prefix_mass`
  divergence    completion with ⊥: `complete`; KL and total variation: `kl`, `tv`
Interaction systems
  history       token boundaries: `segment`; the tokens â and o: `agent`, `world`
  mixture       M(x): `mass`; M(âo): `interventional_mass`; w(p | h): `posterior`
  tokens        a token's law ν(a): `token_law`
  agents        the action rule M(a | h): `mix_tokens`, `action_law`; `sample_action`
  interaction   (Σ, Γ, π, μ): `System`; the gate Γ: `passes`; who draws what: `next_symbol`;
                the action ȧ: `counterfactual_action`, `third_party_action`
From third-party evidence to behavioral convergence
  coins         ρ_i: `Coin.rho`
  standard      the standard setup: `Instance`; C: `evidence_budget`; ρ/(1−ρ): `odds`
  schedule      the action schedule k_1 < k_2 < …: `Stage`
  runs          h_i, T_i and P_i: `Moment`; Δ_i: `TargetAndPolicy.kl`; E Σ: `expectation`
  quantities    the expected sums that the theorems bound, such as E Σ Δ_i: `QUANTITIES`

A function of `inputs`, or one named `as_…`, only checks and spells what it is given. Those named
`ask` and `watched_…` call a user's function, and check its answer. (+) marks what is ours.
"""
