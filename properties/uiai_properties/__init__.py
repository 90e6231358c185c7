"""The report's claims, and the ways to put them to the test.

`judge` needs the reference alone. `strategies`, `search` and `conformance` load Hypothesis.
"""

from uiai_properties.claims import CLAIMS, CONJECTURES, Claim, Judgement, judge, judge_all
from uiai_properties.claims.bounds import transfer_sides
from uiai_properties.claims.claim import Comparison
from uiai_properties.claims.judging import Statement
from uiai_properties.premises import PREMISES, Premise

__all__ = [
    "CLAIMS",
    "CONJECTURES",
    "PREMISES",
    "Claim",
    "Comparison",
    "Judgement",
    "Premise",
    "Statement",
    "judge",
    "judge_all",
    "transfer_sides",
]
