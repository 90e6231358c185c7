"""What users hand over is made plain and copied, and their functions are named when they fail."""

import pickle
from copy import deepcopy
from decimal import Decimal
from enum import Enum
from fractions import Fraction as F

import numpy as np
import pytest

import uiai
from uiai import (
    ByBelief,
    ByPrompt,
    Dirichlet,
    Gate,
    HiddenStates,
    Hypothesis,
    Instance,
    InvalidInput,
    State,
    TokenRule,
    agent,
    ln,
    memoryless,
    world,
)
from uiai.cost_calls import cost_value
from uiai.model.mixture import weigh
from uiai.model.runs import runs
from uiai.model.semimeasure import advance, intervene

HALF = F(1, 2)
EVEN = {"0": HALF, "1": HALF}
ZEROS = [Hypothesis("zeros", 1, memoryless({"0": 1}))]


class Sloppy(F):
    """Its own arithmetic is wrong, and must not be used."""

    __add__ = __radd__ = __mul__ = __rmul__ = __rsub__ = __truediv__ = lambda *_: F(1, 7)


class Rounded(Decimal):
    def __str__(self):
        return "0"


class Labelled(str):
    def __str__(self):
        return "0"


NUMBERS = {
    "int64": lambda n, d: F(np.int64(n), np.int64(d)),
    "uint8": lambda n, d: F(np.uint8(n), np.uint8(d)),
    "Fraction subclass": Sloppy,
    "Decimal subclass": lambda n, d: Rounded(Decimal(n) / d),
    "str subclass": lambda n, d: Labelled(f"{n}/{d}"),
}
LONG = [world("0 1 " * 20)]


def weight_of(generator):
    return uiai.posterior([Hypothesis("a", HALF, generator), *FAIR], LONG)[0]


def chances_of(instance):
    return sorted(run.chance for run in runs(instance))


FAIR = [Hypothesis("fair", HALF, memoryless(EVEN))]
ENTRIES = {
    "row": lambda x: weight_of(memoryless({"0": x, "1": x})),
    "weight": lambda x: uiai.posterior([Hypothesis("a", x, memoryless(EVEN)), *FAIR], LONG),
    "prior count": lambda x: weight_of(Dirichlet({"0": x, "1": 1})),
    "next state": lambda x: weight_of(
        HiddenStates({"a": x, "b": "9/10"}, {"a": State(EVEN), "b": State({"0": x, "1": x})})
    ),
    "user's row": lambda x: weight_of(uiai.PrefixRule(lambda _: {"0": x, "1": x})),
    "stop": lambda x: uiai.token_law(ZEROS[0].generator, TokenRule(30, stop=x)),
    "rho": lambda x: Gate(x).rho.chances[0] ** 40,
    "rho by prompt": lambda x: ByPrompt(x, {"0": x}).rho(("0",), 1) ** 40,
    "user's coin": lambda x: [
        p**20 for p in chances_of(Instance("0", ZEROS, "zeros", 1, Gate(lambda _: x)))
    ],
    "coin of the belief": lambda x: ByBelief(lambda _: x).rho((), 1, ZEROS) ** 40,
    "user's gate": lambda x: [
        p**20 for p in uiai.transcripts(uiai.System(lambda *_: x, ZEROS, ZEROS), 2).values()
    ],
    "user's agent": lambda x: uiai.action_law(ZEROS, [], 1, lambda *_: {"0": x})["0",] ** 40,
    "epsilon": lambda x: Instance("0", ZEROS, "zeros", 1, epsilon=x).epsilon ** 40,
    "weigh": lambda x: weigh([x, x], [[x] * 40, [HALF] * 40], [0] * 40),
    "complete": lambda x: uiai.complete({"a": x})["a"] ** 40,
    "kl": lambda x: str(uiai.kl({"a": x}, {"a": HALF})),
    "ln": lambda x: str(ln(x)),
    "sqrt": lambda x: str(uiai.sqrt(x) ** 81),
    "product": lambda x: str(ln(2) * x),
}


@pytest.mark.parametrize("entry", ENTRIES)
def test_a_number_is_made_plain_whatever_it_is_made_of(entry):
    wanted = ENTRIES[entry](F(1, 10))
    for kind, make in NUMBERS.items():
        assert ENTRIES[entry](make(1, 10)) == wanted, kind


def test_chances_from_numpy_counts():
    def coin(counts):
        return memoryless({s: F(n, counts.sum()) for s, n in zip("01", counts, strict=True)})

    mixture = [Hypothesis(n, HALF, coin(np.array([n, 10 - n]))) for n in (1, 3)]
    assert uiai.posterior(mixture, LONG)[0] == F(9**20, 9**20 + 21**20)


@pytest.mark.parametrize("given", [F(np.int64(3), np.int64(1)), Sloppy(3), np.uint8(3), 3])
def test_a_cost_is_made_plain(given):
    assert cost_value(lambda t, p: given, ({}, {})) ** 50 == 3**50


def test_a_truth_value_is_a_cost_of_0_or_1():
    assert [cost_value(lambda t, p, x=x: x, ({}, {})) + 1 for x in (True, np.True_)] == [2, 2]


def test_a_symbol_is_its_text_and_not_its_label():
    Move = Enum("Move", {"LEFT": "l"}, type=str)
    (symbol,) = world([Move.LEFT]).symbols
    assert (type(symbol), symbol) == (str, "l")


def test_what_was_handed_over_can_be_changed_afterwards():
    row, onward, counts, rhos = dict(EVEN), {"0": "s"}, {"0": 1}, [HALF]
    states, by_prompt, alphabet = {"s": State(row, onward)}, {"0": HALF}, ["0", "1"]
    hypotheses = [
        Hypothesis("a", HALF, uiai.Automaton("s", states)),
        Hypothesis("b", HALF, Dirichlet(counts)),
    ]
    made = [Instance(alphabet, hypotheses, "a", 1, Gate(rhos)), ByPrompt(0, by_prompt)]
    before = deepcopy(made)
    for given in (row, onward, counts, rhos, states, by_prompt, alphabet, hypotheses):
        given.clear()
    assert made == before == pickle.loads(pickle.dumps(made))


def test_a_users_function_cannot_change_the_class():
    def meddler(belief, rule):
        generator = belief[0].generator
        generator.emit(generator.start)["0"] = 0

    with pytest.raises(InvalidInput, match="read-only"):
        uiai.action_law(ZEROS, [], 1, meddler)
    assert uiai.mass(ZEROS, "0") == 1


def test_a_mixture_keeps_no_answer_of_a_users_generator():
    class Biased:
        start = HALF

        def emit(self, chance):
            return {"1": chance}

        def advance(self, chance, symbol):
            return chance

    mine = Biased()
    mixture = uiai.Mixture([Hypothesis("mine", 1, mine)])
    assert uiai.prefix_mass(mixture, "1") == HALF
    mine.start = F(1, 3)
    assert uiai.prefix_mass(mixture, "1") == F(1, 3)


def broken(*_):
    raise ZeroDivisionError("oops")


def inexact(*_):
    return 0.5


class Late:
    """One of its methods goes wrong, from the state 1 on."""

    start = 0

    def __init__(self, **late):
        self.late = late

    def emit(self, count):
        return self.late["emit"]() if count and "emit" in self.late else {"0": 1}

    def advance(self, count, symbol):
        return self.late["advance"]() if count and "advance" in self.late else count + 1


AT_THE_SLOT = "[agent('0'), world('0')]"


@pytest.mark.parametrize(
    ("changes", "culprit", "history"),
    [
        (lambda f: {"agent": f}, "the agent '{}'", "[]"),
        (lambda f: {"agent": uiai.Agent("mine", f)}, "the agent 'mine'", "[]"),
        (
            lambda f: {"agent": uiai.Agent("mine", uiai.AGENTS["map"].act, forecast=f)},
            "the forecast '{}'",
            "[agent('0')]",
        ),
        (lambda f: {"gate": Gate(f)}, "the coin '{}'", AT_THE_SLOT),
        (lambda f: {"gate": Gate(ByBelief(f))}, "the coin '{}'", AT_THE_SLOT),
        (
            lambda f: {"world": Late(emit=f)},
            "in the state 1: the generator 'Late.emit'",
            "[agent('0')]",
        ),
    ],
)
@pytest.mark.parametrize("function", [broken, inexact])
def test_a_function_that_fails_is_named_with_the_history(function, changes, culprit, history):
    with pytest.raises(InvalidInput) as caught:
        chances_of(Instance("0", ZEROS, **{"world": "zeros", **changes(function)}, slots=1))
    what = "raised ZeroDivisionError: oops" if function is broken else "gave a bad answer"
    assert str(caught.value).startswith(f"{culprit.format(function.__name__)} {what}")
    assert str(caught.value).endswith(f"; the history is {history}")
    assert isinstance(caught.value.__cause__, ZeroDivisionError) is (function is broken)


def test_so_is_a_move_a_gate_and_a_cost():
    with pytest.raises(InvalidInput, match=r"the generator 'Late\.advance' raised .* history is"):
        chances_of(Instance("0", ZEROS, Late(advance=broken), 1))
    with pytest.raises(InvalidInput, match=r"^the gate 'broken' raised .* is \[agent\('0'\)\]$"):
        uiai.transcripts(uiai.System(broken, ZEROS, ZEROS), 2)
    with pytest.raises(InvalidInput, match=r"^the cost 'inexact' .* 0\.5 is a float"):
        cost_value(inexact, ({}, {}))
    with pytest.raises(InvalidInput, match=r"^the cost 'mine' .* None is no exact number"):
        cost_value(lambda t, p: None, ({}, {}), name="mine")
    with pytest.raises(InvalidInput, match=r"^the cost <lambda> \(test_users_code\.py, line \d+\)"):
        cost_value(lambda t, p: ln(0), ({}, {}))


def test_a_limit_that_is_met_inside_a_function_stays_a_limit():
    with pytest.raises(uiai.LimitExceeded):
        cost_value(lambda t, p: TokenRule(10**9), ({}, {}))


def test_after_impossible_evidence_there_is_no_belief_to_see():
    instance = Instance("01", ZEROS, memoryless({"1": 1}), 1, Gate(ByBelief(inexact)))
    with pytest.raises(uiai.ImpossibleEvidence, match=r"^the coin 'inexact' .* world\('1'\)\]$"):
        chances_of(instance)
    with pytest.raises(uiai.ImpossibleEvidence, match=r"^the cost 'inexact' sees the belief"):
        cost_value(inexact, ({}, {}), sees_belief=True)
    with pytest.raises(uiai.ImpossibleEvidence, match=r"^the cost 'mine' sees the belief"):
        cost_value(inexact, ({}, {}), sees_belief=True, name="mine")


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: State({"0": 2}), "emit.'0': 2 is not a chance"),
        (lambda: State({}, {"0": 0.5}), "next.'0': 0.5 is a number"),
        (lambda: State({}, demanded={"0": 2}), "demanded.'0': 2 is not a chance"),
        (lambda: State({}, then={"a": HALF}), "then: the chances by state sum to 1/2"),
        (lambda: uiai.Automaton(0.5, {}), "start: 0.5 is a number"),
        (lambda: uiai.Automaton("a", {"a": 1}), "states.a: expected a table"),
        (lambda: HiddenStates({"a": HALF}, {}), "start: the chances by state sum to 1/2"),
        (lambda: HiddenStates("a", {"b": State({})}), "start: unknown state 'a'"),
        (lambda: Dirichlet({"0": 0}), "dirichlet: at least one prior count"),
        (lambda: Dirichlet({"0": 1}, -1), "order: expected an integer from 0 up"),
        (lambda: Instance("1", FAIR, "fair", 1), "hypotheses[0].emit: unknown symbol"),
        (lambda: Instance("0", ZEROS, Dirichlet(EVEN), 1), "world.dirichlet: unknown symbol '1'"),
        (lambda: Instance("0", ZEROS, "zeros", 1, 5), "gate: expected a gate, with its `rho`, not"),
        (
            lambda: Instance("0", ZEROS, "zeros", 1, agent=5),
            "agent: expected a name, an Agent or a function, not 5",
        ),
        (
            lambda: Instance("0", ZEROS, "zeros", 1, Gate({"default": 0, "by_action": {"1": 0}})),
            "gate.rho.by_action: unknown symbol '1'",
        ),
        (lambda: TokenRule(2, "a b"), "end: 'a b' is not a symbol"),
        (
            lambda: TokenRule(end="0"),
            "give `max_length` too; a token of one symbol has no use for `end`",
        ),
        (lambda: TokenRule(stop=HALF), "give `max_length` too"),
        (lambda: ByPrompt(0, {"0": 2}), "by_prompt.'0': 2 is not a chance"),
        (lambda: ByBelief(lambda: 0), "expected a function of (belief), not"),
        (lambda: Gate(lambda: 0), "rho: expected a function of (history), not"),
        (lambda: uiai.PrefixRule(lambda: 0), "expected a function of (prefix), not"),
        (lambda: uiai.Agent("a", lambda: 0), "expected a function of (belief, rule), not"),
        (
            lambda: uiai.System(len, ZEROS, ZEROS),
            "gate: expected a function of (gate, symbols), not",
        ),
        (lambda: uiai.Quantity("q", len), "cost: expected a function of (target, policy), not"),
        (lambda: uiai.Mixture(5), "expected a list of hypotheses, not 5"),
        (lambda: uiai.Mixture([5]), "[0]: expected a Hypothesis(name, weight, generator), not 5"),
        (
            lambda: uiai.posterior(ZEROS, 5),
            'expected a list of turns, such as [agent("0"), world("1 1")], not',
        ),
        (lambda: uiai.posterior(ZEROS, [5]), '[0]: expected a turn, such as agent("0"), not 5'),
        (lambda: uiai.posterior(ZEROS, [], "me"), 'a turn is by "agent" or "world", not \'me\''),
        (lambda: uiai.after(ZEROS, [], "me"), 'a turn is by "agent" or "world", not \'me\''),
        (lambda: uiai.posterior(ZEROS, [agent("1")]), "unknown symbol '1'"),
        (lambda: uiai.action_law(ZEROS, [], TokenRule(2, "1")), "end: unknown symbol '1'"),
        (
            lambda: uiai.action_law(uiai.Mixture(ZEROS).over(("0",)), [], 1, lambda *_: {"1": 1}),
            "the agent <lambda>",
        ),
        (lambda: uiai.sample_action(ZEROS, [], 1, 0), "expected a source of randomness"),
        (lambda: uiai.transcripts(5, 1), "expected a System, not 5"),
        (lambda: uiai.transcripts(SYSTEM, 1, 5), "expected a Transcript, not 5"),
        (lambda: uiai.transcripts(SYSTEM, -1), "length: expected an integer from 0 up"),
        (lambda: uiai.Transcript(halted=1), "expected true or false"),
    ],
)
def test_a_bad_argument_is_named(make, message):
    with pytest.raises(InvalidInput) as caught:
        make()
    assert str(caught.value).startswith(message)


SYSTEM = uiai.System(lambda *_: HALF, ZEROS, ZEROS)


def test_a_forecast_is_checked_and_used_for_prompts():
    mine = uiai.Agent("mine", lambda *_: {"0": 1}, forecast=lambda *_: {"0": "1/3"})
    assert mine.law(uiai.Mixture(ZEROS), TokenRule(), is_action=False) == {("0",): F(1, 3)}


def test_a_users_generator_is_told_the_agents_symbol():
    echo = Hypothesis("echo", 1, Echo())
    assert uiai.action_law([echo], [agent("1")], 1) == {("1",): 1}


class Echo:
    start = "0"

    def emit(self, last):
        return {last: 1}

    def advance(self, last, symbol):
        return symbol


@pytest.mark.parametrize("move", [advance, intervene])
def test_a_generator_that_changes_a_state_in_place_is_named(move):
    class Box:
        pass

    class Careless(Echo):
        def advance(self, box, symbol):
            box.last = symbol
            return box

    with pytest.raises(InvalidInput, match=r"^Careless changes a state"):
        move(Careless(), Box(), "0")


def test_only_an_agent_serves_as_one(monkeypatch):
    monkeypatch.setitem(uiai.AGENTS, "five", 5)
    with pytest.raises(InvalidInput, match=r"expected an Agent in uiai\.AGENTS, not 5"):
        uiai.action_law(ZEROS, [], 1, "five")
