"""What a search is after, and how near an instance comes to it.

Floats appear here only to steer: every verdict comes from `judge`.
"""

from dataclasses import dataclass
from math import atanh, isfinite, log

from uiai import Real
from uiai.numbers.precision import DOUBLES, START_BITS
from uiai_properties.claims.claim import Claim, Comparison
from uiai_properties.claims.judging import Statement, claim_for

FLAT = -1000.0
"""The height of an instance that does not tell how near the goal is."""

_CHARGE = 0.03  # ten times the work must bring an instance 7% nearer


@dataclass(frozen=True)
class Refuting:
    """The goal of making a statement fail. The height is the log-ratio of its sides, up to 0."""

    statement: Statement

    @property
    def claim(self) -> Claim:
        return claim_for(self.statement)

    def height(self, made: Comparison) -> float:
        if made.relation == "==":
            return FLAT
        left, right, *terms = (
            float(Real(value).ball(DOUBLES).mid()) for value in (made.left, made.right, *made.terms)
        )
        scale = sum(map(abs, terms or [left, right]))
        gap = left - right if made.relation[0] == "<" else right - left
        # Near 1e-38, enclosures at this precision are noise.
        if not isfinite(scale) or scale < 1e-25 or gap / scale <= -1:
            return FLAT
        return 2 * atanh(min(gap / scale, 0))

    def distance(self, height: float, cost: int) -> float:
        """What a climb lowers."""
        if height <= FLAT:
            return -height
        return log(max(-height, 2e-9)) + _CHARGE * log(cost)

    def aim(self, best: float) -> float:
        """The height to pass, given the best so far."""
        return 0.0

    def goes_on(self, rounds: int, before: float, best: float) -> bool:
        """Whether to climb on from the best: if it is near, and not merely tight in the limit."""
        return rounds < 3 and -0.2 < best < -2e-6


class Maximising(Refuting):
    """The goal of a large left side, in a statement that says only that it is below ∞.

    The height is about the logarithm of that side, and it is defined at 0 and below too.
    """

    def height(self, made: Comparison) -> float:
        # The lower end counts, or the search would seek out the widest enclosures.
        ball = Real(made.left).ball(DOUBLES)
        if ball.rel_accuracy_bits() < 12:
            ball = Real(made.left).ball(START_BITS)
        height = float((10**9 * ball.lower()).asinh())
        return height if isfinite(height) else FLAT

    def distance(self, height: float, cost: int) -> float:
        return -10 * height + _CHARGE * log(cost)

    def aim(self, best: float) -> float:
        return best

    def goes_on(self, rounds: int, before: float, best: float) -> bool:
        return rounds < 6 and best - before > 0.002
