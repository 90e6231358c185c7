"""From symbols to tokens: what the bounds assume of tokens is true of those that symbols spell."""

from uiai_proofs.kernel.definitions import Sum, define
from uiai_proofs.kernel.rules import Theorem, assume, discharge, equals, induct, show
from uiai_proofs.kernel.terms import Term, a, by, implies, term, when
from uiai_proofs.theorems.bayes import EXCHANGED, NORMALISED, POSTERIOR, Z, mixed
from uiai_proofs.theory.arithmetic import by_recursion, m, n, quotients, unfold
from uiai_proofs.theory.laws import Pw
from uiai_proofs.theory.mixture import (
    AGENT,
    CHANCE,
    CLASS,
    LETTERS,
    ROW,
    A,
    h,
    likelihood,
    nu,
    p,
    posterior,
    product,
    row,
    w,
)
from uiai_proofs.theory.process import INTERVENTION, WHOLE_TOKEN, belief
from uiai_proofs.theory.sums import DISCRETE, fold
from uiai_proofs.theory.symbols import (
    ALPHABET,
    EMIT,
    EMIT_ROW,
    SIZE,
    SPELLED,
    STOP,
    SYMBOL_INTERVENTION,
    TOKEN_LAW,
    UNBROKEN,
    along,
    appended,
    by_symbols,
    emit,
    gate_factor,
    s,
    spelled,
    stop,
    symbol_likelihood,
    symbol_mass,
    symbol_posterior,
    unbroken,
)

STRINGS = by_symbols("strings have chances", spelled(p, h, a) >= 0, SPELLED, EMIT)
UNBROKEN_SIGN = by_symbols("the gate goes on with some chance", unbroken(h, a) >= 0, UNBROKEN, STOP)
GATE = show("the gate's factor is not negative", gate_factor >= 0, UNBROKEN_SIGN, STOP)
TOKENS = show("tokens have chances", CHANCE.statement, TOKEN_LAW, STRINGS, GATE)

# Each token that begins with a string either ends there, or begins with one of its extensions.
begun = spelled(p, h, a) * unbroken(h, a)
goes_on = (begun * (1 - stop(h, a))).at({a: m})
all_begun, emitted = Sum(a, n, begun), Sum(s, s, emit(p, h, m, s))
BEGUN = show("a token begins so with some chance", begun >= 0, STRINGS, UNBROKEN_SIGN)


def _begun_below(bound: Term) -> Term:
    return all_begun.at({n: bound})


EXTENSIONS = induct(
    "the extensions of a string share its chance to go on",
    s,
    implies(
        s <= SIZE, _begun_below(SIZE * m + s + 1) == _begun_below(SIZE * m + 1) + goes_on * emitted
    ),
    [equals(all_begun, n, SIZE * m + 0 + 1, SIZE * m + 1), unfold(emitted.at({s: 0}))],
    lambda fewer: [
        fewer,
        unfold(_begun_below(SIZE * m + (s + 1) + 1)),
        equals(all_begun + begun.at({a: n}), n, SIZE * m + (s + 1), SIZE * m + s + 1),
        unfold(emitted.at({s: s + 1})),
        show(
            "one extension's share",
            implies(s < SIZE, begun.at({a: SIZE * m + s + 1}) == goes_on * emit(p, h, m, s)),
            SPELLED.at({a: m}),
            UNBROKEN.at({a: m}),
        ),
    ],
)
ended = Sum(a, m, nu(p, h, a))
NO_GAIN = induct(
    "ending or extending a string gains nothing",
    m,
    ended + _begun_below(SIZE * m + 1) <= 1 + _begun_below(m),
    [
        equals(all_begun, n, SIZE * 0 + 1, term(0) + 1),
        *map(unfold, (ended.at({m: 0}), _begun_below(term(0) + 1))),
        SPELLED.at({a: 0, s: 0}),
        UNBROKEN.at({a: 0, s: 0}),
    ],
    lambda fewer: [
        fewer,
        *map(unfold, (ended.at({m: m + 1}), _begun_below(m + 1))),
        equals(all_begun, n, SIZE * (m + 1) + 1, SIZE * m + SIZE + 1),
        EXTENSIONS.at({s: SIZE}),
        show(
            "one string gains nothing",
            nu(p, h, m) + goes_on * emitted.at({s: SIZE}) <= begun.at({a: m}),
            show("it goes on with some chance", goes_on >= 0, BEGUN.at({a: m}), STOP.at({a: m})),
            TOKEN_LAW.at({a: m}),
            EMIT_ROW.at({a: m}),
        ),
    ],
)
MORE_BEGUN = by_recursion(
    "more strings have more mass",
    implies(m <= n, _begun_below(m) <= all_begun),
    [all_begun],
    DISCRETE,
    equals(all_begun, n, m, n + 1),
    BEGUN.at({a: n}),
    base=[equals(all_begun, n, m, term(0))],
)
TOKEN_ROW = show(
    "a token law sums to at most 1",
    ROW.statement,
    show(
        "so does each part of it", ended <= 1, NO_GAIN, MORE_BEGUN.at({n: SIZE * m + 1}), ALPHABET
    ).at({m: A(h)}),
)

gate_factors = product("gate_factors", when(by == AGENT, 1, gate_factor))
COMMON = by_recursion(
    "the gate's factors are common to the class",
    (gate_factors(h) >= 0) & (likelihood(h, p) == gate_factors(h) * symbol_likelihood(h, p)),
    [gate_factors(h), likelihood(h, p), symbol_likelihood(h, p)],
    TOKEN_LAW,
    GATE,
)
COMMON_MASS = show(
    "and so to the mixture",
    gate_factors(h) * symbol_mass(h) == Z,
    fold(
        "and to each of its terms",
        CLASS,
        lambda S: S(w(p) * likelihood(h, p)) == gate_factors(h) * S(w(p) * symbol_likelihood(h, p)),
        COMMON,
    ),
    unfold(Z),
    unfold(symbol_mass(h)),
)
TOKEN_INTERVENTION = show(
    "so they cancel in the posterior",
    INTERVENTION.statement,
    show(
        "the belief shares out the mass",
        implies(Z > 0, belief(h, p) * Z == w(p) * likelihood(h, p)),
        show("there is a belief", implies(Z > 0, symbol_mass(h) > 0), COMMON, COMMON_MASS),
        COMMON,
        COMMON_MASS,
        SYMBOL_INTERVENTION,
        *quotients(symbol_posterior),
    ),
    unfold(posterior(h, p)),
    *quotients(w(p) * likelihood(h, p) / Z),
)
JOINS = TOKENS, TOKEN_ROW, TOKEN_INTERVENTION


def from_symbols(theorem: Theorem) -> Theorem:
    """A theorem about laws of tokens, for generators that write and weigh symbol by symbol."""
    return discharge(theorem, *JOINS)


MIXED_ROW = show(
    "a mixture of token laws sums to at most 1",
    implies(Z > 0, Sum(*LETTERS, mixed) <= 1),
    EXCHANGED,
    fold(
        "no hypothesis gives more than its weight",
        CLASS,
        lambda S: implies(Z > 0, S(posterior(h, p) * row) <= S(posterior(h, p))),
        POSTERIOR,
        ROW,
    ),
    NORMALISED,
)

BELIEF = assume("beliefs are not negative", belief(h, p) >= 0)
share = belief(h, p) * spelled(p, h, a)
written = define("written", (h, a), Sum(*CLASS, share))
extended = Sum(*CLASS, share * emit(p, h, a, s))
next_symbol = define("next_symbol", (h, a, s), when(written(h, a) > 0, extended / written(h, a)))

SYMBOL_BY_SYMBOL = show(
    "the agent's string is written by the symbol rule",
    along(written(h, a), next_symbol(h, a, s), Sum(*CLASS, belief(h, p))),
    fold(
        "the belief, before and after one symbol",
        CLASS,
        lambda S: (
            (S(share.at({a: 0})) == S(belief(h, p)))
            & implies(s < SIZE, S(share.at({a: appended})) == S(share * emit(p, h, a, s)))
        ),
        SPELLED,
    ),
    fold(
        "a string of mass 0 has no extension",
        CLASS,
        lambda S: (S(share) >= 0) & implies(S(share) == 0, S(share * emit(p, h, a, s)) == 0),
        show("no share is negative", share >= 0, BELIEF, STRINGS),
    ),
    *(unfold(written(h, string)) for string in (0, a, appended)),
    unfold(next_symbol(h, a, s)),
    *quotients(extended / written(h, a)),
)
WHOLE = show(
    "the mixture of token laws is that string, ended by the gate",
    Pw == written(h, a) * gate_factor,
    fold(
        "the gate ends each hypothesis's string alike",
        CLASS,
        lambda S: S(belief(h, p) * nu(p, h, a)) == S(share) * gate_factor,
        TOKEN_LAW,
    ),
    unfold(written(h, a)),
    WHOLE_TOKEN,
)
