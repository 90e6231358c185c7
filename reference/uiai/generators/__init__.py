"""Families of generators to build instances from. The model needs only what `Generator` says."""
