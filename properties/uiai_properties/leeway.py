"""How the instances of a search may differ from the standard setup."""

from collections.abc import Iterable
from typing import Any, NamedTuple

from uiai import Hypothesis, Instance, InvalidInput, memoryless
from uiai.errors import quoted
from uiai.model.agents import Act, Agent, as_agent
from uiai_properties.claims.case import Case
from uiai_properties.premises import PREMISES


class Leeway(NamedTuple):
    """The premises dropped and assumed, and the fields that their declarations set."""

    without: tuple[str, ...] = ()
    assuming: tuple[str, ...] = ()
    agent: str | Agent | Act = "intervention"
    shortest_action: int = 1
    heavy_weights: bool = False
    world_outside: bool = False
    leaking_world: bool = False
    certain_target: bool = False
    rows_on_demand: bool = False
    sure_coin: bool = False
    peeking_coin: bool = False
    cut_tokens: bool = False
    scored_opening: bool = False


STANDARD = Leeway()


def leeway_for(
    without: str | Iterable[str] = (),
    assuming: str | Iterable[str] = (),
    agent: str | Agent | Act | None = None,
) -> Leeway:
    """An agent drops the premises that it breaks, and a premise those that it follows from."""
    dropped, assumed = _ids("without", without), _ids("assuming", assuming)
    about_agents = [p for p in dropped if "agent" in PREMISES[p].breaks]
    if agent is not None:
        broken = _broken_by(agent)
        if kept := [p for p in about_agents if p not in broken]:
            raise InvalidInput(f"the agent {quoted(as_agent(agent).name)} does not break {kept[0]}")
        dropped += broken
    elif len(about_agents) > 1:
        raise InvalidInput(f"no agent with a name lacks both {' and '.join(about_agents[:2])}")
    dropped += [stronger for p in dropped if (stronger := PREMISES[p].follows_from)]
    if both := [p for p in assumed if p in dropped]:
        raise InvalidInput(f"{both[0]} cannot be both dropped and assumed")
    fields: dict[str, Any] = {}
    for setting in [*(PREMISES[p].breaks for p in dropped), *(PREMISES[p].keeps for p in assumed)]:
        fields |= setting
    if agent is not None:
        fields["agent"] = agent
    leeway = Leeway(tuple(dict.fromkeys(dropped)), tuple(assumed), **fields)
    if leeway.rows_on_demand and as_agent(leeway.agent).own_tokens_are_evidence:
        raise InvalidInput(
            "with other rows on demand, it is ambiguous which chances a conditioning agent takes "
            "as evidence; drop one premise or the other, but not both"
        )
    return leeway


def _ids(option: str, given: str | Iterable[str]) -> list[str]:
    named = list(given) if isinstance(given, Iterable) and not isinstance(given, str) else [given]
    for premise in named:
        if not isinstance(premise, str):
            raise InvalidInput(f"{option}: expected the id of a premise, not {quoted(premise)}")
    return list(dict.fromkeys(PREMISES[premise].id for premise in named))


def _broken_by(agent: str | Agent | Act) -> list[str]:
    only = Hypothesis("only", 1, memoryless({"0": 1}))
    case = Case(Instance("0", [only], "only", 0, agent=as_agent(agent)))
    return [p.id for p in PREMISES.values() if "agent" in p.breaks and not case.meets(p.id)]
