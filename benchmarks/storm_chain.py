"""A benchmark family as a Markov chain for the Storm model checker, solved in one process.

    python benchmarks/storm_chain.py markov|COINS SLOTS exact|float

It prints the value and the CPU seconds of parsing, building and checking. Exact mode has no
logarithm, so it gives `mismatches`; floating point gives `agent_kl`. Storm is under the GPL, and
only this script uses it: `pip install stormpy`.

A state is how often the world has written each symbol in each context. Three choices made Storm
fastest: a memoryless class takes a slot and the next prompt in one step; a class with memory takes
them apart in exact mode; and floating point has no slot counter, but bounds the steps of the query.
"""

import json
import sys
import time
from collections import Counter
from fractions import Fraction
from pathlib import Path
from tempfile import TemporaryDirectory

import stormpy

HALF = Fraction(1, 2)
MARKOV = [("1/4", "3/4"), ("3/4", "1/4"), ("1/2", "1/2"), ("1/5", "2/3")]


class Chain:
    """`rows[hypothesis][context]` is the chance of 1. The first hypothesis is the world."""

    def __init__(self, rows, slots, exact):
        self.rows, self.slots, self.exact = rows, slots, exact
        self.contexts = range(len(rows[0]))
        self.counts = [f"n{c}{s}" for c in self.contexts for s in (0, 1)]

    def chance(self, row, context, symbol):
        return row[context] if symbol else 1 - row[context]

    def after(self, symbol):
        return symbol % len(self.contexts)

    def shown(self, context):
        """Outcomes of a world's symbol: a constant, a factor, the counts it raises, the context."""
        world = self.rows[0]
        return [
            (self.chance(world, context, s), "", (f"n{context}{s}",), self.after(s)) for s in (0, 1)
        ]

    def slot(self, context):
        factors = [f"*(1-p{context})", f"*p{context}"] if len(self.contexts) > 1 else [""]
        by_agent = [(HALF, factor, (), symbol) for symbol, factor in enumerate(factors)]
        return by_agent + [(HALF * p, *rest) for p, *rest in self.shown(context)]

    def and_prompt(self, outcomes):
        return [
            (p * q, factor, raised + more, later)
            for p, factor, raised, context in outcomes
            for q, _, more, later in self.shown(context)
        ]

    def rule(self, guard, outcomes, changes):
        chances = Counter()
        for p, factor, raised, context in outcomes:
            chances[factor, tuple(sorted(raised)), context] += p
        choices = []
        for (factor, raised, context), p in chances.items():
            sets = [f"({name}'={name}+{by})" for name, by in Counter(raised).items()]
            choices.append(f"({p}){factor}:" + "&".join([*sets, f"(c'={context})", *changes]))
        return f"[] {guard} -> {' + '.join(choices)};"

    def formulas(self):
        for h, row in enumerate(self.rows):
            powers = (
                f"pow(({self.chance(row, c, s)}),n{c}{s})" for c in self.contexts for s in (0, 1)
            )
            yield f"formula w{h} = {'*'.join(powers)};"
        total = "+".join(f"w{h}" for h in range(len(self.rows)))
        for c in self.contexts:
            ones = "+".join(f"({row[c]})*w{h}" for h, row in enumerate(self.rows))
            yield f"formula p{c} = ({ones})/({total});"

    def rules(self):
        first = sum(row[0] for row in self.rows) / len(self.rows)
        opening = [(1 - first, "", (), 0), (first, "", (), self.after(1))]
        yield self.rule("at=0", self.and_prompt(opening), ["(at'=2)"])
        more = f"t<{self.slots}" if self.exact else f"{'+'.join(self.counts)}<{2 * self.slots - 1}"
        tick = ["(t'=t+1)"] if self.exact else []
        for c in self.contexts:
            guard = f"at=2 & c={c} & {more}"
            if self.exact and len(self.contexts) > 1:
                yield self.rule(guard, self.slot(c), ["(at'=1)", *tick])
                yield self.rule(f"at=1 & c={c}", self.shown(c), ["(at'=2)"])
            else:
                yield self.rule(guard, self.and_prompt(self.slot(c)), tick)
        cleared = "&".join(f"({name}'=0)" for name in [*self.counts, "c"])
        yield f"[] at=2 & !({more}) -> (at'=3)&{cleared};"
        yield "[] at=3 -> true;"

    def reward(self, c):
        t, e = self.rows[0][c], "2.718281828459045"
        if self.exact:
            return f"({HALF * t}) + ({HALF - t})*p{c}"
        return f"({t / 2})*log(({t})/p{c},{e}) + ({(1 - t) / 2})*log(({1 - t})/(1-p{c}),{e})"

    def program(self):
        return "\n".join(
            [
                "dtmc",
                *self.formulas(),
                "module run",
                "at : [0..3]; c : [0..1];",
                f"t : [1..{self.slots + 1}];" if self.exact else "",
                *(f"{name} : [0..{2 * self.slots}];" for name in self.counts),
                *self.rules(),
                "endmodule rewards",
                *(f"at=2 & c={c} : {self.reward(c)};" for c in self.contexts),
                'endrewards label "over" = at=3;',
            ]
        )

    def query(self):
        return 'R=? [F "over"]' if self.exact else f"R=? [C<={self.slots + 1}]"


def main(family, slots, mode):
    if family == "markov":
        rows = [[Fraction(p) for p in row] for row in MARKOV]
    else:
        rows = [[Fraction(j, int(family) + 1)] for j in range(1, int(family) + 1)]
    chain = Chain(rows, int(slots), mode == "exact")
    with TemporaryDirectory() as folder:
        Path(folder, "chain.prism").write_text(chain.program())
        start = time.process_time()
        program = stormpy.parse_prism_program(Path(folder, "chain.prism"))
    queries = stormpy.parse_properties(chain.query(), program)
    model = stormpy.build_model[stormpy.Rational if chain.exact else float](program, queries)
    result = stormpy.model_checking(model, queries[0], only_initial_states=True)
    value = result.get_value(model.initial_states[0])
    seconds = time.process_time() - start
    print(json.dumps({"value": str(value), "seconds": seconds, "states": model.nr_states}))


if __name__ == "__main__":
    main(*sys.argv[1:])
