"""Seconds by the clock for each command, start-up included, and for the main library calls.

python benchmarks/commands.py
"""

import shlex
import subprocess
import sys
import time
from fractions import Fraction
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory
from timeit import Timer

from families import coins

import uiai
from uiai_properties import judge, judge_all

ROOT = Path(__file__).parents[1]
COMMANDS = [
    "--help",
    "verify",
    "prove",
    "check examples/biased-coins.toml",
    "check examples/biased-coins.toml --out DIR",
    "refute universal-bound --without held-gate --out DIR",
    "refute universal-bound",
    "check examples/biased-coins.toml --vary slots=2,4,8 --vary gate.rho=1/4,1/2 --csv",
    "simulate examples/biased-coins.toml",
    "vectors --out DIR/vectors.json",
]


def commands():
    print("| `uiai` | seconds |\n| --- | --- |")
    for words in COMMANDS:
        with TemporaryDirectory() as folder:
            arguments = [word.replace("DIR", folder) for word in shlex.split(words)]
            start = time.perf_counter()
            done = subprocess.run(
                [sys.executable, "-m", "uiai_cli", *arguments], cwd=ROOT, capture_output=True
            )
            assert done.returncode == ("--without" in words), done.stderr
            print(f"| `{words}` | {time.perf_counter() - start:.2g} |", flush=True)


def calls(hypotheses, size):
    instance, rng = coins(hypotheses, size // 25), Random(0)
    history = uiai.segment(rng.choices("01", k=size), rng.choices([0, 1], k=size))
    law = {i: Fraction(1, size + i) for i in range(size)}
    text, rule = uiai.dumps(instance), uiai.TokenRule(3)
    return {
        "loads": lambda: uiai.loads(text),
        "kl": lambda: uiai.kl(law, dict.fromkeys(law, Fraction(1, 2 * size))).decimal(),
        "posterior": lambda: uiai.posterior(instance.hypotheses, history),
        "action_law": lambda: uiai.action_law(instance.hypotheses, history, rule),
        "judge": lambda: judge("universal-bound", instance),
        "judge_all": lambda: judge_all(instance),
    }


def library():
    print("| call | small, ms | large, ms |\n| --- | --- | --- |")
    small, large = calls(3, 100), calls(100, 1000)
    for name in small:
        times = (Timer(call).autorange() for call in (small[name], large[name]))
        print(f"| `{name}` |", *(f"{1000 * total / count:.3g} |" for count, total in times))


if __name__ == "__main__":
    commands()
    print()
    library()
