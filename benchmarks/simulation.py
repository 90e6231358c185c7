"""The speeds of `dataset`, and of `simulate` with a user's functions, as ratios of CPU time."""

import math
import random
from dataclasses import replace
from itertools import accumulate
from time import process_time

from families import bit, coins, uniform

import uiai
from uiai.fast import dataset, simulate

RUNS, SLOTS = 4096, 128


def seconds(work, repeats=3):
    times = []
    for _ in range(repeats):
        start = process_time()
        work()
        times.append(process_time() - start)
    return min(times)


def loop_of_coins(runs):
    """It only samples: no gate, no posterior and no targets."""
    for _ in range(runs):
        one = random.randint(1, 15) / 16
        ladder = list(accumulate([1 - one, one]))
        [random.choices((0, 1), cum_weights=ladder)[0] for _ in range(2 * SLOTS + 1)]


def loop_of_dirichlet(runs):
    for _ in range(runs):
        counts, symbols = [[0.5, 0.5] for _ in range(3)], [2]
        for _ in range(2 * SLOTS + 1):
            row = counts[symbols[-1]]
            symbols += random.choices((0, 1), row)
            row[symbols[-1]] += 1


def datasets():
    print("| class | `dataset`, million symbols a second | plain loop | ratio |")
    print("| --- | --- | --- | --- |")
    millions = RUNS * (2 * SLOTS + 1) / 1e6
    for name, instance, loop in [
        ("Dirichlet, order 1", uniform([uiai.Dirichlet(bit("1/2"), 1)], SLOTS), loop_of_dirichlet),
        ("coins 15", coins(15, SLOTS), loop_of_coins),
    ]:
        ours = millions / seconds(lambda it=instance: dataset(it, RUNS, from_prior=True))
        plain = millions / 8 / seconds(lambda loop=loop: loop(RUNS // 8))
        print(f"| {name} | {ours:.1f} | {plain:.1f} | {ours / plain:.1f} |")


def tempered(belief, rule):
    flatter = [uiai.Hypothesis(p.name, p.weight**0.5, p.generator) for p in belief]
    return uiai.token_law(uiai.Mixture(flatter), rule)


def tempered_by_hand(belief, rule):
    roots = [math.sqrt(w) for w in belief.weights]
    one = sum(root * j / 4 for j, root in enumerate(roots, 1)) / sum(roots)
    return {"0": 1 - one, "1": one}


def chi_square(target, policy):
    return sum((target[a] - policy[a]) ** 2 / policy[a] for a in target if policy[a])


def entropy(target, policy, belief):
    return -sum(w * math.log(w) for w in map(float, belief.weights) if w)


def own_functions(agent, quantity):
    """Runs with one belief share a call, so there are far fewer calls than runs times slots."""
    spent = []

    def timed(function):
        def call(*given):
            start = process_time()
            answer = function(*given)
            spent.append(process_time() - start)
            return answer

        return call

    instance = replace(coins(3, 200), agent=timed(agent))
    asked = replace(quantity, cost=timed(quantity.cost))
    whole = seconds(lambda: simulate(instance, 1000, quantities=asked), repeats=1)
    calls, ratio = len(spent) // 2, whole / sum(spent)
    print(
        f"| {agent.__name__}, {quantity.key} | {whole:.2f} | {calls:,} | {ratio:.1f} "
        f"| {ratio * calls / 200_000:.2f} |"
    )


if __name__ == "__main__":
    datasets()
    print("\n| agent, cost | seconds | calls of each | ratio to those calls | to 200,000 calls |")
    print("| --- | --- | --- | --- | --- |")
    own_functions(tempered, uiai.Quantity("chi_square", chi_square))
    for agent in tempered, tempered_by_hand:
        own_functions(agent, uiai.Quantity("entropy", entropy, sees_belief=True))
