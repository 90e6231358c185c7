"""Expectations over the standard setup. Histories that lead to equal beliefs are followed as one.

A belief is a context, which is the state of each generator and of the coin, and a posterior. To
follow one from its birth to its cost, read the modules in this order. Each uses only earlier ones.

1. `states` asks each generator what it does in each state.
2. `tokens` lists the tokens that can follow a context, and a `Sheet` holds their chances.
3. `contexts` finds every context, and the one to which each token leads.
4. `beliefs` applies Bayes' rule, and numbers the beliefs that result.
5. `laws` gives T, P and ρ at a belief.
6. `routes` puts these together into its moves, and `flow` sends chance along them. For a few
   beliefs, `walk` does both in a plain loop.
7. `costs` scores T against P, and `sums` adds up chance times cost.

The first four steps use tuples of integers. The rest use arrays, with beliefs along the last axis.
"""
