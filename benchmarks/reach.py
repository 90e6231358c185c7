"""Ratios against the Storm model checker, and time and memory on large instances.

    python benchmarks/reach.py [width] [storm]

`storm` needs `pip install stormpy`, and takes about two minutes. Each answer is compared with
Storm's before its time counts.
"""

import json
import os
import subprocess
import sys
import time
from fractions import Fraction
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import NamedTuple

from families import coins, labels, letters, markov

import uiai


class Process(NamedTuple):
    seconds: float
    mebibytes: int
    result: dict


def run(*arguments):
    """One whole process, by the clock. Its peak memory is never below this script's own."""
    start = time.perf_counter()
    with subprocess.Popen([sys.executable, *map(str, arguments)], stdout=subprocess.PIPE) as child:
        output = child.stdout.read()
        _, status, usage = os.wait4(child.pid, 0)
    assert status == 0, arguments
    return Process(time.perf_counter() - start, usage.ru_maxrss // 1024, json.loads(output))


def storm(family, slots, mode):
    return run(Path(__file__).with_name("storm_chain.py"), family, slots, mode)


def check(instance):
    with TemporaryDirectory() as folder:
        uiai.save(instance, path := Path(folder, "instance.json"))
        return run("-m", "uiai_cli", "check", "--json", path)


def middle(repeats, process):
    return sorted((process() for _ in range(repeats)), key=lambda p: p.seconds)[repeats // 2]


def library_seconds(repeats, call):
    times = []
    for _ in range(repeats):
        start = time.process_time()
        call()
        times.append(time.process_time() - start)
    return median(times)


def report(case, what, theirs, ours, target):
    ratio = theirs / ours
    outcome = "" if target is None else f"{target}×, {'met' if ratio >= target else 'not met'}"
    print(f"| {case} | {what} | {theirs:.3g} | {ours:.3g} | {ratio:.3g}× | {outcome} |", flush=True)


def against_exact(name, family, instance, fraction_target, process_target):
    def certified():
        totals = uiai.evaluate(instance)
        return totals.mismatches.decimal(), totals.agent_kl.decimal()

    def fraction():
        return uiai.evaluate(instance).mismatches.expanded()

    exact = storm(family, instance.slots, "exact")
    assert str(fraction()) == exact.result["value"]
    case, solving = f"{name}, {instance.slots} slots", exact.result["seconds"]
    report(case, "30 digits, against exact", solving, library_seconds(7, certified), 200)
    report(
        case, "the fraction, against exact", solving, library_seconds(3, fraction), fraction_target
    )
    ours = middle(3, lambda: check(instance))
    report(case, "process, against exact", exact.seconds, ours.seconds, process_target)


def against_float(name, family, instance, target):
    theirs = middle(5, lambda: storm(family, instance.slots, "float"))
    ours = middle(5, lambda: check(instance))
    value = Fraction(ours.result["quantities"]["agent_kl"]["value"])
    assert abs(Fraction(theirs.result["value"]) - value) < 1e-12
    case = f"{name}, {instance.slots} slots"
    report(case, "process, against float", theirs.seconds, ours.seconds, target)


def ratios():
    print("| case | what | Storm, s | uiai, s | ratio | target |\n" + "| --- " * 6 + "|")
    against_exact("coins 3", 3, coins(3, 32), 100, None)
    against_exact("coins 15", 15, coins(15, 32), 100, 30)
    against_exact("markov", "markov", markov(12), 10, 30)
    against_float("markov", "markov", markov(24), 1)
    against_float("coins 15", 15, coins(15, 128), None)


def width():
    print("| `uiai check` on | beliefs | seconds | MiB |\n" + "| --- " * 4 + "|")
    for name, instance in {
        "coins 3, 4 slots": coins(3, 4),
        "coins 15, 128 slots": coins(15, 128),
        "markov, 24 slots": markov(24),
        "1,000 coins, 16 slots": coins(1000, 16),
        "1,000 coins, 32 slots": coins(1000, 32),
        "5 deterministic hypotheses, 1,000 slots": labels(5, 1000),
        "5 deterministic hypotheses, 10,000 slots": labels(5, 10_000),
        "26 symbols, 2 slots": letters(2),
        "26 symbols, 3 slots": letters(3),
        "coins 3, tokens of 8 symbols, 16 slots": coins(3, 16, length=8),
        "coins 3, tokens of 8 symbols, 32 slots": coins(3, 32, length=8),
    }.items():
        seconds, mebibytes, result = check(instance)
        print(f"| {name} | {result['beliefs']:,} | {seconds:.2f} | {mebibytes} |", flush=True)


if __name__ == "__main__":
    for part in sys.argv[1:] or ["width", "storm"]:
        {"storm": ratios, "width": width}[part]()
        print()
