"""Solver proofs of the report's claims. `docs/proofs.md` says what they rest on."""

from uiai_proofs.checking import PROVED_CLAIMS, Proof, prove

__all__ = ["PROVED_CLAIMS", "Proof", "prove"]
