"""The proofs as a Coq project. `docs/coq.md` says what it holds, and what is then trusted."""

from uiai_proofs.checking import Proof
from uiai_proofs.coq.running import TRUSTED, Outcome, export

__all__ = ["TRUSTED", "Outcome", "Proof", "export"]
