"""Read a request into the arguments of its operation."""

from collections.abc import Callable, Mapping
from fractions import Fraction
from typing import Any, Literal

from flint import fmpq

from uiai.errors import InvalidInput, unknown
from uiai.files.errors import at, place, validated
from uiai.files.reading import from_document, mixture, token_rule
from uiai.files.schema import Chance, HypothesisTable, Name, RuleTable, Table
from uiai.model.history import Turn, check_gate
from uiai.model.standard import check_alphabet
from uiai.numbers.rational import brief, probability, to_flint
from uiai.oracle.costs import check_steps, check_sum

Arguments = tuple[Any, ...]


class Request(Table):
    id: Any = None
    op: str


class DivergenceRequest(Request):
    p: list[Chance]
    q: list[Chance]


class SegmentRequest(Request):
    symbols: list[Name]
    gate: list[int]


class WeighRequest(Request):
    prior: list[Any]
    likelihoods: list[list[Any]]
    gate: list[int]


class TurnTable(Table):
    by: Literal["agent", "world"]
    symbols: list[Name]


class PosteriorRequest(Request):
    alphabet: list[Name]
    hypotheses: list[HypothesisTable]
    history: list[TurnTable]


class ActionRequest(PosteriorRequest):
    action: RuleTable


class ExpectationsRequest(Request):
    instance: dict[str, Any]


def _divergence(request: DivergenceRequest) -> Arguments:
    if len(request.p) != len(request.q):
        raise InvalidInput(f"p has {len(request.p)} chances, but q has {len(request.q)}")
    check_sum([chance.denominator for chance in request.p + request.q])
    for name, law in (("p", request.p), ("q", request.q)):
        _check_total(name, "chances", law)
    return request.p, request.q


def _check_total(key: str, kind: str, numbers: list[Fraction]) -> None:
    if sum(map(to_flint, numbers)) > 1:
        total = brief(sum(numbers, Fraction(0)))
        raise InvalidInput(f"{key}: the {kind} sum to {total}, which is over 1")


def _segment(request: SegmentRequest) -> Arguments:
    return request.symbols, request.gate


def _weigh(request: WeighRequest) -> Arguments:
    if not request.prior or len(request.prior) != len(request.likelihoods):
        raise InvalidInput(
            f"prior has {len(request.prior)} weights and likelihoods has "
            f"{len(request.likelihoods)} rows; each hypothesis needs one of both"
        )
    check_steps(len(request.prior), len(request.gate))
    for chances in request.likelihoods:
        check_gate(request.gate, len(chances))
    rows = [_chances(row, "likelihoods", i) for i, row in enumerate(request.likelihoods)]
    return _chances(request.prior, "prior"), rows, request.gate


def _chances(values: list[Any], *path: str | int) -> list[fmpq]:
    """There may be millions, so plain "p/q" goes straight to flint."""
    chances = []
    for index, value in enumerate(values):
        if type(value) is str and len(value) < 100 and value.isascii():
            top, _, bottom = value.partition("/")
            if top.isdigit() and bottom.isdigit() and (p := int(top)) <= (q := int(bottom)) > 0:
                chances.append(fmpq(p, q))
                continue
        try:
            chances.append(to_flint(probability(value)))
        except InvalidInput as error:
            raise InvalidInput(f"{place(*path, index)}: {error}") from None
    return chances


def _posterior(request: PosteriorRequest) -> Arguments:
    alphabet = set(check_alphabet(tuple(request.alphabet)))
    for index, turn in enumerate(request.history):
        if not alphabet.issuperset(turn.symbols):
            strange = unknown("symbol", min(set(turn.symbols) - alphabet), request.alphabet)
            raise InvalidInput(f"{place('history', index, 'symbols')}: {strange}")
    check_steps(len(request.hypotheses), sum(len(turn.symbols) for turn in request.history))
    check_sum([table.weight.denominator for table in request.hypotheses])
    for index, table in enumerate(request.hypotheses):
        if table.program is not None:
            raise InvalidInput(f"{place('hypotheses', index)}: this operation takes automata only")
        for emit in [table.emit or {}, *(state.emit for state in (table.states or {}).values())]:
            check_sum([chance.denominator for chance in emit.values()])
    hypotheses = mixture(request.hypotheses, alphabet)
    _check_total("hypotheses", "weights", hypotheses.weights)
    return hypotheses, [Turn(turn.by, tuple(turn.symbols)) for turn in request.history]


def _action(request: ActionRequest) -> Arguments:
    return *_posterior(request), token_rule(request.action, request.alphabet, "action")


def _expectations(request: ExpectationsRequest) -> Arguments:
    with at("instance"):
        return (from_document(request.instance),)


OPERATIONS: dict[str, tuple[type[Request], Callable[[Any], Arguments]]] = {
    "divergence": (DivergenceRequest, _divergence),
    "segment": (SegmentRequest, _segment),
    "weigh": (WeighRequest, _weigh),
    "posterior": (PosteriorRequest, _posterior),
    "action": (ActionRequest, _action),
    "expectations": (ExpectationsRequest, _expectations),
}


def arguments(request: Mapping[str, Any]) -> Arguments:
    """What the method of `Oracle` that is named by `op` takes, checked and exact."""
    op = request.get("op")
    if not isinstance(op, str) or op not in OPERATIONS:
        raise InvalidInput(f"op: {unknown('operation', op, OPERATIONS)}")
    shape, read = OPERATIONS[op]
    return read(validated(shape, request))
