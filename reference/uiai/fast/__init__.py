"""A second implementation, in NumPy doubles and log space. Its figures are estimates.

The functions named after the protocol's operations pass the conformance suite. No verdict rests
on this package, and the exact code never imports it.
"""

from uiai.fast.operations import action, posterior, segment
from uiai.fast.simulation import Estimate, Simulation, WrittenToken, simulate
from uiai.fast.tensors import divergence, log_weigh, logit_kl, score, weigh

__all__ = [
    "Estimate",
    "Simulation",
    "WrittenToken",
    "action",
    "divergence",
    "log_weigh",
    "logit_kl",
    "posterior",
    "score",
    "segment",
    "simulate",
    "weigh",
]
