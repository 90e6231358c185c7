"""Verdicts and counterexamples as blocks, for the reports and for notebooks."""
