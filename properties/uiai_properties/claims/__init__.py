"""Each claim, declared once, and its exact verdict on an instance."""

from uiai_properties.claims.catalogue import CLAIMS, CONJECTURES
from uiai_properties.claims.claim import Claim
from uiai_properties.claims.judging import Judgement, judge, judge_all

__all__ = ["CLAIMS", "CONJECTURES", "Claim", "Judgement", "judge", "judge_all"]
