"""A slip in Python input gives the clean result or an error of ours, and never another value."""

from contextlib import suppress
from dataclasses import dataclass, field, replace
from decimal import Decimal
from fractions import Fraction as F
from random import Random

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import uiai
from uiai import (
    Agent,
    Automaton,
    ByAction,
    ByPrompt,
    Dirichlet,
    Gate,
    HiddenStates,
    Hypothesis,
    Instance,
    InvalidInput,
    Mixture,
    PrefixRule,
    State,
    System,
    TokenRule,
    Transcript,
    Turn,
    agent,
    memoryless,
    world,
)
from uiai.model.runs import runs

HALF = F(1, 2)
EVEN = {"0": HALF, "1": HALF}
FAIR = Hypothesis("fair", HALF, memoryless(EVEN))
BENT = Hypothesis("bent", HALF, memoryless({"0": "1/10", "1": "9/10"}))
M = Mixture([FAIR, BENT])
HISTORY = [agent("1 1"), world("0")]
STICKY = {"s": State(EVEN, {"1": "t"}), "t": State({"1": 1})}
SYSTEM, PAST = System(lambda gate, symbols: HALF, M, M), Transcript((1, 0), ("0", "1"))


def used(instance):
    """All that can happen at first, so that an input which fails only later fails here."""
    first = Instance(**{**vars_of(instance), "slots": min(instance.slots, 1)})
    return vars_of(instance)["slots"], {(r.steps[-1].after.history, r.chance) for r in runs(first)}


def vars_of(instance):
    return {key: value for key, value in vars(instance).items() if key in CLEAN_INSTANCE}


def as_world(generator):
    return used(Instance("01", [FAIR], generator, 1))


def as_gate(gate):
    return used(Instance("01", M, "fair", 1, gate))


def as_is(value):
    return value


CLEAN_INSTANCE = {
    "alphabet": ("0", "1"),
    "hypotheses": [FAIR, BENT],
    "world": "fair",
    "slots": 1,
    "gate": Gate(),
    "epsilon": F(1, 4),
    "agent": "greedy",
    "waive": ["weights"],
    "conjectures": ["odds <= 1"],
}
# Each public name, clean arguments for it, and a use of its result.
CALLS = {
    State: (
        {"emit": EVEN, "next": {"1": "t"}, "demanded": {"0": 1}, "then": None},
        lambda state: as_world(Automaton("s", {**STICKY, "s": state})),
    ),
    Automaton: ({"start": "s", "states": STICKY}, as_world),
    HiddenStates: ({"start": {"s": HALF, "t": HALF}, "states": STICKY}, as_world),
    Dirichlet: ({"counts": EVEN, "order": 1}, as_world),
    memoryless: ({"chances": EVEN}, as_world),
    PrefixRule: ({"emit": lambda prefix: EVEN}, as_world),
    Hypothesis: (
        {"name": "1", "weight": HALF, "generator": BENT.generator},
        lambda p: (p.name, used(Instance("01", [FAIR, p], "fair", 1))),
    ),
    Mixture: ({"hypotheses": [FAIR, BENT]}, as_world),
    TokenRule: ({"max_length": 2, "end": "1", "stop": HALF}, lambda r: as_gate(Gate(action=r))),
    ByPrompt: ({"default": HALF, "chances": {("1",): F(1, 4)}}, lambda c: as_gate(Gate(c))),
    ByAction: ({"default": HALF, "chances": {("1",): F(1, 4)}}, lambda c: as_gate(Gate(c))),
    uiai.ByBelief: ({"function": lambda belief: belief.weights[0]}, lambda c: as_gate(Gate(c))),
    Gate: (
        {"rho": [HALF], "prompt": 1, "action": 2, "shown": 1, "score_opening": True},
        as_gate,
    ),
    Agent: (
        {"name": "1", "act": lambda belief, rule: EVEN, "own_tokens_are_evidence": False},
        lambda it: used(Instance("01", M, "fair", 1, agent=it)),
    ),
    Instance: (CLEAN_INSTANCE, used),
    Turn: ({"by": "world", "symbols": ("0", "1")}, lambda turn: uiai.posterior(M, [turn])),
    agent: ({"token": ("0", "1")}, lambda turn: uiai.after(M, [turn])),
    world: ({"token": ("0", "1")}, lambda turn: uiai.posterior(M, [turn])),
    System: (
        {"gate": SYSTEM.gate, "agent": M, "world": FAIR.generator},
        lambda system: uiai.transcripts(system, 2),
    ),
    Transcript: (
        {"gate": [1, 0], "symbols": ("0", "1"), "halted": False},
        lambda past: (uiai.posterior(M, past.history), uiai.transcripts(SYSTEM, 1, past)),
    ),
    uiai.mass: ({"mixture": M, "symbols": ("1", "1", "0")}, as_is),
    uiai.posterior: ({"mixture": M, "history": HISTORY, "side": "agent"}, as_is),
    uiai.after: ({"mixture": M, "history": HISTORY, "side": "world"}, as_is),
    uiai.interventional_mass: ({"mixture": M, "history": HISTORY}, as_is),
    uiai.action_law: ({"mixture": M, "history": HISTORY, "rule": 2, "agent": "map"}, as_is),
    uiai.prefix_mass: ({"generator": BENT.generator, "symbols": ("1", "0")}, as_is),
    uiai.token_law: ({"generator": BENT.generator, "rule": 2}, as_is),
    uiai.segment: ({"symbols": ("0", "1"), "gate": [1, 0]}, as_is),
    uiai.kl: ({"p": EVEN, "q": {"0": F(1, 4), "1": F(3, 4)}}, as_is),
    uiai.tv: ({"p": EVEN, "q": {"0": F(1, 4), "1": F(3, 4)}}, as_is),
    uiai.complete: ({"law": {"a": HALF}}, as_is),
    uiai.transcripts: ({"system": SYSTEM, "length": 1, "past": PAST}, as_is),
    uiai.counterfactual_action: ({"system": SYSTEM, "past": PAST, "length": 1}, as_is),
    uiai.third_party_action: ({"system": SYSTEM, "past": PAST, "length": 1}, as_is),
    uiai.loads: ({"text": uiai.dumps(Instance(**CLEAN_INSTANCE)), "syntax": "toml"}, used),
    uiai.from_document: ({"document": uiai.to_document(Instance(**CLEAN_INSTANCE))}, used),
    uiai.dumps: ({"instance": Instance(**CLEAN_INSTANCE), "syntax": "json"}, as_is),
}
each_call = pytest.mark.parametrize("call", CALLS, ids=lambda call: call.__name__)

JUNK = [
    *(None, True, -1, 0, 2, 0.5, 1.0, float("nan"), -(10**5000), 1j, HALF, Decimal("NaN")),
    *("", " ", "l", "0 l", "01", "1/0", b"0", "⊥", object(), State, len, np.zeros((2, 2))),
    *([], [None], [[0]], [0.5], (), {}, {None: None}, {0.5: 1}, {"0": None}, {"0": {}}, {"0", "1"}),
    *(FAIR, M, [M], STICKY["s"], Gate(), HISTORY[0], lambda: None),
]


def spellings(value):
    """The ways in which people write this same value."""
    match value:
        case "0" | "1":
            return st.sampled_from([value, int(value), np.int64(value)])
        case bool():
            return st.just(value)
        case int():
            return st.sampled_from([value, str(value), np.int64(value)])
        case F():
            return st.sampled_from([value, str(value), str(float(value)), Decimal(float(value))])
        case Mixture():
            return st.sampled_from([value, list(value)])
        case tuple():
            each = st.tuples(*map(spellings, value))
            return st.just(" ".join(value)) | each | each.map(list)
        case list():
            each = st.tuples(*map(spellings, value))
            return each | each.map(list)
        case dict():
            keys = [spellings(key).filter(lambda key: not isinstance(key, list)) for key in value]
            return st.tuples(*map(st.tuples, keys, map(spellings, value.values()))).map(dict)
    return st.just(value)


def damaged(value):
    """The value with junk in place of itself, or of one of its parts."""
    junk = st.integers(0, len(JUNK) - 1).map(JUNK.__getitem__)
    if isinstance(value, dict) and value:
        return junk | st.sampled_from(list(value)).flatmap(
            lambda key: damaged(value[key]).map(lambda part: {**value, key: part})
        )
    if type(value) in (list, tuple) and value:
        return junk | damaged(value[-1]).map(lambda part: type(value)([*value[:-1], part]))
    return junk


def test_every_public_class_that_takes_input_is_listed():
    public = (getattr(uiai, name) for name in uiai.__all__)
    classes = {each for each in public if isinstance(each, type) and each not in CALLS}
    ours = {each.__name__ for each in classes if each.__module__.startswith("uiai.model")}
    assert ours == {"Generator", "Quantity"}


@each_call
@settings(max_examples=12)
@given(data=st.data())
def test_another_spelling_gives_the_clean_result(call, data):
    clean, use = CALLS[call]
    # The bits of a gate are numbers, and not text.
    plain = ["gate"] if call in (Transcript, uiai.segment) else []
    spelt = {k: v if k in plain else data.draw(spellings(v)) for k, v in clean.items()}
    assert use(call(**spelt)) == use(call(**clean))


@each_call
def test_an_argument_of_the_wrong_type_never_gives_an_error_of_pythons(call):
    clean, use = CALLS[call]
    for key in clean:
        for junk in JUNK:
            with suppress(uiai.UiaiError):
                use(call(**{**clean, key: junk}))


@each_call
@settings(max_examples=30)
@given(data=st.data())
def test_nor_does_junk_inside_an_argument(call, data):
    clean, use = CALLS[call]
    key = data.draw(st.sampled_from(list(clean)))
    with suppress(uiai.UiaiError):
        use(call(**{**clean, key: data.draw(damaged(clean[key]))}))


def misspelt(value, wrong):
    """Each copy of the value with one symbol "1" replaced."""
    if value == "1":
        yield wrong
    elif type(value) in (list, tuple):
        for k, item in enumerate(value):
            yield from (
                type(value)([*value[:k], x, *value[k + 1 :]]) for x in misspelt(item, wrong)
            )
    elif type(value) is dict:
        for key, item in value.items():
            yield from ({**value, key: x} for x in misspelt(item, wrong))
            rest = {k: v for k, v in value.items() if k != key}
            yield from ({**rest, x: item} for x in misspelt(key, wrong))


@pytest.mark.parametrize("wrong", ["l", "11"])
@pytest.mark.parametrize(
    "call",
    [
        *(State, Dirichlet, memoryless, TokenRule, ByPrompt, ByAction, Turn, agent, world),
        *(Transcript, uiai.mass),
    ],
    ids=lambda call: call.__name__,
)
def test_an_unknown_symbol_is_named(call, wrong):
    clean, use = CALLS[call]
    slips = [{**clean, key: slip} for key in clean for slip in misspelt(clean[key], wrong)]
    assert slips
    for arguments in slips:
        with pytest.raises(InvalidInput, match=f"unknown symbol '{wrong}'"):
            use(call(**arguments))


def test_an_integer_in_next_is_that_symbol():
    def agent_kl(symbol):
        sticky = Automaton("s", {**STICKY, "s": State(EVEN, {symbol: "t"})})
        return uiai.evaluate(Instance("01", [FAIR], sticky, 2)).agent_kl

    assert agent_kl(1) == agent_kl("1") > 0


def test_a_listed_prompt_must_be_one_that_can_be_written():
    def odds(prompt):
        gate = Gate(ByPrompt(HALF, {prompt: "3/4"}), prompt=2)
        return uiai.evaluate(Instance("01", M, "fair", 1, gate)).odds

    assert odds("0 1") == 3
    with pytest.raises(InvalidInput, match=r"gate\.rho\.by_prompt: .*'01'.* write '0 1'"):
        odds("01")
    with pytest.raises(InvalidInput, match="never gives '0'"):
        odds("0")


def test_symbols_are_written_alike_in_a_mass_and_a_history():
    assert uiai.mass(M, "1 1 0") == uiai.mass(M, [1, 1, 0]) == uiai.mass(M, "110") == F(103, 1000)
    assert uiai.posterior(M, [world([0, 1])]) == uiai.posterior(M, [world("0 1")])
    opaque = Mixture([Hypothesis("rule", 1, PrefixRule(lambda prefix: EVEN))])
    for mixture in (M, opaque):
        with pytest.raises(InvalidInput, match=r"unknown symbol '110'.* write '1 1 0'"):
            uiai.posterior(mixture, [agent("110"), world("0")])


def test_a_word_is_a_symbol_and_a_near_miss_is_named():
    moods = memoryless({"walk": HALF, "shop": HALF})
    assert uiai.prefix_mass(moods, "walk") == HALF
    with pytest.raises(InvalidInput, match="'wlak'; the nearest is 'walk'"):
        uiai.prefix_mass(moods, "shop wlak")


def test_a_symbol_of_chance_0_or_of_the_alphabet_is_known():
    listed = [Hypothesis("ones", 1, memoryless({"0": 0, "1": 1}))]
    left_out = Instance("01", [Hypothesis("ones", 1, memoryless({"1": 1}))], "ones", 1).hypotheses
    for ones in (listed, left_out):
        assert uiai.posterior(uiai.after(ones, [agent("0")]), [agent("0")]) == [1]
        with pytest.raises(uiai.ImpossibleEvidence):
            uiai.posterior(ones, [world("0")])


def test_lists_are_laws_by_position():
    assert uiai.kl(["1/2", "1/2"], ["1/4", "3/4"]) == uiai.kl(EVEN, {("0",): "1/4", 1: "3/4"}) < 1
    with pytest.raises(InvalidInput, match="p has 2 chances, but q has 1"):
        uiai.tv([HALF, HALF], [1])
    with pytest.raises(InvalidInput, match="both laws as dicts"):
        uiai.tv(EVEN, [HALF, HALF])


@pytest.mark.parametrize("keys", [{"end": "1"}, {"stop": "1/3"}])
def test_a_way_to_end_a_token_needs_a_length(keys):
    for make in (lambda: TokenRule(**keys), lambda: Gate(action=keys)):
        with pytest.raises(InvalidInput, match="give `max_length`"):
            make()
    assert TokenRule(1, **keys).max_length == 1


def test_a_side_and_a_seed_are_checked():
    with pytest.raises(InvalidInput, match="'Agent'"):
        uiai.posterior(M, HISTORY, side="Agent")
    with pytest.raises(InvalidInput, match=r"random\.Random"):
        uiai.sample_action(M, HISTORY, TokenRule(), 0)
    assert uiai.sample_action(list(M), HISTORY[0], 2, Random(0)) in uiai.action_law(M, [], 2)


@dataclass(eq=False)
class Tally:
    ones: int = 0


@dataclass
class Counting:
    """It favours 1 once it has seen so many of them, and `move` is how it counts."""

    start: object
    move: object
    ones: object
    enough: int = 1
    seen: list = field(default_factory=list)

    def emit(self, state):
        return {"1": 1} if self.ones(self, state) >= self.enough else EVEN

    def advance(self, state, symbol):
        return self.move(self, state, symbol == "1")


def in_place(_, tally, one):
    tally.ones += one
    return tally


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: Counting(Tally(), in_place, lambda _, t: t.ones), "in place"),
        (lambda: Counting(Tally(), in_place, lambda _, t: t.ones, enough=99), "in place"),
        (
            lambda: Counting(
                (Tally(),), lambda g, s, one: (in_place(g, s[0], one),), lambda _, s: s[0].ones, 99
            ),
            "in place",
        ),
        (
            lambda: Counting(0, lambda g, _, one: g.seen.append(one), lambda g, _: sum(g.seen)),
            "itself",
        ),
        (lambda: Counting([], lambda _, s, one: [*s, one], lambda _, s: sum(s)), "hashable"),
        (lambda: Counting((), lambda _, s, one: [*s, one], lambda _, s: sum(s)), "hashable"),
    ],
)
def test_a_generator_that_cannot_be_merged_is_refused_with_the_reason(make, cause):
    for use in (lambda g: Hypothesis("mine", 1, g), lambda g: Instance("01", M, g, 1)):
        with pytest.raises(InvalidInput, match=cause):
            use(make())


@pytest.mark.parametrize(
    ("members", "cause"),
    [
        ({"intervine": lambda _, state, symbol: state}, "has `intervine` but no `intervene`"),
        ({"intervene": lambda _, state: state}, r"intervene: .* function of \(state, symbol\)"),
        ({"start": lambda _: 0}, "its first state, not a method"),
    ],
)
def test_a_slip_in_a_generators_members_is_named(members, cause):
    sound = {"start": 0, "emit": lambda *_: EVEN, "advance": lambda *_: 0}
    Hypothesis("mine", 1, type("Mine", (), sound)())
    with pytest.raises(InvalidInput, match=cause):
        Hypothesis("mine", 1, type("Mine", (), sound | members)())


def test_a_change_in_place_is_also_caught_later_in_a_run():
    def late(generator, tally, one):
        return in_place(generator, tally, one) if tally.ones else Tally(1)

    instance = Instance("01", M, Counting(Tally(), late, lambda _, t: t.ones, enough=3), 3)
    with pytest.raises(InvalidInput, match="in place"):
        dict(uiai.evaluate(instance))


def test_states_that_are_objects_are_fine_if_they_are_left_alone():
    def agent_kl(start, move, ones):
        return uiai.evaluate(Instance("01", M, Counting(start, move, ones, 2), 2)).agent_kl

    objects = agent_kl(Tally(), lambda _, t, one: Tally(t.ones + one), lambda _, t: t.ones)
    assert objects == agent_kl(0, lambda _, n, one: n + one, lambda _, n: n)


@pytest.mark.parametrize(
    ("later", "cause"),
    [({0: 1}, "must be strings"), ({"l": 1}, "unknown symbol 'l'"), ({"0": 0.5}, "is a float")],
)
def test_the_rows_of_a_function_are_checked_as_they_come(later, cause):
    instance = Instance("01", M, PrefixRule(lambda prefix: later if prefix else EVEN), 1)
    for engine in (lambda: list(runs(instance)), lambda: uiai.evaluate(instance).agent_kl):
        with pytest.raises(InvalidInput, match=cause):
            engine()


def test_a_change_is_caught_in_an_object_that_a_later_tuple_holds():
    def late(generator, state, one):
        return (in_place(generator, state[0], one),) if state else (Tally(),)

    generator = Counting((), late, lambda _, state: state[0].ones if state else 0, enough=2)
    with pytest.raises(InvalidInput, match="in place"):
        dict(uiai.evaluate(Instance("01", M, generator, 3)))


def note(generator, state, one):
    generator.seen.append(one)
    return state


@pytest.mark.parametrize(
    "make",
    [
        lambda: Counting(
            0, lambda g, s, one: note(g, s, one) if s else 1, lambda g, _: sum(g.seen)
        ),
        lambda: Counting(0, note, lambda g, _: sum(g.seen), enough=60),
        lambda: Counting(0, lambda g, _, one: note(g, len(g.seen), one), lambda _, s: s, 10**6),
    ],
    ids=["after the first symbol", "after a while", "a clock"],
)
def test_memory_outside_the_state_is_refused_also_if_it_shows_late(make):
    with pytest.raises(InvalidInput, match="itself"):
        Hypothesis("mine", 1, make())


def test_a_generator_may_keep_a_log_and_need_not_work_past_its_horizon():
    def agent_kl(move, ones):
        return uiai.evaluate(Instance("01", M, Counting(0, move, ones), 1)).agent_kl

    plain = agent_kl(lambda _, s, one: s + 1, lambda _, s: s % 2)
    assert agent_kl(lambda g, s, one: note(g, s + 1, one), lambda _, s: s % 2) == plain
    assert agent_kl(lambda _, s, one: s + 1, lambda _, s: [0, 1, 0, 1, 0][s]) == plain


def test_both_actions_are_unfinished_at_length_0():
    for action in (uiai.counterfactual_action, uiai.third_party_action):
        assert action(SYSTEM, PAST, 0) == {"unfinished": 1}


def test_a_token_without_its_spaces_is_named_in_a_divergence():
    law = uiai.token_law(FAIR.generator, 2)
    assert uiai.kl({"0 1": 1}, law) == uiai.ln(4)
    with pytest.raises(InvalidInput, match="write '0 1'"):
        uiai.kl({"01": 1}, law)


def test_commas_between_symbols_are_named():
    with pytest.raises(InvalidInput, match="unknown symbol ','"):
        uiai.prefix_mass(FAIR.generator, "1,1,0")


def test_a_path_with_a_null_is_refused():
    with pytest.raises(InvalidInput, match="the path of a file"):
        uiai.load("a\0b")


def test_a_state_copied_with_another_row_stays_primitive():
    copied = replace(State(EVEN), emit={"1": 1})
    assert copied == State({"1": 1})
    assert replace(State(EVEN, demanded={"0": 1}), emit={"1": 1}).demanded == {"0": 1}
    assert replace(State(EVEN), demanded={"0": 1}).demanded == {"0": 1}


def test_a_rational_result_goes_back_in_as_a_number():
    assert Gate(rho=uiai.ln(2) / uiai.ln(4)) == Gate(rho=HALF)
    for irrational in (uiai.ln(2), uiai.exp(-1), uiai.INFINITY):
        with pytest.raises(InvalidInput, match="not known to be rational"):
            Gate(rho=irrational)


@pytest.mark.parametrize("value", [float("inf"), float("nan")])
def test_no_spelling_is_advised_that_is_refused_too(value):
    with pytest.raises(InvalidInput, match="not a number"):
        uiai.Real(value)


def test_a_mixture_names_an_unknown_symbol_also_as_a_generator():
    with pytest.raises(InvalidInput, match="unknown symbol '2'"):
        uiai.prefix_mass(M, "1 2")


@pytest.mark.parametrize("rho", [np.array([HALF, 1]), iter([HALF, 1])], ids=["array", "iterator"])
def test_any_listing_gives_rho_by_slot(rho):
    assert Gate(rho) == Gate([HALF, 1])


def test_commas_are_not_taken_for_a_symbol_of_an_alphabet():
    with pytest.raises(InvalidInput, match="spaces"):
        Instance("0,1", M, "fair", 1)


class Naive(Dirichlet):
    """It counts its own actions too."""

    def intervene(self, state, symbol):
        return Dirichlet({"0": 1}).advance(state, symbol)


def test_a_subclass_is_not_taken_for_the_generator_that_it_changes():
    instance = Instance("01", [Hypothesis("naive", 1, Naive(EVEN))], "naive", 1)
    assert "a Python Naive" in instance._repr_html_()
    with pytest.raises(InvalidInput, match="written in Python"):
        uiai.dumps(instance)


@pytest.mark.parametrize("move", ["advance", "intervene"])
def test_a_move_that_lacks_its_return_is_named(move):
    class Counter:
        start = 0

        def emit(self, count):
            return EVEN

        def advance(self, count, symbol):
            return count + 1

    def forgetful(self, count, symbol):
        count += 1

    setattr(Counter, move, forgetful)
    with pytest.raises(InvalidInput, match=f"`{move}` gave None"):
        Hypothesis("counter", 1, Counter())
