"""Exact numbers. Each module needs only those that come before it here.

rational    rationals as people write them
rows        the mean of some rows, and Bayes' rule, in integers
precision   the one way to set the precision of balls
doubles     exp and log on arrays of floats, with proven errors
enclosures  such arrays with a radius for each entry
digits      a rational under a format such as ".3f"
certified   the precision ladder: signs and digits from ever narrower enclosures
terms       the irrational terms: logarithms, roots, operations and deferred sums
coprime     the exact test of whether a sum of logarithms is 0
linear      a rational plus rational multiples of terms; sums and exact forms
order       comparisons
nonlinear   products, quotients, powers, ln, sqrt and exp
forms       a number as text
real        `Real`, which gives all that Python's operators
extremes    the least of some Reals, and a bracket around one
"""
