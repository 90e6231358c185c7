import json
import math
import subprocess
import sys
import tomllib
from dataclasses import fields
from fractions import Fraction
from pathlib import Path

import jsonschema
import pytest
from hypothesis import given
from hypothesis import strategies as st

import uiai
from uiai.errors import unknown
from uiai.files import reading
from uiai.files.saving import write_file, write_folder
from uiai.model.standard import PREMISES
from uiai_properties.strategies import instances

ROOT = Path(__file__).parents[2]
CLEAN = (ROOT / "examples/biased-coins.toml").read_text()
ROW = 'emit = { "0" = 0.9, "1" = 0.1 }'
MEMBER = '{ name = "a", weight = 1, emit = { '
SCHEMA = json.loads((ROOT / "docs/instance.schema.json").read_text())
any_instance = st.sampled_from(list(PREMISES)).flatmap(lambda p: instances(without=[p]))


def loaded(tmp_path, text, name="instance.toml"):
    (tmp_path / name).write_bytes(text if isinstance(text, bytes) else text.encode())
    return uiai.load(tmp_path / name)


@given(any_instance, st.sampled_from(["toml", "json"]))
def test_what_is_written_reads_back_the_same(instance, syntax):
    assert uiai.loads(uiai.dumps(instance, syntax)) == instance
    jsonschema.validate(uiai.to_document(instance), SCHEMA)


@given(st.text(min_size=1), st.text(min_size=1).filter(lambda s: s.split() == [s]))
def test_any_name_survives_a_file(name, symbol):
    generator = uiai.Automaton(name, {name: uiai.State({symbol: 1}, {symbol: name})})
    instance = uiai.Instance([symbol], [uiai.Hypothesis(name, 1, generator)], name, 1)
    assert uiai.loads(uiai.dumps(instance)) == instance


def test_the_published_schema_has_the_keys_that_are_read():
    def keys(name):
        return set(SCHEMA["$defs"][name]["properties"])

    jsonschema.Draft202012Validator.check_schema(SCHEMA)
    assert set(SCHEMA["properties"]) == set(reading.KEYS)
    assert SCHEMA["required"] == reading.REQUIRED_KEYS
    assert keys("generator") == set(reading.GENERATOR_KEYS)
    for name, kind in (("gate", uiai.Gate), ("state", uiai.State), ("rule", uiai.TokenRule)):
        assert keys(name) == {field.name for field in fields(kind)}


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("format", "\ufeffformat"),
        ("\n", "\r\n"),
        ('"1/2"', '" 1 / 2 "'),
        ('"1/2"', "0.5"),
        ('"1/2"', "5e-1"),
        ("0.9", '"0.9"'),
        ("0.9", "0.900_000"),
        ('["0", "1"]', "[0, 1]"),
        ('"0" =', "0 ="),
        ("slots = 8", 'slots = "8"'),
        ("format = 1", "format = 1.0"),
        ('rho = "1/2"', 'rho = ["1/2"]'),
        ('rho = "1/2"', 'rho = "1/2"\naction = 1'),
    ],
)
def test_files_as_people_type_them(tmp_path, old, new):
    assert loaded(tmp_path, CLEAN.replace(old, new)) == uiai.loads(CLEAN)


@pytest.mark.parametrize("typed", ['"inf"', "inf", "+inf", '"∞"', '"Infinity"'])
def test_the_endless_horizon_as_people_type_it(typed):
    assert uiai.loads(CLEAN.replace("slots = 8", f"slots = {typed}")).slots == math.inf


@pytest.mark.parametrize("path", sorted(ROOT.glob("examples/*.toml")), ids=lambda path: path.name)
def test_the_examples_meet_the_schema(path):
    jsonschema.validate(tomllib.loads(path.read_text()), SCHEMA)


def test_an_end_that_is_saved_beside_a_length_of_one_still_opens():
    rule = 'action = { max_length = 1, end = "1", stop = "1/3" }'
    instance = uiai.loads(CLEAN.replace("[gate]", f"[gate]\n{rule}"))
    assert rule in uiai.dumps(instance)


def test_the_members_of_a_mixture_can_be_tables_of_their_own():
    members = "".join(
        f"[[hypotheses.mixture]]\nname = {k}\nweight = {k}\nemit = {{ {k % 2} = 1 }}\n"
        for k in (1, 2)
    )
    inner = uiai.loads(CLEAN.replace(ROW, members)).mu
    assert uiai.token_law(inner, 1) == {("1",): Fraction(1, 3), ("0",): Fraction(2, 3)}


def test_a_hint_is_given_only_when_it_is_near():
    assert unknown("key", "Slot", reading.KEYS).endswith("the nearest is 'slots'")
    assert "nearest" not in unknown("key", "horizon", reading.KEYS)


@pytest.mark.parametrize("depth", [21, 2000])
def test_mixtures_nested_too_deeply_are_refused(depth):
    table = {"emit": {"0": 1}}
    for _ in range(depth):
        table = {"mixture": [{"name": "inner", "weight": 1, **table}]}
    with pytest.raises(uiai.UiaiError, match="mixtures are nested") as caught:
        uiai.from_document({**uiai.to_document(uiai.loads(CLEAN)), "world": table})
    assert len(str(caught.value)) < 400


def test_a_file_is_read_without_the_slow_imports():
    code = "import sys, uiai; uiai.load(sys.argv[1]); sys.exit('pydantic' in sys.modules)"
    subprocess.run([sys.executable, "-c", code, ROOT / "examples/weather.toml"], check=True)


def test_a_json_decimal_is_exact(tmp_path):
    text = uiai.dumps(uiai.loads(CLEAN), "json").replace('"9/10"', "0.9").replace('"1/10"', "1E-1")
    assert loaded(tmp_path, text, "instance.json") == uiai.loads(CLEAN)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("slots =", "slot =", "unknown key 'slot'; the nearest is 'slots'"),
        (
            'next = { "1"',
            'nxt = { "1"',
            "hypotheses[1].states.low: unknown key 'nxt'; the nearest is 'next'",
        ),
        (
            'rho = "1/2"',
            "rho = { defualt = 1 }",
            "gate.rho: unknown key 'defualt'; the nearest is 'default'",
        ),
        ('"1" = 0.1', '"l" = 0.1', "hypotheses[0].emit: unknown symbol 'l'"),
        ('next = { "1"', 'next = { "2"', "hypotheses[1].states.low.next: unknown symbol '2'"),
        ('= "high" }', '= "hihg" }', "low.next: unknown state 'hihg'; the nearest is 'high'"),
        ('start = "low"', 'start = "lo"', "hypotheses[1].start: unknown state 'lo'"),
        ('start = "low"', "emit = {}", "hypotheses[1]: give either"),
        ('world = "mostly-zeros"', 'world = "mostly"', "world: unknown hypothesis 'mostly'"),
        ('"sticky"', '"mostly-zeros"', "2 hypotheses have the name 'mostly-zeros'"),
        ("slots = 8", "slots = 8\nslots = 9", "given twice (at line 5"),
        ('["0", "1"]', '["0", "1", 0]', "alphabet: '0' is listed 2 times"),
        ('["0", "1"]', '["0", "1", "a b"]', "alphabet: 'a b' is not"),
        ('["0", "1"]', '["0", "1", 0.5]', "alphabet[2]: 0.5 is a number"),
        ("0.1", "0.1000000000000000000001", "hypotheses[0].emit: the chances sum to"),
        ("0.1", "-0.1", "hypotheses[0].emit.'1': -1/10 is not a chance"),
        ("0.1", "nan", "'nan' is not a number"),
        ("0.1", '"0,1"', "'0,1' is not a number"),
        ('weight = "1/4"', 'weight = "3/4"', "the weights sum to 5/4"),
        ('weight = "1/4"', "weight = 0", "hypotheses[1].weight: a weight must be above 0"),
        ('rho = "1/2"', 'rho = "1/0"', "gate.rho: '1/0' divides by zero"),
        ('rho = "1/2"', "rho = []", "gate.rho: rho needs at least one"),
        ('rho = "1/2"', "rho = [0.5, 2]", "gate.rho[1]: 2 is not a chance"),
        ('rho = "1/2"', 'rho = { default = 0.5, by_prompt = { "0 1" = 1 } }', "never gives '0 1'"),
        ('rho = "1/2"', 'rho = { default = 0.5, by_prompt = { "01" = 1 } }', "unknown symbol '01'"),
        ('rho = "1/2"', "rho = { default = 0.5, by_prompt = {}, by_action = {} }", "not both"),
        (
            'rho = "1/2"',
            'rho = 0.5\naction = { end = "x", max_length = 2 }',
            "gate.action.end: unknown symbol 'x'",
        ),
        ('rho = "1/2"', 'rho = 0.5\naction = { end = "1" }', "gate.action: give `max_length`"),
        ('rho = "1/2"', 'rho = 0.5\nprompt = { stop = "1/3" }', "gate.prompt: give `max_length`"),
        ('rho = "1/2"', 'rho = 0.5\nscore_opening = "no"', "score_opening: expected true or false"),
        ('rho = "1/2"', "", "gate: the key 'rho' is missing"),
        ("slots = 8", "slots = -1e5000", "slots: expected an integer from 0 up, not -1e5000"),
        ("slots = 8", "slots = -inf", "slots: '-inf' is not a number"),
        ('start = "low"', 'start = "low"\norder = 1', "this has `start`, `order`, `states`"),
        ('start = "low"', 'start = "low"\ndemanded = {}', "hypotheses[1]: give either"),
        ('start = "low"', "start = { low = 0.5 }", "start: the chances by state sum to 1/2"),
        ('start = "low"', "start = { lo = 1 }", "hypotheses[1].start: unknown state 'lo'"),
        (
            '= "high" }',
            "= { high = 0.6, low = 0.6 } }",
            "next.'1': the chances by state sum to 6/5",
        ),
        ('next = { "1" = "high" }', "then = {}", "low.then: the chances by state sum to 0"),
        ('next = { "1" = "high" }', 'then = ""', "states.low.then: unknown state ''"),
        ('next = { "1" = "high" }', 'then = "low", demanded = {}', "cannot have `demanded`"),
        (ROW, 'dirichlet = { "0" = 1, "l" = 1 }', "hypotheses[0].dirichlet: unknown symbol 'l'"),
        (ROW, 'dirichlet = { "0" = 1, "1" = -1 }', "dirichlet.'1': must not be negative"),
        (ROW, 'dirichlet = { "0" = 0 }', "dirichlet: at least one prior count"),
        (ROW, 'dirichlet = { "0" = 1 }\norder = -1', "hypotheses[0].order: expected an integer"),
        (ROW, "mixture = []", "hypotheses[0].mixture: a mixture needs at least one"),
        (ROW, f"mixture = [{MEMBER}2 = 1 }} }}]", "[0].mixture[0].emit: unknown symbol '2'"),
        (ROW, f"mixture = [{MEMBER}0 = 1 }}, demanded = {{}} }}]", "cannot have `demanded`"),
        ('weight = "1/4"', "weight = 1/4", "in 'weight = 1/4'; put a fraction in quotes"),
        ("slots = 8", "slots =\xa08", r"in 'slots =\xa08'"),
        ("format = 1", "format = 2\nnew = true", "later format"),
        ("format = 1\n", "", "the key 'format' is missing"),
        ("slots = 8", "slots = 2.5", "slots: expected an integer, not 2.5"),
        ("slots = 8", "slots = true", "slots: expected an integer"),
        ("slots = 8", 'slots = 8\nwaive = ["weight"]', "waive: unknown premise 'weight'"),
        (
            "slots = 8",
            'slots = 8\nagent = "x"',
            "agent: unknown agent 'x'; choose from 'intervention'",
        ),
        ("slots = 8", "slots = " + "[" * 5000, "nested too deeply"),
    ],
    ids=lambda text: text[:24],
)
def test_an_error_names_the_file_the_place_and_the_cause(tmp_path, old, new, message):
    with pytest.raises(uiai.InvalidInput) as caught:
        loaded(tmp_path, CLEAN.replace(old, new))
    assert str(caught.value).startswith(str(tmp_path / "instance.toml"))
    assert message in str(caught.value)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("0.1", "1e-999999999", r"hypotheses\[0\].emit.'1': .* 10,000 digits"),
        ("slots = 8", "slots = 1_000_000_000", "slots: the limit is 100,000"),
        ("slots = 8", "slots = " + "9" * 5000, "4,300 digits"),
        ("[gate]", "[gate]\naction.max_length = 5000", "gate.action.max_length: the limit"),
        ("format", "#" * 2**25 + "\nformat", "32 MiB"),
    ],
    ids=range(5),
)
def test_past_a_limit(tmp_path, old, new, message):
    with pytest.raises(uiai.LimitExceeded, match=message):
        loaded(tmp_path, CLEAN.replace(old, new))


@pytest.mark.parametrize(
    ("content", "name", "message"),
    [
        ('{"slots": 1, "slots": 2}', "a.json", "'slots' is given twice"),
        ("{,}", "a.json", "not valid JSON.*line 1"),
        ("[]", "a.json", "expected a table"),
        (CLEAN.encode("utf-16"), "a.toml", "save it as UTF-8"),
    ],
    ids=range(4),
)
def test_bad_files(tmp_path, content, name, message):
    with pytest.raises(uiai.InvalidInput, match=message):
        loaded(tmp_path, content, name)
    with pytest.raises(uiai.InvalidInput, match="cannot read it"):
        uiai.load(tmp_path)


def test_python_functions_cannot_be_saved():
    hypotheses = uiai.loads(CLEAN).hypotheses
    for instance in (
        uiai.Instance("01", hypotheses, uiai.PrefixRule(lambda _: {}), 1),
        uiai.Instance("01", hypotheses, "sticky", 1, uiai.Gate(lambda _: 0)),
    ):
        with pytest.raises(uiai.InvalidInput, match="a file can"):
            uiai.dumps(instance)


def test_saving_goes_by_the_suffix_and_spares_other_files(tmp_path):
    instance = uiai.loads(CLEAN)
    uiai.save(instance, tmp_path / "a.json")
    uiai.save(instance, tmp_path / "a.json")
    assert json.loads((tmp_path / "a.json").read_text())["slots"] == 8
    with pytest.raises(uiai.InvalidInput, match="did not write"):
        write_file(tmp_path / "a.json", "other")
    assert [path.name for path in tmp_path.iterdir()] == ["a.json"]


def test_a_folder_is_rewritten_only_where_it_is_still_ours(tmp_path):
    folder = tmp_path / "new" / "out"
    write_folder(folder, {"a": "1", "b": "1"})
    write_folder(folder, {"a": "2"})
    write_folder(folder, {"a": "2", "b": "2"})
    (folder / "b").write_text("edited")
    with pytest.raises(uiai.InvalidInput, match="did not write"):
        write_folder(folder, {"a": "3", "b": "3"})
    assert [(folder / name).read_text() for name in "ab"] == ["2", "edited"]
    (folder / "c").symlink_to(folder / "a")
    with pytest.raises(uiai.InvalidInput, match="did not write"):
        write_folder(folder, {"c": "3"})
    with pytest.raises(uiai.InvalidInput, match="cannot write"):
        write_folder(folder / "a", {"x": ""})


def test_the_smallest_chance_is_saved_so_that_it_opens():
    rare = uiai.Hypothesis("rare", 1, uiai.memoryless({"0": "1e-10000", "1": "1/2"}))
    instance = uiai.Instance("01", [rare], "rare", 1)
    assert uiai.loads(uiai.dumps(instance)) == instance


@pytest.mark.parametrize("key", ["slots = 2", 'agent = "map"'])
@pytest.mark.parametrize("layout", ["{gate}{key}\n{member}", "{gate}{member}{key}\n"])
def test_a_key_that_slid_into_a_table_is_sent_to_the_top(key, layout):
    member = '[[hypotheses]]\nname = "a"\nweight = 1\nemit = { "0" = 1 }\n'
    tables = layout.format(gate="[gate]\nrho = 0.5\n", member=member, key=key)
    with pytest.raises(uiai.InvalidInput, match=f"'{key[:5]}' belongs at the top"):
        uiai.loads(f'format = 1\nalphabet = ["0"]\nworld = "a"\n{tables}')
