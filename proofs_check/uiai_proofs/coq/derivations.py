"""The kernel's derivations as Coq proofs, rule by rule. Coq checks each, so none is trusted."""

from collections.abc import Mapping, Sequence
from fractions import Fraction

from uiai_proofs.coq.steps import Steps
from uiai_proofs.coq.syntax import TIGHT, WRITERS, Syntax, comment, free
from uiai_proofs.kernel.rules import Theorem, ancestors
from uiai_proofs.kernel.terms import (
    SUMMANDS,
    Function,
    Term,
    Variable,
    build,
    constructors,
    implies,
)
from uiai_proofs.theory.arithmetic import x
from uiai_proofs.theory.calculus import AXIOMS, MEAN_VALUE, derivative

ANY = {"Real": "0", "Nat": "0%nat", "Bool": "agent", "History": "start"}

Open = Mapping[Term, str]
"""For the variable of each induction under way, a proof of its hypothesis."""


def _fresh(name: str, like: Term) -> Term:
    return build(Variable(f"#{name}", like.sort))


def _mean_point(assumption: Theorem) -> Term:
    """The ξ of a use of the mean value theorem."""
    between = assumption.statement.arguments[1].arguments[0]
    return between.arguments[0].arguments[0].arguments[0]


class Derivations:
    """A proof is a term in which each variable of the statement is free, under its own name."""

    def __init__(self, syntax: Syntax, hypotheses: Mapping[Theorem, str]) -> None:
        self.syntax, self.steps = syntax, Steps(syntax)
        self.lemmas: list[str] = []
        self._names = dict(hypotheses)
        self._written: dict[tuple[Term, str], str] = {}
        self._variables: dict[Term, None] = {}

    def name(self, theorem: Theorem) -> str:
        """That of a proof of the theorem for all values of its variables."""
        if theorem not in self._names:
            # From the bottom up, since a long derivation would be too deep for recursion.
            for step in ancestors(theorem):
                is_lemma = step is theorem or (step.rule in ("show", "induct") and not step.pending)
                if is_lemma and step not in self._names:
                    self._names[step] = self._prove(step)
        return self._names[theorem]

    def defaults(self) -> list[str]:
        """A variable of a fact that its conclusion lacks may have any value."""
        name = self.syntax.name
        return [f"Definition {name(v.head)} := {ANY[v.sort]}." for v in self._variables]

    def _prove(self, theorem: Theorem) -> str:
        statement = theorem.statement
        if theorem.rule == "assume" and theorem in AXIOMS:
            return self._lemma(statement, "Support.of_the_reals.", theorem.name)
        if theorem.rule == "show" and any(_is_mean_value(fact) for fact in theorem.parents):
            return self._mean_value(theorem)
        proof = self.syntax.fun(free(statement), self._rule(theorem, {}))
        return self._lemma(statement, f"exact_no_check {proof}.", theorem.name)

    def _lemma(self, statement: Term, script: str, note: str) -> str:
        if (statement, script) not in self._written:
            name = self._written[statement, script] = self.syntax.name(
                object(), f"lemma {len(self._written) + 1}"
            )
            stated = f"Lemma {name} : {self.syntax.closed(statement)}."
            self.lemmas.append(f"{comment(note)}\n{stated}\nProof. {script} Qed.\n")
        return self._written[statement, script]

    def _at(self, name: str, variables: Sequence[Term]) -> str:
        self._variables |= dict.fromkeys(variables)
        return f"({' '.join([name, *(self.syntax.name(v.head) for v in variables)])})"

    def _proof(self, theorem: Theorem, hypotheses: Open) -> str:
        if theorem.pending or theorem.rule in ("substitute", "equals"):
            return self._rule(theorem, hypotheses)
        return self._at(self.name(theorem), free(theorem.statement))

    def _rule(self, theorem: Theorem, hypotheses: Open) -> str:
        self._variables |= dict.fromkeys(free(theorem.statement))
        match theorem.rule:
            case "show":
                facts = [self._proof(fact, hypotheses) for fact in theorem.parents]
                return f"({' '.join([self.steps.applied(theorem), *facts])})"
            case "substitute":
                return self._substitute(theorem, hypotheses)
            case "define":
                return self.equation(theorem.statement)
            case "equals":
                return self._equals(theorem)
            case "induct":
                return self._induction(theorem, hypotheses)
            case "hypothesis":
                assert theorem.variable is not None
                return hypotheses[theorem.variable]
            case "assume":
                raise AssertionError("an assumption is given, or is a fact about the reals")

    def equation(self, equation: Term) -> str:
        """A proof of an equation that holds by definition."""
        left, right = equation.arguments
        if right in WRITERS:
            return f"Support.is_{right.head}"
        if left.sort == "Nat":
            return self._as_real(right)
        rule = "iff_refl" if left.sort == "Bool" else "@eq_refl R"
        return f"({rule} {self.syntax.text(right, TIGHT)})"

    def _substitute(self, theorem: Theorem, hypotheses: Open) -> str:
        (general,), values = theorem.parents, dict(theorem.values)
        sums = general.statement.arguments[0].head if general.rule == "define" else None
        if not (isinstance(sums, Function) and sums in SUMMANDS):
            return self._instance(general.statement, self._proof(general, hypotheses), values)
        # A sum's parameter may stand for a formula, which Coq does not take for a writer. But a
        # sum unfolds whatever its summand is.
        index = SUMMANDS[sums][0]
        bound = _fresh("bound", index)
        equation = general.statement.at(values | {index: bound})
        proof = self._at(self._lemma(equation, "reflexivity.", "a sum unfolds"), free(equation))
        return self._instance(equation, proof, {bound: values.get(index, index)})

    def _instance(self, statement: Term, proof: str, values: Mapping[Term, Term]) -> str:
        syntax = self.syntax
        changed = [v for v in free(statement) if values.get(v, v) is not v]
        self._variables |= dict.fromkeys(free(*(values[v] for v in changed)))
        binders, reals = syntax.binders(changed), dict[Term, str]()
        arguments = [
            syntax.argument(values[v], v.sort) + ("%nat" if v.sort == "Nat" else "")
            for v in changed
        ]
        for v in changed:
            # The real of a sum of natural numbers is equal to the sum of their reals, but it is
            # not the same term.
            if v.sort == "Nat" and not isinstance(values[v].head, Variable | Function):
                name, real = syntax.name(v.head), syntax.name((v, "real"), "as real")
                motive = syntax.text(statement, 0, reals | {v: real})
                if motive != syntax.text(statement, 0, reals):
                    reals[v], equal = real, syntax.name((v, "equal"), "is real")
                    binders += f" ({real} : R) ({equal} : real {name} = {real})"
                    proof = (
                        f"(eq_ind (real {name}) (fun {real} => {motive}) {proof} {real} {equal})"
                    )
                    arguments += [syntax.text(values[v], TIGHT), self._as_real(values[v])]
        return f"((fun{binders} => {proof}) {' '.join(arguments)})" if changed else proof

    def _as_real(self, whole: Term) -> str:
        """A proof that a natural number, taken as a real, is the same term read in the reals."""
        if isinstance(whole.head, Fraction):
            return f"(Support.real_number {whole.head})"
        if isinstance(whole.head, Variable | Function):
            return f"(eq_refl (real {self.syntax.argument(whole, 'Nat')}))"
        *condition, first, second = whole.arguments
        rule = {"+": "Support.real_add", "*": "Support.real_mul", "ite": "Support.real_if"}[
            whole.head
        ]
        parts = [
            *(self.syntax.text(c, TIGHT) for c in condition),
            *map(self._as_real, (first, second)),
        ]
        return f"({rule} {' '.join(parts)})"

    def _equals(self, theorem: Theorem) -> str:
        (hole, one), (_, other) = theorem.values
        assert theorem.context is not None
        u, v = _fresh("one", hole), _fresh("other", hole)
        general = implies(u == v, theorem.context.at({hole: u}) == theorem.context.at({hole: v}))
        proof = self._at(self._lemma(general, "Support.equals.", theorem.name), free(general))
        return self._instance(general, proof, {u: one, v: other})

    def _induction(self, theorem: Theorem, hypotheses: Open) -> str:
        syntax, on, (base, step) = self.syntax, theorem.variable, theorem.parents
        assert on is not None
        others = [v for v in free(theorem.statement) if v is not on and v not in hypotheses]
        name = syntax.name((on, "hypothesis"), f"IH {syntax.name(on.head)}")
        letter = constructors(on)[1].arguments[1:] if on.sort == "History" else ()
        inside = {**hypotheses, on: self._at(name, others)}
        later = syntax.fun([*letter, *others], self._proof(step, inside))
        parts = (
            "nat_ind" if on.sort == "Nat" else "History_ind",
            syntax.fun([on], syntax.forall(others, syntax.text(theorem.statement))),
            syntax.fun(others, self._proof(base, hypotheses)),
            f"(fun{syntax.binders([on])} {name} => {later})",
        )
        return self._at(" ".join(parts), [on, *others])

    def _mean_value(self, theorem: Theorem) -> str:
        """Its ξ is a point that Coq's own mean value theorem provides."""
        syntax, (assumed, smooth) = self.syntax, theorem.parents
        xi, slope = _mean_point(assumed), theorem.statement.arguments[1].arguments[1]
        f = slope.arguments[0].arguments[0]
        functions = " ".join(syntax.fun([x], syntax.text(g)) for g in (f, derivative(f)))
        name, at = syntax.name(xi.head), syntax.name(x.head)
        point = f"Calculus.mean_point {functions} {at}"
        self.lemmas.append(f"Definition {name}{syntax.binders(xi.arguments)} := {point}.")
        variables = " ".join(syntax.name(v.head) for v in free(theorem.statement))
        script = (
            f"intros {variables} ?. apply (Calculus.mean_value {functions}); [tauto|]. "
            f"rename {at} into {syntax.name(xi, 'far end')}. intros {at} ?. "
            f"pose proof {self._proof(smooth, {})}. Calculus.differentiate."
        )
        return self._lemma(theorem.statement, script, theorem.name)


def _is_mean_value(theorem: Theorem) -> bool:
    return theorem.name == MEAN_VALUE and theorem in AXIOMS
