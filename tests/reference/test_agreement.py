"""The evaluator against the literal runs."""

from dataclasses import replace
from fractions import Fraction as F
from itertools import product

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import uiai
from uiai import (
    BOTTOM,
    INFINITY,
    Automaton,
    Gate,
    Hypothesis,
    Instance,
    Real,
    State,
    TokenRule,
    action_law,
    evaluate,
    ln,
    memoryless,
    sqrt,
)
from uiai.evaluator import beliefs, horizon, sums, walk
from uiai.model.agents import AGENTS
from uiai.model.divergence import complete, missing_mass
from uiai.model.runs import (
    agnostic_budget,
    distribution,
    is_large_deviation,
    is_mismatch,
    runs,
    world_kl_from,
)
from uiai.model.schedule import OPENING, SLOT
from uiai.model.standard import PREMISES, odds
from uiai.numbers.precision import DOUBLES
from uiai_properties.bundled import bundled
from uiai_properties.strategies import instances


def completed(laws):
    target, policy = complete(laws.target), complete(laws.policy)
    return {**dict.fromkeys(policy, F(0)), **target}, {**dict.fromkeys(target, F(0)), **policy}


def scored(cost):
    return lambda step: cost(*completed(step.laws)) if step.scored else 0


def lopsided(target, policy):
    """It tells tokens apart by their spelling, so it allows no merging."""
    return sum(
        policy[a] ** 2 * (1 + a.count("1")) - t for a, t in target.items() if a is not BOTTOM
    )


def roots_apart(target, policy):
    return sum((sqrt(t) - sqrt(policy[a])) ** 2 for a, t in target.items())


def heaviest(target, policy, belief):
    """It reads the weights, the names and the generators' present states."""
    p = max(belief, key=lambda p: p.weight)
    return p.weight * len(p.name) + p.generator.emit(p.generator.start)["0"]


SUMS = {
    "agent_kl": lambda s: s.laws.kl if s.scored else 0,
    "third_party_kl": lambda s: s.laws.kl if s.role == "world" else 0,
    "reweighted_kl": lambda s: s.laws.kl * odds(s.moment.rho) if s.role == "world" else 0,
    "world_kl": lambda s: s.laws.kl if s.role != "agent" else 0,
    "mismatches": lambda s: s.laws.mismatch if s.scored else 0,
    "large_deviations": lambda s: int(s.scored and s.laws.tv > s.moment.instance.epsilon),
    "halted": lambda s: int(s.halts),
    "squared_tv": lambda s: s.laws.tv**2 if s.scored else 0,
    "brier": scored(lambda t, p: sum((t[a] - p[a]) ** 2 for a in t)),
}


def last_log_posterior(instance, run):
    held = run.steps[-1].after.belief or ()
    return next((ln(p.weight) for p in held if p.name == instance.world), -INFINITY)


def assert_encloses(value, truth):
    """A ball of infinite radius would overlap anything."""
    for bits, radius in (DOUBLES, 2**-40), (128, 2**-100):
        assert value.ball(bits).overlaps(truth.ball(256))
        assert value.ball(bits).rad() < radius


def as_if_large(instance, on_a_lattice=True):
    """In arrays, and with keys on the lattice or else with exact weights, as a learner has."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(walk, "_FEW_MOVES", 0)
        patch.setattr(beliefs, "_CROWD", 0 if on_a_lattice else 10**9)
        return evaluate(instance)


def assert_agrees_with_the_runs(instance):
    totals, large, every = evaluate(instance), as_if_large(instance), list(runs(instance))
    wide = as_if_large(instance, on_a_lattice=False)
    assert large.beliefs == wide.beliefs == totals.beliefs
    assert sum(run.chance for run in every) == 1
    reach = {}
    for run in every:
        for step in run.steps:
            reach[id(step)] = (step, reach.get(id(step), (step, 0))[1] + run.chance)
    for key, cost in SUMS.items():
        by_slot = [[] for _ in range(instance.slots + 1)]
        for step, chance in reach.values():
            by_slot[step.moment.slot].append(Real.sum([cost(step)]) * chance)
        literal = Real.sum(map(Real.sum, by_slot))
        assert totals[key] == literal, key
        assert_encloses(large[key], literal)
        assert_encloses(wide[key], literal)
        assert [getattr(slot, key) for slot in totals.by_slot] == [*map(Real.sum, by_slot)], key
    for ours, cost in (large.hellinger, roots_apart), (totals.expected(lopsided), lopsided):
        costs = (Real(scored(cost)(step)) * chance for step, chance in reach.values())
        assert_encloses(ours, Real.sum(costs))
    rhos = [step.moment.rho for step, _ in reach.values() if step.moment.stage is SLOT]
    assert totals.odds == odds(max(rhos, default=F(0)))
    last = Real.sum(last_log_posterior(instance, run) * run.chance for run in every)
    assert totals.final_log_posterior == last
    assert_encloses(large.final_log_posterior, last)
    moments = [step.moment for step, _ in reach.values()]
    assert totals.world_can_halt == any(
        missing_mass(m.shown.target) for m in moments if m.stage is not OPENING
    )
    assert totals.targets_are_certain == all(
        1 in m.demanded.target.values() for m in moments if m.stage.scored(instance.gate)
    )
    for key, adds in ("mismatches", is_mismatch), ("large_deviations", is_large_deviation):
        law = distribution(instance, adds)
        assert totals.distribution(key) == law, key
        for ours, chance in zip(large.distribution(key), law, strict=True):
            assert_encloses(ours, Real(chance))
    for index, p in enumerate(instance.hypotheses):
        assert totals.world_kl_from(index) == world_kl_from(instance, p), p.name
    budget = agnostic_budget(instance)
    assert totals.agnostic_budget == budget
    assert_encloses(large.agnostic_budget, budget)
    if all(moment.belief for moment in moments):
        paid = (heaviest(0, 0, s.moment.belief) * p for s, p in reach.values() if s.role != "agent")
        assert large.expected(heaviest, uiai.world_tokens, sees_belief=True) == sum(paid)
    assert totals.reaches_a_slot == any(moment.stage is SLOT for moment in moments)
    if large.telescopes():
        assert totals.world_kl == totals.evidence_budget + ln(instance.total_weight) + last


def few_runs(instance):
    gate = instance.gate
    tokens = len(instance.alphabet) ** (gate.prompt.max_length + gate.action.max_length)
    return instance if tokens <= 4 else replace(instance, slots=1)


@pytest.mark.parametrize("premise", [None, *PREMISES])
@settings(max_examples=settings().max_examples // 3)
@given(st.data())
def test_the_evaluator_agrees_with_the_literal_runs(premise, data):
    drawn = instances(without=[premise] if premise else [], max_slots=2, max_symbols=2)
    assert_agrees_with_the_runs(few_runs(data.draw(drawn)))


@pytest.mark.slow
@settings(max_examples=settings().max_examples // 2)
@given(st.data())
def test_it_agrees_with_several_premises_broken_at_once(data):
    wrong_agent = data.draw(st.sampled_from(["intervention", "whole-token"]))
    others = [
        p for p in PREMISES if p not in ("intervention", "whole-token", "probability-matching")
    ]
    if wrong_agent == "intervention":
        others.remove("primitive")
    without = [wrong_agent, *data.draw(st.lists(st.sampled_from(others), min_size=2, unique=True))]
    assert_agrees_with_the_runs(data.draw(instances(without=without, max_slots=1)))


def contrary(belief, rule):
    """Half the time it writes a token that nobody expects, and now and then it halts."""
    law = action_law(belief, [], rule)
    first = ("0",) * rule.max_length if rule.end != "0" else ("0",)
    share = max(belief.weights) / 2
    return {a: law.get(a, F(0)) / 3 + share * (a == first) for a in {*law, first}}


@pytest.mark.parametrize(
    "learners", [False, pytest.param(True, marks=pytest.mark.slow)], ids=["automata", "learners"]
)
@pytest.mark.parametrize("agent", [*AGENTS, contrary])
@settings(max_examples=settings().max_examples // 5)
@given(st.data())
def test_it_agrees_for_each_agent_and_form(agent, learners, data):
    without = data.draw(
        st.lists(st.sampled_from(["held-gate", "world-is-measure", "world-in-class"]), unique=True)
    )
    drawn = instances(without=without, learners=learners, max_slots=2, max_symbols=2)
    assert_agrees_with_the_runs(few_runs(replace(data.draw(drawn), agent=agent)))


@pytest.mark.parametrize(
    "gate",
    [
        Gate(lambda history: F(1 + len(history) % 2, 2 + sum(len(t.symbols) for t in history))),
        Gate(uiai.ByPrompt("1/2", {"0 1": "3/4", "0": "1/5"}), prompt=TokenRule(2, stop="1/3")),
        Gate([0, 1]),
        Gate(uiai.ByAction("1/3", {"1": 1}), score_opening=True),
        Gate(uiai.ByBelief(lambda belief: min(belief.weights))),
        Gate(uiai.ByBelief(lambda belief: int(belief.weights[0] > F(1, 2))), action=2, shown=1),
    ],
    ids=["by history", "by prompt", "never, then always", "peeking", "unsure", "all or none"],
)
def test_it_agrees_under_each_kind_of_coin(gate):
    assert_agrees_with_the_runs(replace(bundled()["ragged-tokens"], gate=gate))


def test_it_agrees_on_long_ragged_tokens_and_on_functions_of_the_prefix():
    laplace = uiai.PrefixRule(lambda x: {s: F(x.count(s) + 1, len(x) + 3) for s in "01"})
    hypotheses = [
        Hypothesis("h0", "1/2", memoryless({"0": "2/3", "1": "1/3"})),
        Hypothesis("laplace", "1/4", laplace),
    ]
    for agent in ("intervention", "frozen"):
        gate = Gate(action=TokenRule(3, stop="1/2"), shown=2 if agent == "frozen" else None)
        assert_agrees_with_the_runs(Instance("01", hypotheses, "h0", 1, gate, agent=agent))


@pytest.mark.parametrize("agent", ["intervention", "conditioning"])
def test_it_agrees_where_the_world_learns_and_contexts_come_many_at_once(agent):
    """The world never learns from the agent's tokens, whatever the agent does."""
    learners = [uiai.Dirichlet({"0": 1, "1": 2}, order) for order in (1, 0)]
    hypotheses = [Hypothesis(f"h{k}", "1/2", each) for k, each in enumerate(learners)]
    assert_agrees_with_the_runs(Instance("01", hypotheses, "h0", 2, agent=agent))


def machine(a, b, demanded=None):
    """It writes by the row `a` after a 0, and by `b` after a 1."""
    rows = [dict(zip("01", chances.split(), strict=True)) for chances in (a, b)]
    moves = {"0": "a", "1": "b"}
    return Automaton("a", {"a": State(rows[0], moves, demanded), "b": State(rows[1], moves)})


CLASSES = {
    "measures": [machine("1 0", "1/3 2/3"), machine("1/2 1/2", "1/4 3/4")],
    "leaky rival": [machine("1/2 1/4", "0 0"), machine("1/3 2/3", "1 0")],
    "leaky world": [machine("1/2 1/2", "1/5 4/5"), machine("1/2 1/3", "1/4 1/4")],
    "certain": [machine("0 1", "0 1"), machine("0 1", "1 0"), machine("1 0", "1 0")],
    "two-faced": [
        machine("1 0", "1/2 1/2", {"1": "1/2"}),
        machine("1 0", "0 1", {"0": "1/3", "1": "2/3"}),
    ],
}
RAGGED = TokenRule(2, stop="1/3")
SETTINGS = {
    "plain": {"slots": 2, "gate": Gate(["1/3", "3/4"])},
    "ragged": {"gate": Gate("1/3", action=RAGGED, score_opening=True)},
    "frozen": {"gate": Gate("1/3", action=RAGGED), "agent": "frozen"},
    "conditioning": {"gate": Gate("1/3", prompt=TokenRule(2, "1")), "agent": "conditioning"},
    "peeking": {"gate": Gate(uiai.ByAction("1/3", {"0 1": 1, "1": "1/5"}), action=RAGGED)},
    "cut short": {"gate": Gate("1/3", action=TokenRule(3, "1"), shown=1)},
    "by prompt": {"gate": Gate(uiai.ByPrompt(1, {"1": "1/4"}))},
    "stranger": {"world": machine("1/4 3/4", "1/2 1/4")},
}


def example(kind, setting):
    """The world is the second hypothesis: in generated instances it is always the first."""
    hypotheses = [Hypothesis(f"h{i}", F(1, 3 + i), g) for i, g in enumerate(CLASSES[kind])]
    return replace(Instance("01", hypotheses, "h1", 1, epsilon="1/7"), **SETTINGS[setting])


@pytest.mark.parametrize(
    ("kind", "setting"),
    [p for p in product(CLASSES, SETTINGS) if p != ("two-faced", "conditioning")],
)
def test_it_agrees_on_each_kind_of_class_in_each_setting(kind, setting):
    assert_agrees_with_the_runs(example(kind, setting))


@pytest.mark.parametrize("on_a_lattice", [True, False])
@pytest.mark.parametrize("kind", CLASSES)
def test_the_methods_for_large_instances_give_the_same_totals(monkeypatch, kind, on_a_lattice):
    instance = replace(example(kind, "plain"), slots=5, gate=Gate([*["1/3"] * 4, "3/4"]))
    monkeypatch.setattr(horizon, "_CHEAP_BITS", 10**9)
    small = {key: value.expanded() for key, value in evaluate(instance).items()}
    monkeypatch.setattr(horizon, "_CHEAP_BITS", 0)
    monkeypatch.setattr(sums, "_FEW_CELLS", 0)
    for key, value in as_if_large(instance, on_a_lattice).items():
        assert_encloses(value, small[key])
        assert value.expanded() == small[key], key


@pytest.mark.parametrize(
    ("kind", "setting", "expected"),
    [
        ("measures", "plain", True),
        ("measures", "ragged", True),
        ("leaky rival", "plain", True),
        ("certain", "plain", True),
        ("leaky world", "plain", False),
        *(
            ("measures", s, False)
            for s in ("frozen", "conditioning", "peeking", "cut short", "stranger")
        ),
    ],
)
def test_where_the_evidence_telescopes(kind, setting, expected):
    assert evaluate(example(kind, setting)).telescopes() is expected


def chain(**rows):
    """From `start`, the first symbol picks the state `zero` or `one`, and it stays there."""
    moves = {"start": {"0": "zero", "1": "one"}}
    return Automaton("start", {name: State(row, moves.get(name)) for name, row in rows.items()})


ZEROS, FAIR = {"0": 1}, {"0": "1/2", "1": "1/2"}
ONLY_ZEROS = [Hypothesis("zeros", 1, memoryless(ZEROS))]
SLOW_START = [Hypothesis("h", 1, chain(start={"0": "1/2"}, zero=FAIR, one=FAIR))]
LATE_ONE = uiai.PrefixRule(lambda x: ZEROS if len(x) < 2 else {"1": 1})
THIRD_IS_ZERO = uiai.PrefixRule(lambda x: ZEROS if len(x) == 2 else FAIR)


def acts(symbol):
    """Its actions are this symbol, and its prompts are 0."""
    prompt = State(ZEROS, dict.fromkeys("01", "acts"))
    return Automaton("acts", {"acts": State({symbol: 1}, dict.fromkeys("01", "p")), "p": prompt})


EITHER = uiai.Mixture([Hypothesis(symbol, "1/2", acts(symbol)) for symbol in "01"])
EDGES = {
    "nobody writes": Instance("01", [Hypothesis("mute", 1, memoryless({}))], "mute", 1),
    "one token is unexplained": Instance("01", ONLY_ZEROS, memoryless(FAIR), 1),
    "one symbol is unexplained": Instance(
        "01", ONLY_ZEROS, LATE_ONE, 1, Gate(1, prompt=TokenRule(2)), agent="frozen"
    ),
    "the agent avoids a trap": Instance("01", ONLY_ZEROS, chain(start=FAIR, zero=ZEROS, one={}), 1),
    "the agent has no chance to stray": Instance(
        "01",
        [Hypothesis("fair", 1, memoryless(FAIR))],
        uiai.PrefixRule(lambda x: {} if "1" in x[1:] else ZEROS),
        2,
        Gate(0),
    ),
    "the agent writes what nobody does": Instance(
        "01", ONLY_ZEROS, "zeros", 2, agent=lambda *_: {"1": F(1, 3), "0": F(1, 2)}
    ),
    "the agent's copy of the world is refuted, though the world is not": Instance(
        "01",
        [Hypothesis("world", "1/2", EITHER), Hypothesis("fair", "1/2", memoryless(FAIR))],
        "world",
        1,
        Gate(0),
        agent="conditioning",
    ),
    "only a token that the agent never gets to write would refute": Instance(
        "01",
        [Hypothesis("fair", "1/2", memoryless(FAIR)), Hypothesis("late", "1/4", THIRD_IS_ZERO)],
        "late",
        2,
        Gate(0),
        agent="conditioning",
    ),
    "only the opening can halt": Instance("01", SLOW_START, "h", 1),
    "the last token refutes the world": Instance(
        "01",
        [Hypothesis("zeros", "1/2", memoryless(ZEROS)), Hypothesis("late", "1/2", LATE_ONE)],
        "zeros",
        1,
        agent="conditioning",
    ),
}


@pytest.mark.parametrize("name", EDGES)
def test_it_agrees_at_the_edges(name):
    assert_agrees_with_the_runs(EDGES[name])


def test_only_what_the_world_writes_has_to_telescope():
    assert evaluate(EDGES["only the opening can halt"]).telescopes()
    assert not evaluate(EDGES["one token is unexplained"]).telescopes()
    cut_short = Instance("01", ONLY_ZEROS, "zeros", 1, Gate(action=TokenRule(2), shown=1))
    assert not evaluate(cut_short).telescopes()


def test_an_exact_total_goes_on_past_the_end_of_every_run():
    assert str(evaluate(EDGES["nobody writes"]).halted) == "1"
