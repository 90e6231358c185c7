"""Instances that `refute` tries per CPU second, and the CPU seconds of `verify`, beside a release.

python benchmarks/refute.py PATH_TO_A_CHECKOUT_OF_THE_RELEASE
"""

import json
import os
import resource
import subprocess
import sys
from pathlib import Path

PACKAGES = ("reference", "properties", "proofs_check", "cli")
SEARCHES = [
    "refute universal-bound",
    "refute universal-bound --seed 1",
    "refute universal-bound --exhaustive --denominator 4",
    "refute sharp-bound --seed 2",
]


def run(tree, words):
    """The command's record, and the CPU seconds of its whole process."""
    path = os.pathsep.join(str(tree / package) for package in PACKAGES)
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    done = subprocess.run(
        [sys.executable, "-m", "uiai_cli", *words.split(), "--json"],
        env={**os.environ, "PYTHONPATH": path},
        capture_output=True,
        check=True,
    )
    return json.loads(done.stdout), sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before


def main(release):
    trees = Path(release).resolve(), Path(__file__).parents[1]
    print("| `uiai` | release | now | times as fast |\n| --- | --- | --- | --- |")
    for words in SEARCHES:
        runs = [run(tree, words) for tree in trees]
        old, new = (record["instances"] / seconds for record, seconds in runs)
        print(f"| `{words}` | {old:.0f}/s | {new:.0f}/s | {new / old:.2f} |", flush=True)
    old, new = (run(tree, "verify")[1] for tree in trees)
    print(f"| `verify` | {old:.1f} s | {new:.1f} s | {old / new:.2f} |")


if __name__ == "__main__":
    main(*sys.argv[1:])
