"""Ratios against the Storm model checker, and time and memory on large instances.

    python benchmarks/reach.py [width] [exact] [float]

`exact` and `float` need `pip install stormpy`, and take two minutes each. Each answer is compared
with Storm's before its time counts.
"""

import json
import os
import subprocess
import sys
import time
from fractions import Fraction
from functools import partial
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import NamedTuple

from families import bit, coins, labels, learner, letters, markov, rivals

import uiai

TEN_DIGITS = "--digits", "10"
COINS = [(15, 128), (15, 512), (7, 400), (31, 400)]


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


def check(instance, *options):
    with TemporaryDirectory() as folder:
        uiai.save(instance, path := Path(folder, "instance.json"))
        return run("-m", "uiai_cli", "check", "--json", path, *options)


def middle(repeats, process):
    return sorted((process() for _ in range(repeats)), key=lambda p: p.seconds)[repeats // 2]


def library_seconds(repeats, call):
    times = []
    for _ in range(repeats):
        start = time.process_time()
        call()
        times.append(time.process_time() - start)
    return median(times)


def exact():
    print("| case | Storm, s | 30 digits | the fraction | whole process |\n" + "| --- " * 5 + "|")
    for family, instance in (3, coins(3, 32)), (15, coins(15, 32)), ("markov", markov(12)):

        def certified(instance=instance):
            totals = uiai.evaluate(instance)
            return totals.mismatches.decimal(), totals.agent_kl.decimal()

        def fraction(instance=instance):
            return uiai.evaluate(instance).mismatches.expanded()

        theirs = storm(family, instance.slots, "exact")
        assert fraction().exact_form() == theirs.result["value"]
        solving, whole = theirs.result["seconds"], middle(3, partial(check, instance)).seconds
        ratios = [solving / library_seconds(7, certified), solving / library_seconds(3, fraction)]
        cells = [f"{ratio:,.0f}×" for ratio in (*ratios, theirs.seconds / whole)]
        name = family if family == "markov" else f"coins {family}"
        print(
            f"| {name}, {instance.slots} slots | {solving:.3g} |",
            " | ".join(cells),
            "|",
            flush=True,
        )


def floats():
    print("| case | Storm, s | uiai, s | ratio | inside the process | Storm, MiB | uiai, MiB |")
    print("| --- " * 7 + "|")
    cases = [(f"markov, {n} slots", "markov", markov(n)) for n in (24, 32, 36)]
    cases += [(f"coins {k}, {n} slots", k, coins(k, n)) for k, n in COINS]
    for name, family, instance in cases:
        repeats = 1 if family == "markov" and instance.slots > 24 else 3
        theirs = middle(repeats, partial(storm, family, instance.slots, "float"))
        ours = middle(3, partial(check, instance, *TEN_DIGITS, "--quantity", "agent_kl"))
        value = Fraction(ours.result["quantities"]["agent_kl"]["value"])
        assert abs(Fraction(theirs.result["value"]) - value) < 1e-10
        inside = run(__file__, "inside", family, instance.slots).result
        ratios = theirs.seconds / ours.seconds, theirs.result["seconds"] / inside
        row = f"{theirs.seconds:.3g} | {ours.seconds:.3g} | {ratios[0]:.1f}× | {ratios[1]:.1f}×"
        print(f"| {name} | {row} | {theirs.mebibytes} | {ours.mebibytes} |", flush=True)


def inside(family, slots):
    """In a process of its own, so that this script's memory stays small."""
    instance = markov(int(slots)) if family == "markov" else coins(int(family), int(slots))
    print(library_seconds(1, lambda: uiai.evaluate(instance).agent_kl.decimal(10)))


def width():
    print("| `uiai check` on | beliefs | 10 digits | 30 digits |\n" + "| --- " * 4 + "|")
    for name, instance in {
        "coins 3, 4 slots": coins(3, 4),
        "coins 15, 128 slots": coins(15, 128),
        "markov, 24 slots": markov(24),
        "1,000 coins, 32 slots": coins(1000, 32),
        "5 deterministic hypotheses, 10,000 slots": labels(5, 10_000),
        "26 symbols, 3 slots": letters(3),
        "coins 3, tokens of 8 symbols, 32 slots": coins(3, 32, length=8),
        "two coins, 300 slots": rivals(bit("3/5"), 300),
        "two coins, tokens of up to 1,000 symbols, 2 slots": rivals(bit("3/5"), 2, 1000),
        "a chance of 1e-10000, 8 slots": rivals({"0": "1e-10000", "1": "1/2"}, 8),
        "KT against a coin, 50 slots": learner(50),
        "coins 3, for ever": coins(3, "inf"),
        "coins 15, for ever": coins(15, "inf"),
    }.items():
        done = [check(instance, *TEN_DIGITS), *([check(instance)] if "ever" not in name else [])]
        cells = [f"{each.seconds:.2g} s, {each.mebibytes} MiB" for each in done] + [""]
        print(f"| {name} | {done[0].result['beliefs']:,} | {cells[0]} | {cells[1]} |", flush=True)


if __name__ == "__main__":
    if sys.argv[1:2] == ["inside"]:
        sys.exit(inside(*sys.argv[2:]))
    parts = {"width": width, "float": floats, "exact": exact}
    for part in sys.argv[1:] or parts:
        parts[part]()
        print()
