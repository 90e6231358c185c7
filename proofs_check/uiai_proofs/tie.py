"""An instance as a model of the theory: the tie between the inductions and the reference.

The reference supplies each undefined function. Then the theory's assumptions must be true, and its
recursions must give the reference's quantities, exactly.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from fractions import Fraction
from functools import cache
from itertools import product
from typing import Any

from uiai.errors import ImpossibleEvidence
from uiai.model import agents, runs
from uiai.model.coins import Role
from uiai.model.divergence import BOTTOM
from uiai.model.history import stream
from uiai.model.semimeasure import resume
from uiai.model.standard import Instance
from uiai.model.tokens import Law, token_law
from uiai_proofs.kernel.rules import Theorem, ancestors
from uiai_proofs.kernel.terms import START, Term, a, by
from uiai_proofs.notation import text
from uiai_proofs.semantics import Path, Semantics
from uiai_proofs.theorems import bayes, bounds, evidence, mistakes, transfer
from uiai_proofs.theory import laws, mixture, process
from uiai_proofs.theory.arithmetic import n
from uiai_proofs.theory.mixture import h, p
from uiai_proofs.theory.premises import premise_ids
from uiai_properties.claims.case import Case

THEOREMS = (
    bayes.ACTIONS_ARE_NOT_EVIDENCE,
    transfer.IDENTITY,
    transfer.KL_INEQUALITY,
    evidence.IDENTITY,
    bounds.UNIVERSAL,
    mistakes.MARKOV_STEP,
    mistakes.FINITE_MISTAKES,
)
"""Between them, they use each assumption about the standard setup."""


class Node:
    """What the reference says at one history. Past the last slot there are no letters."""

    def __init__(self, moment: runs.Moment) -> None:
        instance, stage, self.moment = moment.instance, moment.stage, moment
        running = moment.slot <= instance.slots
        self.slot = running and stage == "slot"
        self.scored = self.slot or (stage == "opening" and instance.gate.score_opening)
        self.rho = moment.rho if self.slot else Fraction(stage == "opening" or not running)
        self.beliefs: dict[str, Fraction] = {}
        with suppress(ImpossibleEvidence):
            held = agents.belief(instance.hypotheses, moment.history, instance.agent)
            self.beliefs = {hypothesis.name: hypothesis.weight for hypothesis in held}

        def lettered(law: Law) -> dict[Any, Fraction]:
            return {(token, ()): chance for token, chance in law.items() if running}

        past = stream(moment.history)
        generators = (resume(hypothesis.generator, past) for hypothesis in instance.hypotheses)
        self.rows = [lettered(token_law(generator, moment.rule)) for generator in generators]
        both = moment.shown, moment.demanded if self.scored else moment.shown
        self.targets = [lettered(pair.target) for pair in both]
        self.policies = [lettered(pair.policy) for pair in both]
        self.moves: list[dict[Any, Fraction]] = [{}, {}]
        for step, chance in runs.branches(moment) if running else ():
            if BOTTOM not in (letter := (step.token, step.rest)):
                moves = self.moves[step.role == "agent"]
                moves[letter] = moves.get(letter, 0) + chance
        tables = (*self.rows, *self.targets, *self.policies, *self.moves)
        self.letters = sorted({letter for table in tables for letter in table})

    def after(self, by_agent: bool, letter: int) -> "Node":
        stage = self.moment.stage
        role: Role = "agent" if by_agent else "prompt" if stage == "prompt" else "world"
        return Node(runs.Step(self.moment, role, *self.letters[letter]).after)

    def chance(self, tables: Sequence[Mapping[Any, Fraction]], which: int, letter: int) -> Fraction:
        return tables[which].get(self.letters[letter], Fraction(0))


def _meanings(case: Case, node: Callable[[Path], Node]) -> dict[object, Callable[..., Any]]:
    instance = case.instance
    hypotheses, world = instance.hypotheses, instance.world_index
    return {
        mixture.N.head: lambda: len(hypotheses),
        mixture.A: lambda h: len(node(h).letters),
        mixture.w: lambda p: hypotheses[p].weight,
        mixture.nu: lambda p, h, a: node(h).chance(node(h).rows, p, a),
        laws.target: lambda by, h, a: node(h).chance(node(h).targets, by, a),
        laws.policy: lambda by, h, a: node(h).chance(node(h).policies, by, a),
        process.move: lambda h, by, a: node(h).chance(node(h).moves, by, a),
        process.rho: lambda h: node(h).rho,
        process.slot: lambda h: node(h).slot,
        process.scored: lambda h: node(h).scored,
        process.belief: lambda h, p: node(h).beliefs.get(hypotheses[p].name, 0),
        process.mu.head: lambda: world,
        process.r.head: lambda: case.evaluation.odds,
        process.epsilon.head: lambda: instance.epsilon,
    }


def _reached(node: Callable[[Path], Node], path: Path = ()) -> Iterator[Path]:
    yield path
    here = node(path)
    for by_agent, letter in product((True, False), range(len(here.letters))):
        if here.chance(here.moves, by_agent, letter):
            yield from _reached(node, (*path, (by_agent, letter)))


def disagreements(instance: Instance) -> list[str]:
    """Where the theory and the reference differ on a small instance: nowhere, if all is well.

    An assumption that stands for a premise is skipped where the instance does not meet it.
    """

    @cache
    def node(path: Path) -> Node:
        return node(path[:-1]).after(*path[-1]) if path else Node(runs.Moment(instance))

    case = Case(instance)
    semantics: Semantics = Semantics(
        _meanings(case, node)
        | {transfer.delta: lambda *at: semantics.value(laws.KL(by, h), {by: at[0], h: at[1]})}
    )
    found, assumptions = [], _assumptions(case)
    for path in _reached(node):
        letters, hypotheses = range(len(node(path).letters)), range(len(instance.hypotheses))
        ranges: dict[Term, Sequence[Any]] = {
            h: [path],
            by: (True, False),
            a: letters,
            p: hypotheses,
        }
        for assumption in assumptions:
            names = list(assumption.statement.variables)
            choices = (
                dict(zip(names, at, strict=True)) for at in product(*map(ranges.__getitem__, names))
            )
            if not all(semantics.value(assumption.statement, values) for values in choices):
                history = list(node(path).moment.history)
                found.append(f"{assumption.name}: {text(assumption.statement)} fails at {history}")
    for recursion, expected in _quantities(case):
        total = semantics.value(recursion, {n: 1 + 2 * instance.slots})
        if expected != total:
            found.append(f"{text(recursion)} is {total}, and the reference has {expected}")
    return found


def _assumptions(case: Case) -> list[Theorem]:
    """Those about the instance. The rest are about division and ln."""
    return [
        step
        for step in ancestors(*THEOREMS)
        if step.rule == "assume"
        and step.statement.variables <= {h, by, a, p}
        and all(map(case.meets, premise_ids(step)))
    ]


def _quantities(case: Case) -> Iterator[tuple[Term, Any]]:
    evaluation = case.evaluation
    for recursion in (
        process.agent_kl,
        process.third_party_kl,
        process.world_kl,
        process.mismatches,
        process.large_deviations,
    ):
        yield recursion(n, START), evaluation[recursion.name]
    yield transfer.agent_cost(n, START), evaluation.agent_kl
    yield transfer.reweighted_cost(n, START), evaluation.reweighted_kl
    if all(map(case.meets, ("world-in-class", "intervention", "held-gate"))):
        yield -evidence.last_surprise(n, START), evaluation.final_log_posterior
