"""The operations that the protocol comes with."""

from functools import partial
from typing import Any

from uiai import logspace
from uiai.errors import Registry
from uiai.files.reading import from_document
from uiai.inputs import as_alphabet, as_gate, as_list, as_name, build
from uiai.logspace import exact
from uiai.model.agents import AGENTS
from uiai.model.history import Turn
from uiai.model.tokens import as_rule
from uiai.oracle import answers, requests, tensors
from uiai.oracle.operation import Operation
from uiai.oracle.requests import as_chances, as_factors

_BELIEF: dict[str, Any] = {
    "alphabet": as_alphabet,
    "hypotheses": lambda tables: tables,  # which can only be read together with the alphabet
    "history": lambda turns: as_list(turns, partial(build, Turn)),
}


OPERATIONS = Registry(
    "operation",
    Operation(
        "divergence",
        {"p": as_chances, "q": as_chances},
        answers.divergence,
        requests.divergence,
        axes={"p": "V", "q": "V"},
    ),
    Operation(
        "segment",
        {"symbols": partial(as_list, read=as_name), "gate": as_gate},
        answers.segment,
        axes={"symbols": "T", "gate": "T"},
    ),
    Operation(
        "weigh",
        {"prior": as_factors, "likelihoods": partial(as_list, read=as_factors), "gate": as_gate},
        answers.weigh,
        requests.weigh,
        axes={"gate": "T", "prior": "H", "likelihoods": "HT"},
    ),
    Operation(
        "posterior",
        _BELIEF,
        answers.posterior,
        requests.posterior,
    ),
    Operation(
        "action",
        {**_BELIEF, "action": as_rule, "agent": lambda name: AGENTS[as_name(name)]},
        answers.action,
        requests.action,
        optional=("agent",),
    ),
    Operation(
        "expectations",
        {"instance": from_document, "quantities": requests.as_quantities},
        answers.expectations,
        optional=("quantities",),
    ),
    Operation(
        "log_weigh",
        dict.fromkeys(tensors.LOG_WEIGH, tensors.as_array),
        partial(tensors.answer, logspace.log_weigh, tensors.log_weigh),
        tensors.read_log_weigh,
        optional=("attention",),
        axes=tensors.LOG_WEIGH,
        enclose=logspace.log_weigh,
    ),
    Operation(
        "logit_kl",
        dict.fromkeys(tensors.LOGIT_KL, tensors.as_array),
        partial(tensors.answer, logspace.logit_kl, partial(map, exact.logit_kl)),
        tensors.read_logit_kl,
        axes=tensors.LOGIT_KL,
        enclose=logspace.logit_kl,
    ),
    Operation(
        "score",
        dict.fromkeys(tensors.SCORE, tensors.as_array),
        partial(tensors.answer, logspace.score, partial(map, exact.score)),
        tensors.read_score,
        axes=tensors.SCORE,
        enclose=logspace.score,
    ),
)
