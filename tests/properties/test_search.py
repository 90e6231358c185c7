from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction as F
from functools import partial

import pytest
from distributed import LocalCluster
from hypothesis import given

import uiai
from uiai_properties import CONJECTURES, Comparison, judge
from uiai_properties.explaining import costliest_runs, proof_steps, restored
from uiai_properties.leeway import leeway_for
from uiai_properties.search import Scope, refute, trials
from uiai_properties.search.workers import workers
from uiai_properties.sketch import automaton, minimal
from uiai_properties.strategies import sketches

slow = partial(pytest.param, marks=pytest.mark.slow)
MOST_SLOTS = {
    "weights": 1,
    "intervention": 4,
    "whole-token": 2,
    "probability-matching": 1,
    "blind-coin": 8,
    "held-gate": 3,
    "primitive": 3,
    "opening-unscored": 1,
}


@pytest.mark.parametrize("premise", MOST_SLOTS)
def test_the_bound_falls_without_each_premise(premise):
    found = refute("universal-bound", premise).counterexample
    assert found.slots <= MOST_SLOTS[premise]
    assert len(found.hypotheses) == 2 - (premise == "probability-matching")
    assert found.conjectures == ("universal-bound",)
    judged = judge("universal-bound", found)
    assert (judged.verdict, judged.unmet) == ("fails", (premise,))
    mended = judge("universal-bound", restored(found, (premise,)))
    assert (mended.verdict, mended.unmet) == ("holds", ())
    assert proof_steps(found)[-1].verdict == "fails"


@pytest.mark.parametrize(
    ("premise", "ratio"),
    [("world-in-class", 4), slow("bounded-odds", sum(F(2, i + 1) for i in range(1, 5)))],
)
def test_a_family_passes_any_constant(premise, ratio):
    search = refute("universal-bound", premise)
    found = search.counterexample
    costs = search.growth
    assert costs[4] == costs[1] * ratio
    assert costs[1024] > costs[512] + F(1, 4)
    assert judge(found.conjectures[0], found).verdict == "fails"
    assert judge("universal-bound", restored(found, (premise,))).unmet == ()


@pytest.mark.parametrize(
    "statement",
    [
        *(slow(id) if "pinsker" in id else id for id in CONJECTURES),
        "agent_kl <= 0.99 * bound",
        slow("agent_kl <= 10 * evidence_budget"),
        slow("mismatches <= 5"),
        slow("large_deviations <= 7.8 * agent_kl"),
    ],
)
def test_false_statements_fall(statement):
    found = refute(statement).counterexample
    assert judge(statement, found).verdict == "fails"
    assert len(found.hypotheses) <= 2


def test_a_predicate_falls_and_shrinks():
    found = refute(lambda instance: uiai.evaluate(instance).halted < F(3, 4)).counterexample
    assert uiai.evaluate(found).halted >= F(3, 4)
    assert found.slots == 1


@pytest.mark.slow
def test_a_predicate_that_returns_a_comparison_is_climbed():
    def few_mismatches(instance):
        return Comparison(uiai.evaluate(instance).mismatches, "<=", 30)

    assert uiai.evaluate(refute(few_mismatches).counterexample).mismatches > 30


@pytest.mark.parametrize(
    "statement",
    [slow("sharp-bound"), "function-imitation", slow("large_deviations <= 8 * agent_kl")],
)
def test_true_statements_stand(statement):
    search = refute(statement, effort=0.15)
    assert (search.verdict, search.is_undecided) == ("none-found", False)


def test_a_search_that_cannot_decide_says_so():
    search = refute("exp(1) * exp(2) <= exp(3)", scope=Scope(1, 2, 1, 2))
    assert search.is_undecided
    assert search.swept[0].cleared == 0


def test_an_exhaustive_search_finds_the_fewest_slots():
    search = refute("bound-without-odds", scope=Scope(slots=3, denominator=3, clocks=True))
    assert (search.counterexample.slots, search.swept[0].cleared) == (2, 1)
    with pytest.raises(uiai.LimitExceeded):
        refute("pinsker", scope=Scope(states=4))


@given(sketches())
def test_a_minimal_machine_behaves_alike(sketch):
    for machine in sketch.machines:
        alphabet = "012"[: len(machine[0].emit)]
        small = minimal(machine)
        assert minimal(small) == small
        laws = [uiai.token_law(automaton(m, alphabet), uiai.TokenRule(4)) for m in (machine, small)]
        assert laws[0] == laws[1]


@pytest.mark.slow
def test_the_result_does_not_depend_on_where_it_runs():
    def search(executor):
        result = refute("agent_kl <= 10 * evidence_budget", seed=3, executor=executor)
        return result.counterexample, result.tried.outcomes, result.method

    alone = search(None)
    assert alone[2].startswith("climbing")
    with workers(jobs=2) as executor:
        assert search(executor) == alone
    cluster = LocalCluster(
        n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None
    )
    with cluster, workers(scheduler=cluster.scheduler_address) as executor:
        assert search(executor) == alone


@pytest.mark.slow
def test_threads_do_not_change_a_search():
    def search(_):
        return refute("sharp-bound", seed=1, effort=0.05).tried

    with ThreadPoolExecutor(3) as pool:
        assert list(pool.map(search, range(3))) == [search(None)] * 3


def test_ctrl_c_keeps_what_was_found(monkeypatch):
    def interrupt(_sketch):
        raise KeyboardInterrupt

    monkeypatch.setattr(trials, "simpler", interrupt)
    search = refute("universal-bound", "weights")
    assert search.interrupted
    assert judge("universal-bound", search.counterexample).verdict == "fails"


def test_the_costliest_run_is_the_one_with_no_label_shown():
    found = refute("pathwise-bound").counterexample
    runs, complete = costliest_runs(found, width=1000)
    assert complete
    assert {step.role for step in runs[0].steps} == {"agent", "prompt"}
    assert not costliest_runs(found, width=2)[1]


def test_a_search_varies_epsilon_where_it_is_named():
    assert refute("epsilon <= 9/10").counterexample.epsilon > F(9, 10)


@pytest.mark.slow
def test_a_search_stays_within_the_limit_on_slots():
    assert refute("slots / (slots + 1) <= 1", effort=0.3).verdict == "none-found"


@pytest.mark.slow
def test_a_scope_is_cleared_only_if_every_history_was_judged():
    scope = Scope(slots=2, denominator=2)
    assert refute("pinsker", scope=scope).swept[0].cleared == 2
    assert refute("chain-rule", scope=scope).swept[0].cleared == 0
    assert refute("pinsker-above-two").swept[0].cleared == 0


def test_a_search_for_a_family_clears_no_scope():
    search = refute("sharp-bound", "bounded-odds", scope=Scope(slots=1, denominator=2))
    assert (search.verdict, search.swept[0].cleared) == ("none-found", 0)


@pytest.mark.parametrize("answer", [lambda _: None, lambda it: judge("finite-mistakes", it)])
def test_a_predicate_without_an_answer_refutes_nothing(answer):
    with pytest.raises(uiai.InvalidInput, match="not True, False or a Comparison"):
        refute(answer)


def test_a_world_outside_the_class_is_not_counted_among_the_hypotheses():
    statement = "world_kl <= agent_kl + 2*third_party_kl"
    found = refute(statement, "world-in-class", scope=Scope(slots=1)).counterexample
    assert (len(found.hypotheses), found.world_index) == (2, None)
    listed = Scope(1, 2, 1, 2).sketches(leeway_for("world-in-class"))
    weights = {tuple(sketch.instance().hypotheses.weights) for sketch in listed}
    assert weights == {(F(1, 2),), (1,), (F(1, 2), F(1, 2))}


def test_a_function_is_tried_on_both_symbols():
    def writes(symbol):
        return lambda belief, rule: {symbol: 1}

    for symbol in "01":
        search = refute("mismatches < 1/2", agent=writes(symbol), scope=Scope(1, 1, 1, 2))
        assert search.counterexample.mu.emit("only")[symbol] == 0
        assert "in place of the one below" in repr(search)
        assert repr(search).startswith("mismatches < 1/2 without probability-matching: refuted")


def test_the_transfer_identity_needs_a_coin_that_can_show_and_no_bound_on_its_odds():
    scope = Scope(slots=1, denominator=2)
    assert refute("transfer-identity", "sometimes-shown", scope=scope).counterexample
    search = refute("transfer-identity", "bounded-odds", scope=scope)
    assert (search.verdict, search.tried.broke["bounded-odds"]) == ("none-found", 0)


def test_an_agent_drops_the_premises_that_it_breaks():
    for agent in ("greedy", "map"):
        found = refute("universal-bound", agent=agent).counterexample
        assert (found.agent, found.waive) == (agent, ("probability-matching",))


def test_a_search_keeps_to_what_is_assumed():
    assert refute("mismatches ≤ agent_kl", effort=0.05).counterexample
    search = refute("mismatches ≤ agent_kl", assuming="deterministic-target", effort=0.05)
    assert (search.verdict, search.is_undecided) == ("none-found", False)
    found = refute("mismatches ≤ agent_kl / 2", assuming="deterministic-target").counterexample
    assert uiai.evaluate(found).targets_are_certain


@pytest.mark.parametrize("claim", ["deviation-bound", slow("deviation-tail")])
def test_deviations_need_whole_tokens(claim):
    search = refute(claim, "whole-token")
    found = search.counterexample
    assert repr(search).startswith(f"{claim} without whole-token: refuted")
    assert (found.slots, judge(claim, found).verdict) == (1, "fails")
    assert judge(claim, restored(found, ("whole-token",))).verdict == "holds"


@pytest.mark.parametrize(
    "premise", ["world-in-class", slow("sometimes-shown"), slow("bounded-odds")]
)
def test_a_family_for_the_tail_grows_in_proportion_to_the_horizon(premise):
    search = refute("deviation-tail", premise)
    assert search.growth[1024] >= 512 * search.growth[1] > 0
    assert judge("deviation-tail", search.counterexample).is_idle
