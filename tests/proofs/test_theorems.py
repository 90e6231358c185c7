"""Each proof goes through in both solvers, and fails once it is weakened."""

from functools import cache
from pathlib import Path

import pytest

from uiai_proofs import PROVED_CLAIMS, explain, glossary, prove, solvers
from uiai_proofs.catalogue import PROPOSITIONS, Proposition
from uiai_proofs.checking import checker, obligations
from uiai_proofs.consistency import CONSISTENT, WITNESSES
from uiai_proofs.kernel import smtlib
from uiai_proofs.kernel.rules import assumptions, show
from uiai_proofs.theory import mixture, process, symbols
from uiai_proofs.theory.premises import premise_ids
from uiai_properties.claims import CLAIMS

ALL = [*PROPOSITIONS, CONSISTENT.claim]
cvc5_answer = cache(solvers.cvc5_answer)


def test_each_claim_has_a_proof():
    assert set(PROVED_CLAIMS) == set(CLAIMS)


@pytest.mark.parametrize("claim", PROPOSITIONS)
def test_it_is_proved_from_just_the_premises_of_its_claim(claim):
    (proof,) = prove([claim])
    assert (proof.verdict, proof.failure, proof.scope) == ("proved", None, "every")
    assert proof.premises == set(CLAIMS[claim].premises)


@pytest.mark.slow
@pytest.mark.parametrize("claim", ALL)
def test_cvc5_replays_each_exported_file(claim):
    (proof,) = prove([claim])
    files = explain.export([proof])
    assert len(files) == proof.obligations > 0
    for name, content in files.items():
        assert cvc5_answer(content[content.index("(set-logic") :]) == "unsat", name


def test_nothing_is_assumed_but_the_premises_and_what_the_manual_lists():
    assert {step.name for step in WITNESSES if not premise_ids(step)} == {
        *("weights are positive", "chances are not negative", "a row sums to at most 1"),
        *("T and P are not negative", "T and P sum to at most 1", "ρ is a chance"),
        *("moves have chances", "the agent moves only on its turn", "beliefs are not negative"),
        *("Δ is not negative", "ε is not negative"),
        *("there is a symbol", "symbols have chances", "a row of symbols sums to at most 1"),
        *("the gate stops with some chance", "the gate goes on in steps"),
        *("a string is written in steps", "a token is a string that the gate ends"),
        *("f is a law of tokens", "a prompt's code is a token", "a slot follows each prompt"),
        *("a coin gives out each slot", "the world prompts, and answers by f"),
        *("each rule is a law on its cell", "f is the rule of the prompt's cell"),
    }
    assert len({step.name for step in WITNESSES}) == len(WITNESSES)


@pytest.mark.parametrize("claim", ["universal-bound", "agnostic-bound", "deviation-tail"])
def test_a_bound_assumes_nothing_of_a_hypothesis_but_its_rule_on_symbols(claim):
    assumed = set(assumptions(*PROPOSITIONS[claim].theorems))
    assert assumed.isdisjoint({mixture.CHANCE, mixture.ROW, process.INTERVENTION})
    assert {symbols.EMIT_ROW, symbols.SYMBOL_INTERVENTION} <= assumed


def test_each_printed_name_has_one_meaning_and_is_explained():
    functions = {f for proof in prove() for f in explain.functions(proof)}
    named = [f for f in functions if f.name not in ("sum", "ξ")]
    assert len({f.name for f in named}) == len(named)
    explained = {part.head for part, _ in glossary.MEANINGS}
    left = {f.name for f in named if f not in explained}
    assert left == {"start", "then", "ln", "sqrt", "quotient"}


def source_of(fact):
    return source_of(fact.parents[0]) if fact.rule == "substitute" else fact


@pytest.mark.parametrize("claim", PROPOSITIONS)
def test_without_any_one_assumption_the_proof_fails(claim):
    theorems = PROPOSITIONS[claim].theorems
    steps = obligations(theorems)
    for dropped in assumptions(*theorems):
        users = [step for step in steps if dropped in map(source_of, step.parents)]
        assert any(fails_without(step, dropped) for step in users), dropped.name


@cache
def fails_without(step, dropped):
    kept = [fact for fact in step.parents if source_of(fact) is not dropped]
    weaker = show(step.name, step.statement, *kept)
    return solvers.z3_answer(smtlib.obligation(weaker).text) == "sat"


FALSE_VERSIONS = [
    ("tokens", "TOKEN_ROW", "ended <= 1", "ended < 1"),
    ("tokens", "TOKEN_INTERVENTION", "AGENT, 1, gate_factor", "AGENT, gate_factor, 1"),
    ("tokens", "SYMBOL_BY_SYMBOL", "extended / written(h, a)", "extended / 1"),
    ("tokens", "WHOLE", "written(h, a) * gate_factor", "written(h, a)"),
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
    ("pinsker", "GIBBS", "KL(by, h) >= 0", "KL(by, h) > 0"),
    ("chain_rule", "CHAIN_RULE", "here = T_mass(h) * value", "here = P_mass(h) * value"),
    (
        "pinsker",
        "PINSKER",
        "2 * TV(by, h) * TV(by, h)",
        "201 * TV(by, h) * TV(by, h) / 100",
    ),
    ("pinsker", "PINSKER", "3 * distance * distance", "4 * distance * distance"),
    ("segmentation", "ALTERNATE", "last_gamma(h) != bit", "last_gamma(h) <= bit"),
    ("segmentation", "JOIN", "(i == size(h, j)), a", "(i <= size(h, j)), a"),
    ("segmentation", "OPENING", "(length(h) > 0) & (gamma(h, 0) == 1)", "length(h) > 0"),
    ("segmentation", "COVER", "j >= tokens(h), offset ==", "j + 1 >= tokens(h), offset =="),
    ("bayes", "ACTIONS_ARE_NOT_EVIDENCE", "acted, p)", "seen, p)"),
    ("counterfactual", "SAME_LAW", "Tw_HALTS * kept + ", ""),
    ("counterfactual", "SAME_LAW", "before() + uncut(h) * ", "before() + "),
    (
        "transfer",
        "TRANSFER_IDENTITY",
        "odds = rho(h) / (1 - rho(h))",
        "odds = (1 - rho(h)) / rho(h)",
    ),
    ("transfer", "INEQUALITY", "<= r * ", "<= "),
    ("evidence", "EVIDENCE_IDENTITY", "halts * Phi + onward(rest(h))", "onward(rest(h))"),
    ("bounds", "THIRD_PARTY", "third_party_kl(n, START) <= C", "2 * third_party_kl(n, START) <= C"),
    ("bounds", "UNIVERSAL", "<= r * C", "<= C"),
    ("bounds", "AGNOSTIC", "<= r * budget_of", "<= budget_of"),
    ("bounds", "AGNOSTIC", "ln(1 / w(p)) + world_kl_from(n, START, p)", "world_kl(n, START) * 0"),
    ("potential", "REGRET", "kl(Tw_HALTS, 1 - row) + Tw_HALTS * Phi_p", "Tw_HALTS * Phi_p"),
    ("potential", "REGRET", "Extended(Phi_p, refuted(h, p))", "Phi_p"),
    ("potential", "REGRET", " + world_kl_from(n, START, p)", " + world_kl_from.real(n, START, p)"),
    ("evidence", "ONE_TURN", "KL(WORLD, h) <= Phi", "2 * KL(WORLD, h) <= Phi"),
    ("schedule", "COUNT", "START) == m", "START) == m + 1"),
    ("bounds", "SHARP", "agent_kl(n, START) <= r * ln", "100 * agent_kl(n, START) <= 99 * r * ln"),
    ("mistakes", "MARKOV_STEP", "2 * epsilon", "3 * epsilon"),
    ("mistakes", "FINITE_MISTAKES", "mismatches(n, h)", "2 * mismatches(n, h)"),
    ("mistakes", "MISTAKE_BOUND", "mismatches(n, START) <= r * C", "mismatches(n, START) <= C"),
    (
        "mistakes",
        "DEVIATION_BOUND",
        "large_deviations(n, START) <=",
        "large_deviations(n, START) <",
    ),
    ("tails", "DEVIATIONS", "epsilon * k * ", "epsilon * (k + 1) * "),
    ("tails", "MISTAKES", "(Ta == 0)", "(Ta == 1)"),
    ("hellinger", "HELLINGER_BOUND", "hellinger(n, h) <=", "2 * hellinger(n, h) <="),
    ("hellinger", "ONE_SLOT", "(sqrt(x) - sqrt(y)) * (", "(sqrt(x) + sqrt(y)) * ("),
    ("dovetailing", "RECURS", "2 * before(u)", "3 * before(u)"),
    ("dovetailing", "NEW", "(i < 2 * u + 1)", "(i <= 2 * u + 1)"),
    ("imitation", "TARGET", "implies(slot(h), T == f(", "implies(~slot(h), T == f("),
    ("imitation", "PROMPTED", "(due(seen) == due(h))", "(due(seen) != due(h))"),
    ("imitation", "BOUND", "r == bias / (1 - bias)", "r == bias"),
    ("imitation", "PLURAL_TARGET", "rule(cell(due(h)), due(h), a)", "rule(0, due(h), a)"),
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
    proof = checker("z3").check(Proposition(name, "", (changed[name],)))
    assert proof.verdict == "unknown"
    assert proof.failure.endswith("it does not follow")


def test_a_claim_without_a_proof_gives_no_entry():
    assert prove(["pathwise-bound"]) == prove([]) == []
