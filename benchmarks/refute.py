"""How many instances `refute` tries in a CPU second, and what it finds, beside a release.

    python benchmarks/refute.py PATH_TO_A_CHECKOUT_OF_THE_RELEASE [SEED ...]

Each search is a whole process with one job. An exhaustive search tries the same instances in both
versions. Any other chooses its own, so its rate also depends on how large they are.
"""

import json
import os
import shlex
import subprocess
import sys
from pathlib import Path

PACKAGES = ("reference", "properties", "proofs_check", "reports", "cli")
TRUE = [
    *("universal-bound", "third-party-bound", "mistake-bound", "hellinger-bound"),
    *("deviation-bound", "markov-step", "deviation-tail", "evidence-identity", "pinsker"),
]
EXHAUSTIVE = [f"universal-bound --exhaustive{more}" for more in ("", " --slots 4 --denominator 4")]
PREMISES = ["intervention", "whole-token", "blind-coin", "held-gate", "primitive"]
FALSE = [
    *(
        f"{claim} --without {p}"
        for claim in ("universal-bound", "deviation-tail")
        for p in PREMISES
    ),
    "mistake-bound --without primitive",
    "pinsker-above-two",
    "'agent_kl <= 10 * evidence_budget'",
    "'large_deviations <= 7.8 * agent_kl'",
    "'large_deviations <= 5 * bound'",
    "'squared_tv <= 0.47 * bound'",
    "'third_party_kl <= 100'",
]


def run(tree, words):
    """The command's record, and the CPU seconds of its process."""
    path = os.pathsep.join(str(tree / package) for package in PACKAGES)
    before = sum(os.times()[2:4])
    done = subprocess.run(
        [sys.executable, "-m", "uiai_cli", "refute", *shlex.split(words), "--jobs=1", "--json"],
        env={**os.environ, "PYTHONPATH": path},
        capture_output=True,
        check=False,
    )
    return json.loads(done.stdout), sum(os.times()[2:4]) - before


def rate(runs):
    return sum(record["instances"] for record, _ in runs) / sum(seconds for _, seconds in runs)


def row(label, old, new, unit=""):
    print(f"| {label} | {old:,.0f}{unit} | {new:,.0f}{unit} | {new / old:.2f} |", flush=True)


def main(release, *seeds):
    trees, seeds = (Path(release).resolve(), Path(__file__).parents[1]), seeds or [0]
    print("| `uiai refute` | release | now | now / release |\n| --- | --- | --- | --- |")
    for words in [*TRUE, *EXHAUSTIVE]:
        searches = [words] if words in EXHAUSTIVE else [f"{words} --seed {k}" for k in seeds]
        rounds = [[run(tree, search) for tree in trees] for search in searches]
        row(f"`{words}`", *map(rate, zip(*rounds, strict=True)), "/s")
    searches = [f"{statement} --seed {seed}" for statement in FALSE for seed in seeds]
    runs = [[run(tree, words) for words in searches] for tree in trees]
    found = [sum(record["verdict"] == "refuted" for record, _ in each) for each in runs]
    row(f"counterexamples in {len(searches)} searches", *found)
    row("CPU time of those searches", *(sum(seconds for _, seconds in each) for each in runs), " s")


if __name__ == "__main__":
    main(*sys.argv[1:])
