"""The search for a smallest counterexample."""

from uiai_properties.search.refute import Search, refute
from uiai_properties.search.scopes import Scope

__all__ = ["Scope", "Search", "refute"]
