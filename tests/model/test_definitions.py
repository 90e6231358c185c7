from fractions import Fraction as F
from random import Random

import pytest
from hypothesis import given

import uiai
from uiai import (
    BOTTOM,
    Automaton,
    Hypothesis,
    Mixture,
    State,
    TokenRule,
    agent,
    ln,
    memoryless,
    world,
)
from uiai.model.divergence import mismatch
from uiai.model.history import extend, gate_sequence, stream
from uiai.model.mixture import mix, weigh
from uiai.model.semimeasure import is_primitive, resume
from uiai.numbers.rational import product
from uiai_properties import strategies

HALF = F(1, 2)
REPEAT = Automaton("0", {s: State({s: 1}, {"0": "0", "1": "1"}) for s in "01"})
LABELS = Mixture(Hypothesis(s, HALF, memoryless({s: 1})) for s in "01")


def test_the_published_example():
    """Nando de Freitas, "Why it is important to understand causality and agency" (2026)."""
    mixture = Mixture(
        [
            Hypothesis("first", "0.35", memoryless({"A": "0.2", "B": "0.8"})),
            Hypothesis("second", "0.65", memoryless({"A": "0.9", "B": "0.1"})),
        ]
    )
    assert uiai.posterior(mixture, [agent("A"), world("B")])[0] == F(56, 69)
    assert uiai.posterior(mixture, [world("A B")])[0] == F(112, 229)
    assert uiai.posterior(mixture, [agent("B"), world("A")], side="world")[0] == F(56, 69)
    assert uiai.after(mixture, [agent("B"), world("A")], "world").weights[0] == F(56, 69)
    assert uiai.mass(mixture, "AB") == F(229, 2000)
    assert uiai.interventional_mass(mixture, [agent("A"), world("B")]) == F(69, 200)


def test_divergences_are_between_completed_laws():
    p, q = {"a": HALF, "b": HALF}, {"a": "0.3", "b": "0.3"}
    assert (uiai.kl(p, q), uiai.tv(p, q)) == (ln("5/3"), F(2, 5))
    assert uiai.kl(q, p) == uiai.INFINITY
    assert uiai.kl({**p, "c": 0}, p) == 0
    assert uiai.complete(uiai.complete(q))[BOTTOM] == F(2, 5)
    assert mismatch(uiai.complete({}), uiai.complete({})) == 1
    with pytest.raises(uiai.InvalidInput, match="3/2"):
        uiai.kl({"a": 1, "b": HALF}, p)


def test_a_hypothesis_goes_on_after_the_agent_writes_what_it_calls_impossible():
    mixture = Mixture(
        [Hypothesis("repeat", F(1, 4), REPEAT), Hypothesis("zeros", F(1, 4), memoryless({"0": 1}))]
    )
    assert uiai.posterior(mixture, [agent("1")]) == [HALF, HALF]
    assert uiai.posterior(mixture, [agent("1"), world("1")]) == [1, 0]
    assert [p.name for p in uiai.after(mixture, [agent("1"), world("1")])] == ["repeat"]


def test_impossible_evidence():
    history = [world("0 1")]
    with pytest.raises(uiai.ImpossibleEvidence):
        uiai.posterior(LABELS, history)
    assert uiai.action_law(LABELS, history, TokenRule()) == {}
    assert uiai.sample_action(LABELS, history, TokenRule(), Random(0)) is BOTTOM


def test_the_three_agents():
    def law(name):
        return uiai.action_law(LABELS, [agent("1")], TokenRule(2), name)

    assert law("intervention") == {("0", "0"): HALF, ("1", "1"): HALF}
    assert law("conditioning") == {("1", "1"): 1}
    assert law("frozen") == {(a, b): F(1, 4) for a in "01" for b in "01"}
    with pytest.raises(uiai.InvalidInput, match="'frozen'"):
        law("froze")


def test_a_token_law_has_the_gates_factors():
    fair = memoryless({"0": HALF, "1": HALF})
    law = uiai.token_law(fair, TokenRule(2, end="1", stop="1/3"))
    assert law == {("1",): HALF, ("0",): F(1, 6), ("0", "0"): F(1, 6), ("0", "1"): F(1, 6)}


def test_a_token_rule_allows_just_the_tokens_that_it_gives():
    rule = TokenRule(3, end="1")
    allowed = [t for t in ["", "0", "1", "01", "11", "000", "0000"] if rule.allows(tuple(t))]
    assert allowed == ["1", "01", "000"]


def test_generators_may_be_objects_or_functions():
    class Laplace:
        start = (0, 0)

        def emit(self, seen):
            return {s: F(seen[int(s)] + 1, sum(seen) + 2) for s in "01"}

        def advance(self, seen, symbol):
            return (seen[0] + (symbol == "0"), seen[1] + (symbol == "1"))

    rule = uiai.PrefixRule(lambda x: {s: F(x.count(s) + 1, len(x) + 2) for s in "01"})
    assert uiai.prefix_mass(Laplace(), "0010") == uiai.prefix_mass(rule, "0010") == F(1, 20)
    with pytest.raises(uiai.InvalidInput, match="over 1"):
        uiai.prefix_mass(uiai.PrefixRule(lambda x: {"0": 1, "1": 1}), "0")


def test_a_generator_that_sees_the_holder_keeps_seeing_it_when_resumed():
    two_faced = Automaton("s", {"s": State({"0": 1}, demanded={"1": 1})})
    assert uiai.token_law(resume(resume(two_faced, "", True), "0"), TokenRule(2)) == {("1", "1"): 1}
    assert not is_primitive(resume(two_faced, ""))
    assert is_primitive(resume(REPEAT, ""))


def test_a_long_product():
    assert product([F(k, k + 1) for k in range(1, 100)]) == F(1, 100)


@given(strategies.histories())
def test_segments_join_back(history):
    assert uiai.segment(stream(history), gate_sequence(history)) == history
    assert extend(history, "world", "01") == uiai.segment(
        [*stream(history), *"01"], [*gate_sequence(history), 0, 0]
    )


@pytest.mark.parametrize(
    "build",
    [
        lambda: memoryless({"0": "0.7", "1": "0.4"}),
        lambda: Automaton("a", {"b": State({})}),
        lambda: Automaton("a", {"a": State({}, {"0": "b"})}),
        lambda: Hypothesis("h", 0, REPEAT),
        lambda: Mixture([]),
        lambda: Mixture([*LABELS, *LABELS]),
        lambda: TokenRule(0),
        lambda: uiai.Turn("nobody", ()),
        lambda: uiai.segment("01", [1]),
        lambda: uiai.segment("01", [1, 2]),
        lambda: weigh([HALF], [[HALF]], [0, 0]),
        lambda: uiai.Gate([]),
        lambda: uiai.Gate(shown=1),
        lambda: uiai.Gate(action=TokenRule(2), shown=0),
        lambda: uiai.ByPrompt(HALF, {"0 1": 0, "0  1": 1}),
        lambda: uiai.Instance("", LABELS, "0", 1),
        lambda: uiai.Instance("01", LABELS, "0", -1),
        lambda: uiai.Instance("01", LABELS, "0", 1, epsilon=-1),
        lambda: uiai.Instance("01", LABELS, "0", 1, agent="other"),
        lambda: uiai.Instance("01", LABELS, "0", 1, uiai.Gate(action=TokenRule(2, "2"))),
        lambda: uiai.Instance(
            "01",
            LABELS,
            Automaton("s", {"s": State({}, demanded={"0": 1})}),
            1,
            agent="conditioning",
        ),
        lambda: uiai.Instance("0", LABELS, "0", 1),
    ],
)
def test_bad_arguments_get_our_own_error(build):
    with pytest.raises(uiai.InvalidInput):
        build()


def test_a_history_is_cut_and_joined():
    history = (agent("0 1"), world("1"), agent("0"), world("1 1"))
    assert uiai.segment("011011", [1, 1, 0, 1, 0, 0]) == history
    assert (stream(history), gate_sequence(history)) == (tuple("011011"), (1, 1, 0, 1, 0, 0))
    assert uiai.segment("01", [0, 0]) == (world("0 1"),)
    assert extend(history[:3], "world", "11") == extend(history[:3], "world", ["1", "1"]) == history
    assert extend(history, "world", "0") == (*history[:3], world("1 1 0"))


def test_the_posterior_from_chances_alone():
    assert weigh([1, 2], [[0, "1/2", "1/2"], [1, "1/2", 1]], [1, 0, 0]) == [F(1, 5), F(4, 5)]
    assert mix([F(1, 3), F(2, 3)], [F(3, 4), F(1, 4)]) == F(5, 12)


def test_a_distance_counts_what_either_law_lacks():
    assert uiai.tv({"a": 1}, {"b": 1}) == uiai.tv({"a": 1}, {}) == 1
