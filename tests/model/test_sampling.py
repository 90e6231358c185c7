"""A sampler has exactly its law: every sequence of random integers is tried, with its chance."""

from collections import defaultdict
from fractions import Fraction as F
from random import Random

import uiai
from uiai import BOTTOM, Hypothesis, Mixture, System, TokenRule, agent, memoryless, world
from uiai.model.tokens import draw

HALF = F(1, 2)
LABELS = Mixture(Hypothesis(s, HALF, memoryless({s: 1})) for s in "01")


class OutOfScript(Exception):
    pass


class Scripted(Random):
    def __init__(self, script):
        self.script = list(script)

    def randrange(self, count):
        if count == 1:
            return 0
        if not self.script:
            raise OutOfScript(count)
        return self.script.pop(0)


def law_of(sampler):
    law, pending = defaultdict(F), [((), F(1))]
    while pending:
        script, chance = pending.pop()
        assert len(script) < 12, "the sampler does not stop"
        try:
            law[sampler(Scripted(script))] += chance
        except OutOfScript as asked:
            (count,) = asked.args
            pending += [((*script, n), chance / count) for n in range(count)]
    return law


def test_draws_have_their_chances():
    law = law_of(lambda rng: draw({"a": F(1, 6), "never": F(0), "b": HALF}, rng))
    assert law == {"a": F(1, 6), "b": HALF, BOTTOM: F(1, 3)}


def test_posterior_sampling_has_the_action_law():
    leaky = Mixture([*LABELS, Hypothesis("leaky", 1, memoryless({"0": HALF, "1": "1/4"}))])
    history, rule = [agent("1"), world("0")], TokenRule(2, stop=HALF)
    law = law_of(lambda rng: uiai.sample_action(leaky, history, rule, rng))
    assert law == uiai.complete(uiai.action_law(leaky, history, rule))


def test_a_sampled_transcript_has_the_exact_law():
    system = System(lambda *_: F(1, 3), LABELS, memoryless({"0": HALF}))
    assert law_of(lambda rng: uiai.sample_transcript(system, 2, rng)) == uiai.transcripts(system, 2)
    assert len({uiai.sample_transcript(system, 9, Random(4)) for _ in range(2)}) == 1
