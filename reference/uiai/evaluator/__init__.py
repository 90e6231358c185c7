"""Expectations over the standard setup, with equal beliefs merged."""
