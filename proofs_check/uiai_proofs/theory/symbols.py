"""Generators as the report has them, one symbol at a time, and the tokens that they write.

A string is its number: the empty one is 0, and string a followed by symbol s is
symbols · a + s + 1. Each number is thus one string. A generator sees the finished tokens h, with
their writers, and the token so far. So it may be a learner, which treats the agent's tokens apart.
"""

from uiai_proofs.kernel.definitions import Sum, define
from uiai_proofs.kernel.rules import Theorem, assume, equals, induct, show
from uiai_proofs.kernel.terms import Function, Term, a, by, implies, term, variables, when
from uiai_proofs.theory.arithmetic import m, n
from uiai_proofs.theory.mixture import AGENT, CLASS, h, nu, p, product, w
from uiai_proofs.theory.premises import premise
from uiai_proofs.theory.process import belief
from uiai_proofs.theory.sums import DISCRETE

(s,) = variables("s", "Nat")
SIZE = Function("symbols", (), "Nat")()
SYMBOLS, appended = (s, SIZE), SIZE * a + s + 1

emit = Function("emit", ("Nat", "History", "Nat", "Nat"))
stop = Function("stop", ("History", "Nat"))
spelled = Function("spelled", ("Nat", "History", "Nat"))
unbroken = Function("unbroken", ("History", "Nat"))

ALPHABET = assume("there is a symbol", SIZE >= 1)
EMIT = assume("symbols have chances", emit(p, h, a, s) >= 0)
EMIT_ROW = assume("a row of symbols sums to at most 1", Sum(*SYMBOLS, emit(p, h, a, s)) <= 1)
STOP = assume("the gate stops with some chance", (stop(h, a) >= 0) & (stop(h, a) <= 1))


def along(value: Term, factor: Term, first: Term | int = 1) -> Term:
    """That a value at the string a is the product of a factor for each of its symbols."""
    later = implies(s < SIZE, value.at({a: appended}) == value * factor)
    return (value.at({a: 0}) == first) & later


SPELLED = assume("a string is written in steps", along(spelled(p, h, a), emit(p, h, a, s)))
UNBROKEN = assume("the gate goes on in steps", along(unbroken(h, a), 1 - stop(h, a)))
gate_factor = unbroken(h, a) * stop(h, a)
TOKEN_LAW = assume(
    "a token is a string that the gate ends", nu(p, h, a) == spelled(p, h, a) * gate_factor
)

symbol_likelihood = product("symbol_likelihood", when(by == AGENT, 1, spelled(p, h, a)), p)
symbol_mass = define("symbol_mass", (h,), Sum(*CLASS, w(p) * symbol_likelihood(h, p)))
symbol_posterior = w(p) * symbol_likelihood(h, p) / symbol_mass(h)
SYMBOL_INTERVENTION = premise(
    "only the world's symbols are evidence",
    implies(symbol_mass(h) > 0, belief(h, p) == symbol_posterior),
    "intervention",
)


def by_symbols(name: str, invariant: Term, *facts: Theorem) -> Theorem:
    """Induction on the string a. The facts give the invariant at 0, and after one more symbol."""
    first = show(f"{name}, if empty", invariant.at({a: 0}), *facts)
    extends = implies((s < SIZE) & invariant, invariant.at({a: appended}))
    later = show(f"{name}, after a symbol", extends, *facts)

    def step(earlier: Theorem) -> list[Theorem]:
        extensions = induct(
            f"{name}, for the extensions of string m",
            s,
            implies((s <= SIZE) & (a <= SIZE * m + s), invariant),
            [earlier],
            lambda fewer: [
                fewer,
                DISCRETE.at({m: a, n: SIZE * m + s}),
                equals(invariant, a, a, appended.at({a: m})),
                show(f"{name}, at m", invariant.at({a: m}), earlier.at({a: m}), ALPHABET),
                later.at({a: m}),
            ],
        )
        return [extensions.at({s: SIZE})]

    empty = equals(invariant, a, a, term(0))
    below = induct(name, m, implies(a <= SIZE * m, invariant), [first, empty], step)
    return show(name, invariant, below.at({m: a}), ALPHABET)
