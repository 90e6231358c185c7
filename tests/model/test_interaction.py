from fractions import Fraction as F

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

import uiai
from uiai import Gate, Hypothesis, Instance, Mixture, System, TokenRule, Transcript, memoryless
from uiai.model.history import gate_sequence, stream
from uiai.model.interaction import UNFINISHED, passes
from uiai.model.runs import runs
from uiai_properties.strategies import chances, gate_rules, mixtures, semimeasures

HALF = F(1, 2)
LABELS = Mixture(Hypothesis(s, HALF, memoryless({s: 1})) for s in "01")
writers = semimeasures() | mixtures(max_size=2)
systems = st.builds(System, gate_rules(), writers, writers)


def scripted(*bits):
    return lambda gate, _symbols: bits[len(gate)]


def strings(law):
    return {"".join(transcript.symbols): chance for transcript, chance in law.items()}


@given(systems)
def test_transcripts_are_a_distribution_and_the_agent_starts(system):
    law = uiai.transcripts(system, 3)
    assert sum(law.values()) == 1
    assert all(t.gate[:1] in [(), (1,)] and (t.halted or len(t.gate) == 3) for t in law)


def test_a_writer_keeps_to_one_hypothesis_in_a_token_and_forgets_it_after():
    silent = memoryless({"0": HALF, "1": HALF})
    mixture = Mixture(
        [
            Hypothesis(s, HALF, uiai.PrefixRule(lambda x, s=s: {"x" if len(x) == 2 else s: 1}))
            for s in "01"
        ]
    )
    law = uiai.transcripts(System(scripted(1, 1, 0, 1), mixture, memoryless({"x": 1})), 4)
    assert strings(law) == dict.fromkeys(["00x0", "00x1", "11x0", "11x1"], F(1, 4))
    as_world = uiai.transcripts(System(scripted(1, 0, 0), silent, LABELS), 3)
    assert strings(as_world) == {"000": HALF, "111": HALF}


@given(systems, st.data())
def test_the_counterfactual_and_the_third_party_action_have_one_law(system, data):
    past = data.draw(st.sampled_from([Transcript((1, 0), (a, b)) for a in "01" for b in "01"]))
    assume(passes(system, past))
    assert uiai.counterfactual_action(system, past, 3) == uiai.third_party_action(system, past, 3)


ACTIONS = pytest.mark.parametrize("action", [uiai.counterfactual_action, uiai.third_party_action])


@ACTIONS
def test_the_branch_gate_reads_the_action_and_the_world_reads_the_past(action):
    def gate(bits, symbols):
        """The agent keeps the gate after a 1, and after a 0 loses it with chance 1/3."""
        return {(1, "1"): 1, (1, "0"): F(2, 3)}.get((bits[-1], symbols[-1]), HALF)

    # The world has counted the agent's 1, and the 0 of its own token under way.
    system = System(gate, LABELS, uiai.Dirichlet({"0": 1, "1": 1}))
    past = Transcript((1, 0), ("1", "0"))
    assert action(system, past, 0) == {UNFINISHED: 1}
    assert action(system, past, 1) == {("0",): F(1, 6), UNFINISHED: F(5, 6)}
    assert action(system, past, 2) == {
        ("0",): F(1, 6),
        ("0", "0"): HALF * F(2, 3) * F(3, 5) / 3,
        ("1", "0"): HALF * F(2, 5) / 3,
        UNFINISHED: F(7, 10),
    }


@ACTIONS
def test_an_action_is_cut_by_the_branch_gate(action):
    system = System(lambda gate, _: HALF if gate[-1] else 1, LABELS, memoryless({"0": HALF}))
    past = Transcript((1, 0), ("1", "0"))
    expected = {("0",): F(1, 4), ("0", "0"): F(1, 16), UNFINISHED: F(1, 16)}
    assert action(system, past, 2) == expected


@ACTIONS
@pytest.mark.parametrize(
    ("past", "chance"),
    [
        (Transcript((1,), ("0",)), 1),
        (Transcript((1, 0), ("0", "0")), 0),
        (Transcript((1, 0), ("0", "0"), True), 1),
    ],
)
def test_an_action_needs_a_place_where_the_gate_could_pass(action, past, chance):
    with pytest.raises(uiai.InvalidInput):
        action(System(lambda *_: chance, LABELS, LABELS), past, 1)


@given(mixtures(max_size=2), semimeasures(measure=True), chances(ends=False), st.integers(1, 2))
def test_the_standard_setup_is_an_interaction_system(mixture, mu, rho, length):
    """Halting inside a token loses the token in one and not in the other, so compare whole runs."""

    def gate(bits, _symbols):
        place = len(bits) % (length + 1)
        return 0 if place == length else rho if place == 0 else bits[-1]

    instance = Instance("01", mixture, mu, 3 - length, Gate(rho, action=TokenRule(length)))
    law = uiai.transcripts(System(gate, mixture, mu), length + instance.slots * (length + 1))
    whole = {}
    for run in runs(instance):
        if not run.steps[-1].halts:
            history = run.steps[-1].after.history
            whole[Transcript(gate_sequence(history), stream(history))] = run.chance
    assert whole == {
        transcript: chance for transcript, chance in law.items() if not transcript.halted
    }


def test_too_many_transcripts_runs_or_tokens_are_refused(monkeypatch):
    monkeypatch.setattr(uiai.limits, "RUNS", 20)
    monkeypatch.setattr(uiai.limits, "TOKENS", 20)
    fair = memoryless({"0": HALF, "1": HALF})
    for too_many in (
        lambda: uiai.transcripts(System(lambda *_: HALF, fair, fair), 3),
        lambda: list(runs(Instance("01", LABELS, fair, 3))),
        lambda: uiai.token_law(fair, TokenRule(5)),
    ):
        with pytest.raises(uiai.LimitExceeded):
            too_many()


def test_either_side_may_halt_and_a_transcript_does_not_say_which():
    system = System(lambda *_: HALF, memoryless({"0": HALF}), memoryless({"0": "1/4"}))
    law = uiai.transcripts(system, 1, Transcript([1], "0"))
    assert law == {
        Transcript([1], "0", halted=True): F(5, 8),
        Transcript((1, 1), ("0", "0")): F(1, 4),
        Transcript((1, 0), ("0", "0")): F(1, 8),
    }


@ACTIONS
def test_an_action_may_follow_a_long_past(action):
    system = System(lambda gate, _: 1 - gate[-1], LABELS, memoryless({"0": 1}))
    assert action(system, Transcript([1, 1, 0], "1 1 0"), 1) == {("0",): 1}


def test_a_mixture_as_the_world_lets_its_learners_count_the_agents_symbols():
    laplace = Mixture([Hypothesis("laplace", 1, uiai.Dirichlet({"0": 1, "1": 1}))])
    assert strings(uiai.transcripts(System(scripted(1, 0), LABELS[1].generator, laplace), 2)) == {
        "10": F(1, 3),
        "11": F(2, 3),
    }
