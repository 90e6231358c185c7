import json
import runpy
import warnings
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from scipy.special import log_softmax

import uiai
from uiai.oracle import answer, answer_line, costs
from uiai_properties.conformance import Batched, Inconclusive, assert_matches, conform

SUBJECTS = Path(__file__).parents[2] / "examples" / "subjects"
Sound = runpy.run_path(SUBJECTS / "batched_numpy.py")["Sound"]
DTYPES = ["float64", "float32", "float16", "bfloat16"]

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")


def fields(dtype=np.float32, length=50):
    rng = np.random.default_rng(0)
    numbers = {"log_prior": np.log([0.25, 0.5]), "log_likelihoods": -rng.random((3, 2, length))}
    masks = {"gate": rng.random((3, length)) < 0.5, "attention": rng.random((3, length)) < 0.9}
    return {key: value.astype(dtype) for key, value in numbers.items()} | masks


@pytest.mark.parametrize(
    "dtype", ["bfloat16", *(pytest.param(d, marks=pytest.mark.slow) for d in DTYPES[:3])]
)
def test_a_sound_subject_passes(dtype):
    report = conform(Batched(Sound(), dtype))
    assert report and all(report.ran[op] > 90 for op in ("log_weigh", "logit_kl", "score"))


def weighing(total):
    class Subject:
        def log_weigh(self, log_prior, logs, gate, attention):
            return log_softmax(log_prior + total(logs, gate[:, None], attention[:, None]), axis=1)

    return Subject()


def masked(logs, counted):
    return np.where(counted, logs, 0).sum(axis=2)


def test_a_sum_from_left_to_right_passes_and_one_in_half_precision_is_inconclusive():
    in_order = weighing(lambda logs, g, a: np.where(a & ~g, logs, 0).cumsum(axis=2)[..., -1])
    assert conform(Batched(in_order, "float32"))
    report = conform(Batched(in_order, "float16"), only=["log_weigh/any-4x3x33001"])
    assert (report.verdict, report.failures, bool(report)) == ("inconclusive", [], False)


class TopK(Sound):
    def logit_kl(self, target, policy):
        top = np.argsort(-target, axis=1)[:, :50]
        return super().logit_kl(*(np.take_along_axis(x, top, axis=1) for x in (target, policy)))


class Unshifted(Sound):
    def score(self, logits, ids):
        return super().score(logits, np.roll(ids, 1, axis=1))


class Warm(Sound):
    def score(self, logits, ids):
        return super().score(logits / np.float32(1.37), ids)


class AlongBatch:
    def log_weigh(self, log_prior, logs, gate, attention):
        return log_softmax(log_prior + masked(logs, (attention & ~gate)[:, None]), axis=0)


def leaking(logs, gate, attention):
    totals = masked(logs, attention & ~gate)
    return totals + np.pad(totals, [(1, 0), (0, 0)])[:-1]


def beside(gate, shift):
    return np.roll(np.pad(gate, [(0, 0), (0, 0), (1, 1)]), shift, axis=2)[..., 1:-1]


WRITTEN = {
    "padding-counted": ("log_weigh", weighing(lambda x, g, a: masked(x, ~g))),
    "rows-mixed": ("log_weigh", weighing(leaking)),
    "batch-softmax": ("log_weigh", AlongBatch()),
    "turn-end-counted": (
        "log_weigh",
        weighing(lambda x, g, a: masked(x, a & ~(g & beside(g, -1)))),
    ),
    "after-turn-dropped": (
        "log_weigh",
        weighing(lambda x, g, a: masked(x, a & ~g & ~beside(g, 1))),
    ),
    "mean-for-sum": ("log_weigh", weighing(lambda x, g, a: np.where(a & ~g, x, 0).mean(axis=2))),
    "dies-on-own-zero": ("log_weigh", weighing(lambda x, g, a: (x * (a & ~g)).sum(axis=2))),
    "temperature": ("score", Warm()),
    "top-k": ("logit_kl", TopK()),
    "shift-missing": ("score", Unshifted()),
}


@pytest.mark.parametrize("fault", WRITTEN)
def test_a_fault_as_people_write_it_is_named_once_with_code_to_paste(fault):
    op, target = WRITTEN[fault]
    subject = Batched(target, "float32")
    [failure] = conform(subject, only=[f"{op}/[!a]*", f"{op}/any-small"]).failures
    assert failure.fault == fault and len(failure.code) < 700
    with pytest.raises(AssertionError, match=f"FAILS {op}"):
        exec(failure.code, {"subject": subject})
    exec(failure.code, {"subject": Batched(Sound(), "float32")})


def test_the_edges_of_a_turn_are_named_whatever_is_done_at_the_end_of_a_row():
    subject = weighing(lambda x, g, a: masked(x, a & ~np.where(g, beside(g, -1), beside(g, 1))))
    [failure] = conform(Batched(subject), only=["log_weigh/any-small"]).failures
    assert failure.fault == "turn-edge-swapped"


def test_a_lost_first_position_is_not_called_a_whole_turn():
    subject = weighing(lambda x, g, a: masked(x[..., 1:], (a & ~g)[..., 1:]))
    [failure] = conform(Batched(subject), only=["log_weigh/any-small"]).failures
    assert "only its first position" in failure.diagnosis


def test_a_mask_that_comes_from_another_row_is_shown():
    subject = weighing(lambda x, g, a: masked(x, a[:1] & ~g))
    [failure] = conform(Batched(subject), only=["log_weigh/any-small"]).failures
    assert failure.mask.wrong and failure.position


class Limited(Sound):
    def log_weigh(self, log_prior, logs, gate, attention):
        assert gate.shape[1] <= 64
        return super().log_weigh(log_prior, logs, gate, attention)

    def logit_kl(self, target, policy):
        assert target.shape[1] <= 64
        return super().logit_kl(target, policy)


class OneMaximum:
    def log_weigh(self, log_prior, logs, gate, attention):
        masses = log_prior + masked(logs, (attention & ~gate)[:, None])
        masses -= masses.max()
        return masses - np.log(np.exp(masses).sum(axis=1, keepdims=True))


class Chunked:
    """A chunk that is all -inf gives ∞ − ∞."""

    def score(self, logits, ids):
        chunks = np.split(logits, range(512, logits.shape[2], 512), axis=2)
        totals = [np.log(np.exp(c - c.max(2, keepdims=True)).sum(2)) + c.max(2) for c in chunks]
        logs = logits - np.logaddexp.reduce(totals)[..., None]
        return np.take_along_axis(logs[:, :-1], ids[:, 1:, None], axis=2)[..., 0]


class Thresholded(Sound):
    def logit_kl(self, target, policy):
        return (kl := super().logit_kl(target, policy)) * (kl > 1e-3)


@pytest.mark.parametrize(
    ("target", "only"),
    [
        (Limited(), "log_weigh/any-4x3x257"),
        (Limited(), "logit_kl/any-11x1031"),
        (OneMaximum(), "log_weigh/any-small"),
        (Chunked(), "score/any-*4x50257"),
        (Thresholded(), "logit_kl/any-*"),
        (weighing(lambda x, g, a: masked(x.clip(max=-1e-3), a & ~g)), "log_weigh/any-small"),
    ],
)
def test_an_unknown_fault_is_caught_and_not_named_by_a_like_effect(target, only):
    [failure] = conform(Batched(target), only=[only]).failures
    assert failure.fault is None


def test_a_far_negative_kl_is_not_put_down_to_rounding():
    given = {"target_logits": [[100, 100]], "policy_logits": [[100, 100.5]]}
    with pytest.raises(AssertionError, match="below 0") as error:
        assert_matches("logit_kl", np.float16([-0.01]), **given)
    assert "clamp" not in str(error.value)


@pytest.mark.parametrize("shift", [0.015, 1])
def test_weights_that_do_not_sum_to_1_get_no_idle_guess(shift):
    given = fields(length=32_768)
    given["log_likelihoods"][:, 1] = given["log_likelihoods"][:, 0]
    with pytest.raises(AssertionError, match="FAILS") as error:
        assert_matches("log_weigh", Sound().log_weigh(**given) + np.float32(shift), **given)
    assert "consistent" not in str(error.value)


@pytest.mark.parametrize(("dtype", "offset"), [("float32", -100), ("float64", 1e5)])
def test_a_running_log_sum_over_a_wide_vocabulary_is_sound(dtype, offset):
    logits = np.full((1, 2, 50_257), offset, dtype)
    logits[..., 0] += 15 if dtype == "float32" else 26  # so that each other term is rounded away
    logs = logits - np.logaddexp.reduce(logits, axis=2, keepdims=True)
    assert_matches("score", logs[:, :1, 7], tolerance=dtype, logits=logits, ids=[[0, 7]])


@pytest.mark.parametrize("tolerance", ["float16", "bfloat16"])
def test_half_precision_does_not_excuse_every_softmax(tolerance):
    logits = np.random.default_rng(0).normal(0, 2, (1, 2, 50_257))
    for op, given in {
        "score": {"logits": logits, "ids": np.array([[0, 7]])},
        "logit_kl": {"target_logits": logits[:, 0], "policy_logits": logits[:, 1]},
    }.items():
        with pytest.raises(AssertionError, match="FAILS"):
            assert_matches(op, 2 * getattr(Sound(), op)(**given), tolerance=tolerance, **given)


@pytest.mark.parametrize("dtype", DTYPES[:2])
def test_a_token_that_is_masked_by_the_least_float_may_be_scored(dtype):
    given = {
        "logits": np.array([[[np.finfo(dtype).min, 3], [0, 0]]], dtype),
        "ids": np.zeros((1, 2), int),
    }
    assert_matches("score", Sound().score(**given), **given)


def test_a_chance_over_1_always_fails():
    with pytest.raises(AssertionError, match="FAILS"):
        assert_matches("score", np.float16([[0.1]]), logits=[[[900, 0], [0, 0]]], ids=[[0, 0]])


def test_the_mask_shows_padding_and_factors():
    subject = weighing(lambda x, g, a: masked(x, a & ~g) + masked(x, ~a) / 4)
    [failure] = conform(Batched(subject), only=["log_weigh/padded-*"]).failures
    expected = [{".": 0.25, "A": 0, "W": 1}[writer] for writer in failure.mask.writers]
    assert (failure.fault, failure.mask.counted) == (None, expected) and 0.25 in expected


def test_operations_that_are_not_offered_are_named_and_a_misspelt_one_gets_a_hint():
    only = ["log_weigh/two-turns", "logit_kl/lopsided", "score/masked", "weigh"]
    subject = Batched(SimpleNamespace(log_weight=Sound().log_weigh, score=Sound().score))
    text = str(conform(subject, only=only))
    assert "the nearest name that it has is 'log_weight'" in text
    assert "skipped (unsupported): weigh, logit_kl" in text and "1 run, 1 skipped" in text


def test_the_tolerance_follows_from_the_result():
    got = Sound().log_weigh(**fields())
    assert_matches("log_weigh", got, **fields())
    assert_matches("log_weigh", got.astype(np.float16), **fields())
    assert_matches("log_weigh", list(got), **fields())
    assert_matches("log_weigh", got.tolist(), tolerance="float32", **fields())
    with pytest.raises(AssertionError, match=r"result\[0, 0\]: expected"):
        assert_matches("log_weigh", got.astype(np.float64), **fields())


def test_one_dropped_position_never_passes_in_a_long_row():
    given = fields(length=8192)
    given["gate"][:, 4000], given["attention"][:, 4000] = False, True
    given["log_likelihoods"][:, :, 4000] = [-1, -1.1]
    assert_matches("log_weigh", Sound().log_weigh(**given), **given)
    got = Sound().log_weigh(**given | {"gate": given["gate"] | (np.arange(8192) == 4000)})
    with pytest.raises(Inconclusive):
        assert_matches("log_weigh", got, **given)


def test_a_small_kl_is_held_to_its_own_size():
    rng = np.random.default_rng(0)
    target = rng.normal(0, 3, (2, 50_257)).astype(np.float32)
    given = {"target_logits": target, "policy_logits": np.float32(rng.normal(target, 0.03))}
    assert_matches("logit_kl", Sound().logit_kl(**given), **given)
    with pytest.raises(Inconclusive):
        assert_matches("logit_kl", Sound().logit_kl(**given) * np.float32(1.1), **given)


def test_padding_may_hold_nan():
    given = fields()
    given["log_likelihoods"].swapaxes(1, 2)[~given["attention"]] = np.nan
    assert_matches("log_weigh", Sound().log_weigh(**given), **given)


def test_a_negative_kl_fails_and_attention_is_optional():
    logits = np.zeros((1, 3), np.float32)
    with pytest.raises(AssertionError, match="below 0"):
        assert_matches("logit_kl", np.float32([-1e-9]), target_logits=logits, policy_logits=logits)
    row = {"log_prior": [0, 0], "log_likelihoods": [[[-np.inf, -1], [0, -np.inf]]]}
    assert_matches("log_weigh", [[0, -np.inf]], gate=[[True, False]], **row)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"gate": np.zeros((3, 49))}, "gate: .* log_likelihoods has 50 positions"),
        ({"log_likelihoods": np.zeros((2, 50))}, r"\[rows, hypotheses, positions\]"),
        ({"log_prior": [0, np.nan]}, r"log_prior\[1\]: expected a finite number"),
        ({"attention": np.full((3, 50), -100)}, "expected true or false, not -100"),
        ({"gate": [[0], [0, 1]]}, "rows of equal length"),
        ({"mask": 1}, "unknown key 'mask'"),
    ],
)
def test_bad_tensors_are_refused(change, cause):
    with pytest.raises(uiai.InvalidInput, match=cause):
        assert_matches("log_weigh", np.zeros((3, 2)), **fields() | change)


def test_the_line_protocol(monkeypatch):
    line = (
        b'{"id": 1, "op": "score", "logits": [[[0, 0, "-inf"], [0, -1e30, 0.5]]], "ids": [[0, 1]]}'
    )
    assert json.loads(answer_line(line))["result"] == [["-0.693147180559945309417232121458"]]
    request = json.loads(line)
    assert "ids[0, 1]: expected 0 to 2" in answer(request | {"ids": [[0, -100]]})["message"]
    assert answer(request | {"logits": [[[-1e30, 0], [0, 0]]]})["result"] == [[0.0]]
    monkeypatch.setattr(costs, "EXACT_TENSOR", 1)
    assert answer(request)["result"] == [[pytest.approx(-np.log(2), rel=1e-14)]]
    assert answer(request | {"ids": [[0, 2]]})["result"] == [["-inf"]]


@pytest.mark.models
@pytest.mark.parametrize("dtype", DTYPES)
def test_pytorch(dtype):
    import torch

    subject = runpy.run_path(SUBJECTS / "batched_torch.py")["Sound"]()
    assert conform(Batched(subject, dtype, torch.as_tensor))
    given = {key: torch.as_tensor(value) for key, value in fields().items()}
    logs = given["log_likelihoods"] = given["log_likelihoods"].to(getattr(torch, dtype))
    logs.requires_grad_()
    got = subject.log_weigh(**given)
    assert_matches("log_weigh", got, **given)
    assert_matches("log_weigh", got.to(logs.dtype), **given)
    conditioned = subject.log_weigh(**given | {"gate": given["gate"] & False})
    with pytest.raises(AssertionError, match="own symbols are counted"):
        assert_matches("log_weigh", conditioned, **given)


@pytest.mark.models
@pytest.mark.parametrize("dtype", DTYPES[1:])
def test_jax(dtype):
    import jax
    import jax.numpy as jnp

    class Subject:
        def score(self, logits, ids):
            assert logits.dtype == dtype
            logs = jax.nn.log_softmax(logits[:, :-1].astype("float32"))
            return jnp.take_along_axis(logs, ids[:, 1:, None], axis=-1)[..., 0]

    def loss(logits, off=0):
        got = Subject().score(logits, ids)
        assert_matches("score", got.astype(dtype) + off, logits=logits, ids=ids)
        return got.sum()

    assert conform(Batched(Subject(), dtype, jnp.asarray), only=["score/[!a]*"])
    logits, ids = jnp.arange(24).reshape(2, 3, 4).astype(dtype) / 7, jnp.array([[0, 1, 3]] * 2)
    jax.grad(loss)(logits)
    with pytest.raises(AssertionError, match="score"):
        jax.grad(loss)(logits, 0.1)
    with pytest.raises(uiai.InvalidInput, match="it rounds float64 to float32"):
        conform(Batched(Subject(), "float64", jnp.asarray))


@pytest.mark.models
def test_the_first_example_in_the_manual():
    page = (SUBJECTS.parents[1] / "docs" / "conformance.md").read_text()
    exec(page.split("```py\n")[1].split("```")[0], {})


def test_a_sound_subject_passes_where_warnings_are_errors():
    def total(logs, gate, attention):
        counted = attention & ~gate
        return np.where(counted, logs * counted, 0).sum(axis=2)  # −inf · 0 warns, and is left out

    with warnings.catch_warnings(action="error", category=RuntimeWarning):
        assert conform(Batched(weighing(total), "float64"))


@pytest.mark.models
def test_tensors_are_read_under_torch_func_grad_and_refused_under_vmap():
    import torch

    def loss(logits, off=0.0):
        got = logits[:, :-1].log_softmax(-1)[..., 1]
        assert_matches("score", got + off, logits=logits, ids=torch.ones(2, 3, dtype=int))
        return got.sum()

    logits = torch.arange(24.0).reshape(2, 3, 4) / 7
    torch.func.grad(loss)(logits)
    with pytest.raises(AssertionError, match="FAILS score"):
        torch.func.grad(loss)(logits, 0.1)
    with pytest.raises(uiai.InvalidInput, match="under jit or vmap"):
        torch.func.vmap(loss)(logits[None])
