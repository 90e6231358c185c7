import runpy
from dataclasses import replace
from fractions import Fraction
from math import inf
from pathlib import Path

import numpy as np
import pytest

import uiai
from uiai import fast
from uiai.fast import plans
from uiai.model.agents import AGENTS, belief, symbol_law
from uiai.model.history import extend
from uiai.model.runs import runs

pytestmark = pytest.mark.filterwarnings("error")

EXAMPLES = Path(__file__).parents[2] / "examples"
BANDIT = replace(uiai.load(EXAMPLES / "confounded-bandit.toml"), slots=3)
RAGGED = uiai.TokenRule(3, "1", "1/3")
CLASS = [
    uiai.Hypothesis("leaky", "1/4", uiai.memoryless({"0": "1/8", "1": "13/16"})),
    uiai.Hypothesis("urn", "1/4", uiai.Dirichlet({"0": "1/2", "1": "1/3"}, order=1)),
    uiai.Hypothesis("zeros", "1/4", uiai.memoryless({"0": 1})),
]
LEARNERS = uiai.Instance("01", CLASS, "leaky", 3, uiai.Gate("1/2", RAGGED, RAGGED))


def exact_rows(instance, ids, gate, who="intervention"):
    """The reference's law of each symbol of one run, after the first."""
    history, token = (), ()
    for k in range(len(ids) - 1):
        token += (instance.alphabet[ids[k]],)
        if not (gate[k] and gate[k + 1]):
            history, token = extend(history, "agent" if gate[k] else "world", token), ()
        now = belief(instance.hypotheses, history, AGENTS[who])
        law = symbol_law(now, token) if now else {}
        yield [float(law.get(symbol, 0)) for symbol in instance.alphabet]


def black_box(instance, who):
    def predict(ids, gate, attention):
        logits = np.full((*ids.shape, len(instance.alphabet)), np.nan)
        for run, length in enumerate(attention.sum(axis=1)):
            rows = list(exact_rows(instance, ids[run, :length], gate[run], who))
            with np.errstate(divide="ignore"):
                logits[run, : len(rows)] = np.log(rows).reshape(-1, logits.shape[-1]) + 7
        return logits

    return predict


@pytest.mark.parametrize(
    "instance",
    [
        BANDIT,
        replace(uiai.load(EXAMPLES / "weather.toml"), slots=5),
        *(replace(LEARNERS, agent=name) for name in AGENTS),
        replace(LEARNERS, hypotheses=CLASS[2:], world=CLASS[1].generator),
        replace(LEARNERS, hypotheses=CLASS[2:], world="zeros", agent=lambda *_: {"1": 1.0}),
        replace(LEARNERS, gate=uiai.Gate(action=RAGGED, shown=1)),
        replace(LEARNERS, hypotheses=CLASS[2:], world=CLASS[1].generator, gate=uiai.Gate(0, 4)),
        replace(LEARNERS, gate=uiai.Gate(action=uiai.TokenRule(30, stop="1/3"))),
    ],
)
@pytest.mark.parametrize("from_prior", [False, True])
def test_the_targets_are_those_of_the_reference(instance, from_prior, monkeypatch):
    monkeypatch.setattr(plans, "_BATCH_RUNS", 4)
    assert_exact(instance, fast.dataset(instance, 6, from_prior=from_prior))


def assert_exact(instance, data):
    assert data.attention[:, -1].any() and data.targets.shape[1] == data.ids.shape[1] - 1
    for ids, gate, attention, targets in zip(*data, strict=True):
        length = attention.sum()
        assert attention[:length].all() and not (ids[length:].any() or gate[length:].any())
        rows = list(exact_rows(instance, ids[:length], gate))
        assert targets[: len(rows)].ravel() == pytest.approx(np.ravel(rows), rel=1e-11, abs=0)
        assert not targets[len(rows) :].any()


def test_the_listed_programs_have_targets_with_missing_mass():
    instance = replace(uiai.load(EXAMPLES / "programs.toml"), slots=1)
    data = fast.dataset(instance, 2, seed=1)
    assert_exact(instance, data)
    assert 0 < data.targets[:, 0].sum(axis=-1).max() < 1


@pytest.mark.parametrize("from_prior", [False, True])
@pytest.mark.parametrize("hypotheses", [CLASS, CLASS[::2]], ids=["learners", "in a table"])
def test_the_runs_have_the_law_of_the_literal_ones(from_prior, hypotheses):
    gate = uiai.Gate("1/3", action=uiai.TokenRule(2, "1"))
    instance = uiai.Instance("01", hypotheses, "leaky", 1, gate)
    data, law = fast.dataset(instance, 40_000, from_prior=from_prior), {}
    for run in runs(replace(instance, world=uiai.Mixture(hypotheses)) if from_prior else instance):
        turns = run.steps[-1].after.history
        codes = [1 + int(s) + 2 * (turn.by == "agent") for turn in turns for s in turn.symbols]
        key = sum(code * 5**k for k, code in enumerate(codes))
        law[key] = law.get(key, 0) + float(run.chance)
    keys = ((1 + data.ids + 2 * data.gate) * data.attention) @ 5 ** np.arange(data.ids.shape[1])
    assert set(keys) <= set(law)
    for key, chance in law.items():
        assert abs(np.mean(keys == key) - chance) < 4.5 * (chance / 40_000) ** 0.5 + 1e-4


def test_a_world_from_the_prior_is_drawn_once_also_among_learners():
    """The agent gets the slot if the world would write 1, which the mixture never hears of."""
    urns = [uiai.Dirichlet({"0": 4000 - ones, "1": ones}) for ones in (1000, 3000)]
    hypotheses = [uiai.Hypothesis(k, "1/2", urn) for k, urn in enumerate(urns)]
    instance = uiai.Instance("01", hypotheses, "0", 2, uiai.Gate(uiai.ByAction(0, {"1": 1})))
    data = fast.dataset(instance, 8000, from_prior=True)
    assert data.ids[data.gate[:, 2], 3].mean() == pytest.approx(5 / 8, abs=0.03)


def test_a_dataset_too_large_for_memory_is_refused_before_any_run():
    with pytest.raises(uiai.LimitExceeded, match=r"GiB.*at most 255 runs"):
        fast.dataset(replace(BANDIT, slots=100_000), 10**6, progress=pytest.fail)


@pytest.mark.parametrize("instance", [BANDIT, LEARNERS], ids=["bandit", "learners"])
@pytest.mark.parametrize("who", ["intervention", "conditioning"])
def test_each_exact_predictor_scores_0_against_its_own_kind(instance, who):
    score = fast.score_predictor(black_box(instance, who), instance, 40)
    own, other = score.to_intervention, score.to_conditioning
    own, other = (own, other) if who == "intervention" else (other, own)
    assert own.mean < 1e-14 and other.mean > 1e-3 and score.closer_to == who
    assert max(mean for mean, _ in score.by_position[who]) < 1e-14
    assert "certify nothing" in repr(score) and f"closer to the {who}" in repr(score)
    assert "<svg" in score._repr_html_()


def uniform(ids, gate, attention):
    return np.zeros((*ids.shape, 4))


def test_the_score_and_its_error_are_those_of_the_runs():
    targets = fast.dataset(replace(BANDIT, agent="explorer"), 300, seed=5).targets
    each = np.log(np.where(targets > 0, 4 * targets, 1) ** targets).sum(axis=-1)
    score = fast.score_predictor(uniform, BANDIT, 300, seed=5)
    error = each.mean(axis=1).std(ddof=1) / 300**0.5
    assert score.to_intervention == pytest.approx((each.mean(), error))
    assert [e.mean for e in score.by_position["intervention"]] == pytest.approx(each.mean(axis=0))
    assert "farther from both" in score.finding


def test_it_says_when_the_instance_or_the_runs_cannot_tell():
    alone = replace(BANDIT, hypotheses=BANDIT.hypotheses[:1])
    score = fast.score_predictor(uniform, alone, 200)
    assert score.closer_to is None and "instance cannot tell" in repr(score)
    score = fast.score_predictor(black_box(BANDIT, "intervention"), BANDIT, 5)
    assert score.closer_to is None and "runs cannot tell" in repr(score)


def test_a_predictor_is_scored_also_where_the_conditioning_mixture_is_refuted():
    ones = uiai.Hypothesis("ones", Fraction(1, 2), uiai.memoryless({"1": 1}))
    instance = uiai.Instance("01", [CLASS[2], ones], "ones", 2)
    score = fast.score_predictor(black_box(instance, "conditioning"), instance, 40)
    assert score.to_intervention == (inf, None) and score.to_conditioning.mean == 0
    assert score.closer_to == "conditioning" and "<svg" in score._repr_html_()


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (lambda logits: logits[:, 1:], r"shape is \(8, 6, 4\).*here \(8, 7, 4\)"),
        (lambda logits: logits * np.nan, "NaN in run 0 at position 0"),
        (lambda logits: logits + np.inf, r"\+inf"),
        (lambda logits: logits + np.float16([0.1, 0.2, 0.3, 0.4]), "chances, not logits"),
        (lambda logits: logits + np.array([0.1, 0.2, 0.3, 0]), "chances, not logits"),
        (lambda logits: None, "an array of logits"),
        (lambda logits: (logits, logits[0]), "an array of logits"),
        (lambda logits: 1 / 0, "predictor.*raised ZeroDivisionError"),
    ],
)
def test_a_bad_answer_is_named(change, words):
    with pytest.raises(uiai.InvalidInput, match=words):
        fast.score_predictor(lambda *arrays: change(uniform(*arrays)), BANDIT, 8)


@pytest.mark.models
def test_it_takes_tensors_with_gradients():
    torch = pytest.importorskip("torch")
    table = torch.nn.Embedding(4, 4).bfloat16()
    score = fast.score_predictor(lambda ids, *_: table(ids), BANDIT, 8, convert=torch.as_tensor)
    assert 0 < score.to_intervention.mean < inf


@pytest.mark.models
def test_in_the_experiment_only_the_network_without_the_mask_is_deluded(capsys, monkeypatch):
    pytest.importorskip("torch")
    options = ["--agents", "conditioning", "--seeds", "1", "--steps", "150"]
    monkeypatch.setattr("sys.argv", ["train_predictor.py", *options])
    runpy.run_path(str(EXAMPLES / "train_predictor.py"), run_name="__main__")
    *_, masked, unmasked, _, exact = capsys.readouterr().out.splitlines()
    assert "intervention" in masked and "conditioning" in unmasked
    for who in "intervention", "conditioning":
        *_, row = exact_rows(BANDIT, [0, 3, 0], [True, False, True], who)
        assert f"{row[0]:.2f}" in exact
