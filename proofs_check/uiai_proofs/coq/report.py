"""The statements of `Report.v`: the claims that each extends, and the file that proves it."""

from dataclasses import replace
from typing import NamedTuple

from uiai_proofs.checking import KNOWN, Proof

FILES = "Report.v", "Series.v", "Runs.v", "Bounds.v", "Protocol.v"

_STANDARD_SETUP = frozenset(
    {
        *("weights", "world-in-class", "intervention", "whole-token", "probability-matching"),
        *("sometimes-shown", "blind-coin", "held-gate", "primitive", "opening-unscored"),
    }
)
"""The premises that `Report.v` builds into its setup, also where a finite proof does without."""


class Limit(NamedTuple):
    """A claim for an infinite horizon, a countable class and tokens of any length."""

    claim: str
    module: str
    statement: str
    """Its name in `Report.v`, which is also that of its proof in the module."""
    quoted_from: str | None = None
    """An earlier definition that holds much of what it says. The quotation then starts there."""

    @property
    def theorem(self) -> str:
        """Its name in `Claims.v`."""
        return f"{self.claim.replace('-', '_')}_infinite"

    def extends(self, proof: Proof) -> bool:
        """A user's own theorem may have the name of a claim, and gains nothing by that."""
        return proof.claim == self.claim and proof.theorems == KNOWN[self.claim].theorems

    def row(self, finite: Proof, report: str) -> Proof:
        """The row that stands beside the finite proof's. It quotes the text that Coq has read."""
        start = report.index(f"\nDefinition {self.quoted_from or self.statement} ") + 1
        end = report.index(".\n", report.index(f"\nDefinition {self.statement} ")) + 1
        return replace(
            finite,
            scope="infinite",
            statement=report[start:end],
            obligations=0,
            premises=finite.premises | _STANDARD_SETUP,
            theorems=(),
        )


LIMITS = (
    Limit("posterior-sampling", "Bounds", "posterior_sampling"),
    Limit("counterfactual-is-third-party", "Runs", "counterfactual_is_third_party"),
    Limit("transfer-identity", "Runs", "transfer"),
    Limit("transfer-inequality", "Runs", "transfer"),
    Limit("third-party-bound", "Bounds", "universal_bound_on_third_party_actions"),
    Limit("universal-bound", "Bounds", "universal_bound_on_actions"),
    Limit("markov-step", "Bounds", "finite_mistakes"),
    Limit("finite-mistakes", "Bounds", "finite_mistakes"),
    Limit("deviation-bound", "Bounds", "deviation_bound"),
    Limit("deviation-tail", "Bounds", "deviation_bound"),
    Limit("mistake-bound", "Bounds", "mistake_bound"),
    Limit("function-imitation", "Protocol", "universal_imitation", quoted_from="poses"),
    Limit("preference-pluralism", "Protocol", "preference_pluralism", quoted_from="poses"),
    Limit("premises-consistent", "Protocol", "premises_consistent"),
)
