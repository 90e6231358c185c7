"""Every line gets one reply, from a process whose time and memory are capped."""

import json
import os
import subprocess
import sys
from copy import deepcopy
from random import Random

import pytest

import uiai
from uiai.oracle.data import written
from uiai_properties.conformance.checks import all_checks
from uiai_properties.conformance.requests import building as build

resource = pytest.importorskip("resource")

CPU_SECONDS, BYTES = 60, 2 * 2**30
VALUES = [
    *(None, True, 0, 1, -1, 2, 7, 1001, 10**6, 10**30, 0.5, 1.5, 1e308, float("nan"), float("inf")),
    *(
        "",
        " ",
        "0",
        "1",
        "0 1",
        "1/0",
        "0/0",
        "-1/2",
        "3/2",
        "1/3",
        "1e-9999",
        "1e9999",
        "1e" + "9" * 20,
    ),
    *("١/٢", "²/3", "\ud800", "\0", "agent", "world", "frozen", "weigh", "action", "h0", "low"),
    *("1/" + "7" * 3000, "9" * 20_000, [], [[]], ["1/2"], [None], {}, {"0": "1"}, {"emit": {}}),
]
KEYS = ["id", "op", "end", "stop", "next", "emit", "start", "demanded", "shown", "program", "zzz"]
KEYS += ["agent", "quantities", "then", "order", "mixture", "dirichlet"]
SPLICES = [
    b"",
    b"\xff",
    b"\r",
    b"\0",
    b'"',
    b"\\",
    b"[" * 5000,
    b"9" * 5000,
    b"1e999999",
    b',"id":2',
]


def mutated(rng, request):
    request = deepcopy(request)
    for _ in range(rng.choice([1, 1, 2, 4])):
        holders = [request]
        for holder in holders:
            items = holder.values() if isinstance(holder, dict) else holder
            holders += [item for item in items if isinstance(item, dict | list) and item]
        holder = rng.choice(holders)
        key = rng.choice(list(holder) if isinstance(holder, dict) else range(len(holder)))
        move = rng.random()
        if move < 0.15:
            del holder[key]
        elif move < 0.3 and isinstance(holder, dict):
            holder[rng.choice(KEYS)] = deepcopy(rng.choice(VALUES))
        elif move < 0.3:
            holder.append(deepcopy(holder[key]))
        else:
            holder[key] = deepcopy(rng.choice(VALUES))
    return request


def lines(seed, count):
    rng = Random(seed)
    questions = [check.question(0) for check in all_checks() if not check.is_family]
    requests = [written(question.request) for question in questions if question.size < 60]
    for number in range(count):
        request = {"id": number, **rng.choice(requests)}
        if rng.random() < 0.8:
            yield json.dumps(mutated(rng, request)).encode()
        else:
            line = json.dumps(request).encode()
            start = rng.randrange(len(line))
            yield line[:start] + rng.choice(SPLICES) + line[start + rng.choice([0, 1, 9999]) :]


def capped_replies(lines):
    def cap():
        resource.setrlimit(resource.RLIMIT_CPU, (CPU_SECONDS, CPU_SECONDS))
        resource.setrlimit(resource.RLIMIT_DATA, (BYTES, BYTES))

    done = subprocess.run(
        [sys.executable, "-c", "from uiai_cli.main import main; main()", "oracle"],
        input=b"\n".join(lines) + b"\n",
        capture_output=True,
        preexec_fn=cap,
        env={**os.environ, "OPENBLAS_NUM_THREADS": "1"},
    )
    replies = [json.loads(line, parse_constant=pytest.fail) for line in done.stdout.splitlines()]
    assert len(replies) == len(lines), (lines[len(replies)][:1000], done.stderr[-2000:])
    assert (done.returncode, done.stderr) == (0, b"")
    for reply in replies:
        assert "id" in reply and len(reply.keys() & {"result", "error", "unsupported"}) == 1
    return replies


@pytest.mark.parametrize("count", [1200, pytest.param(6000, marks=pytest.mark.slow)])
def test_mutated_requests_get_replies(count):
    replies = capped_replies(list(lines(0, count)))
    assert sum("result" in reply for reply in replies) > count / 40
    assert {reply.get("error") for reply in replies} == {None, "invalid", "impossible-evidence"}


@pytest.mark.slow
def test_short_requests_for_vast_work_are_refused():
    coins = build.hypotheses([build.coin("1/3"), build.coin("1/7")])
    faint = build.hypotheses([{"emit": {"0": "1/3", "1": "1/2"}}])
    faint[0]["emit"]["0"] = "1/" + "7" * 9000
    crowd = build.hypotheses([build.coin("1/2")] * 4000)
    many = [f"1/{10**30 + k}" for k in range(20_000)]
    requests = [
        build.action(build.posterior(coins), build.rule(1000)),
        build.action(build.posterior(faint), build.rule(1000, "1")),
        {**build.posterior(crowd), "history": [{"by": "world", "symbols": ["0"] * 100_000}]},
        build.posterior(build.hypotheses([build.dirichlet({"0": 1})]), uiai.world("0 " * 5000)),
        {"op": "divergence", "p": many, "q": many},
        build.expectations(coins, 100_000, {"rho": "1/2"}),
        build.expectations(coins, 10**9, {"rho": "1/2"}),
    ]
    replies = capped_replies([json.dumps({"id": 1, **request}).encode() for request in requests])
    assert [reply.get("error") for reply in replies] == ["invalid"] * len(requests)
