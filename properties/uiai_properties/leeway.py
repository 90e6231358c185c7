"""How the instances of a search may differ from the standard setup."""

from collections.abc import Iterable
from typing import Any, NamedTuple

from uiai import PREMISES, Gate, Hypothesis, Instance, InvalidInput, memoryless
from uiai.errors import quoted
from uiai.model.agents import Act, Agent, as_agent
from uiai.model.coins import Coin
from uiai.premises.premise import Freedom
from uiai_properties.claims.case import Case


class Leeway(NamedTuple):
    """The ids of the premises that are dropped and assumed, and the agent and coin to use."""

    without: tuple[str, ...] = ()
    assuming: tuple[str, ...] = ()
    agent: str | Agent | Act = "intervention"
    coin: Coin | None = None
    """None leaves the coin to the search."""

    @property
    def shortest_action(self) -> int:
        return max((PREMISES[p].shortest_action for p in self.without), default=1)

    @property
    def loosens(self) -> bool:
        """Whether some premise changes each instance after it is built."""
        return any(PREMISES[p].loosen for p in self.without)

    def allows(self, freedom: Freedom) -> bool:
        return any(PREMISES[p].frees == freedom for p in self.without)

    def admits(self, case: Case) -> bool:
        """Whether an instance meets what is assumed, and loosening broke nothing that is kept."""
        standard = [p.id for p in PREMISES.values() if p.is_standard] if self.loosens else []
        return all(case.meets(p) for p in (*standard, *self.assuming) if p not in self.without)


STANDARD = Leeway()


def leeway_for(
    without: str | Iterable[str] = (),
    assuming: str | Iterable[str] = (),
    agent: str | Agent | Act | None = None,
    rho: Any = None,
) -> Leeway:
    """An agent drops the premises that it breaks, and a premise those that it follows from."""
    dropped, assumed = _ids("without", without), _ids("assuming", assuming)
    about_agents = [p for p in dropped if PREMISES[p].agent]
    if agent is not None:
        broken = _broken_by(agent)
        if kept := [p for p in about_agents if p not in broken]:
            raise InvalidInput(f"the agent {quoted(as_agent(agent).name)} does not break {kept[0]}")
        dropped += broken
    elif len(about_agents) > 1:
        raise InvalidInput(f"no agent with a name lacks both {' and '.join(about_agents[:2])}")
    elif about_agents:
        agent = PREMISES[about_agents[0]].agent
    dropped += [stronger for p in dropped if (stronger := PREMISES[p].follows_from)]
    if both := [p for p in assumed if p in dropped]:
        raise InvalidInput(f"{both[0]} cannot be both dropped and assumed")
    coin = None if rho is None else Gate(rho).rho
    return Leeway(tuple(dict.fromkeys(dropped)), tuple(assumed), agent or STANDARD.agent, coin)


def _ids(option: str, given: str | Iterable[str]) -> list[str]:
    named = list(given) if isinstance(given, Iterable) and not isinstance(given, str) else [given]
    for premise in named:
        if not isinstance(premise, str):
            raise InvalidInput(f"{option}: expected the id of a premise, not {quoted(premise)}")
    return list(dict.fromkeys(PREMISES[premise].id for premise in named))


def _broken_by(agent: str | Agent | Act) -> list[str]:
    only = Hypothesis("only", 1, memoryless({"0": 1}))
    case = Case(Instance("0", [only], "only", 0, agent=as_agent(agent)))
    return [p.id for p in PREMISES.values() if p.agent and not case.meets(p.id)]
