"""The file of statements, as a reader meets it. Coq is not needed for this."""

import re

import pytest

from uiai_proofs import prove
from uiai_proofs.coq.contents import Contents
from uiai_proofs.coq.statements import Statements


@pytest.fixture(scope="module")
def text():
    return Statements(Contents(prove())).text


@pytest.fixture(scope="module")
def defined(text):
    bare = re.sub(r"\(\*.*?\*\)", "", text, flags=re.S)
    found = re.findall(r"^Definition (\S+)(.*?)\.\s*$", bare, re.M | re.S)
    return {name: " ".join(body.partition(":=")[2].split()) for name, body in found}


def test_the_main_results_are_short_and_stand_alone(text):
    main, _ = text.split("The main results end here")
    assert "Definition universal_bound_infinite" in main
    assert main.count("\n") <= 190
    assert not re.search(r"\b(N|belief|emit|f)\b", main.partition("Class ")[2])
    assert max(map(len, text.splitlines())) <= 100


def test_one_model_meets_each_condition_of_the_limits(defined):
    def conjuncts(name):
        parts = defined[name].removeprefix("exists model : Model, ").split(" /\\ ")
        return {*parts, *(inner for part in parts if part in defined for inner in conjuncts(part))}

    limits = [body for name, body in defined.items() if re.search("_infinite|imitates", name)]
    conditions = set(re.findall(r"([\w']{4,}|ε > 0|\([^()]*\)) ->", " ".join(limits)))
    assert "countable_class" in conditions
    assert conditions <= conjuncts("premises_consistent_infinite")


def test_the_corollaries_say_that_the_world_is_a_measure_and_prompts_recur(defined):
    assert "halts (T who) h = 0" in defined["imitates"]
    assert "exists i, i > n /\\ dovetail i = u" in defined["imitates"]


def test_actions_are_not_evidence_wherever_the_symbols_give_a_posterior(defined):
    assert defined["actions_are_not_evidence"].startswith(
        "only_the_world's_symbols_are_evidence -> forall h a p, symbol_mass h > 0 ->"
    )


def test_each_claim_that_has_a_limit_brings_it():
    text = Statements(Contents(prove(["premises-consistent"]))).text
    assert "Definition premises_consistent_infinite" in text
