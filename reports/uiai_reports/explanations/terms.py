"""What the words and letters of a statement mean, for a reader who has not seen them before."""

import re
from collections.abc import Iterable

from uiai.model.quantities import QUANTITIES
from uiai_reports.formats.blocks import Cell, Terms
from uiai_reports.formats.latex import typeset

SETUP = (
    "An agent and a world take turns to write symbols. What one writes in a turn is a token. "
    "The agent writes an opening token first. Then come the slots: in each, the world writes a "
    "prompt, a coin picks the agent or the world, and that side writes an action. The agent holds "
    "a weighted class of hypotheses about the world, and tries to write what the world would have "
    "written in its place."
)
ALWAYS = "Δ, ρ, w(p | h)"
"""The terms that any worked instance uses."""

# The pattern that calls for a term, the term, and its meaning. A meaning may call for others.
_TERMS = (
    (r"\bh\b", "h", "a history: the symbols so far, and who wrote each."),
    (r"\bx\b|xσ", "x, σ", "a string of symbols, and one more symbol."),
    (r"M\(ε\)", "M(ε)", "the mass of the empty string, which is W."),
    (r"â", "â", "a token that the agent wrote. In âo, the world then wrote o."),
    (r"ȧ", "ȧ", "the action that the world writes in a slot, or would have written."),
    (r"a_1", "a_t, o_t", "the t-th turn of the agent, and of the world."),
    (r"μ", "μ", "the world. Like a hypothesis, it gives chances to the next symbol."),
    (r"ν", "ν_p", "hypothesis p. Its chance for a string is the product over the symbols."),
    (r"w\(", "w(p)", "the prior weight of hypothesis p."),
    (
        r"w\(\w \|",
        "w(p | h)",
        "the posterior: w(p) times the chances that ν_p gave to the symbols that count as "
        "evidence in h, scaled to sum to 1.",
    ),
    (r"\bW\b", "W", "the sum of the weights w(p)."),
    (r"total_weight", "total_weight", "W."),
    (r"world_weight", "world_weight", "w(μ), or 0 if the world is no hypothesis."),
    (r"\bM\(", "M", "the mixture, Σ w(p) ν_p. Symbols with a hat add no factor to it."),
    (r"\bT(\b|_i)", "T", "the chances with which the world μ would write the next token."),
    (r"\bP\b", "P", "the chances with which the agent would write it."),
    (r"⊥", "⊥", "halting. It gets whatever chance a law leaves over, and it ends the run."),
    (
        r"KL|Δ",
        "Δ = KL(T ‖ P)",
        "the sum of T(a) ln(T(a)/P(a)) over the tokens a and ⊥. The logarithm is natural, a term "
        "with T(a) = 0 is 0, and any other with P(a) = 0 is ∞.",
    ),
    (
        r"mismatches",
        "mismatch",
        "the chance that two tokens differ, when one is drawn from T and the other is drawn "
        "independently from P. It can be above 0 even where P = T, and ⊥ differs from everything.",
    ),
    (r"TV", "TV", "half the sum of |T(a) − P(a)| over the tokens a and ⊥."),
    (r"sup_E", "T(E)", "the total chance of a set E of tokens, which may hold ⊥ too."),
    (r"\bE [Σl]", "E Σ", "a sum along one run, averaged over all the runs by their chances."),
    (r"Σ_agent|Σ_world|γ", "γ(k_i)", "1 if the coin gives slot i to the agent, and 0 if not."),
    (r"ρ", "ρ", "the chance that the coin gives a slot to the agent."),
    (r"\br\b", "r", "the largest odds ρ/(1−ρ) at any slot that can be reached."),
    (r"\bC\b", "C", "the evidence budget ln(1/w(μ)). It is ∞ if the world is no hypothesis."),
    (r"(?<!M\()ε|epsilon", "ε", "the distance TV above which a deviation counts as large."),
    (r"\bk\b", "k", "any whole number from 1 up."),
    (r"\bf[(_]", "f(· | u_i)", "the function to imitate, at the prompt of slot i."),
)


def quantities_in(text: str) -> list[str]:
    return [word for word in dict.fromkeys(re.findall(r"\w+", text)) if word in QUANTITIES]


def terms(statements: Iterable[str]) -> Terms:
    """Each term that these statements use, and each that its meaning uses in turn."""
    stated = " ".join(statements)
    named: list[tuple[Cell, str]] = [
        (key, f"{QUANTITIES[key].meaning or 'a declared quantity'}.")
        for key in quantities_in(stated)
    ]
    text = " ".join([stated, *(said for _, said in named)])
    used: list[tuple[str, str]] = []
    while True:
        found = [(term, said) for pattern, term, said in _TERMS if re.search(pattern, text)]
        if found == used:
            return Terms([*named, *((typeset(term), said) for term, said in used)])
        used = found
        text = " ".join([text, *(f"{term} {said}" for term, said in used)])
