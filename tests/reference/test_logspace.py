from fractions import Fraction

import numpy as np
import pytest
from flint import arb, ctx, fmpq

import uiai
from uiai import ImpossibleEvidence, InvalidInput, logspace

pytestmark = pytest.mark.filterwarnings("error")
LARGEST = np.finfo(float).max
INF = np.inf


@pytest.fixture(autouse=True)
def enough_bits_to_add_any_doubles():
    with ctx.workprec(2400):
        yield


def log_softmax(row):
    """In Arb, with None for a chance of 0."""
    balls = [None if x == -INF else arb(fmpq(*Fraction(x).as_integer_ratio())) for x in row]
    top = max(x.mid() for x in balls if x is not None)
    log_total = sum((x - top).exp() for x in balls if x is not None).log()
    return [None if x is None else x - top - log_total for x in balls]


def assert_encloses(lower, upper, truth, slack=0.0):
    if truth is None:
        assert lower == upper == -INF
        return
    assert not truth < lower
    assert not truth > upper
    assert lower < INF
    assert upper > -INF
    if abs(truth) < LARGEST / 2:
        assert upper - lower <= 1e-12 * abs(truth) + slack + 1e-290


def logits(random, shape):
    """Rows of every size, shifted, with some tokens masked in each of the usual ways."""
    scale = random.choice([1e-310, 1e-9, 1, 1, 5, 30, 400, 1e18, LARGEST / 4], (*shape[:-1], 1))
    shift = random.choice([0, 0, -3.7, 1e4, -1e15], (*shape[:-1], 1))
    rows = random.uniform(-3, 3, shape) * scale + shift
    masked = random.random(shape) < random.choice([0, 0.3], (*shape[:-1], 1))
    masked[..., 0] = False
    return np.where(masked, random.choice([-INF, -1e9, -LARGEST], (*shape[:-1], 1)), rows)


@pytest.mark.parametrize("seed", range(12))
def test_score_encloses_the_truth(seed):
    random = np.random.default_rng(seed)
    rows, ids = logits(random, (3, 9, seed + 1)), random.integers(0, seed + 1, (3, 9))
    lower, upper = logspace.score(rows, ids)
    assert lower.shape == upper.shape == (3, 8)
    for b, t in np.ndindex(3, 8):
        assert_encloses(lower[b, t], upper[b, t], log_softmax(rows[b, t])[ids[b, t + 1]])


@pytest.mark.parametrize("seed", range(12))
def test_logit_kl_encloses_the_truth(seed):
    random = np.random.default_rng(seed)
    target, policy = logits(random, (2, 24, seed + 1))
    policy[:8] = target[:8] + random.normal(0, 10.0 ** -random.integers(1, 15), (8, seed + 1))
    for left, right, *bounds in zip(
        target, policy, *logspace.logit_kl(target, policy), strict=True
    ):
        pairs = zip(log_softmax(left), log_softmax(right), strict=True)
        pairs = [(p, q) for p, q in pairs if p is not None]
        if any(q is None for _, q in pairs):
            assert bounds == [INF, INF]
        else:
            assert_encloses(*bounds, sum(p.exp() * (p - q) for p, q in pairs), slack=1e-13)


@pytest.mark.parametrize("seed", range(12))
def test_log_weigh_encloses_the_truth(seed):
    random = np.random.default_rng(seed)
    prior = logits(random, (seed % 4 + 1,))
    likelihoods = logits(random, (6, 2 * seed, len(prior))).transpose(0, 2, 1)
    likelihoods[:4] = random.uniform(-9, 0, likelihoods[:4].shape)
    gate, attention = random.random((2, 6, 2 * seed)) < [[[0.4]], [[0.8]]]
    lower, upper = logspace.log_weigh(prior, likelihoods, gate, attention)
    for b, row in enumerate(likelihoods):
        terms = [[w, *each[attention[b] & ~gate[b]]] for w, each in zip(prior, row, strict=True)]
        sums = [-INF if -INF in each else sum(map(Fraction, each)) for each in terms]
        for h, truth in enumerate(log_softmax(sums)):
            assert_encloses(lower[b, h], upper[b, h], truth)


def test_a_chance_that_underflows_still_counts_against_a_huge_logit():
    for depth in (700.3, 730.3, 744.9, 746.0):
        (lower,), (upper,) = logspace.logit_kl([[0, -depth]], [[0, -LARGEST]])
        assert lower < arb(-depth).exp() * LARGEST < upper


def test_the_rounding_of_a_difference_of_logits_is_allowed_for():
    random = np.random.default_rng(0)
    rows = random.uniform(0, 1, (40, 2, 2)) - [0, 600]
    ends = (end[:, 0] for end in logspace.score(rows, np.zeros((40, 2), int)))
    for row, *bounds in zip(rows, *ends, strict=True):
        assert_encloses(*bounds, log_softmax(row[0])[0])


def test_long_evidence_that_all_share_hides_nothing():
    likelihoods = np.tile(np.random.default_rng(0).uniform(-1e30, 0, 32_768), (1, 2, 1))
    likelihoods[0, :, 77] = -1, -3
    lower, upper = logspace.log_weigh([0, 0], likelihoods, np.zeros((1, 32_768), bool))
    for h, truth in enumerate(log_softmax([-1, -3])):
        assert_encloses(lower[0, h], upper[0, h], truth)


def test_a_large_vocabulary_keeps_its_digits():
    flat = np.zeros((1, 150_000), np.float32)
    peaked = np.where(np.arange(150_000), flat, 12)
    (lower,), (upper,) = logspace.logit_kl(flat, peaked)
    truth = ((arb(12).exp() + 149_999) / 150_000).log() - arb(12) / 150_000
    assert_encloses(lower, upper, truth)


def test_one_position_has_no_scores():
    assert logspace.score(np.zeros((2, 1, 5)), np.zeros((2, 1), int))[0].shape == (2, 0)


def test_a_row_with_no_law_is_refused():
    with pytest.raises(ImpossibleEvidence, match="row 1"):
        logspace.log_weigh([0, -INF], [[[-1], [-1]], [[-INF], [-1]]], [[False], [False]])
    with pytest.raises(InvalidInput, match="all -inf"):
        logspace.logit_kl([[0, 0]], [[-INF, -INF]])


def assert_agree(reals, lower, upper):
    for real, low, high in zip(reals, lower.ravel(), upper.ravel(), strict=True):
        assert float(low) <= real <= float(high)


@pytest.mark.parametrize("seed", range(8))
def test_the_exact_forms_lie_within_the_bounds(seed):
    random = np.random.default_rng(seed)
    rows, ids = logits(random, (4, seed + 1)), random.integers(0, seed + 1, 4)
    assert_agree(logspace.exact.score(rows.tolist(), ids), *logspace.score([rows], [ids]))
    divergences = map(logspace.exact.logit_kl, rows[:2].tolist(), rows[2:].tolist())
    assert_agree(divergences, *logspace.logit_kl(rows[:2], rows[2:]))
    gate, attention = [True, False, False], [True, True, False]
    assert_agree(
        logspace.exact.log_weigh(rows[0].tolist(), rows[1:].T.tolist(), gate, attention),
        *logspace.log_weigh(rows[0], [rows[1:].T], [gate], [attention]),
    )


def test_the_exact_forms_have_digits_at_and_near_zero():
    exact, tiny = logspace.exact, uiai.exp(-50_000)
    assert exact.logit_kl([0.5, 2, -INF], [1.5, 3, -INF]).decimal() == "0"
    assert exact.score([[7, -INF], [0, 0]], [0, 0])[0].decimal() == "0"
    assert exact.score([[0, -50_000], [0, 0]], [0, 0])[0].decimal() == (-tiny).decimal()
    far = exact.logit_kl([0, -1, -50_000], [0, -1, -50_001])
    assert far.decimal() == (tiny / (uiai.exp(1) + 1)).decimal()
