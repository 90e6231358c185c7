"""Cutting a stream at each change of the gate. Here a letter is a symbol, and h is the stream.

The tokens are built as the stream grows: a symbol opens a new token, or joins the last one. Token
j has a `writer`, a `size`, and a `symbol` at each place i. Everything is numbered from 0.
"""

from uiai_proofs.kernel.definitions import Sum, recursive
from uiai_proofs.kernel.rules import Theorem, equals, induct, show
from uiai_proofs.kernel.terms import START, Term, a, by, implies, term, variables, when
from uiai_proofs.theory.arithmetic import by_recursion, m, n, unfold, x
from uiai_proofs.theory.mixture import AGENT, h, longer
from uiai_proofs.theory.sums import DISCRETE, fold

i, j = variables("i j", "Nat")
bit = when(by == AGENT, 1)

length = recursive("length", (h,), 0, lambda before: before() + 1)
stream = recursive("stream", (h, x), 0, lambda before: when(x == length(h), a, before(x)))
gamma = recursive("γ", (h, x), 0, lambda before: when(x == length(h), bit, before(x)))
last_gamma = recursive("last_γ", (h,), 0, lambda _: bit)

opens = (length(h) == 0) | (last_gamma(h) != bit)
tokens = recursive("tokens", (h,), 0, lambda before: before() + when(opens, 1))
grows = j + 1 == tokens(longer)
writer = recursive("writer", (h, j), 0, lambda before: when(grows & opens, bit, before(j)))
size = recursive("size", (h, j), 0, lambda before: before(j) + when(grows, 1))
symbol = recursive(
    "symbol", (h, j, i), 0, lambda before: when(grows & (i == size(h, j)), a, before(j, i))
)
offset = Sum(m, j, size(h, m))


def _whole(name: str, count: Term) -> Theorem:
    """No natural number n lies strictly between a count and the count plus 1."""
    shifted = induct(
        name,
        h,
        (n <= count + m) | (n >= count + m + 1),
        [unfold(count.at({h: START})), DISCRETE.at({m: n, n: m})],
        lambda shorter: [shorter, shorter.at({m: m + 1}), unfold(count.at({h: longer}))],
    )
    return shifted.at({m: 0})


WHOLE_COUNT = _whole("the number of tokens is whole", tokens(h))
WHOLE_SIZE = _whole("the size of a token is whole", size(h, j))
COUNTS = by_recursion(
    "a stream with symbols has tokens",
    ((length(h) == 0) & (tokens(h) == 0)) | ((length(h) >= 1) & (tokens(h) >= 1)),
    [length(h), tokens(h)],
)
FACTS = COUNTS, unfold(tokens(longer)), *(WHOLE_COUNT.at({n: near}) for near in (j, j + 1, j + 2))

SIZES = by_recursion(
    "the tokens are not empty, and nothing lies past them",
    implies(j < tokens(h), size(h, j) >= 1) & implies(j >= tokens(h), size(h, j) == 0),
    [tokens(h), size(h, j)],
    *FACTS,
)
LAST = by_recursion(
    "the last token is the last writer's",
    (j + 1 != tokens(h)) | (writer(h, j) == last_gamma(h)),
    [tokens(h), writer(h, j), last_gamma(h)],
)
ALTERNATE = by_recursion(
    "tokens alternate",
    (j + 1 >= tokens(h)) | (writer(h, j) != writer(h, j + 1)),
    [tokens(h), writer(h, j), writer(h, j + 1)],
    LAST,
    *FACTS,
)

later_offset = offset.at({h: longer})
SHIFT = by_recursion(
    "a symbol moves only what lies past its token",
    later_offset == offset + when(j >= tokens(longer), 1),
    [offset, later_offset],
    unfold(size(longer, j)),
    *FACTS,
    base=FACTS[:2],
)
COVER = by_recursion(
    "the sizes add up to the length",
    (offset <= length(h)) & implies(j >= tokens(h), offset == length(h)),
    [length(h), tokens(h)],
    SHIFT,
    base=[fold("no symbols", (m, j), lambda S: S(size(START, m)) == 0, unfold(size(START, m)))],
)

place, later_place = offset + i, later_offset + i
JOIN = induct(
    "tokens join back to the stream",
    h,
    (i >= size(h, j)) | ((symbol(h, j, i) == stream(h, place)) & (writer(h, j) == gamma(h, place))),
    [unfold(size(START, j))],
    lambda shorter: [
        shorter,
        *map(unfold, (size(longer, j), symbol(longer, j, i), writer(longer, j))),
        *(unfold(f(longer, later_place)) for f in (stream, gamma)),
        *(equals(f(h, x), x, later_place, place) for f in (stream, gamma)),
        unfold(offset.at({j: j + 1})),
        COVER.at({j: j + 1}),
        WHOLE_SIZE.at({n: i}),
        SHIFT,
        SIZES,
        LAST,
        *FACTS,
    ],
)
OPENING = show(
    "the first token is the agent's",
    implies((length(h) > 0) & (gamma(h, 0) == 1), (tokens(h) >= 1) & (writer(h, 0) == 1)),
    JOIN.at({j: 0, i: 0}),
    SIZES.at({j: 0}),
    COUNTS,
    unfold(offset.at({j: 0})),
    equals(gamma(h, x), x, place.at({j: 0, i: 0}), term(0)),
)
