"""A second implementation, in NumPy doubles and log space. Its figures are estimates.

The functions named after the protocol's operations pass the conformance suite. No verdict rests
on this package, and the exact code never imports it.
"""

from uiai.fast.arrays import divergence, log_weigh, weigh
from uiai.fast.operations import action, posterior, segment
from uiai.fast.simulation import Estimate, Simulation, simulate

__all__ = [
    "Estimate",
    "Simulation",
    "action",
    "divergence",
    "log_weigh",
    "posterior",
    "segment",
    "simulate",
    "weigh",
]
