"""Exact numbers: rationals as people write them, and sums of logarithms."""
