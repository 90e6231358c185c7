"""Instances that `refute` tries in a second, and the seconds of `verify`, beside a release.

python benchmarks/refute.py PATH_TO_A_CHECKOUT_OF_THE_RELEASE [SEED ...]
"""

import json
import os
import subprocess
import sys
import time
from pathlib import Path

PACKAGES = ("reference", "properties", "proofs_check", "reports", "cli")


def run(tree, words):
    """The command's record, and the seconds of its whole process by the clock and of CPU."""
    path = os.pathsep.join(str(tree / package) for package in PACKAGES)
    clock, cpu = time.perf_counter(), sum(os.times()[2:4])
    done = subprocess.run(
        [sys.executable, "-m", "uiai_cli", *words.split(), "--json"],
        env={**os.environ, "PYTHONPATH": path},
        capture_output=True,
        check=True,
    )
    return json.loads(done.stdout), time.perf_counter() - clock, sum(os.times()[2:4]) - cpu


def main(release, *seeds):
    trees = Path(release).resolve(), Path(__file__).parents[1]
    print("| `uiai` | by | release | now | times as fast |\n| --- | --- | --- | --- | --- |")
    for words in [*(f"refute universal-bound --seed {seed}" for seed in seeds or [0]), "verify"]:
        runs = [run(tree, words) for tree in trees]
        for column, by in enumerate(["clock", "CPU"], 1):
            old, new = (each[0].get("instances", 1) / each[column] for each in runs)
            cells = [f"{1 / x:.1f} s" if words == "verify" else f"{x:.0f}/s" for x in (old, new)]
            print(f"| `{words}` | {by} | {' | '.join(cells)} | {new / old:.2f} |", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
