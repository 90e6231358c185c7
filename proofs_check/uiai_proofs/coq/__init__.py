"""The proofs as a Coq project. `docs/coq.md` says what it holds, and what is then trusted."""

from uiai_proofs.checking import Proof
from uiai_proofs.coq.running import TRUSTED, Outcome, export
from uiai_proofs.coq.syntax import by_hand

REPORT = by_hand("Report.v")
"""The text of the file that states the report's results."""

__all__ = ["REPORT", "TRUSTED", "Outcome", "Proof", "export"]
