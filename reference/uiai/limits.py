"""How large an input may be. Each is read when it is used, so a program may raise it."""

FILE_BYTES = 32 * 2**20
DIGITS = 10_000
"""Of a number as it is written, of its exponent's value, and of a printed result."""
SLOTS = 100_000
TOKEN_LENGTH = 1_000
TOKENS = 100_000
"""In one slot. The evaluator counts tokens that no hypothesis tells apart as one."""
BELIEFS = 3_000_000
BELIEF_BYTES = 3 * 2**30
"""The memory of one evaluation."""
MOVES = 300_000_000
"""In one pass, those made and those foreseen. A move takes one belief along one token in 128-bit
balls, or sixteen in doubles. Other work counts by its time."""
EXACT_BITS = 2**33
"""For an exact total: the present length of a chance, times the beliefs still to visit."""
LOGARITHMS = 20_000
"""In a sum that must be reduced, because no enclosure tells it from 0."""
DATASET_BYTES = 2 * 2**30
"""The arrays of one dataset, if every token has its full length."""
RUNS = 100_000
"""Whole runs, where a statement needs them one by one."""
