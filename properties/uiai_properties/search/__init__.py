"""The search for a smallest counterexample, or for the largest value of an expression."""

from uiai_properties.search.refute import refute
from uiai_properties.search.results import Search
from uiai_properties.search.scopes import Scope

__all__ = ["Scope", "Search", "refute"]
