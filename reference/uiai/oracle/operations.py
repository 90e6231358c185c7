"""The operations that the protocol comes with."""

from functools import partial
from typing import Any

from uiai import logspace
from uiai.files.reading import from_document
from uiai.inputs import as_alphabet, as_gate, as_list, as_name, build
from uiai.logspace import exact
from uiai.model.agents import AGENTS
from uiai.model.history import Turn
from uiai.model.quantities import QUANTITIES
from uiai.model.tokens import as_rule
from uiai.oracle import answers, requests, tensors
from uiai.oracle.evidence import Evidence, of_chances
from uiai.oracle.operation import OPERATIONS, Operation
from uiai.oracle.requests import as_chances, as_factors
from uiai.oracle.trials import batches, fairness, generated, margins, probes, shrinking

_BELIEF: dict[str, Any] = {
    "alphabet": as_alphabet,
    "hypotheses": lambda tables: tables,  # which can only be read together with the alphabet
    "history": lambda turns: as_list(turns, partial(build, Turn)),
}


def _evidence(mixture: Any, history: Any, *_: Any) -> Evidence:
    return of_chances(*answers.chances(mixture, history))


for _operation in (
    Operation(
        "divergence",
        {"p": as_chances, "q": as_chances},
        answers.divergence,
        requests.divergence,
        families=generated.DIVERGENCE,
        axes={"p": "V", "q": "V"},
        margin=margins.divergence,
        fair=fairness.divergence,
        is_core=True,
    ),
    Operation(
        "segment",
        {"symbols": partial(as_list, read=as_name), "gate": as_gate},
        answers.segment,
        families=generated.SEGMENT,
        axes={"symbols": "T", "gate": "T"},
        is_core=True,
    ),
    Operation(
        "weigh",
        {"prior": as_factors, "likelihoods": partial(as_list, read=as_factors), "gate": as_gate},
        answers.weigh,
        requests.weigh,
        families=generated.WEIGH,
        axes={"gate": "T", "prior": "H", "likelihoods": "HT"},
        moves=[shrinking.blanking(likelihoods=("1/1", 1), gate=(0, 0))],
        margin=margins.weights,
        fair=fairness.weights,
        evidence=of_chances,
        probe=probes.weigh,
        is_core=True,
    ),
    Operation(
        "posterior",
        _BELIEF,
        answers.posterior,
        requests.posterior,
        families=generated.POSTERIOR,
        moves=shrinking.BELIEF,
        margin=margins.weights,
        fair=fairness.weights,
        evidence=_evidence,
        probe=probes.posterior,
        is_core=True,
    ),
    Operation(
        "action",
        {**_BELIEF, "action": as_rule, "agent": lambda name: AGENTS[as_name(name)]},
        answers.action,
        requests.action,
        optional=("agent",),
        families=generated.ACTION,
        moves=[*shrinking.BELIEF, shrinking.simpler_action],
        margin=margins.action,
        fair=fairness.action,
        evidence=_evidence,
        probe=probes.action,
        is_core=True,
    ),
    Operation(
        "expectations",
        {"instance": from_document, "quantities": requests.as_quantities},
        answers.expectations,
        optional=("quantities",),
        families=generated.EXPECTATIONS,
        moves=[shrinking.simpler_instance],
        margin=margins.expectations,
        fair=fairness.expectations,
        parts=sum(quantity.listed for quantity in QUANTITIES.values()),
        is_core=True,
    ),
    Operation(
        "log_weigh",
        dict.fromkeys(tensors.LOG_WEIGH, tensors.as_array),
        partial(tensors.answer, logspace.log_weigh, tensors.log_weigh),
        tensors.read_log_weigh,
        optional=("attention",),
        families=batches.LOG_WEIGH,
        axes=tensors.LOG_WEIGH,
        moves=[
            shrinking.blanking(log_likelihoods=(0, 2), gate=(0, 1), attention=(1, 1)),
            shrinking.rounder,
        ],
        margin=margins.weights,
        fair=fairness.log_weigh,
        evidence=Evidence,
        probe=probes.log_weigh,
        enclose=logspace.log_weigh,
        in_logs=True,
    ),
    Operation(
        "logit_kl",
        dict.fromkeys(tensors.LOGIT_KL, tensors.as_array),
        partial(tensors.answer, logspace.logit_kl, partial(map, exact.logit_kl)),
        tensors.read_logit_kl,
        families=batches.LOGIT_KL,
        axes=tensors.LOGIT_KL,
        moves=[shrinking.blanking(target_logits=(0, 1), policy_logits=(0, 1)), shrinking.rounder],
        margin=margins.logit_kl,
        fair=fairness.logit_kl,
        enclose=logspace.logit_kl,
    ),
    Operation(
        "score",
        dict.fromkeys(tensors.SCORE, tensors.as_array),
        partial(tensors.answer, logspace.score, partial(map, exact.score)),
        tensors.read_score,
        families=batches.SCORE,
        axes=tensors.SCORE,
        moves=[
            shrinking.blanking(ids=(0, 1)),
            shrinking.blanking(logits=(0, 2)),
            shrinking.rounder,
        ],
        margin=margins.score,
        fair=fairness.score,
        enclose=logspace.score,
        in_logs=True,
    ),
):
    OPERATIONS.add(_operation)
