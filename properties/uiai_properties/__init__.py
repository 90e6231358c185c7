"""The report's claims, and the ways to put them to the test.

`judge` needs the reference alone. `strategies`, `search` and `conformance` load Hypothesis.
"""

from uiai_properties.claims import CLAIMS, CONJECTURES, Judgement, judge, judge_all
from uiai_properties.claims.bounds import transfer_sides
from uiai_properties.claims.claim import Comparison

__all__ = [
    "CLAIMS",
    "CONJECTURES",
    "Comparison",
    "Judgement",
    "judge",
    "judge_all",
    "transfer_sides",
]
