"""How each of the protocol's operations is tested."""

from collections.abc import Mapping
from typing import Any

from uiai.errors import InvalidInput, quoted
from uiai.inputs import read_at
from uiai.model.quantities import QUANTITIES
from uiai.oracle import OPERATIONS, Operation
from uiai_properties.conformance.evidence import EvidenceBatch, of_chances, of_history
from uiai_properties.conformance.question import Draws, Plan, Question
from uiai_properties.conformance.requests import dialogues, generated, logits, probes, shrinking
from uiai_properties.conformance.tolerance import fairness, margins

_PLANS = (
    Plan(
        OPERATIONS["divergence"],
        generated.divergence_families,
        margin=margins.divergence,
        fair=fairness.divergence,
        is_core=True,
    ),
    Plan(OPERATIONS["segment"], generated.segment_families, is_core=True),
    Plan(
        OPERATIONS["weigh"],
        dialogues.weigh_families,
        [shrinking.blanking(likelihoods=("1/1", 1), gate=(0, 0))],
        margins.weights,
        fairness.weights,
        evidence=of_chances,
        probe=probes.weigh,
        is_core=True,
    ),
    Plan(
        OPERATIONS["posterior"],
        generated.posterior_families,
        shrinking.BELIEF,
        margins.weights,
        fairness.weights,
        evidence=of_history,
        probe=probes.posterior,
        is_core=True,
    ),
    Plan(
        OPERATIONS["action"],
        generated.action_families,
        [*shrinking.BELIEF, shrinking.simpler_action],
        margins.action,
        fairness.action,
        evidence=of_history,
        probe=probes.action,
        is_core=True,
    ),
    Plan(
        OPERATIONS["expectations"],
        generated.expectations_families,
        [shrinking.simpler_instance],
        margins.expectations,
        fairness.expectations,
        parts=sum(quantity.listed for quantity in QUANTITIES.values()),
        is_core=True,
    ),
    Plan(
        OPERATIONS["log_weigh"],
        dialogues.log_weigh_families,
        [
            shrinking.blanking(log_likelihoods=(0, 2), gate=(0, 1), attention=(1, 1)),
            shrinking.rounder,
        ],
        margins.weights,
        fairness.log_weigh,
        evidence=EvidenceBatch,
        probe=probes.log_weigh,
        in_logs=True,
    ),
    Plan(
        OPERATIONS["logit_kl"],
        logits.logit_kl_families,
        [shrinking.blanking(target_logits=(0, 1), policy_logits=(0, 1)), shrinking.rounder],
        margins.logit_kl,
        fairness.logit_kl,
    ),
    Plan(
        OPERATIONS["score"],
        logits.score_families,
        [shrinking.blanking(ids=(0, 1)), shrinking.blanking(logits=(0, 2)), shrinking.rounder],
        margins.score,
        fairness.score,
        in_logs=True,
    ),
)
_BY_OPERATION = {plan.operation: plan for plan in _PLANS}


def plan_for(operation: Operation) -> Plan:
    """An operation that a user declares brings its own families."""
    if operation in _BY_OPERATION:
        return _BY_OPERATION[operation]
    own = {name: Draws([make] * count) for name, (count, make) in operation.families.items()}
    return Plan(operation, lambda _intake, _rng: own)


def question_for(request: Mapping[str, Any], blur: float = 0.0) -> Question:
    if not isinstance(request, Mapping):
        raise InvalidInput(f'a request is a dict with the key "op", not {quoted(request)}')
    operation = read_at("op", OPERATIONS.__getitem__, str(request.get("op")))
    return Question(plan_for(operation), request, blur)
