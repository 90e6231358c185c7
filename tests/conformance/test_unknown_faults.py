"""Faults that the suite has no model of. Each must be caught once, and get no false name."""

import runpy
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from scipy.special import log_softmax, rel_entr, softmax

from uiai import fast
from uiai_properties.conformance import Batched, conform

SOUND = runpy.run_path(Path(__file__).parents[2] / "examples/subjects/batched_numpy.py")["Sound"]()
UNKNOWN = {}

pytestmark = [pytest.mark.slow, pytest.mark.filterwarnings("ignore::RuntimeWarning")]


def fault(op, *true_names):
    """`true_names` are those of known faults whose words hold for this one too."""

    def declare(function):
        target = SimpleNamespace(**{op: function})
        is_batched = hasattr(SOUND, op)
        UNKNOWN[function.__name__] = (
            Batched(target, "float32") if is_batched else target,
            true_names,
        )

    return declare


@fault("log_weigh")
def prior_counted_twice(prior, logs, gate, attention):
    return SOUND.log_weigh(2 * prior, logs, gate, attention)


@fault("log_weigh")
def old_evidence_decays(prior, logs, gate, attention):
    decay = np.float32(0.9995) ** np.arange(gate.shape[1], dtype=np.float32)[::-1]
    return SOUND.log_weigh(prior, logs * decay, gate, attention)


@fault("log_weigh")
def last_real_token_dropped(prior, logs, gate, attention):
    is_last = attention & (attention[:, ::-1].cumsum(axis=1)[:, ::-1] == 1)
    return SOUND.log_weigh(prior, logs, gate, attention & ~is_last)


@fault("log_weigh")
def own_tokens_only_damped(prior, logs, gate, attention):
    damped = np.where(gate[:, None], logs.clip(-50) * np.float32(0.01), logs)
    return SOUND.log_weigh(prior, damped, gate & False, attention)


@fault("log_weigh")
def only_the_first_world_turn_counts(prior, logs, gate, attention):
    world = attention & ~gate
    turns = (world & ~np.pad(world, [(0, 0), (1, 0)])[:, :-1]).cumsum(axis=1)
    return SOUND.log_weigh(prior, logs, gate | (turns > 1), attention)


@fault("log_weigh", "positions-skipped", "history-cut")
def ragged_last_chunk_dropped(prior, logs, gate, attention):
    length = gate.shape[1]
    kept = np.arange(length) < (length // 1024 * 1024 or length)
    return SOUND.log_weigh(prior, logs, gate, attention & kept)


@fault("log_weigh")
def chunks_overlap_by_one(prior, logs, gate, attention):
    index = np.arange(gate.shape[1])
    twice = np.where((index % 2048 == 0) & (index > 0), 2, 1).astype(np.float32)
    return SOUND.log_weigh(prior, logs * twice, gate, attention)


@fault("log_weigh")
def normalised_by_the_maximum(prior, logs, gate, attention):
    weights = SOUND.log_weigh(prior, logs, gate, attention)
    return weights - weights.max(axis=1, keepdims=True)


@fault("log_weigh")
def rows_sorted_by_length_and_not_put_back(prior, logs, gate, attention):
    order = np.argsort(-attention.sum(axis=1), kind="stable")
    return SOUND.log_weigh(prior, logs, gate, attention)[order]


@fault("log_weigh", "chances-floored")
def infinities_become_zero(prior, logs, gate, attention):
    return SOUND.log_weigh(prior, np.nan_to_num(logs, neginf=0), gate, attention)


@fault("logit_kl")
def cross_entropy_for_kl(target, policy):
    return -np.where(target > -np.inf, softmax(target, 1) * log_softmax(policy, 1), 0).sum(axis=1)


@fault("logit_kl", "top-k")
def vocabulary_cut_to_a_multiple_of_64(target, policy):
    kept = target.shape[1] // 64 * 64 or None
    return SOUND.logit_kl(target[:, :kept], policy[:, :kept])


@fault("logit_kl", "chances-floored", "infinity-lost")
def log_ratio_clipped_at_20(target, policy):
    ratios = (log_softmax(target, 1) - log_softmax(policy, 1)).clip(-20, 20)
    return np.where(target > -np.inf, softmax(target, 1) * ratios, 0).sum(axis=1)


@fault("logit_kl")
def logits_cast_to_half_precision(target, policy):
    return SOUND.logit_kl(target.astype(np.float16), policy.astype(np.float16))


@fault("score")
def labels_smoothed(logits, ids):
    logs = log_softmax(logits[:, :-1], axis=2)
    return SOUND.score(logits, ids) * np.float32(0.99) + logs.clip(-100).mean(axis=2) / 100


@fault("score")
def ids_stored_in_16_bits(logits, ids):
    return SOUND.score(logits, ids.astype(np.uint16).astype(np.int64))


@fault("score")
def logits_soft_capped(logits, ids):
    return SOUND.score(np.where(logits > -np.inf, 50 * np.tanh(logits / 50), logits), ids)


@fault("weigh")
def repeated_chances_counted_once(prior, likelihoods, gate):
    rows = np.array(likelihoods)
    repeats = np.zeros(len(gate), bool)
    repeats[1:] = (rows[:, 1:] == rows[:, :-1]).all(axis=0)
    return fast.weigh(prior, likelihoods, np.array(gate, bool) | repeats)


@fault("divergence")
def tv_as_the_largest_single_gap(p, q):
    p, q = (np.append(law, max(0, 1 - sum(law))) for law in (p, q))
    return {"kl": max(0, rel_entr(p, q).sum()), "tv": np.abs(p - q).max()}


@fault("action", "stop-factors")
def stop_and_continue_swapped(alphabet, hypotheses, history, rule):
    swapped = rule | {"stop": 1 - rule["stop"]} if 0 < rule.get("stop", 0) < 1 else rule
    return fast.action(alphabet, hypotheses, history, swapped)


@pytest.mark.parametrize("name", UNKNOWN)
def test_it_is_caught_once_and_not_misnamed(name):
    subject, true_names = UNKNOWN[name]
    [failure] = conform(subject).failures
    assert failure.fault in (None, *true_names)
