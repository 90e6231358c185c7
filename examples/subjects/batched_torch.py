"""The three operations on tensors, in PyTorch. Run this file to test them."""

import torch


def _wide(tensor):
    """Half precision is for storage: sums are taken in float32 or better."""
    return tensor.to(torch.promote_types(tensor.dtype, torch.float32))


class Sound:
    def log_weigh(self, log_prior, log_likelihoods, gate, attention):
        evidence = _wide(log_likelihoods).masked_fill((gate | ~attention)[:, None], 0)
        return (log_prior + evidence.sum(-1)).log_softmax(-1)

    def logit_kl(self, target_logits, policy_logits):
        target, policy = (_wide(x).log_softmax(-1) for x in (target_logits, policy_logits))
        terms = (target.exp() * (target - policy)).masked_fill(target.isneginf(), 0)
        return terms.sum(-1).clamp(min=0)

    def score(self, logits, ids):
        return _wide(logits[:, :-1]).log_softmax(-1).gather(-1, ids[:, 1:, None])[..., 0]


if __name__ == "__main__":
    from uiai_properties.conformance import Batched, conform

    print(conform(Batched(Sound(), dtype="bfloat16", convert=torch.as_tensor)))
