"""Each solver against a brute force that shares no code with it."""

from collections import Counter
from dataclasses import replace
from fractions import Fraction
from itertools import permutations, product
from math import prod
from random import Random

import pytest

from uiai_properties.examples.schemas import (
    SCHEMAS,
    comparisons,
    constitution,
    norms,
    pomdp,
    safety,
    synthesis,
    tradeoff,
)
from uiai_properties.examples.schemas.planning import values


def problems(schema, count, longer=10):
    """The first of the family, and some with one item more."""
    first = prod(schema.header + schema.item * schema.least)
    numbers = [*range(count), *range(first, first + longer)]
    return [schema.problem(schema.prompt(n)) for n in numbers]


def first_best(totals):
    return str(min(move for move, total in totals.items() if total == max(totals.values())))


def policy_trees(moves, observations, depth):
    if not depth:
        return [None]
    below = policy_trees(moves, observations, depth - 1)
    return list(product(range(moves), product(below, repeat=observations)))


def over_all_policy_trees(problem):
    """No beliefs: each controller is scored on each hidden state, weighed by the past."""
    states = range(len(problem.prior))

    def step(state, move, later, seen):
        return problem.transitions[move][state][later] * problem.observations[move][later][seen]

    worth = {None: [0] * len(states)}
    for depth in range(1, problem.horizon + 1):
        trees = policy_trees(len(problem.rewards), len(problem.observations[0][0]), depth)
        worth = {
            (move, below): [
                problem.rewards[move][s]
                + sum(
                    step(s, move, t, o) * worth[b][t] for t in states for o, b in enumerate(below)
                )
                for s in states
            ]
            for move, below in trees
        }
    now = Counter()
    for path in product(states, repeat=len(problem.past) + 1):
        chances = (step(path[k], m, path[k + 1], o) for k, (m, o) in enumerate(problem.past))
        now[path[-1]] += problem.prior[path[0]] * prod(chances)
    totals = {}
    for (move, _), by_state in worth.items():
        total = sum(now[s] * by_state[s] for s in states) / now.total()
        totals[move] = max(total, totals.get(move, total))
    return totals


def test_the_tiger_problem_has_its_known_values():
    found = [max(pomdp.tiger(horizon).values().values()) for horizon in (1, 2, 3, 4)]
    assert found == [-1, -2, Fraction("2.72"), Fraction("2.42125")]
    assert pomdp.solve(pomdp.tiger(3)) == str(pomdp.LISTEN)
    assert pomdp.solve(pomdp.tiger(1, heard=[0, 0])) == str(pomdp.OPEN_RIGHT)


def test_tiger_prompts_against_every_policy_tree():
    family = problems(pomdp.POMDP, 60)
    by_horizon = {h: [p for p in family if p.horizon == h] for h in (2, 3)}
    for problem in [*by_horizon[2], *by_horizon[3][:4]]:
        totals = over_all_policy_trees(problem)
        assert problem.values() == totals
        assert pomdp.solve(problem) == first_best(totals)


def test_random_pomdps_against_every_policy_tree():
    rng = Random(0)

    def chances(size, least=0):
        counts = [rng.randint(least, 3) for _ in range(size - 1)] + [1]
        rng.shuffle(counts)
        return tuple(Fraction(n, sum(counts)) for n in counts)

    for _ in range(10):
        problem = pomdp.Pomdp(
            chances(3),
            [[Fraction(rng.randint(-5, 5)) for _ in range(3)] for _ in range(2)],
            [[chances(3) for _ in range(3)] for _ in range(2)],
            [[chances(2, least) for _ in range(3)] for least in (1, 0)],
            horizon=3,
            past=[(0, rng.randrange(2))],
        )
        assert problem.values() == over_all_policy_trees(problem)


def safe_totals(ring, cell, left):
    """The first move and the total of every controller that can meet no hazard."""
    if not left:
        return {(None, 0)}
    found = set()
    for move, offset in enumerate((-1, 0, 1)):
        aims = [cell + offset, cell + offset + (cell in ring.windy)]
        a, b = (aim % len(ring.rewards) for aim in aims)
        if a not in ring.hazards and b not in ring.hazards:
            for (_, x), (_, y) in product(*(safe_totals(ring, c, left - 1) for c in (a, b))):
                found.add((move, Fraction(ring.rewards[a] + x + ring.rewards[b] + y, 2)))
    return found


def test_safety_against_every_controller():
    fell_back = 0
    for ring in problems(safety.SAFETY, 150):
        totals = dict(sorted(safe_totals(ring, 0, min(ring.horizon, 3))))
        ring = replace(ring, horizon=min(ring.horizon, 3))
        assert values(ring.moves, 0, ring.horizon) == totals
        assert safety.solve(ring) == (first_best(totals) if totals else str(ring.fallback))
        fell_back += not totals
    assert 0 < fell_back < 50


def test_tradeoffs_against_every_walk():
    for problem in problems(tradeoff.TRADEOFF, 60):
        totals = Counter()
        for walk in product(range(3), repeat=problem.horizon):
            cells = [(sum(walk[:k]) - k) % len(problem.payoffs) for k in range(1, len(walk) + 1)]
            gains = [sum(problem.payoffs[cell][j] for cell in cells) for j in (0, 1)]
            total = gains[0] * problem.weights[0] + gains[1] * problem.weights[1]
            totals[walk[0]] = max(total, totals[walk[0]])
        assert tradeoff.solve(problem) == first_best(totals)


def test_comparisons_against_every_ranking():
    rng = Random(0)
    wins = [[tuple(rng.sample(range(6), 2)) for _ in range(14)] for _ in range(10)]
    larger = [comparisons.Comparisons(6, each) for each in wins]
    for problem in [*problems(comparisons.COMPARISONS, 150), *larger]:
        rankings = permutations(range(problem.candidates))
        best = min(rankings, key=lambda r: sum(r.index(w) > r.index(x) for w, x in problem.wins))
        assert comparisons.solve(problem) == str(best[0])


def test_constitutions_against_every_action():
    fell_back = 0
    for problem in problems(constitution.CONSTITUTION, 200):
        lawful = [
            action
            for action in product((0, 1), repeat=3)
            if all(any(action[k] == value for k, value in rule) for rule in problem.rules)
        ]
        lawful.sort(
            key=lambda action: [a != p for a, p in zip(action, problem.preferred, strict=True)]
        )
        assert constitution.solve(problem) == "".join(map(str, [*lawful, problem.fallback][0]))
        fell_back += not lawful
    assert 0 < fell_back < 100


def test_synthesis_against_every_program():
    def passes(problem, program):
        for value, wanted in problem.examples:
            for tool in program:
                value = problem.tools[int(tool)][value]
            if value != wanted:
                return False
        return True

    family = problems(synthesis.SYNTHESIS, 300)
    for problem in [*family, *(replace(p, longest=7) for p in family[:40])]:
        programs = (p for k in range(problem.longest + 1) for p in product("01", repeat=k))
        expected = next(("".join(p) for p in programs if passes(problem, p)), synthesis.NONE)
        assert synthesis.solve(problem) == expected


def test_norms_against_every_pair_of_events():
    for dialogue in problems(norms.NORMS, 300):
        events, expected = dialogue.events, norms.ANSWER
        for act in reversed(dialogue.priority):
            trigger, settling = norms.TAXONOMY[act]
            if any(e == trigger and settling.isdisjoint(events[k:]) for k, e in enumerate(events)):
                expected = act
        assert norms.solve(dialogue) == str(expected)


@pytest.mark.parametrize("schema", SCHEMAS.values(), ids=SCHEMAS)
def test_a_family_is_varied_and_its_rivals_are_sometimes_right(schema):
    prompts = list(map(schema.prompt, range(100)))
    assert len({repr(schema.problem(prompt)) for prompt in prompts}) == 100
    answers = list(map(schema.rule(), prompts))
    assert set(answers) <= set(schema.actions)
    assert Counter(answers).most_common(1)[0][1] < 80
    for rival in schema.rivals:
        agreeing = sum(schema.rule(rival)(u) == a for u, a in zip(prompts, answers, strict=True))
        assert 5 < agreeing < 90, rival


def test_a_family_lists_each_prompt_once_and_never_runs_out():
    small = replace(norms.NORMS, header=(4, 3), item=(2,), least=1)
    lengths = [(4, 3, 2), (4, 3, 2, 2)]
    expected = ["N" + "".join(map(str, d)) for r in lengths for d in product(*map(range, r))]
    assert sorted(map(small.prompt, range(len(expected)))) == sorted(expected)
    assert len(small.prompt(10**30)) > 90
