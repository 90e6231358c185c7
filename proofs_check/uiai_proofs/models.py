"""A model: a meaning for each undefined function. What it makes true cannot be contradictory."""

from collections.abc import Mapping, Sequence
from fractions import Fraction
from functools import cache
from graphlib import CycleError, TopologicalSorter

from uiai.errors import InvalidInput
from uiai_proofs.kernel.rules import Theorem, assume, assumptions, discharge, equals, show
from uiai_proofs.kernel.terms import (
    FALSE,
    QUOTIENT,
    SUMMANDS,
    TRUE,
    Function,
    Operand,
    Term,
    Variable,
    build,
    fits,
    functions,
    subterms,
    term,
)
from uiai_proofs.semantics import Semantics
from uiai_proofs.theory.arithmetic import equation_for, m, match, n, quotients
from uiai_proofs.theory.calculus import AXIOMS
from uiai_proofs.theory.sums import DISCRETE

_ZERO, _ONE = term(0), term(1)


class Model:
    """`meanings` maps each function, at variables, to its value. One that has none is arbitrary.

    A meaning is an assumption that cannot fail, since each function has one and none is circular.
    `derivations` prove some assumptions from others. `lemmas` say what is known of a recursion
    that cannot be worked out, as its history is a variable.
    """

    def __init__(
        self,
        meanings: Mapping[Term, Operand],
        derivations: Sequence[Theorem] = (),
        lemmas: Mapping[Term, Theorem] | None = None,
    ) -> None:
        self.meanings, self.derivations, self.lemmas = meanings, derivations, lemmas or {}
        self.pins = _pins(meanings)
        self.witness, self._applied = cache(self._witness), cache(self._apply)

    def changed(self, meanings: Mapping[Term, Operand]) -> "Model":
        if not isinstance(meanings, Mapping):
            raise InvalidInput("model: expected a dict of meanings, such as {rho(h): 0}")
        heads = {term(left).head for left in meanings}
        kept = {left: value for left, value in self.meanings.items() if left.head not in heads}
        return Model({**kept, **meanings}, self.derivations, self.lemmas)

    def _witness(self, assumption: Theorem) -> Theorem:
        """The statement of an assumption, from the meanings alone."""
        if assumption in AXIOMS or assumption in self.pins.values():
            return assumption
        statement = assumption.statement
        for derivation in self.derivations:
            if derivation.statement is statement:
                return self.of(derivation)
        naturals = [t for t in subterms(statement) if t in t.variables and t.sort == "Nat"]
        whole = (DISCRETE.at({m: t, n: small}) for t in naturals for small in (0, 1))
        return self.show(f"in the model, {assumption.name}", statement, *whole)

    def of(self, theorem: Theorem) -> Theorem:
        """The theorem, with the meanings in place of its assumptions."""
        return discharge(theorem, *map(self.witness, assumptions(theorem)))

    def show(self, name: str, statement: Term, *facts: Theorem) -> Theorem:
        """A statement that follows once its functions are worked out."""
        known: dict[Theorem, None] = {}
        simple = self._simplify(statement, known)
        for part in subterms(simple):
            for left, lemma in self.lemmas.items():
                if (values := match(left, part)) is not None:
                    known[self.of(lemma).at(values)] = None
        return show(name, statement, *known, *quotients(simple), *facts)

    def _simplify(self, part: Term, facts: dict[Theorem, None]) -> Term:
        """An equal term, as the facts that it adds show. It skips what a 0 or a test rules out."""
        head = part.head
        if isinstance(head, Function):
            simple, more = self._applied(part)
            facts.update(dict.fromkeys(more))
            return simple
        if not part.arguments:
            return part
        first = self._simplify(part.arguments[0], facts)
        if head == "ite" and first in {TRUE, FALSE}:
            return self._simplify(part.arguments[1 if first is TRUE else 2], facts)
        if head == "*" and first is _ZERO:
            return first
        return _folded(build(head, first, *(self._simplify(t, facts) for t in part.arguments[1:])))

    def _apply(self, value: Term) -> tuple[Term, tuple[Theorem, ...]]:
        function, facts, now = value.head, dict[Theorem, None](), value
        assert isinstance(function, Function)
        for place, old in enumerate(value.arguments):
            if self._equation(now):
                break
            new = self._simplify(old, facts) if old.sort in ("Nat", "Real") else old
            if function.equations and place == 0 and _is_known(new) and new is not _ZERO:
                new = term(Semantics({}).value(new, {}) - 1) + 1
            if new is not old:
                hole = build(Variable("hole", function.domain[place]))
                around = function(*now.arguments[:place], hole, *now.arguments[place + 1 :])
                facts[equals(around, hole, old, new)] = None
                now = around.at({hole: new})
        if equation := self._equation(now):
            facts[equation] = None
            simple = self._simplify(equation.statement.arguments[1], facts)
        else:
            simple = _folded(now)
            facts.update(dict.fromkeys(quotients(now) if simple is not now else ()))
        if len(facts) <= 1 or function in SUMMANDS:
            return simple, tuple(facts)
        return simple, (show(f"{value} in the model", value == simple, *facts),)

    def _equation(self, value: Term) -> Theorem | None:
        if pin := self.pins.get(value.head):
            left = pin.statement.arguments[0]
            return pin.at(dict(zip(left.arguments, value.arguments, strict=True)))
        return equation_for(value)


def _is_known(part: Term) -> bool:
    return isinstance(part.head, Fraction) or part in {TRUE, FALSE}


def _folded(part: Term) -> Term:
    """An operation on known values is done, and so is one with a 0 or a 1."""
    head, parts = part.head, part.arguments
    exact = isinstance(head, str) or (head is QUOTIENT and parts[1] is not _ZERO)
    if exact and all(map(_is_known, parts)):
        value = Semantics({}).value(part, {})
        return (TRUE if value else FALSE) if part.sort == "Bool" else term(value)
    if head == "*" and _ZERO in set(parts):
        return _ZERO
    if head in ("+", "*") and (unit := _ZERO if head == "+" else _ONE) in set(parts):
        return parts[1] if parts[0] is unit else parts[0]
    return part


def _pins(meanings: Mapping[Term, Operand]) -> dict[object, Theorem]:
    """An equation for each function, after those that it uses."""
    equations: dict[object, Term] = {}
    fixed = functions(*(axiom.statement for axiom in AXIOMS))
    for left, value in meanings.items():
        head, right = left.head, term(value)
        if not isinstance(head, Function) or head.equations or head in fixed or head in equations:
            raise InvalidInput(f"model: {left} is not an undefined function, or is there twice")
        if len(left.variables & set(left.arguments)) != len(left.arguments):
            raise InvalidInput(f"model: the arguments of {left} must be distinct variables")
        if not right.variables <= left.variables or not fits(right.sort, left.sort):
            raise InvalidInput(
                f"model: the value of {left} must be a {left.sort} with no other variable"
            )
        equations[head] = left == right
    uses = {head: functions(equation.arguments[1]) for head, equation in equations.items()}
    try:
        order = list(TopologicalSorter[object](uses).static_order())
    except CycleError as cycle:
        names = " and ".join(sorted({function.name for function in cycle.args[1]}))
        raise InvalidInput(f"model: the meaning of {names} is circular") from None
    return {head: assume("model", equations[head]) for head in order if head in equations}
