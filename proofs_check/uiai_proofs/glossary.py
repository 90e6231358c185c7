"""What the letters in a printed theorem stand for. No verdict depends on this."""

from uiai_proofs.kernel.terms import a, by
from uiai_proofs.theorems import tokens, total_variation, transfer
from uiai_proofs.theory import laws, mixture, process
from uiai_proofs.theory.mixture import h, p

READING = (
    "Each line holds for all values of its variables. A Σ reaches to the next + or −.",
    "A history h is a list of letters, each a token or a symbol; `start` is the empty one.",
    "then(h, by, a) is h followed by letter a, written by the agent or the world.",
    "n is the horizon, in letters: k slots are n = 2k + 1 tokens.",
)

MEANINGS = (
    (mixture.N, "the number of hypotheses"),
    (mixture.A(h), "the number of letters that can follow h"),
    (mixture.w(p), "the weight of hypothesis p"),
    (mixture.nu(p, h, a), "the chance that hypothesis p gives letter a"),
    (process.mu, "the world's place in the class"),
    (laws.T, "the world's law of the next letter, while `by` holds the gate"),
    (laws.P, "the agent's law of the next letter, while `by` holds the gate"),
    (process.belief(h, p), "the agent's belief in hypothesis p"),
    (process.rho(h), "the chance that the agent takes the gate: 1 at the opening, 0 at a prompt"),
    (process.move(h, by, a), "the chance that `by` takes the gate and writes a"),
    (process.slot(h), "whether a slot comes next"),
    (process.scored(h), "whether the agent is scored on what comes next"),
    (process.r, "a bound on the odds"),
    (process.epsilon, "the distance above which a deviation is large"),
    (transfer.delta(by, h), "any cost, while `by` holds the gate"),
    (tokens.stop(h), "the chance that the token ends after its symbols h"),
    (tokens.gate(h), "the gate's chance to go on after h, or at the token's end to stop"),
    (tokens.next_symbol(h, a), "the chance that the agent writes a, after h within one token"),
    (total_variation.event(a), "whether the event holds letter a"),
    (total_variation.with_halting, "whether the event holds ⊥"),
    (laws.INFINITY, "stands in for the infinite ln(p/0)"),
)
"""The functions that have no definition, and so are arbitrary but for the assumptions."""
