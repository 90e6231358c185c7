"""A slip in a call gives the result that was plainly meant, or an error of ours."""

from contextlib import suppress
from fractions import Fraction as F
from inspect import signature

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import uiai
from uiai_properties import Comparison, judge, judge_all, strategies, testing, transfer_sides
from uiai_properties.bundled import FOLDER, bundled
from uiai_properties.search import Scope, refute

TIGHT = bundled()["tight"]
JUNK = [None, True, -1, 0.5, float("nan"), "", "nonsense", b"01", [], [None], {}, object()]
junk = st.sampled_from(JUNK)
SPELLINGS = {
    "alphabet": [("0", "1"), "01", "0 1", [0, 1], range(2), {"0", "1"}],
    "without": [("held-gate",), "held-gate", ["held-gate", "held-gate"], {"held-gate"}],
    "assuming": [("deterministic-target",), "deterministic-target"],
    "agent": ["intervention"],
    "rho": ["1/3", F(1, 3), ["1/3"]],
    "size": [2, "2"],
    "max_length": [2, "2"],
}
STRATEGIES = """chances rows semimeasures priors mixtures dirichlets hidden_states learners
token_rules gates histories instances""".split()  # noqa: SIM905


@pytest.mark.parametrize("name", STRATEGIES)
def test_the_options_of_a_strategy(name):
    strategy = getattr(strategies, name)
    needed = {"size": 2} if name == "priors" else {}

    def draws(**options):
        return strategies.draw_examples(strategy(**needed | options), 2, seed=0)

    for option, parameter in signature(strategy).parameters.items():
        clean, *others = SPELLINGS.get(option, [parameter.default])
        assert all(draws(**{option: other}) == draws(**{option: clean}) for other in others)
        for slip in JUNK:
            with suppress(uiai.InvalidInput):
                strategy(**needed | {option: slip})
                meant = (option, slip) in [("agent", None), ("rho", None), ("alphabet", "nonsense")]
                is_flag = isinstance(parameter.default, bool) and slip is True
                assert meant or is_flag or (option in ("without", "assuming") and not slip), option


@given(junk | st.sampled_from([TIGHT, FOLDER / "tight.toml", "universal bound", "Pinsker"]))
def test_a_slip_for_the_statement(slip):
    for call in (judge, testing.assert_holds):
        with pytest.raises(uiai.InvalidInput):
            call(slip, TIGHT)
    with pytest.raises(uiai.InvalidInput):
        refute(slip)


@given(junk | st.sampled_from([FOLDER / "tight.toml", TIGHT.hypotheses, uiai.evaluate(TIGHT)]))
def test_a_slip_for_the_instance(slip):
    for call in (judge, testing.assert_holds):
        with pytest.raises(uiai.InvalidInput, match="Instance"):
            call("pinsker", slip)
    for call in (judge_all, lambda it: transfer_sides(it, len)):
        with pytest.raises(uiai.InvalidInput, match="Instance"):
            call(slip)


@given(junk)
def test_a_slip_for_a_function(slip):
    with pytest.raises(uiai.InvalidInput):
        transfer_sides(TIGHT, slip)
    with pytest.raises(uiai.InvalidInput):
        judge(lambda: slip, TIGHT)
    if slip is not True:
        with pytest.raises(uiai.InvalidInput):
            judge(lambda _: slip, TIGHT)


@settings(max_examples=100)
@given(st.sampled_from(["without", "assuming", "agent", "seed", "effort", "scope"]), junk)
def test_the_options_of_a_search(option, slip):
    with suppress(uiai.InvalidInput):
        search = refute("slots < 1", **{"scope": Scope(1, 1, 1, 2), option: slip})
        assert search.counterexample.slots == 1
        assert not slip or (option, slip) in [("seed", -1), ("effort", 0.5), ("effort", True)]


@given(st.sampled_from(["slots", "hypotheses", "states", "denominator", "length"]), junk)
def test_the_sizes_of_a_scope(size, slip):
    with pytest.raises(uiai.InvalidInput):
        Scope(**{size: slip})


@given(
    st.sampled_from([F(1, 2), "1/2", "0.5", 0.5, uiai.Real("1/2")]), st.sampled_from(["=", "=="])
)
def test_a_comparison_takes_any_spelling(half, equals):
    assert Comparison(half, equals, F(1, 2)).holds
    assert not Comparison(half, "≤", F(1, 2) - F(1, 10**30))


@pytest.mark.parametrize(
    "arguments",
    [(None, "<=", 1), (1, "=<", 1), (1, None, 1), (1, "<", float("nan")), ("x", "<", 1)],
)
def test_a_slip_in_a_comparison(arguments):
    with pytest.raises(uiai.InvalidInput):
        Comparison(*arguments)
