"""Expectations over the standard setup, with equal beliefs merged.

A belief passes through the modules in this order. `tokens` lists what can be written in its
context, `laws` gives T and P there, and `situations` says who writes. `beliefs` numbers it,
`routes` finds where it leads, `flow` sends chance along, `costs` scores it, and `sums` adds up.
"""
