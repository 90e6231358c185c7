"""A claim about the reference with its probabilities left free: proved, or replayed on numbers."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from functools import reduce
from random import Random
from typing import Any, TypeAlias

from uiai.errors import UiaiError
from uiai.model.mixture import Hypothesis, Mixture
from uiai.model.semimeasure import PrefixRule, Row, Token
from uiai_proofs.kernel.rules import Theorem, show
from uiai_proofs.kernel.terms import QUOTIENT, TRUE, Term, implies, subterms, variables
from uiai_proofs.notation import text
from uiai_proofs.shapes.symbolic import Code, Symbolic, Trace, lifted, term_of
from uiai_proofs.theory.arithmetic import quotients

Relation: TypeAlias = tuple[Any, Callable[[Any, Any], Any], Any]
"""Such as (left, operator.le, right). It reads the same on terms and on numbers."""

ALPHABET = "0", "1"


class OutOfRange(Exception):
    """The numbers to replay are not among those that the claim is about."""


def sample(name: str) -> Fraction:
    """A value in range for an input: chances and weights are small, and r is above their odds."""
    return Fraction(1) if name == "r" else Fraction(Random(name).randrange(1, 2_000), 10_007)


@dataclass
class Free:
    """Hands out the inputs: unknowns, or with `values` plain Fractions."""

    values: Mapping[str, Fraction] | None = None
    trace: Trace = field(default_factory=Trace)
    ranges: dict[Term, None] = field(default_factory=dict)
    used: dict[str, Fraction] = field(default_factory=dict)
    lemmas: list[Theorem] = field(default_factory=list)
    _shown: dict[Term, Theorem] = field(default_factory=dict)

    @property
    def is_symbolic(self) -> bool:
        return self.values is None

    def number(self, name: str) -> Fraction:
        if self.values is None:
            return Symbolic(variables(name)[0], sample(name), self.trace)
        return self.used.setdefault(name, self.values.get(name, sample(name)))

    def require(self, left: Any, relation: Callable[[Any, Any], Any], right: Any) -> None:
        if self.is_symbolic:
            self.ranges[relation(term_of(left), term_of(right))] = None
        elif not relation(left, right):
            raise OutOfRange

    def code(self, function: Code, **helpers: Callable[..., Any]) -> Code:
        """A function of the reference that takes logarithms."""
        return lifted(function, **helpers) if self.is_symbolic else function

    def row(self, name: str, above: Callable[[Any, Any], Any]) -> Row:
        """Chances whose least values, and that of ⊥, are `above` 0: `operator.ge` or `gt`."""
        row = Row({})
        # Row's constructor drops the zeros, which would be a branch; a zero entry reads the same.
        row.update({symbol: self.number(f"{name}:{symbol}") for symbol in ALPHABET})
        for chance in (*row.values(), 1 - sum(row.values())):
            self.require(chance, above, 0)
        return row

    def mixture(self, size: int, above: Callable[[Any, Any], Any]) -> Mixture:
        """Positive weights that sum to at most 1, and a row for each hypothesis and prefix."""

        def hypothesis(index: int) -> Hypothesis:
            def emit(prefix: Token) -> Row:
                return self.row(f"ν{index}|{''.join(prefix)}", above)

            weight = self.number(f"w{index}")
            self.require(weight, lambda left, right: left > right, 0)
            return Hypothesis(str(index), weight, PrefixRule(emit))

        mixture = Mixture([hypothesis(index) for index in range(size)])
        self.require(sum(mixture.weights), lambda left, right: left <= right, 1)
        return mixture

    def show(self, name: str, statement: Term, *facts: Theorem, divide: bool = True) -> Theorem:
        """A statement about the inputs in their ranges. `divide` explains its quotients."""
        near = statement.variables.union(*(fact.statement.variables for fact in facts))
        near = near.union(*(known.variables for known in self.ranges if known.variables & near))
        ranges = [known for known in self.ranges if known.variables & near]
        claim = implies(reduce(Term.__and__, ranges, TRUE), statement)
        if claim not in self._shown:
            self._shown[claim] = show(
                name, claim, *facts, *(quotients(statement) if divide else ())
            )
        return self._shown[claim]


Claim: TypeAlias = Callable[[Free], Sequence[Relation]]


def theorems(claim: Claim) -> list[Theorem]:
    """Run the reference on unknowns. Its branches, denominators and results each need a proof."""
    free = Free()
    relations = [relation(term_of(left), term_of(right)) for left, relation, right in claim(free)]
    return [
        *(free.show("a denominator is not 0", part != 0) for part in free.trace.denominators),
        *(_branch(free, test) for test in free.trace.branches),
        *(free.show("the claim", t, *free.lemmas, divide=not free.lemmas) for t in relations),
    ]


def _branch(free: Free, test: Term) -> Theorem:
    """The quotients in a test are posterior weights. That they form a law is all that it needs."""
    laws = []
    for evidence in dict.fromkeys(t.arguments[1] for t in subterms(test) if t.head is QUOTIENT):
        shares = [part / evidence for part in _addends(evidence)]
        law = reduce(Term.__and__, (t > 0 for t in shares), reduce(Term.__add__, shares) == 1)
        laws.append(free.show("the posterior is a law", law))
    return free.show("all inputs take this branch", test, *laws, divide=False)


def _addends(total: Term) -> list[Term]:
    return [t for part in total.arguments for t in _addends(part)] if total.head == "+" else [total]


def at_samples(step: Theorem) -> list[Term]:
    """Each input of a step at its sample: a hint for finding that its premises can be met."""
    inputs = [t for t in subterms(step.statement) if t in t.variables and t.sort == "Real"]
    return [t == sample(text(t)) for t in inputs]


def counterexample(claim: Claim, values: Mapping[str, Fraction]) -> dict[str, Fraction] | None:
    """All the inputs, if with these values the untouched reference breaks the claim exactly."""
    free = Free(values)
    try:
        holds = all(relation(left, right) for left, relation, right in claim(free))
    except (OutOfRange, UiaiError, ZeroDivisionError):
        return None
    return None if holds else free.used
