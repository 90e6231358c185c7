"""Expectations over the standard setup. Histories that lead to equal beliefs are followed as one.

A belief is a context, which is the state of each generator and of the coin, and a posterior. To
follow one from its birth to its cost, read the modules in this order. Each uses only earlier ones.

1. `states` asks each generator what it does in each state.
2. `tokens` lists the tokens that can follow a context, with each generator's chance of them.
3. `contexts` finds every context, and the one to which each token leads.
4. `beliefs` applies Bayes' rule, and numbers the beliefs that result.
5. `laws` gives T and P at a belief, and `coins` the chance that the agent writes there.
6. `routes` puts these together into the moves of a belief, and `flow` sends chance along them.
7. `costs` scores T against P, and `sums` adds up chance times cost.

Every step works on arrays of many contexts or beliefs at once, which run along the last axis.
"""
