"""The premises of the claims. Each is one `Premise`, declared beside the functions that it names.

Importing a module here adds its premises to `PREMISES`, just as a user's program adds its own.
"""

from uiai.premises import of_the_agent, of_the_class, of_the_gate, of_the_world
from uiai.premises.premise import PREMISES, Premise

__all__ = ["PREMISES", "Premise", "of_the_agent", "of_the_class", "of_the_gate", "of_the_world"]
