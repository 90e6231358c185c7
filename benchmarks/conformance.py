"""Times of `assert_matches` and `conform` on tensors, in CPU seconds. It needs PyTorch and JAX.

With the argument `seeds`, it counts verdicts on sound subjects over 100 seeds instead. A type of
float, such as `bfloat16`, and a number of seeds may follow.
"""

import runpy
import sys
from collections import Counter
from contextlib import suppress
from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from time import process_time
from types import SimpleNamespace

import jax
import jax.numpy as jnp
import torch

from uiai_properties.conformance import Batched, assert_matches, conform
from uiai_properties.conformance.checks import all_checks
from uiai_properties.conformance.domain import Intake

SUBJECTS = Path(__file__).parent.parent / "examples" / "subjects"
NUMPY, TORCH = (
    runpy.run_path(SUBJECTS / f"batched_{name}.py")["Sound"]() for name in ("numpy", "torch")
)


class Compiled:
    @staticmethod
    @jax.jit
    def log_weigh(log_prior, logs, gate, attention):
        terms = jnp.where((attention & ~gate)[:, None], logs.astype("float32"), 0)
        return jax.nn.log_softmax(log_prior + terms.sum(-1))

    @staticmethod
    @jax.jit
    def logit_kl(target, policy):
        p, q = (jax.nn.log_softmax(x.astype("float32")) for x in (target, policy))
        return jnp.where(p == -jnp.inf, 0, jnp.exp(p) * (p - q)).sum(-1).clip(0)

    @staticmethod
    @jax.jit
    def score(logits, ids):
        logs = jax.nn.log_softmax(logits[:, :-1].astype("float32"))
        return jnp.take_along_axis(logs, ids[:, 1:, None], -1)[..., 0]


def timed(name, job):
    start = process_time()
    job()
    print(f"{name}: {process_time() - start:.2f} s")


def failing(*given, **fields):
    with suppress(AssertionError):
        assert_matches(*given, **fields)
        sys.exit("a wrong result passed")


def times():
    torch.manual_seed(0)
    batches = {
        "log_weigh": {
            "log_prior": torch.full([4], 0.25).log(),
            "log_likelihoods": torch.rand(8, 4, 8192).log(),
            "gate": torch.rand(8, 8192) < 0.5,
            "attention": torch.rand(8, 8192) < 0.9,
        },
        "logit_kl": {
            "target_logits": torch.randn(8, 50257),
            "policy_logits": torch.randn(8, 50257),
        },
        "score": {"logits": torch.randn(2, 64, 50257), "ids": torch.randint(50257, [2, 64])},
    }
    for op, fields in batches.items():
        got, shape = getattr(TORCH, op)(**fields), max((x.shape for x in fields.values()), key=len)
        name = f"assert_matches, {op} on {list(shape)}"
        timed(f"{name}, right", partial(assert_matches, op, got, **fields))
        timed(f"{name}, wrong", partial(failing, op, got * 1.5, **fields))

    def padding_counted(log_prior, logs, gate, attention):
        return TORCH.log_weigh(log_prior, logs, gate, attention | True)

    def cut(log_prior, logs, gate, attention):
        return TORCH.log_weigh(log_prior, logs[..., :8192], gate[:, :8192], attention[:, :8192])

    for name, target in {
        "sound": TORCH,
        "counts padding": SimpleNamespace(log_weigh=padding_counted),
        "stops at 8,192 positions": SimpleNamespace(log_weigh=cut),
    }.items():
        timed(
            f"conform, PyTorch, {name}",
            partial(conform, Batched(target, "float32", torch.as_tensor)),
        )
    timed("conform, jax.jit, sound", partial(conform, Batched(Compiled(), "float32", jnp.asarray)))


def seeds(dtype="float32", count=100):
    subjects = {
        "NumPy": Batched(NUMPY, dtype),
        "PyTorch": Batched(TORCH, dtype, torch.as_tensor),
    }
    if dtype != "float64":  # which JAX does not have by default
        subjects["jax.jit"] = Batched(Compiled(), dtype, jnp.asarray)
    verdicts = {name: Counter() for name in subjects}
    for seed in range(int(count)):
        checks = all_checks(seed, Intake(dtype=dtype))
        checks = [replace(check, question=cache(check.question)) for check in checks]
        for name, subject in subjects.items():
            report = conform(subject, checks=checks)
            verdicts[name][report.verdict] += 1
            if not report:
                print(f"{name}, seed {seed}:\n{report}", flush=True)
    for name, counts in verdicts.items():
        print(f"{name}, {dtype}: {dict(counts)}")


if __name__ == "__main__":
    torch.set_num_threads(1)
    if sys.argv[1:2] == ["seeds"]:
        seeds(*sys.argv[2:])
    else:
        times()
