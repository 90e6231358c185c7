"""Learning generators and other agents, by the literal runs."""

from fractions import Fraction as F
from itertools import permutations
from pathlib import Path

import pytest

import uiai
from uiai import (
    BOTTOM,
    Dirichlet,
    HiddenStates,
    Hypothesis,
    Instance,
    Mixture,
    State,
    TokenRule,
    agent,
    memoryless,
    world,
)
from uiai.model.history import follow
from uiai.model.runs import runs, visits
from uiai.model.semimeasure import counts, is_measure, row

ROOT = Path(__file__).parents[2]
HALF, ONE_SYMBOL = F(1, 2), TokenRule()
KT = Dirichlet({"0": HALF, "1": HALF})
ZEROS, ONES = memoryless({"0": 1}), memoryless({"1": 1})
LABELS = Mixture([Hypothesis("0", "1/8", ZEROS), Hypothesis("1", "3/8", ONES)])
HIDDEN = HiddenStates(
    {"b": "2/3", "a": "1/3"},
    {"a": State({"0": "3/4", "1": "1/4"}), "b": State({"0": "1/4", "1": "3/4"})},
)


def chance_of_one(generator, *history):
    return uiai.token_law(follow(generator, history), ONE_SYMBOL).get(("1",), 0)


def test_a_dirichlet_generator_counts_only_the_worlds_symbols():
    assert chance_of_one(KT, world("1 1 0")) == F(5, 8)
    assert chance_of_one(KT, agent("1 1 1"), world("0")) == F(1, 4)
    assert uiai.prefix_mass(KT, "0 1 1") == F(1, 16)


def test_the_agents_symbols_move_a_context():
    laplace = Dirichlet({"0": 1, "1": 1}, order=1)
    seen = [agent("0"), world("1 1 1")]  # 1 once after 0, and twice after 1
    assert chance_of_one(laplace, *seen) == F(3, 4)
    assert chance_of_one(laplace, *seen, agent("0")) == F(2, 3)
    assert chance_of_one(laplace, *seen, agent("0 0 0")) == F(2, 3)


def test_the_short_contexts_at_the_start_have_counts_of_their_own():
    assert uiai.prefix_mass(Dirichlet({"0": 1, "1": 1}, order=2), "1 1 1 1") == F(1, 8) * F(2, 3)


def test_a_token_under_way_is_evidence_until_it_is_finished():
    law = uiai.action_law([Hypothesis("kt", 1, KT)], [agent("1 1")], TokenRule(2))
    assert (law["1", "1"], law["1", "0"]) == (F(3, 8), F(1, 8))


def test_the_conditioning_agent_lets_a_learner_count_its_actions():
    law = uiai.action_law([Hypothesis("kt", 1, KT)], [agent("1")], ONE_SYMBOL, "conditioning")
    assert law["1",] == F(3, 4)


def test_hidden_states_are_reweighted_by_the_world_alone():
    weather = uiai.load(ROOT / "examples/weather.toml").mu
    assert uiai.prefix_mass(weather, "walk shop clean") == F("0.033612")
    assert dict(follow(weather, [agent("walk")]).start) == {"rainy": 29, "sunny": 21}
    assert dict(follow(weather, [world("walk")]).start) == {"rainy": 23, "sunny": 27}


def test_next_comes_before_then_and_a_state_with_neither_stays():
    states = {"a": State({"0": HALF, "1": HALF}, {"0": "a"}, then="b"), "b": State({"1": 1})}
    hidden = HiddenStates("a", states)
    for turn in (world, agent):
        assert [chance_of_one(hidden, turn(x)) for x in ("0", "1", "1 1")] == [HALF, 1, 1]


def test_a_learner_goes_on_after_a_symbol_of_chance_0():
    hidden = HiddenStates("a", {"a": State({"0": 1}, then="b"), "b": State({"1": 1})})
    assert chance_of_one(hidden, world("1")) == 1
    assert chance_of_one(LABELS, world("1 0")) == 1


def test_histories_that_teach_the_same_lead_to_one_state():
    coins = Mixture(Hypothesis(k, k, memoryless({0: F(k, 4), 1: F(4 - k, 4)})) for k in (1, 3))
    for generator in (KT, coins):
        assert len({follow(generator, [world(x)]).start for x in ("0 0 1", "1 0 0")}) == 1
    assert follow(coins, [world("0 1")]).start == coins.start


def test_a_mixture_as_the_world_is_one_hypothesis_drawn_once():
    instance = Instance("01", [Hypothesis("kt", 1, KT)], LABELS, 2)
    chances = {}
    for run in runs(instance):
        (written,) = {step.token for step in run.steps if step.role != "agent"}
        chances[written] = chances.get(written, 0) + run.chance
    assert chances == {("0",): F(1, 4), ("1",): F(3, 4)}


def test_in_a_system_a_learner_takes_its_own_finished_tokens_as_interventions():
    def law(gates, **writers):
        system = uiai.System(lambda gate, _: gates[len(gate)], **writers)
        return {"".join(t.symbols): p for t, p in uiai.transcripts(system, len(gates)).items()}

    assert law([1, 0, 1], agent=KT, world=ZEROS)["101"] == HALF * F(1, 4)
    assert law([1, 1], agent=KT, world=ZEROS)["11"] == HALF * F(3, 4)
    assert law([1, 0, 1, 0], agent=ZEROS, world=KT)["0101"] == F(1, 4) * F(1, 6)


def test_the_runs_refuse_an_endless_horizon_by_name():
    with pytest.raises(uiai.LimitExceeded, match='slots: with "inf"'):
        next(runs(Instance("01", LABELS, "0", "inf")))


def test_greedy_and_map_split_ties_and_halt():
    fair, quiet = memoryless({"0": HALF, "1": HALF}), memoryless({"0": 0, "1": 0})
    tied = [Hypothesis("fair", "1/3", fair), Hypothesis("quiet", "1/3", quiet)]
    assert uiai.action_law(tied, [], ONE_SYMBOL, "greedy") == {("0",): HALF, ("1",): HALF}
    assert uiai.action_law(tied, [], ONE_SYMBOL, "map") == {("0",): F(1, 4), ("1",): F(1, 4)}
    assert uiai.action_law(tied[1:], [], ONE_SYMBOL, "greedy") == {}


def test_prompts_are_forecast_by_the_mixture_whatever_the_agent():
    moments = [m for m, _, _ in visits(Instance("01", LABELS, "0", 1, agent="greedy"))]
    assert [m.shown.policy for m in moments[:2]] == [
        {("1",): 1},
        {("0",): F(1, 4), ("1",): F(3, 4)},
    ]


def test_a_policy_writes_tokens_as_everything_else_does():
    def policy(belief, rule):
        return {"0 1": "1/4", (1, 1): belief.weights[0], ("0", "0"): 0, BOTTOM: "1/8"}

    law = uiai.action_law(LABELS, [], TokenRule(2), policy)
    assert law == {("0", "1"): F(1, 4), ("1", "1"): F(1, 4)}


def test_a_dirichlet_generator_counts_a_symbol_that_has_no_prior_count():
    sure = Dirichlet({"0": "2/3", "1": 0})
    assert counts(sure, sure.start) == ({"0": 2}, 2)
    assert chance_of_one(sure, world("1 0 1")) == F(6, 11)
    assert uiai.prefix_mass(sure, "0 1") == 0


def test_a_learner_takes_the_symbols_in_any_order():
    wide = Dirichlet(dict.fromkeys("abc", 1), order=1)
    assert (
        uiai.prefix_mass(wide, "c a c b c a c a") == F(1, 3) ** 4 * F(1, 4) * F(2, 5) * F(1, 2) ** 2
    )
    laplace = Dirichlet(dict.fromkeys("abc", 1))
    assert follow(laplace, [world("b " * 9)]).start == ((), (((), "b", 9),))
    assert len({follow(laplace, [world(x)]).start for x in permutations("abbc")}) == 1


@pytest.mark.parametrize("generator", [KT, LABELS, HIDDEN, ZEROS, uiai.PrefixRule(lambda _: {})])
def test_a_row_in_integers_is_the_row(generator):
    for later in (generator, follow(generator, [world("1"), agent("0")])):
        numerators, denominator = counts(later, later.start)
        assert all(type(n) is int and n > 0 for n in numerators.values())
        assert {s: F(n, denominator) for s, n in numerators.items()} == row(later, later.start)


def test_hidden_states_keep_their_belief_in_lowest_terms():
    assert HIDDEN.start == (("a", 1), ("b", 2))
    assert follow(HIDDEN, [world("1")]).start == (("a", 1), ("b", 6))
    assert HiddenStates({"a": 0, "b": 1}, HIDDEN.states).start == (("b", 1),)


def test_only_a_generator_of_ours_is_known_to_be_a_measure():
    class Mine(Dirichlet):
        pass

    leaky = memoryless({"0": HALF})
    leaky_on_demand = uiai.Automaton("s", {"s": State({"0": 1}, demanded={})})
    ones = memoryless({"1": 1})
    measures = [KT, ones, Mixture([Hypothesis(1, 1, ones)]), HiddenStates("a", HIDDEN.states)]
    others = [Mine({"0": 1}), leaky, leaky_on_demand, Mixture([*LABELS, Hypothesis("x", 1, leaky)])]
    for generator in [*measures, *others]:
        assert is_measure(generator) is is_measure(follow(generator, [])) is (generator in measures)


def test_a_mixtures_state_gives_the_belief_that_an_agent_gets():
    mixture = Instance("01", [*LABELS, Hypothesis("kt", HALF, KT)], "kt", 1).hypotheses
    history = [agent("0"), world("1 1")]
    belief = mixture.belief_at(follow(mixture, history).start)
    assert belief == uiai.after(mixture, history)
    assert [(p.name, p.weight) for p in belief] == [("1", F(2, 3)), ("kt", F(1, 3))]
    assert belief.alphabet == ("0", "1")
    assert all(p.generator.on_demand for p in mixture.belief_at(mixture.start, on_demand=True))


def test_a_mixture_as_a_generator_moves_its_members_by_who_wrote():
    inner = Mixture([Hypothesis("kt", 1, Dirichlet({"0": 1, "1": 1}, order=1))])
    assert chance_of_one(inner, agent("0"), world("1"), agent("0 0")) == F(2, 3)


def test_the_explorer_writes_evenly_among_the_symbols_that_are_possible():
    lopsided = [Hypothesis("h", 1, memoryless({"0": "1/10", "1": "1/5", "2": 0}))]
    assert uiai.action_law(lopsided, [], 1, "explorer") == {("0",): HALF, ("1",): HALF}
    # Its own token under way is evidence, and its finished tokens are not.
    law = uiai.action_law(LABELS, [agent("0")], 2, "explorer")
    assert law == {("0", "0"): HALF, ("1", "1"): HALF}
    assert uiai.action_law([Hypothesis("h", 1, memoryless({}))], [], 1, "explorer") == {}


def test_map_follows_the_heavier_hypothesis_alone():
    assert uiai.action_law(LABELS, [], 2, "map") == {("1", "1"): 1}


def test_each_way_of_acting_is_declared():
    declared = {name: (it.act.mixes, it.act.likeliest) for name, it in uiai.AGENTS.items()}
    assert declared == {
        "intervention": ("tokens", None),
        "conditioning": ("tokens", None),
        "frozen": ("symbols", None),
        "greedy": ("tokens", "token"),
        "map": ("tokens", "hypothesis"),
        "explorer": ("evenly", None),
    }
    greedy = uiai.AGENTS["greedy"].act
    for given in (greedy, greedy.law):
        pi = Instance("01", LABELS, "0", 1, agent=given).pi
        assert (pi.name, pi.act, pi.own_tokens_are_evidence) == ("likeliest_token", greedy, False)
    mine = uiai.Agent("mine", lambda belief, rule: {})
    assert (mine.act.mixes, mine.forecast.mixes, mine.words) == (None, "tokens", "")


def test_a_resumed_learner_still_tells_the_agent_from_the_world():
    later = follow(KT, [world("1")])
    assert uiai.posterior([Hypothesis("kt", 1, later), LABELS[1]], [agent("0"), world("1")]) == [
        F(2, 3),
        F(1, 3),
    ]
    twice = Mixture([Hypothesis("inner", 1, follow(Dirichlet({"0": 1, "1": 1}, 1), []))])
    assert chance_of_one(twice, agent("0"), world("1"), agent("0")) == F(2, 3)
    assert chance_of_one(twice, agent("0"), world("1"), agent("1")) == HALF
