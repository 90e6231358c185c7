"""The report's claims, and the ways to put them to the test.

`judge` and `search` need the reference alone. `strategies` and `testing` load Hypothesis.
"""

from uiai import PREMISES, Premise
from uiai_properties.claims import CLAIMS, CONJECTURES, Claim, Judgement, judge, judge_all
from uiai_properties.claims.bounds import transfer_sides
from uiai_properties.claims.claim import Comparison
from uiai_properties.claims.judging import Statement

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
