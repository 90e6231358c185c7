"""A slip in a call of `uiai.universal`, `uiai.imitation` or `uiai.fast` gives no wrong result."""

from contextlib import suppress
from fractions import Fraction as F

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import uiai
from uiai import fast, imitation, universal
from uiai.imitation import Lesson, Partition, ProgramLesson, sample_run

READ, LISTED = universal.parse("1 + read"), universal.budgeted_class("01", 9, 1)
COINS = uiai.Instance("01", LISTED, "flip", 1)
TABLES = [{"name": "a", "weight": 0.5, "emit": {"0": 0.25, "1": 0.75}}]

ALPHABET = ["01", "0 1", ("0", "1"), [0, 1], range(2), {"0", "1"}]
PROGRAM = [READ, "1 + read", " 1+read\n"]
HISTORY = [[uiai.world("1 0")], uiai.world([1, 0]), (uiai.world("1"), uiai.world("0"))]
TURNS = [[{"by": "world", "symbols": s}] for s in (["1", "0"], "1 0", [1, 0])]
GATE = [[1, 0], (True, False), np.array([1.0, 0.0])]
HALVES = [[0.5, 0.5], (F(1, 2), F(1, 2)), np.float32([0.5, 0.5]), ["0.5", "0.5"]]
SQUARE = [[[0.5, 0.25], [0.125, 1]], np.float16([[0.5, 0.25], [0.125, 1]])]
RHO = [F(1, 4), "1/4", "0.25"]


def whole(n):
    return [n, str(n), np.int64(n)]


def copy(prompt):
    return prompt


def taught(lesson):
    run = sample_run(lesson, 2)
    return lesson.instance(1).alphabet, [(s.action, s.mismatch, s.leaders) for s in run.slots]


BUDGET = {"alphabet": ALPHABET, "bits": whole(4), "steps": whole(1)}
BELIEF = {"alphabet": ALPHABET, "hypotheses": [TABLES], "history": TURNS}
# Each public name, the spellings of each argument, and a use of its result.
CALLS = {
    universal.parse: ({"text": PROGRAM[1:]}, repr),
    universal.Program: ({"op": ["get"], "parts": [()], "register": [1]}, universal.encode),
    universal.encode: ({"program": PROGRAM}, repr),
    universal.weight: ({"program": PROGRAM}, repr),
    universal.decode: ({"bits": ["010"]}, repr),
    universal.count: ({"bits": whole(9)}, repr),
    universal.kraft_sum: ({"bits": whole(9)}, repr),
    universal.listing: ({"bits": whole(4)}, list),
    universal.ProgramGenerator: (
        {"program": PROGRAM, "alphabet": ALPHABET, "steps": whole(2)},
        lambda generator: uiai.token_law(generator, uiai.TokenRule(2)),
    ),
    universal.budgeted_class: (BUDGET, lambda listed: uiai.mass(listed, "1 1")),
    universal.named: ({"listed": [LISTED, list(LISTED)], "text": ["1 + read"]}, repr),
    universal.members: ({"hypothesis": [LISTED[0]]}, repr),
    universal.mass_bracket: ({**BUDGET, "symbols": ["10", "1 0", [1, 0], ("1", "0")]}, repr),
    universal.interventional_bracket: ({**BUDGET, "history": HISTORY}, repr),
    universal.action_brackets: (
        {**BUDGET, "history": HISTORY, "rule": [uiai.TokenRule(2), 2, {"max_length": 2}]},
        repr,
    ),
    Lesson: (
        {
            "f": [copy],
            "rivals": [{"1": lambda _: "1"}, {1: lambda _: {"1": 1}}],
            "choices": [lambda _: ["0", "1"], lambda _: "01"],
            "prompts": [lambda n: "1" * n],
            "symbols": ALPHABET,
            "rho": RHO,
            "name": ["0", 0],
        },
        taught,
    ),
    ProgramLesson: (
        {
            "f": [copy],
            "per_bit": [True],
            "slots": whole(2),
            "bits": whole(4),
            "steps": whole(1),
            "rho": RHO,
        },
        taught,
    ),
    Partition: ({"cell": [len], "rules": [{1: copy}]}, lambda rule: taught(Lesson(rule))),
    sample_run: ({"lesson": [Lesson(copy)], "slots": whole(2), "seed": whole(3)}, repr),
    Lesson(copy).instance: ({"slots": whole(2)}, lambda instance: instance.slots),
    Lesson(copy).certify: ({"most": whole(2)}, lambda totals: totals.instance.slots),
    fast.simulate: (
        {
            "instance": [COINS],
            "runs": whole(3),
            "quantities": ["brier", ["brier"], ("brier", "brier")],
            "seed": whole(-1),
            "transcripts": whole(1),
            "transcript_slots": whole(1),
            "progress": [copy],
        },
        repr,
    ),
    fast.dataset: (
        {"instance": [COINS], "runs": whole(3), "seed": whole(-1), "from_prior": [True]},
        repr,
    ),
    fast.score_predictor: (
        {
            "predict": [lambda ids, gate, attention: np.zeros((*ids.shape, 2))],
            "instance": [COINS],
            "runs": whole(3),
            "seed": whole(-1),
            "agent": ["map", uiai.AGENTS["map"]],
            "from_prior": [True],
            "convert": [np.asarray, np.array],
        },
        repr,
    ),
    fast.segment: ({"symbols": [["1", "0"], "1 0", [1, 0]], "gate": GATE}, repr),
    fast.posterior: (BELIEF, repr),
    fast.action: ({**BELIEF, "action": [{"max_length": 2}, 2], "agent": ["map"]}, repr),
    fast.weigh: ({"prior": HALVES, "likelihoods": SQUARE, "gate": GATE}, repr),
    fast.log_weigh: (
        {"log_prior": HALVES, "log_likelihoods": SQUARE, "gate": GATE, "attention": GATE},
        repr,
    ),
    fast.divergence: ({"p": HALVES, "q": [[0.25, 0.5]]}, repr),
    fast.logit_kl: ({"target_logits": HALVES, "policy_logits": SQUARE}, repr),
    fast.score: ({"logits": SQUARE, "ids": GATE}, repr),
}
JUNK = [
    *(None, True, -1, 0, 2, 0.5, float("nan"), 10**400, 1j, "", " ", "l", "0 l", b"0", object()),
    *([], [None], [[0]], [0.5], [2, -1], (), {}, {None: None}, {"0": None}, np.zeros((2, 3))),
    *(READ, (READ,), LISTED, COINS, HISTORY[1], Lesson, lambda: None, lambda _: None, lambda _: []),
]
each_call = pytest.mark.parametrize("call", CALLS, ids=lambda call: call.__name__)


def clean(call):
    return {key: spellings[0] for key, spellings in CALLS[call][0].items()}


def test_every_public_name_that_takes_input_is_listed():
    public = {name for package in (universal, imitation, fast) for name in package.__all__}
    results = {"Bracket", "SampledRun", "Slot", "Estimate", "Simulation", "WrittenToken"}
    results |= {"Dataset", "PredictorScore"}
    assert public - {call.__name__ for call in CALLS} == results


@each_call
@settings(max_examples=10)
@given(data=st.data())
def test_another_spelling_gives_the_clean_result(call, data):
    arguments, use = CALLS[call]
    spelt = {key: each[data.draw(st.integers(0, len(each) - 1))] for key, each in arguments.items()}
    assert use(call(**spelt)) == use(call(**clean(call)))


@each_call
def test_junk_gives_a_result_or_an_error_of_ours(call):
    for key in clean(call):
        for junk in JUNK:
            with suppress(uiai.UiaiError):
                CALLS[call][1](call(**{**clean(call), key: junk}))


@pytest.mark.parametrize(
    ("call", "slip", "words"),
    [
        (universal.mass_bracket, {"symbols": "1 l"}, "unknown symbol 'l'"),
        (universal.interventional_bracket, {"history": [uiai.world("10")]}, "write '1 0'"),
        (universal.action_brackets, {"rule": uiai.TokenRule(2, "l")}, "unknown symbol 'l'"),
        (universal.ProgramGenerator, {"alphabet": "00"}, "listed 2 times"),
        (universal.ProgramGenerator, {"steps": True}, "steps"),
        (universal.Program, {"op": "+"}, "not a program"),
        (Lesson, {"symbols": ["0", "11"]}, "single characters"),
        (Lesson, {"rivals": [copy]}, "rivals"),
        (ProgramLesson, {"per_bit": "no"}, "per_bit"),
        (Partition, {"rules": {"1": copy}}, "unknown cell 1"),
        (fast.posterior, {"history": [{"by": "world", "symbols": ["l"]}]}, "unknown symbol 'l'"),
        (fast.posterior, {"history": [{"by": "Agent", "symbols": ["0"]}]}, "Agent"),
        (fast.action, {"action": {"max_length": 2, "end": "l"}}, "unknown symbol 'l'"),
        (fast.weigh, {"gate": [1]}, "gate: its shape"),
        (fast.weigh, {"gate": [1, 2]}, "0 or 1"),
        (fast.weigh, {"prior": [0.5]}, "prior: its shape"),
        (fast.weigh, {"likelihoods": [[-1, -2], [-1, -1]]}, "between 0 and 1"),
        (fast.divergence, {"p": [0.7, 0.7]}, "over 1"),
        (fast.score, {"ids": [0, -1]}, "ids"),
    ],
)
def test_a_slip_that_would_change_the_result_is_named(call, slip, words):
    with pytest.raises(uiai.InvalidInput, match=words):
        CALLS[call][1](call(**{**clean(call), **slip}))


def test_a_row_of_float32_that_sums_to_1_within_its_rounding_is_a_measure():
    short = np.float32([0.5, 0.5 - 2**-24])
    assert fast.divergence(short, [0.5, 0.5])["kl"] < 1e-6
