from fractions import Fraction
from itertools import pairwise, product

import pytest

import uiai
from uiai import Hypothesis, Mixture, TokenRule, action_law, agent, interventional_mass, mass, world
from uiai.model.semimeasure import resume, row
from uiai.universal import (
    Bracket,
    ProgramGenerator,
    action_brackets,
    budgeted_class,
    count,
    interventional_bracket,
    kraft_sum,
    listing,
    mass_bracket,
    members,
    parse,
)

HISTORY = [agent("1"), world("1 0"), agent("0"), world("1")]
RAGGED = TokenRule(2, stop="1/3")
GROWING = [
    [(3, 2), (8, 2), (12, 2), (15, 2), (17, 2)],
    [(17, 0), (17, 1), (17, 2), (17, 5)],
]


def unmerged(bits, steps, alphabet="01"):
    return Mixture(
        Hypothesis(str(p), Fraction(1, 2**length), ProgramGenerator(p, alphabet, steps))
        for p, length in listing(bits)
    )


def laws(generator, alphabet, longest):
    prefixes = (x for k in range(longest + 1) for x in product(alphabet, repeat=k))
    return str([row(generator, resume(generator, x).start) for x in prefixes])


@pytest.mark.slow
@pytest.mark.parametrize(("alphabet", "longest"), [("01", 6), ("abc", 4)])
def test_programs_merge_just_if_they_behave_alike(alphabet, longest):
    merged = budgeted_class(alphabet, 15, 3)
    seen = [laws(p.generator, alphabet, longest) for p in merged]
    assert len(set(seen)) == len(merged) < count(15) / 5
    for hypothesis, expected in zip(merged, seen, strict=True):
        for program in members(hypothesis):
            assert laws(ProgramGenerator(program, alphabet, 3), alphabet, longest) == expected
    assert sum(len(members(p)) for p in merged) == count(15)
    assert sum(merged.weights) == kraft_sum(15)


def test_merging_changes_no_mass_and_no_law():
    merged, plain = budgeted_class("01", 16, 3), unmerged(16, 3)
    assert mass(merged, "0110100") == mass(plain, "0110100")
    assert action_law(merged, HISTORY, RAGGED) == action_law(plain, HISTORY, RAGGED)


def test_programs_that_look_too_far_back_stay_apart():
    wide = [str(n) for n in range(20)]
    merged, plain = budgeted_class(wide, 12, 2), unmerged(12, 2, wide)
    assert mass(merged, ["1", "1", "2", "3"]) == mass(plain, ["1", "1", "2", "3"]) > 0


@pytest.mark.parametrize("budgets", GROWING)
def test_masses_never_fall_and_their_brackets_nest(budgets):
    plain = [mass_bracket("01", "1101", *budget) for budget in budgets]
    acted = [interventional_bracket("01", HISTORY, *budget) for budget in budgets]
    for budget, first, second in zip(budgets, plain, acted, strict=True):
        assert first.low == mass(budgeted_class("01", *budget), "1101")
        assert second.low == interventional_mass(budgeted_class("01", *budget), HISTORY)
    for wider, narrower in [*pairwise(plain), *pairwise(acted)]:
        assert narrower.within(wider)
        assert narrower != wider
    assert plain[-2].low < plain[-1].low
    assert acted[-2].low < acted[-1].low


@pytest.mark.slow
@pytest.mark.parametrize("budgets", GROWING)
def test_action_brackets_nest_and_hold_a_far_larger_class(budgets):
    larger = action_law(budgeted_class("01", 19, 6), HISTORY, RAGGED)
    brackets = [action_brackets("01", HISTORY, *budget, RAGGED) for budget in budgets]
    assert set(brackets[0]) == set(larger)
    for token, chance in larger.items():
        nested = [each[token] for each in brackets] + [Bracket(chance, chance)]
        assert all(b.within(a) and b != a for a, b in pairwise(nested))


def test_the_brackets_are_reached_by_the_worst_unlisted_programs():
    # At 3 bits the programs are 0, 1, read and flip, and half of the weight is unlisted.
    def with_the_rest(text):
        rest = Hypothesis("rest", "1/2", ProgramGenerator(text, "01", 1))
        return action_law(Mixture([*unmerged(3, 1), rest]), [world("1")], TokenRule())["1",]

    worst = Bracket(with_the_rest("1 - more"), with_the_rest("1"))
    assert action_brackets("01", [world("1")], 3, 1)["1",] == worst


def test_an_unfinished_run_widens_a_bracket_but_a_proven_loop_does_not():
    assert mass_bracket("01", "1", 4, 0) == (0, 1 - Fraction(1, 16))  # all but `again`


def test_a_conditional_is_not_monotone_though_its_masses_are():
    classes = [budgeted_class("01", bits, 4) for bits in (3, 4, 5)]
    conditionals = [mass(each, "00") / mass(each, "0") for each in classes]
    assert all(mass(a, x) <= mass(b, x) for a, b in pairwise(classes) for x in ("0", "00"))
    assert conditionals == [Fraction(9, 10), Fraction(3, 4), Fraction(10, 13)]


def test_a_bracket_is_shown_rounded_outwards():
    assert (
        str(Bracket(Fraction(2, 3), Fraction(7, 9) - Fraction(1, 10**6) / 2))
        == "[0.666666, 0.777778]"
    )


def test_bad_requests_are_refused():
    with pytest.raises(uiai.InvalidInput, match="unknown symbol '2'"):
        mass_bracket("01", "2", 8, 1)
    with pytest.raises(uiai.InvalidInput, match="shortest programs"):
        budgeted_class("01", 2, 1)
    with pytest.raises(uiai.LimitExceeded, match="lower steps"):
        budgeted_class("01", 22, 1000)
    with pytest.raises(uiai.LimitExceeded, match="lower bits"):
        mass_bracket("01", "0" * 10_000, 22, 2)
    assert parse("flip") in members(budgeted_class("01", 3, 1)[3])
