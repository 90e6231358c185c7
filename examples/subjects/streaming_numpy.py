"""`log_weigh` for tokens that arrive in pieces, in NumPy. Run this file to test it."""

import numpy as np


class Stream:
    def start(self, log_prior, rows):
        return np.tile(log_prior.astype(np.float64), (rows, 1))

    def update(self, state, log_likelihoods, gate, attention):
        counted = (attention & ~gate)[:, None]
        return state + np.where(counted, log_likelihoods, 0).sum(axis=2, dtype=np.float64)

    def read(self, state):
        gaps = state - state.max(axis=1, keepdims=True)
        return gaps - np.log(np.exp(gaps).sum(axis=1, keepdims=True))


if __name__ == "__main__":
    from uiai_properties.conformance import Batched, conform

    print(conform(Batched(Stream(), dtype="float64")))
