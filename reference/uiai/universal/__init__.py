"""The universal prior: a language with coin flips, its code, and what budgets show of M."""

from uiai.universal.brackets import Bracket, action_brackets, interventional_bracket, mass_bracket
from uiai.universal.budgets import budgeted_class, members, named
from uiai.universal.code import count, decode, encode, kraft_sum, listing, weight
from uiai.universal.generator import ProgramGenerator
from uiai.universal.syntax import Program, parse

__all__ = [
    "Bracket",
    "Program",
    "ProgramGenerator",
    "action_brackets",
    "budgeted_class",
    "count",
    "decode",
    "encode",
    "interventional_bracket",
    "kraft_sum",
    "listing",
    "mass_bracket",
    "members",
    "named",
    "parse",
    "weight",
]
