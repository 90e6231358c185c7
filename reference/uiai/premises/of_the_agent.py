"""Premises about what the agent takes as evidence, and how it acts."""

from dataclasses import replace

from uiai.errors import quoted
from uiai.model.standard import Instance
from uiai.premises.premise import PREMISES, Examined, Premise


def _with_action_rule(instance: Instance) -> Instance:
    return replace(instance, agent="intervention")


def _conditions(case: Examined) -> str | None:
    pi = case.instance.pi
    conditions = pi.own_tokens_are_evidence
    return f"the agent {quoted(pi.name)} takes its own tokens as evidence" if conditions else None


PREMISES.add(
    Premise(
        "intervention",
        "the agent's own tokens are not evidence",
        _conditions,
        restore=_with_action_rule,
        instead="The agent conditions on its own tokens too.",
        agent="conditioning",
    )
)


def _redraws(case: Examined) -> str | None:
    pi = case.instance.pi
    redraws = "symbols" in (pi.act.mixes, pi.forecast.mixes)
    return f"the agent {quoted(pi.name)} draws a hypothesis for each symbol" if redraws else None


PREMISES.add(
    Premise(
        "whole-token",
        "one hypothesis writes the whole token",
        _redraws,
        restore=_with_action_rule,
        instead="The agent's weights stay frozen from symbol to symbol.",
        agent="frozen",
        shortest_action=2,
    )
)


def _does_not_mix(case: Examined) -> str | None:
    pi = case.instance.pi
    for policy in (pi.act, pi.forecast):
        if policy.mixes not in ("tokens", "symbols") or policy.likeliest:
            return f"the agent {quoted(pi.name)} has a rule of its own"
    return None


PREMISES.add(
    Premise(
        "probability-matching",
        "the agent draws its token from M(· | h)",
        _does_not_mix,
        restore=_with_action_rule,
        instead="The agent picks its token by one other rule.",
        agent="greedy",
    )
)
