"""A user's function runs during the call that asks for a result, and never after."""

import copy
import pickle
from dataclasses import replace
from fractions import Fraction as F
from pathlib import Path
from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import uiai
from uiai import ByBelief, Gate, Hypothesis, Instance, Mixture, evaluate, memoryless, token_law
from uiai.model.runs import Moment, branches
from uiai_properties.bundled import bundled

BIASED = uiai.load(Path(__file__).parents[2] / "examples/biased-coins.toml")
ONE = ("1",)


def coins(count, slots, **options):
    rows = [{"0": 1 - F(j, count + 1), "1": F(j, count + 1)} for j in range(1, count + 1)]
    hypotheses = [Hypothesis(f"h{j}", F(1, count), memoryless(row)) for j, row in enumerate(rows)]
    return Instance("01", hypotheses, "h0", slots, **options)


def sharpen(belief, rule, power):
    sharper = [Hypothesis(p.name, p.weight**power, p.generator) for p in belief]
    return token_law(Mixture(sharper), rule)


def test_a_cost_in_a_comprehension_keeps_its_own_variable():
    totals = evaluate(BIASED)
    sums = [totals.expected(lambda t, p: sum((t[a] - p[a]) ** k for a in t)) for k in (2, 4)]  # noqa: B023
    assert sums[0].decimal(10) == "0.03417638062"


def test_an_agent_in_a_comprehension_does_too():
    short = replace(BIASED, slots=3)
    both = [evaluate(replace(short, agent=lambda b, r: sharpen(b, r, k))) for k in (1, 3)]  # noqa: B023
    assert both[0].agent_kl.decimal(10) == "0.06082998083"


def test_a_cost_is_asked_anew_by_each_call(monkeypatch):
    totals, factor = evaluate(replace(BIASED, slots=2)), [1]

    def cost(target, policy):
        return factor[0] * policy[ONE]

    monkeypatch.setitem(uiai.QUANTITIES, "scaled", uiai.Quantity("scaled", cost))
    first, factor[0] = totals.expected(cost), 3
    assert totals.expected(cost) == totals["scaled"] == 3 * first > 0
    factor[0] = 5
    assert totals.scaled == 5 * first


def test_a_cost_gets_fractions_however_many_beliefs_there_are():
    def is_near(target, policy):
        match policy[ONE]:
            case F() as chance:
                return F("0.44") < chance < F("0.45")
        return 0

    assert evaluate(coins(3, 40)).expected(is_near).decimal(10) == "0.1183873781"


def test_a_cost_may_look_up_a_token_that_has_no_chance():
    zeros = Instance("01", [Hypothesis("zeros", 1, memoryless({"0": 1}))], "zeros", 2)
    assert evaluate(zeros).expected(lambda t, p: t[ONE] + p[ONE]) == 0


@pytest.mark.parametrize("sign", [1, -1])
def test_one_infinite_cost_against_endless_ones_has_no_value(sign):
    def cost(target, policy):
        return sign if target == policy else -sign * uiai.INFINITY

    with pytest.raises(uiai.Undefined):
        evaluate(replace(bundled()["tight"], slots="inf")).expected(cost)


def test_equal_answers_cancel_with_no_exact_total(monkeypatch):
    def apart(target, policy):
        return -uiai.ln(sum(uiai.sqrt(target[a] * policy[a]) for a in target))

    monkeypatch.setattr(uiai.limits, "EXACT_BITS", 0)
    totals = evaluate(coins(3, 12))
    assert totals.expected(apart) == totals.expected(apart, over=uiai.world_slots)


class Dial:
    """Each of its functions gives what the dial says at the time, and counts its calls."""

    start = 0

    def __init__(self, chance):
        self.chance, self.calls = chance, 0

    def read(self):
        self.calls += 1
        return self.chance

    def emit(self, state):
        return {"0": self.read() / (1 + state), "1": 1 - self.chance / (1 + state)}

    def advance(self, state, symbol):
        return min(state + (symbol == "1") * (self.read() > 0), 1)

    def act(self, belief, rule):
        return {a: p * self.read() for a, p in token_law(belief, rule).items()}

    def by_belief(self, belief):
        return self.read() * max(belief.weights)

    def by_history(self, history):
        return self.read() / len(history)

    def cost(self, target, policy, belief):
        return uiai.sqrt(self.read() * policy[ONE] * belief.weights[0])


def results(kind, dial, slots):
    """Values that are not yet worked out to any digit."""
    instance = coins(2, slots)
    if kind == "generator":
        hypotheses = [instance.hypotheses[0], Hypothesis("dial", "1/2", dial)]
        instance = replace(instance, hypotheses=hypotheses)
    elif kind == "agent":
        instance = replace(instance, agent=dial.act)
    elif kind == "coin of the belief":
        instance = replace(instance, gate=Gate(ByBelief(dial.by_belief)))
    elif kind == "coin of the history":
        instance = replace(instance, gate=Gate(dial.by_history), slots=min(slots, 3))
    totals = evaluate(instance)
    own = totals.expected(dial.cost, sees_belief=True) if kind == "cost" else totals.brier
    return totals, own


def digits(totals, own):
    values = [own, totals.agent_kl, totals.world_kl, totals.halted, totals.agnostic_budget]
    values += [totals.by_slot[-1].mismatches, totals.distribution("mismatches")[0]]
    values += [totals.expected(lambda t, p: p[ONE]), totals.final_log_posterior]
    return [value.decimal(count) for value in values for count in (8, 45)]


KINDS = ["cost", "agent", "coin of the belief", "coin of the history", "generator"]
chances = st.fractions(F(1, 10), F(9, 10), max_denominator=10)


@pytest.mark.parametrize("kind", KINDS)
@settings(max_examples=settings().max_examples // 10)
@given(chance=chances, later=chances, slots=st.sampled_from([1, 3, 9]))
def test_no_digit_moves_when_a_function_changes_after_the_call(kind, chance, later, slots):
    wanted, dial = digits(*results(kind, Dial(chance), slots)), Dial(chance)
    found = results(kind, dial, slots)
    calls, dial.chance = dial.calls, later
    assert calls
    assert digits(*pickle.loads(pickle.dumps(found))) == wanted
    assert digits(*copy.deepcopy(found)) == wanted
    assert digits(*found) == wanted
    assert dial.calls == calls


@pytest.mark.parametrize("kind", ["agent", "generator"])
def test_nor_over_the_infinite_horizon(kind, monkeypatch):
    monkeypatch.setattr(uiai.limits, "MOVES", 10**7)
    dial, leaky = Dial(F(9, 10)), memoryless({"0": "1/2", "1": "1/4"})
    instance = replace(coins(2, "inf"), world=leaky, agent=dial.act)
    totals = evaluate(instance) if kind == "agent" else results(kind, dial, "inf")[0]
    calls = dial.calls
    lower, upper = totals.bracket("mismatches" if kind == "agent" else "agent_kl", 30)
    assert 0 < lower < upper < uiai.INFINITY
    assert dial.calls == calls


def moment_after(instance, history):
    """The literal moment with this history, which must be one that a run can have."""
    moments = [Moment(instance)]
    for moment in moments:
        if moment.history == tuple(history):
            yield moment
        elif sum(len(t.symbols) for t in moment.history) < sum(len(t.symbols) for t in history):
            moments += [step.after for step, _ in branches(moment) if not step.is_last]


def is_sure(belief):
    return max(belief.weights) > F(3, 4)


def fails_when_sure(answer):
    def function(*arguments):
        belief = next(each for each in arguments if isinstance(each, Mixture))
        return 1 / 0 if is_sure(belief) else answer(*arguments)

    return function


@pytest.mark.parametrize("slots", [3, 30])
@pytest.mark.parametrize("role", ["cost", "agent", "coin"])
def test_an_error_names_the_function_and_a_history_that_has_the_belief(role, slots):
    plain = coins(3, slots)
    options = {
        "agent": {"agent": fails_when_sure(token_law)},
        "coin": {"gate": Gate(ByBelief(fails_when_sure(lambda _: "1/2")))},
    }
    with pytest.raises(uiai.InvalidInput, match=f"the {role} 'function' raised Zero") as raised:
        totals = evaluate(replace(plain, **options.get(role, {})))
        totals.expected(fails_when_sure(lambda *_: 0), sees_belief=True)
    assert is_sure(next(moment_after(plain, raised.value.history)).belief)


def test_an_error_of_a_generator_names_the_history():
    class Brittle(uiai.Dirichlet):
        def emit(self, state):
            if any(symbol == "1" and count > 12 for _, symbol, count in state[1]):
                return {"0": 2}
            return super().emit(state)

    instance = Instance("01", [Hypothesis("brittle", 1, Brittle({"0": 1, "1": 1}))], "brittle", 9)
    with pytest.raises(uiai.InvalidInput, match=r"Brittle\.emit") as raised:
        evaluate(instance)
    assert [t.symbols for t in raised.value.history if t.by == "world"] == [ONE * 13]


def test_a_float_is_refused_also_inside_a_simulation():
    with uiai.numbers.rational.floats_allowed(), pytest.raises(uiai.InvalidInput, match="float"):
        evaluate(coins(2, 1, gate=Gate(ByBelief(lambda _: 0.1))))


def test_no_second_evaluation_asks_a_function_again():
    sure = Hypothesis("sure", "1/2", memoryless({"1": 1}))
    instance = replace(coins(1, 2), hypotheses=[sure], world=coins(1, 2).mu, agent="conditioning")
    assert evaluate(instance).agnostic_budget == uiai.INFINITY
    with pytest.raises(uiai.Undecidable, match="that a file can hold"):
        _ = evaluate(replace(instance, gate=Gate(lambda _: "1/2"))).agnostic_budget


@pytest.mark.parametrize("role", ["cost", "agent", "coin", "generator"])
def test_a_function_that_draws_or_remembers_is_refused(role):
    rng = Random(0)

    class Tiring:
        start, calls = (), [0]

        def emit(self, state):
            return {"0": "1/2", "1": "1/2" if self.calls[0] < 2000 else "1/3"}

        def advance(self, state, symbol):
            self.calls[0] += 1
            return *state, symbol

    options = {
        "agent": {"agent": lambda belief, rule: {rng.choice("01"): 1}},
        "coin": {"gate": Gate(ByBelief(lambda _: F(rng.randrange(3), 3)))},
        "generator": {"hypotheses": [Hypothesis("h0", 1, Tiring())]},
    }
    with pytest.raises(uiai.InvalidInput, match=f"the {role} .* two different answers"):
        evaluate(replace(coins(3, 6), **options.get(role, {}))).expected(
            lambda *_: rng.randrange(2)
        )
