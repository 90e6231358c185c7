"""An instance as a model of the theory: the tie between the inductions and the reference.

The reference supplies each undefined function. Then the theory's assumptions must be true, and its
recursions must give the reference's quantities, exactly.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from fractions import Fraction
from itertools import islice, product
from math import inf, prod
from typing import Any, TypeAlias

from uiai import INFINITY
from uiai.errors import InvalidInput, LimitExceeded, Undecidable, quoted
from uiai.inputs import Token
from uiai.model import runs
from uiai.model.divergence import BOTTOM
from uiai.model.history import gate_sequence, stream
from uiai.model.schedule import SLOT
from uiai.model.semimeasure import prefix_mass, resume, row
from uiai.model.standard import Instance
from uiai.model.tokens import Law, token_law
from uiai_proofs.kernel.rules import Theorem, assumptions
from uiai_proofs.kernel.terms import START, Term, a, by
from uiai_proofs.semantics import Letters, Semantics
from uiai_proofs.theorems import evidence, hellinger, tails, tokens, transfer
from uiai_proofs.theory import laws, mixture, process, schedule, symbols
from uiai_proofs.theory.arithmetic import n
from uiai_proofs.theory.calculus import AXIOMS
from uiai_proofs.theory.extended import Extended
from uiai_proofs.theory.mixture import h, p
from uiai_proofs.theory.premises import premise_ids
from uiai_properties.claims.case import Case

MAX_HISTORIES = 5_000
MAX_SLOTS = 20
"""The theory's recursions nest a few calls of Python for each token."""

OF_TOKENS = [
    *assumptions(
        transfer.TRANSFER_IDENTITY,
        transfer.INEQUALITY,
        evidence.EVIDENCE_IDENTITY,
        tails.DEVIATIONS,
        tails.MISTAKES,
    ),
    tokens.BELIEF,
    schedule.ORDER,
]
OF_SYMBOLS = assumptions(*tokens.JOINS)
"""Between them, these are each assumption about the standard setup."""

Written: TypeAlias = tuple[Token, Token]
"""A token, and the agent's end to it if it was cut short."""
Meanings: TypeAlias = dict[object, Callable[..., Any]]


class Snapshot:
    """What the reference says at one history. Past the last slot there are no letters."""

    def __init__(self, moment: runs.Moment) -> None:
        instance, stage, self.moment = moment.instance, moment.stage, moment
        self.running = running = moment.slot <= instance.slots
        self.slot = running and stage is SLOT
        self.scored = running and stage.scored(instance.gate)
        self.rho = moment.rho if running else Fraction(1)
        self.beliefs = {each.name: each.weight for each in moment.belief or ()}

        def lettered(law: Law) -> dict[Written, Fraction]:
            return {(token, ()): chance for token, chance in law.items() if running}

        past = stream(moment.history)
        own = () if instance.pi.own_tokens_are_evidence else gate_sequence(moment.history)
        self.generators = [resume(each.generator, past, gate=own) for each in instance.hypotheses]
        self.rows = [lettered(token_law(generator, moment.rule)) for generator in self.generators]
        both = moment.shown, moment.demanded if self.scored else moment.shown
        self.targets = [lettered(pair.target) for pair in both]
        self.policies = [lettered(pair.policy) for pair in both]
        self.moves: list[dict[Written, Fraction]] = [{}, {}]
        self.steps: dict[tuple[bool, Written], runs.Step] = {}
        for step, chance in runs.branches(moment) if running else ():
            if step.token is not BOTTOM and step.rest is not BOTTOM:
                by_agent, letter = step.role == "agent", (step.token, step.rest)
                self.moves[by_agent][letter] = self.moves[by_agent].get(letter, 0) + chance
                self.steps[by_agent, letter] = step
        tables = (*self.rows, *self.targets, *self.policies, *self.moves)
        self.letters = sorted({letter for table in tables for letter in table})

    def chance(self, table: Mapping[Written, Fraction], letter: int) -> Fraction:
        return table.get(self.letters[letter], Fraction(0))


def number(string: Token, alphabet: Sequence[str]) -> int:
    """A string as `theory.symbols` numbers it."""
    size = len(alphabet)
    return sum((alphabet.index(symbol) + 1) * size**k for k, symbol in enumerate(reversed(string)))


def _string(number: int, alphabet: Sequence[str]) -> Token:
    before, last = divmod(number - 1, len(alphabet))
    return (*_string(before, alphabet), alphabet[last]) if number else ()


def histories(instance: Instance) -> tuple[dict[Letters, Snapshot], dict[Letters, Snapshot]]:
    """The histories that are reached. Their letters are places in each node's list of tokens, which
    keeps sums short; and then, for those with no token cut short, the numbers of the strings.
    """
    listed: dict[Letters, Snapshot] = {}
    numbered: dict[Letters, Snapshot] = {}
    waiting: list[tuple[runs.Moment, Letters, Letters | None]] = [(runs.Moment(instance), (), ())]
    for moment, places, strings in waiting:
        listed[places] = node = Snapshot(moment)
        if strings is not None and node.running:
            numbered[strings] = node
        for (by_agent, letter), step in node.steps.items():
            string = by_agent, number(letter[0], instance.alphabet)
            longer = None if strings is None or step.rest else (*strings, string)
            waiting.append((step.after, (*places, (by_agent, node.letters.index(letter))), longer))
    return listed, numbered


def _of_class(instance: Instance, at: Mapping[Letters, Snapshot]) -> Meanings:
    hypotheses = instance.hypotheses
    return {
        mixture.N.head: lambda: len(hypotheses),
        mixture.w: lambda p: hypotheses[p].weight,
        process.belief: lambda h, p: at[h].beliefs.get(hypotheses[p].name, 0),
    }


def by_token(case: Case, at: Mapping[Letters, Snapshot]) -> Semantics:
    def cost(holder: bool, path: Letters) -> Any:
        return _value(semantics, laws.KL(by, h), {by: holder, h: path})

    meanings: Meanings = {
        mixture.A: lambda h: len(at[h].letters),
        mixture.nu: lambda p, h, a: at[h].chance(at[h].rows[p], a),
        laws.target: lambda by, h, a: at[h].chance(at[h].targets[by], a),
        laws.policy: lambda by, h, a: at[h].chance(at[h].policies[by], a),
        process.move: lambda h, by, a: at[h].chance(at[h].moves[by], a),
        process.rho: lambda h: at[h].rho,
        process.slot: lambda h: at[h].slot,
        process.scored: lambda h: at[h].scored,
        process.mu.head: lambda: case.instance.world_index,
        process.r.head: lambda: case.evaluation.odds,
        process.epsilon.head: lambda: case.instance.epsilon,
        transfer.delta: cost,
    }
    semantics = Semantics(_of_class(case.instance, at) | meanings)
    return semantics


def by_symbol(instance: Instance, at: Mapping[Letters, Snapshot]) -> Semantics:
    alphabet = instance.alphabet

    def emit(p: int, h: Letters, a: int, s: int) -> Fraction:
        later = resume(at[h].generators[p], _string(a, alphabet))
        return row(later, later.start)[alphabet[s]]

    def unbroken(h: Letters, a: int) -> Fraction | int:
        string = _string(a, alphabet)
        return prod(1 - at[h].moment.rule(string[:k]) for k in range(1, len(string)))

    meanings: Meanings = {
        symbols.SIZE.head: lambda: len(alphabet),
        symbols.emit: emit,
        symbols.spelled: lambda p, h, a: prefix_mass(at[h].generators[p], _string(a, alphabet)),
        symbols.stop: lambda h, a: at[h].moment.rule(_string(a, alphabet)) if a else 0,
        symbols.unbroken: unbroken,
        mixture.nu: lambda p, h, a: at[h].rows[p].get((_string(a, alphabet), ()), 0),
    }
    return Semantics(_of_class(instance, at) | meanings)


def _value(semantics: Semantics, quantity: Term | Extended, values: Mapping[Term, Any]) -> Any:
    if isinstance(quantity, Term):
        return semantics.value(quantity, values)
    infinite = semantics.value(quantity.inf, values)
    return INFINITY if infinite else semantics.value(quantity.real, values)


def disagreements(instance: Instance) -> list[str]:
    """Where the theory and the reference differ on a small instance: nowhere, if all is well.

    An assumption that stands for a premise is skipped where the instance does not meet it.
    """
    _check(instance)
    case, (listed, numbered) = Case(instance), histories(instance)

    def letters(node: Snapshot) -> Iterable[int]:
        return range(len(node.letters))

    def strings(node: Snapshot) -> Iterable[int]:
        starts = {token[:k] for token, _ in node.letters for k in range(len(token) + 1)}
        return sorted(number(start, instance.alphabet) for start in starts | {()})

    semantics = by_token(case, listed)
    found = [
        *_broken(case, OF_TOKENS, semantics, listed, letters),
        *_broken(case, OF_SYMBOLS, by_symbol(instance, numbered), numbered, strings),
    ]
    for name, recursion, expected in _quantities(case):
        total = _value(semantics, recursion, {n: 1 + 2 * instance.slots})
        with suppress(Undecidable):  # sums of very many roots, which agree to thousands of bits
            if expected != total:
                found.append(f"{name} is {total}, and the reference has {expected}")
    return found


def _check(instance: Instance) -> None:
    if not isinstance(instance, Instance):
        raise InvalidInput(f"expected an Instance, not {quoted(instance)}")
    if instance.slots == inf:
        raise LimitExceeded('slots: the tie lists every history, so it cannot take "inf"')
    if instance.slots > MAX_SLOTS:
        raise LimitExceeded(f"slots: the tie takes at most {MAX_SLOTS}; lower it")
    if (
        sum(len(onward) for *_, onward in islice(runs.visits(instance), MAX_HISTORIES))
        >= MAX_HISTORIES
    ):
        raise LimitExceeded(f"slots: the tie lists at most {MAX_HISTORIES:,} histories; lower it")


def _broken(
    case: Case,
    assumed: Iterable[Theorem],
    semantics: Semantics,
    nodes: Mapping[Letters, Snapshot],
    letters: Callable[[Snapshot], Iterable[int]],
) -> Iterator[str]:
    instance = case.instance
    for assumption in assumed:
        if assumption in AXIOMS or not all(map(case.meets, premise_ids(assumption))):
            continue
        if assumption is process.IN_CLASS and instance.pi.own_tokens_are_evidence:
            continue  # this agent's copy of a world that learns is not the world
        names = list(assumption.statement.variables)
        for path, node in nodes.items() if h in set(names) else islice(nodes.items(), 1):
            ranges: dict[Term, Iterable[Any]] = {
                h: [path],
                by: (True, False),
                a: letters(node),
                p: range(len(instance.hypotheses)),
                symbols.s: range(len(instance.alphabet)),
            }
            choices = product(*map(ranges.__getitem__, names))
            values = (dict(zip(names, choice, strict=True)) for choice in choices)
            if not all(semantics.value(assumption.statement, each) for each in values):
                history = list(node.moment.history)
                yield f"{assumption.name}: {assumption.statement} fails at {history}"


def _quantities(case: Case) -> Iterator[tuple[str, Term | Extended, Any]]:
    evaluation = case.evaluation
    recursions: dict[str, Term | Extended] = {
        "agent_kl": process.agent_kl(n, START),
        "third_party_kl": process.third_party_kl(n, START),
        "world_kl": process.world_kl(n, START),
        "mismatches": process.mismatches(n, START),
        "large_deviations": process.large_deviations(n, START),
        "hellinger": hellinger.hellinger(n, START),
        "reweighted_kl": transfer.reweighted_cost(n, START),
    }
    for key, recursion in recursions.items():
        yield key, recursion, evaluation[key]
    yield "agent_cost", transfer.agent_cost(n, START), evaluation.agent_kl
    if case.meets("intervention"):
        for index, hypothesis in enumerate(case.instance.hypotheses):
            recursion = process.world_kl_from(n, START, index)
            yield f"world_kl from {hypothesis.name}", recursion, evaluation.world_kl_from(index)
    if all(map(case.meets, ("world-in-class", "intervention", "held-gate"))):
        last = -evidence.last_surprise(n, START)
        yield "final_log_posterior", last, evaluation.final_log_posterior
