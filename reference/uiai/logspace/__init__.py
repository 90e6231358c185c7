"""The operations of language models: rigorous bounds on arrays, and `exact` values on one row."""

from uiai.logspace import exact
from uiai.logspace.bounds import Bounds, log_weigh, logit_kl, score

__all__ = ["Bounds", "exact", "log_weigh", "logit_kl", "score"]
