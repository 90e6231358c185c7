"""Proofs on small shapes that run the reference's own arithmetic on solver terms."""
