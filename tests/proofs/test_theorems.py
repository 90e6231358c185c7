"""Each proof goes through in both solvers, and fails once it is weakened."""

from functools import cache
from pathlib import Path

import pytest

from uiai_proofs import PROVED_CLAIMS, explain, glossary, prove, solvers
from uiai_proofs.catalogue import ENTRIES, EVERY, Entry
from uiai_proofs.checking import Checker, obligations
from uiai_proofs.kernel import smtlib
from uiai_proofs.kernel.rules import ancestors, show
from uiai_proofs.theory.premises import premise_ids
from uiai_properties.claims import CLAIMS

GENERAL = {entry.claim: entry for entry in ENTRIES if entry.scope == EVERY}
BOUNDS = "third-party-bound", "universal-bound", "sharp-bound"
CHECKER = Checker()
cvc5_answer = cache(solvers.cvc5_answer)


@pytest.mark.parametrize("entry", ENTRIES, ids=lambda entry: f"{entry.claim}: {entry.scope}")
def test_z3_proves_it_and_cvc5_replays_each_exported_file(entry):
    proof = CHECKER.check(entry)
    assert (proof.verdict, proof.failure) == ("proved", None)
    files = explain.export([proof])
    assert len(files) == proof.obligations > 0
    for name, content in files.items():
        # Many steps of a shape differ in their comments alone, and need one answer between them.
        read = content if entry.scope == EVERY else content[content.index("(set-logic") :]
        assert cvc5_answer(read) == "unsat", name


def test_each_claim_about_numbers_has_a_general_proof():
    unproved = {"function-imitation", "preference-pluralism"}
    assert set(GENERAL) == set(PROVED_CLAIMS) == set(CLAIMS) - unproved


@pytest.mark.parametrize("claim", GENERAL)
def test_a_proof_uses_the_premises_of_its_claim(claim):
    completed = {"world-is-measure"} if claim in BOUNDS else set()
    assert CHECKER.check(GENERAL[claim]).premises == set(CLAIMS[claim].premises) - completed


def test_nothing_is_assumed_but_the_premises_and_what_the_manual_lists():
    theorems = [theorem for entry in ENTRIES for theorem in entry.theorems()]
    assumed = (step for step in ancestors(*theorems) if step.rule == "assume")
    assert {step.name for step in assumed if not premise_ids(step)} == {
        *("division", "ln 1", "mean value theorem", "∞ is any number from 3 up"),
        *("weights are positive", "chances are not negative", "a row sums to at most 1"),
        *("T and P are not negative", "T and P sum to at most 1", "ρ is a chance"),
        *("moves have chances", "the agent moves only on its turn"),
        *("the gate stops with some chance", "Δ is not negative", "ε is not negative"),
    }


@pytest.mark.parametrize("claim", GENERAL)
def test_each_printed_name_has_one_meaning_and_is_explained(claim):
    functions = explain.functions(CHECKER.check(GENERAL[claim]))
    named = [f for f in functions if f.name not in ("sum", "ξ")]
    assert len({f.name for f in named}) == len(named)
    explained = {part.head for part, _ in glossary.MEANINGS}
    left = {f.name for f in named if not f.equations and f not in explained}
    assert left <= {"start", "then", "ln", "quotient"}


def source_of(fact):
    return source_of(fact.parents[0]) if fact.rule == "substitute" else fact


@pytest.mark.parametrize("claim", GENERAL)
def test_without_any_one_assumption_the_proof_fails(claim):
    theorems = GENERAL[claim].theorems()
    steps = obligations(theorems)
    for dropped in (step for step in ancestors(*theorems) if step.rule == "assume"):
        users = [step for step in steps if dropped in map(source_of, step.parents)]
        assert any(fails_without(step, dropped) for step in users), dropped.name


@cache
def fails_without(step, dropped):
    kept = [fact for fact in step.parents if source_of(fact) is not dropped]
    weaker = show(step.name, step.statement, *kept)
    return solvers.z3_answer(smtlib.obligation(weaker).text) == "sat"


FALSE_VERSIONS = [
    ("tokens", "COMPLETION", "(ends(n, h, p) <= 1)", "(ends(n, h, p) < 1)"),
    ("tokens", "POSTERIOR_SAMPLING", "W * written(h) == Sum", "written(h) == Sum"),
    ("dominance", "SEMIMEASURE", ") <= mass(h))", ") == mass(h))"),
    ("dominance", "DOMINANCE", "mixed >= w(p) * single", "mixed >= single"),
    (
        "dominance",
        "INTERVENTIONAL_DOMINANCE",
        'dominance", interventional_mass(h)',
        'dominance", mass(h)',
    ),
    ("total_variation", "AT_MOST", "with_halting)) <= TV", "with_halting)) < TV"),
    ("total_variation", "ATTAINED", "T_HALTS > P_HALTS", "T_HALTS < P_HALTS"),
    ("gibbs", "NONNEGATIVE", "KL(by, h) >= 0", "KL(by, h) > 0"),
    ("chain_rule", "CHAIN_RULE", "here = first(h) * value", "here = second(h) * value"),
    (
        "pinsker",
        "PINSKER",
        "2 * TV(by, h) * TV(by, h)",
        "201 * TV(by, h) * TV(by, h) - 99 * KL(by, h)",
    ),
    ("pinsker", "PINSKER", "3 * distance * distance", "4 * distance * distance"),
    ("segmentation", "ALTERNATE", "last_gamma(h) != bit", "last_gamma(h) <= bit"),
    ("segmentation", "JOIN", "(i == size(h, j)), a", "(i <= size(h, j)), a"),
    ("segmentation", "OPENING", "(length(h) > 0) & (gamma(h, 0) == 1)", "length(h) > 0"),
    ("segmentation", "COVER", "j >= tokens(h), offset ==", "j + 1 >= tokens(h), offset =="),
    ("bayes", "ACTIONS_ARE_NOT_EVIDENCE", "acted, p)", "seen, p)"),
    ("counterfactual", "SAME_LAW", "real(h) * Tw_HALTS + ", ""),
    ("transfer", "IDENTITY", "odds = rho(h) / (1 - rho(h))", "odds = (1 - rho(h)) / rho(h)"),
    ("transfer", "INEQUALITY", "<= r * ", "<= "),
    ("evidence", "IDENTITY", "halts * Phi + onward(rest(h))", "onward(rest(h))"),
    ("bounds", "THIRD_PARTY", "third_party_kl(n, START) <= C", "2 * third_party_kl(n, START) <= C"),
    ("bounds", "UNIVERSAL", "<= r * C", "<= C"),
    ("bounds", "SHARP", "agent_kl(n, START) <= r * ln", "100 * agent_kl(n, START) <= 99 * r * ln"),
    ("mistakes", "MARKOV_STEP", "2 * epsilon", "3 * epsilon"),
    ("mistakes", "FINITE_MISTAKES", "E(mismatches(n, h))", "2 * E(mismatches(n, h))"),
    ("logarithm", "TANGENT", "x - 1 - ln(x)", "x - 1 - 2 * ln(x)"),
    ("logarithm", "PADE", "(5 * x + 1)", "(4 * x + 2)"),
    ("logarithm", "PRODUCT", "ln(x) + ln(y)", "ln(x) * ln(y)"),
]


@pytest.mark.parametrize(("module", "name", "true", "false"), FALSE_VERSIONS)
def test_a_false_version_is_not_proved(module, name, true, false):
    (path,) = Path(explain.__file__).parent.glob(f"theor*/{module}.py")
    source = path.read_text("utf-8")
    assert true in source
    changed = {}
    exec(source.replace(true, false), changed)
    proof = CHECKER.check(Entry(name, "", lambda: [changed[name]]))
    assert proof.verdict == "unknown"
    assert proof.failure.endswith("it does not follow")


def test_a_claim_without_a_proof_gives_no_entry():
    assert prove(["function-imitation"]) == prove([]) == []
