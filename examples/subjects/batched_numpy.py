"""The three operations on tensors, in NumPy. Run this file to test them."""

import numpy as np


def _wide(array):
    """Half precision is for storage: sums are taken in float32 or better."""
    return array.astype(np.promote_types(array.dtype, np.float32))


def _log_softmax(logits):
    gaps = logits - logits.max(axis=-1, keepdims=True)
    return gaps - np.log(np.exp(gaps).sum(axis=-1, keepdims=True))


class Sound:
    def log_weigh(self, log_prior, log_likelihoods, gate, attention):
        # Selecting, since -inf times a mask of 0 would be NaN.
        evidence = np.where((attention & ~gate)[:, None], _wide(log_likelihoods), 0)
        return _log_softmax(log_prior + evidence.sum(axis=-1))

    def logit_kl(self, target_logits, policy_logits):
        target, policy = _log_softmax(_wide(target_logits)), _log_softmax(_wide(policy_logits))
        with np.errstate(invalid="ignore"):
            terms = np.where(target == -np.inf, 0, np.exp(target) * (target - policy))
        return terms.sum(axis=-1).clip(min=0)

    def score(self, logits, ids):
        logs = _log_softmax(_wide(logits[:, :-1]))
        return np.take_along_axis(logs, ids[:, 1:, None], axis=-1)[..., 0]


if __name__ == "__main__":
    from uiai_properties.conformance import Batched, conform

    print(conform(Batched(Sound(), dtype="float32")))
