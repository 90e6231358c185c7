"""The evaluator beside a release, and beside NumPy that is written for one instance.

    python benchmarks/evaluator.py PATH_TO_A_CHECKOUT_OF_THE_RELEASE

Each time is the least CPU time of three fresh processes, for ten digits of `agent_kl`. The time in
a user's `emit` and `advance` is left out. The cases of automata are those that `reach.py` races
against Storm.
"""

import json
import os
import resource
import subprocess
import sys
from dataclasses import replace
from fractions import Fraction
from pathlib import Path
from time import process_time

import families
import numpy as np

import uiai

PACKAGES = ("reference", "properties", "proofs_check", "reports", "cli")
HERE = Path(__file__).parents[1]
CASES = {
    "KT against a coin, 100 slots": ("learner", 100),
    "a Dirichlet of order 1, 12 slots": ("learner", 12, 1),
    "weather, 4 slots": ("weather", 4),
    "a user's context tree, 6 slots": ("context_tree", 6),
    "markov, 24 slots": ("markov", 24),
    "markov, 32 slots": ("markov", 32),
    "coins 15, 128 slots": ("coins", 15, 128),
    "coins 15, 512 slots": ("coins", 15, 512),
    "coins 7, 400 slots": ("coins", 7, 400),
    "coins 31, 400 slots": ("coins", 31, 400),
}


def measure(family, *sizes):
    instance = getattr(families, family)(*map(int, sizes))
    start = process_time() - families.OWN_SECONDS[0]
    value = uiai.evaluate(instance).agent_kl.decimal(10)
    seconds = process_time() - families.OWN_SECONDS[0] - start
    print(json.dumps([seconds, value, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024]))


def in_tree(tree, case):
    path = os.pathsep.join(str(tree / package) for package in PACKAGES)
    command = [sys.executable, __file__, "measure", *map(str, case)]
    return json.loads(subprocess.check_output(command, env={**os.environ, "PYTHONPATH": path}))


def beside(release):
    print("| case | release, s | now, s | times as fast |\n" + "| --- " * 4 + "|")
    for name, case in CASES.items():
        rounds = [[in_tree(tree, case) for tree in (release, HERE)] for _ in range(3)]
        old, new = map(min, zip(*rounds, strict=True))
        assert old[1] == new[1], (old, new)
        print(f"| {name} | {old[0]:.3g} | {new[0]:.3g} | {old[0] / new[0]:.3g} |", flush=True)
    seconds, value, mebibytes = in_tree(HERE, ("learner", 500))
    print(f"\nKT against a coin, 500 slots: {value} in {seconds:.2g} s and {mebibytes} MiB")


def kt_in_numpy(slots):
    """Uncertified. The cell [n0, n1] has the chance that the world has written those counts."""
    n0, n1 = np.indices((2 * slots + 1, 2 * slots + 1))
    log_halves = np.cumsum(np.log(np.arange(2 * slots + 1) - 0.5, where=n1[0] > 0, out=n1[0] * 0.0))
    log_wholes = np.cumsum(np.log(np.maximum(np.arange(4 * slots + 1), 1)))
    odds = (
        log_halves[n0]
        + log_halves[n1]
        - log_wholes[n0 + n1]
        - n0 * np.log(0.25)
        - n1 * np.log(0.75)
    )
    weight = 1 / (1 + np.exp(-odds))
    one = 0.75 + weight * ((n1 + 0.5) / (n0 + n1 + 1) - 0.75)
    cost = 0.75 * np.log(0.75 / one) + 0.25 * np.log(0.25 / (1 - one))

    def shown(mass):
        return 0.25 * np.roll(mass, 1, axis=0) + 0.75 * np.roll(mass, 1, axis=1)

    mass, total = (n0 + n1 == 0) * 1.0, 0.0
    for _ in range(slots):
        mass = shown(mass)
        total += (mass * cost).sum() / 2
        mass = (mass + shown(mass)) / 2
    return total


def least_seconds(call):
    def once():
        start = process_time()
        call()
        return process_time() - start

    return min(once() for _ in range(3))


def hellinger(target, policy):
    return sum((uiai.sqrt(target[a]) - uiai.sqrt(policy[a])) ** 2 for a in target)


def largest_gap(target, policy):
    return max(abs(target[a] - policy[a]) for a in target)


def when_sure(belief):
    return Fraction(3, 4) if max(belief.weights) > Fraction(1, 2) else Fraction(1, 4)


def questions():
    def total(instance, cost):
        return lambda: uiai.evaluate(instance).expected(cost).decimal(10)

    def law():
        return [each.decimal(10) for each in uiai.evaluate(short).distribution("mismatches")]

    kt, three = total(families.learner(100), "agent_kl"), families.coins(3, 100)
    short, long = families.coins(15, 64), families.coins(15, 128)
    asking = replace(three, gate=uiai.Gate(uiai.ByBelief(when_sure)))
    assert abs(float(kt()) - kt_in_numpy(100)) < 1e-10
    print("\n| this | against | times as long |\n" + "| --- " * 3 + "|")
    for name, this, against, that in [
        ("KT against a coin, 100 slots", kt, "NumPy for it alone", lambda: kt_in_numpy(100)),
        (
            "a coin of the belief",
            total(asking, "agent_kl"),
            "a fixed one",
            total(three, "agent_kl"),
        ),
        ("the law of mismatches", law, "their mean", total(short, "mismatches")),
        ("a cost with roots", total(long, hellinger), "`agent_kl`", total(long, "agent_kl")),
        ("a rational cost", total(long, largest_gap), "`agent_kl`", total(long, "agent_kl")),
    ]:
        print(
            f"| {name} | {against} | {least_seconds(this) / least_seconds(that):.3g} |", flush=True
        )


if __name__ == "__main__":
    if sys.argv[1] == "measure":
        measure(*sys.argv[2:])
    else:
        beside(Path(sys.argv[1]).resolve())
        questions()
