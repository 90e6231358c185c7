"""`divergence` on scipy.stats.entropy, which rescales its arguments: conformance catches that.

uiai conform -- python scipy_entropy.py
"""

import numpy as np
from scipy.stats import entropy
from serve import serve


def divergence(p, q):
    gaps = np.subtract(p, q)
    return {"kl": entropy(p, q), "tv": (np.abs(gaps).sum() + abs(gaps.sum())) / 2}


if __name__ == "__main__":
    serve(divergence)
