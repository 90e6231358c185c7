"""Times of `assert_matches` and `conform` on tensors, in CPU seconds.

With the argument `seeds`, it counts verdicts on sound and wrong subjects over 100 seeds instead.
It needs PyTorch.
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

import numpy as np
import torch

import uiai
from uiai_properties.conformance import Batched, assert_matches, conform
from uiai_properties.conformance.checks import all_checks
from uiai_properties.conformance.examiner import Examiner

SUBJECTS = Path(__file__).parent.parent / "examples" / "subjects"
NUMPY, TORCH = (
    runpy.run_path(SUBJECTS / f"batched_{name}.py")["Sound"]() for name in ("numpy", "torch")
)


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


def weighing(dtype, dropped=lambda positions: positions < 0):
    """On plain chances, with the least accurate sound sum: from left to right."""

    def weigh(prior, likelihoods, gate):
        counted = np.equal(gate, 0) & ~dropped(np.arange(len(gate)))
        with np.errstate(divide="ignore"):
            terms = np.column_stack([prior, np.array(likelihoods)[:, counted]])
            logs = np.log(terms.astype(dtype)).cumsum(axis=1)[:, -1]
        if logs.max() == -np.inf:
            raise uiai.ImpossibleEvidence
        weights = np.exp(logs - logs.max())
        return weights / weights.sum()

    return SimpleNamespace(weigh=weigh)


def seeds():
    sound = {
        f"{name} {dtype}": (Batched(target, dtype, convert), None)
        for name, target, convert in (
            ("NumPy", NUMPY, np.asarray),
            ("PyTorch", TORCH, torch.as_tensor),
        )
        for dtype in ("float64", "float32", "bfloat16")
    } | {f"weigh {dtype}": (weighing(dtype), dtype) for dtype in ("float64", "float32")}
    wrong = {
        "stops at 2,048": weighing("float32", lambda k: k >= 2048),
        "drops every 512th": weighing("float32", lambda k: k % 512 == 511),
    }
    verdicts = {name: Counter() for name in sound | wrong}
    for seed in range(100):
        checks = [replace(c, question=cache(c.question)) for c in all_checks(seed) if c.is_family]
        for name, (subject, tolerance) in sound.items():
            report = conform(subject, tolerance=tolerance, checks=checks)
            verdicts[name][report.verdict] += 1
            if not report:
                print(f"{name}, seed {seed}:\n{report}", flush=True)
        sparse = next(check for check in checks if check.id == "weigh/any-sparse")
        for name, subject in wrong.items():  # a verdict is enough, so nothing is shrunk
            worst = Examiner(subject, "float32").examine(sparse).worst
            verdicts[name]["fails" if worst and worst.kinds else "does not fail"] += 1
    for name, counts in verdicts.items():
        print(f"{name}: {dict(counts)}")


if __name__ == "__main__":
    torch.set_num_threads(1)
    seeds() if sys.argv[1:] == ["seeds"] else times()
