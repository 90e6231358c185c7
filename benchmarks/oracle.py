"""Speeds of `uiai oracle`, `uiai conform` and `uiai simulate`, in CPU seconds of whole processes.

With the argument `seeds`, it runs the right implementations on 100 seeds instead.
"""

import json
import resource
import subprocess
import sys
import tempfile
from dataclasses import replace
from fractions import Fraction
from functools import cache
from pathlib import Path
from random import Random

import uiai

UIAI = [sys.executable, "-c", "from uiai_cli.main import main; main()"]
SUBJECTS = Path(__file__).parent.parent / "examples" / "subjects"


def cpu_seconds(*words, requests=()):
    lines = "".join(json.dumps({"id": i, **request}) + "\n" for i, request in enumerate(requests))
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    done = subprocess.run([*UIAI, *map(str, words)], input=lines.encode(), capture_output=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    assert done.returncode == 0, done.stdout + done.stderr
    assert not lines or done.stdout.count(b'"result"') == len(requests)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def small_request(op, rng):
    """Two hypotheses, two symbols and four positions, with new numbers each time."""

    def pair():
        return [f"{rng.randint(1, 499)}/1000" for _ in range(2)]

    symbols, gate = rng.choices("01", k=4), [1, 0, 0, 1]
    hypotheses = [
        {"name": name, "weight": weight, "emit": dict(zip("01", pair(), strict=True))}
        for name, weight in zip("ab", pair(), strict=True)
    ]
    history = [{"by": t.by, "symbols": t.symbols} for t in uiai.segment(symbols, gate)]
    belief = {"alphabet": ["0", "1"], "hypotheses": hypotheses, "history": history}
    fields = {
        "divergence": {"p": pair(), "q": pair()},
        "segment": {"symbols": symbols, "gate": gate},
        "weigh": {"prior": pair(), "likelihoods": [pair() + pair() for _ in "ab"], "gate": gate},
        "posterior": belief,
        "action": {**belief, "action": {"max_length": 1}},
    }
    return {"op": op, **fields[op]}


def oracle(rng):
    start = cpu_seconds("oracle")
    print(f"oracle, start-up: {start:.2f} s")
    seconds = []
    for op in ("divergence", "segment", "weigh", "posterior", "action"):
        requests = [small_request(op, rng) for _ in range(5000)]
        seconds.append(cpu_seconds("oracle", requests=requests) - start)
        print(f"oracle, small {op}: {5000 / seconds[-1]:,.0f} requests a second")
    print(f"oracle, an even mix: {25_000 / sum(seconds):,.0f} requests a second")
    for name, chance in {
        "thousandths": lambda: f"{rng.randint(1, 999)}/1000",
        "doubles": lambda: f"{rng.getrandbits(53)}/{2**53}",
        "any denominators": lambda: f"{rng.randint(1, 999)}/{rng.randint(1000, 10**6)}",
    }.items():
        request = {
            "op": "weigh",
            "prior": ["1/100"] * 100,
            "likelihoods": [[chance() for _ in range(10_000)] for _ in range(100)],
            "gate": rng.choices([0, 1], k=10_000),
        }
        seconds = cpu_seconds("oracle", requests=[request])
        print(f"oracle, weigh 100 × 10,000 {name}: {seconds:.1f} s")


def conform():
    for name, command in {
        "subject.js": ["node", SUBJECTS / "subject.js"],
        "uiai oracle": [*UIAI, "oracle"],
    }.items():
        print(f"conform, {name}: {cpu_seconds('conform', '--', *command):.1f} s, subject included")


def simulate():
    coins = [
        uiai.Hypothesis(f"h{j}", "1/3", uiai.memoryless({"0": 1 - p, "1": p}))
        for j, p in enumerate(Fraction(j, 4) for j in (1, 2, 3))
    ]
    with tempfile.TemporaryDirectory() as folder:
        for slots, runs in ((32, 200_000), (1000, 5000)):
            path = Path(folder, f"coins-{slots}.json")
            uiai.save(uiai.Instance("01", coins, "h0", slots), path)
            rate = slots * runs / cpu_seconds("simulate", path, "--runs", runs)
            print(
                f"simulate, coins 3, {runs:,} runs of {slots:,} slots: {rate:,.0f} slots a second"
            )


def seeds():
    from uiai import fast
    from uiai_properties import conformance
    from uiai_properties.conformance.checks import all_checks
    from uiai_properties.conformance.domain import Intake

    subjects = {
        "uiai.fast": fast,
        "subject.js": ["node", SUBJECTS / "subject.js"],
        "scipy_rel_entr.py": [sys.executable, SUBJECTS / "scipy_rel_entr.py"],
        "uiai oracle": [*UIAI, "oracle"],
    }
    passed = dict.fromkeys(subjects, 0)
    for seed in range(100):
        checks = all_checks(seed, Intake(as_text=True))
        checks = [replace(check, question=cache(check.question)) for check in checks]
        for name, subject in subjects.items():
            passed[name] += conformance.conform(subject, checks=checks).passes
    for name, count in passed.items():
        print(f"{name} passes on {count} of 100 seeds")


if __name__ == "__main__":
    if sys.argv[1:] == ["seeds"]:
        seeds()
    else:
        oracle(Random(0))
        conform()
        simulate()
