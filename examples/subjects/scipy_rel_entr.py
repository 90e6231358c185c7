"""`divergence` on scipy.special.rel_entr, with the missing mass as an outcome of its own.

uiai conform -- python scipy_rel_entr.py
"""

import numpy as np
from scipy.special import rel_entr
from serve import serve


def divergence(p, q):
    p, q = (np.append(law, max(0.0, 1 - sum(law))) for law in (p, q))
    return {"kl": max(0.0, rel_entr(p, q).sum()), "tv": np.abs(p - q).sum() / 2}


if __name__ == "__main__":
    serve(divergence)
