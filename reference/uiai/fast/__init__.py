"""A second implementation, in NumPy doubles and log space. Its figures are estimates.

The functions named after the protocol's operations pass the conformance suite. No verdict rests
on this package, and the exact code never imports it.
"""

from uiai.fast.datasets import Dataset, dataset
from uiai.fast.estimates import Estimate
from uiai.fast.operations import action, posterior, segment
from uiai.fast.predictors import PredictorScore, score_predictor
from uiai.fast.simulation import Simulation, WrittenToken, simulate
from uiai.fast.tensors import divergence, log_weigh, logit_kl, score, weigh

__all__ = [
    "Dataset",
    "Estimate",
    "PredictorScore",
    "Simulation",
    "WrittenToken",
    "action",
    "dataset",
    "divergence",
    "log_weigh",
    "logit_kl",
    "posterior",
    "score",
    "score_predictor",
    "segment",
    "simulate",
    "weigh",
]
