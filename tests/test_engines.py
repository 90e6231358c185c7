"""Each cell of the manual's table of extensions against engines."""

import re
from dataclasses import replace
from fractions import Fraction
from pathlib import Path

import pytest

import uiai
from uiai.fast import dataset, simulate
from uiai_properties import Comparison, judge
from uiai_properties.bundled import bundled
from uiai_properties.search import refute

ROOT = Path(__file__).parents[1]
COINS = replace(uiai.load(ROOT / "examples/biased-coins.toml"), slots=2)
HEAD, _, *ROWS = [
    [cell.strip() for cell in line.split("|")[1:-1]]
    for line in re.search(r"\| engine .*?\n\n", (ROOT / "docs/extending.md").read_text(), re.S)[0]
    .strip()
    .splitlines()
]
CELLS = [(row[0], HEAD[k], row[k]) for row in ROWS for k in range(1, len(HEAD))]


class Extensions:
    """One of each, and a count of their calls."""

    start = 0

    def __init__(self):
        self.calls = 0

    def told(self, answer):
        self.calls += 1
        return answer

    def cost(self, target, policy, belief):
        return self.told(len(belief) * max(policy.values()))

    def act(self, belief, rule):
        return self.told(uiai.token_law(belief[-1].generator, rule))

    def emit(self, state):
        return self.told({"1": 1})

    def advance(self, state, symbol):
        return state

    def options(self, kind):
        return {
            "agent": {"agent": self.act},
            "coin of the belief": {"rho": uiai.ByBelief(lambda b: self.told(min(b.weights) / 2))},
            "coin of the history": {"rho": lambda history: self.told(Fraction(1, len(history)))},
        }.get(kind, {})

    def into(self, instance, kind):
        options = self.options(kind)
        if "rho" in options:
            options = {"gate": replace(instance.gate, rho=options["rho"])}
        if kind == "generator":
            halved = [replace(p, weight=p.weight / 2) for p in instance.hypotheses]
            options = {"hypotheses": [*halved, uiai.Hypothesis("own", "1/2", self)]}
        return replace(instance, **options)


def run(engine, kind, own, instance):
    """The engine, on the instance with this extension. The cost has the name `own`."""
    key, extended = "own" if kind == "cost" else "mismatches", own.into(instance, kind)
    own.calls = 0
    if engine == "`evaluate`":
        assert uiai.evaluate(extended)[key] > 0
    elif "inf" in engine:
        assert uiai.evaluate(replace(extended, slots="inf"))[key] > 0
    elif engine == "`distribution`":
        assert sum(uiai.evaluate(extended).distribution(key)) == 1
    elif engine == "conjectures":
        assert judge(f"{key} <= 0", extended).verdict == "fails"
    elif engine == "`refute`" and kind == "generator":
        statement = lambda it: Comparison(uiai.evaluate(own.into(it, kind))[key], "<=", 0)  # noqa: E731
        assert refute(statement).counterexample
    elif engine == "`refute`":
        assert refute(f"{key} <= 0", **own.options(kind)).counterexample
    elif engine == "`sweep`":
        assert all(row[key] > 0 for row in uiai.sweep(extended, {"slots": [1, 2]}, [key]))
    elif engine == "`simulate`":
        assert simulate(extended, runs=50, quantities=[key]).per_run[key].max() > 0
    else:
        assert engine == "`dataset`"
        assert len(dataset(extended, runs=5).ids) == 5


@pytest.mark.parametrize(("engine", "kind", "cell"), CELLS)
def test_a_cell(engine, kind, cell, monkeypatch):
    own = Extensions()
    monkeypatch.setitem(uiai.QUANTITIES, "own", uiai.Quantity("own", own.cost, sees_belief=True))
    monkeypatch.setattr(uiai.limits, "MOVES", 10**7)
    if cell in ("no", "few beliefs"):
        with pytest.raises(
            uiai.UiaiError, match=r"(, as|, so|needs) .*; .*(number of slots|`simulate`)"
        ):
            run(engine, kind, own, COINS)
    if cell != "no":
        run(engine, kind, own, bundled()["tight"] if cell == "few beliefs" else COINS)
        assert (own.calls > 0) == (cell != "not used")
