"""The way into a search, and the confirmation of what it finds."""

from collections.abc import Callable, Sequence
from concurrent.futures import Executor
from dataclasses import replace
from functools import partial
from itertools import count
from math import inf
from numbers import Real as Number
from typing import Any

from uiai import INFINITY, PREMISES, Instance, InvalidInput, Real, dumps, loads
from uiai.errors import InternalError, at, quoted
from uiai.inputs import as_function
from uiai.model.agents import Act, Agent
from uiai_properties.claims import judge
from uiai_properties.claims.claim import Comparison, Exact
from uiai_properties.claims.inequality import below_infinity
from uiai_properties.claims.judging import Statement
from uiai_properties.leeway import leeway_for
from uiai_properties.search.families import family_for
from uiai_properties.search.goals import FLAT, Maximising, Refuting
from uiai_properties.search.results import Search, without_functions
from uiai_properties.search.scopes import Scope
from uiai_properties.search.stages import Stages


def refute(
    statement: Statement | None = None,
    without: str | Sequence[str] = (),
    *,
    maximise: str | Callable[[Instance], Exact] | None = None,
    assuming: str | Sequence[str] = (),
    agent: str | Agent | Act | None = None,
    rho: Any = None,
    seed: int = 0,
    effort: float = 1,
    scope: Scope | None = None,
    executor: Executor | None = None,
    report: Callable[[str], None] = lambda _text: None,
) -> Search:
    """Look for a smallest instance on which a claim, an inequality or a predicate fails.

    With `maximise` in place of a statement, look for the instance on which that expression, or
    that function of the instance, is largest.

    The instances have this `agent` and the coin `rho`, if those are given. They may break the
    premises in `without` and those that the agent breaks, and they meet those in `assuming`. With
    a `scope`, exactly its instances are tried. Work is counted and not timed, so a `seed` and an
    `effort` give one result, with or without an `executor`. Ctrl-C returns what was found so far.
    """
    goal = _goal(statement, maximise)
    claim = goal.claim
    _check_options(seed, effort, scope)
    asked = leeway_for(without, assuming, agent, rho)
    dropped = (*asked.without, *claim.drops)
    needed = [p for p in claim.premises if not PREMISES[p].is_standard and p not in dropped]
    leeway = leeway_for(dropped, (*asked.assuming, *needed), agent, rho)
    if claim.setting and (leeway.without or leeway.assuming or leeway.coin or scope):
        raise InvalidInput(
            f"{claim.id} is about {claim.setting.name}, which keeps every premise, has its own "
            "coin and fits no scope; try universal-bound"
        )
    search = Search(claim, leeway, seed)
    stages = Stages(search, goal, effort, executor, report)
    try:
        if (family := family_for(claim, leeway)) and not stages.fails_at_once():
            search.family, stages.goal = family, Refuting(family.levels_off)
        if claim.setting:
            stages.sample_setting(claim.setting)
        elif scope:
            stages.list_scope(scope, None)
        else:
            stages.explore()
    except KeyboardInterrupt:
        search.interrupted = True
    found, highest = search.tried.found, search.tried.highest
    if isinstance(goal, Maximising):
        search.expression = str(getattr(maximise, "__name__", maximise))
        if best := found or (highest and highest.sketch):
            search.instance = best.instance()
            search.value = Real(judge(claim, search.instance).comparisons[0].left)
    elif found:
        search.counterexample = _confirmed(search, goal.statement, found.instance())
    elif highest and highest.height > FLAT:
        search.closest = highest.sketch.instance()
    return search


def _goal(statement: Statement | None, maximise: Any) -> Refuting:
    if statement is not None and maximise is None:
        return Refuting(statement)
    if statement is not None or maximise is None:
        raise InvalidInput("give either a statement to refute, or an expression to maximise")
    if isinstance(maximise, str):
        return Maximising(below_infinity(maximise))
    with at("maximise"):
        return Maximising(partial(_is_finite, as_function(maximise, "instance")))


def _is_finite(function: Callable[[Instance], Exact], instance: Instance) -> Comparison:
    return Comparison(function(instance), "<", INFINITY)


def _check_options(seed: int, effort: float, scope: Scope | None) -> None:
    if type(seed) is not int:
        raise InvalidInput(f"seed must be a whole number, not {quoted(seed)}")
    if not isinstance(effort, Number) or not 0 < effort < inf:
        raise InvalidInput(f"effort must be a number above 0, not {quoted(effort)}")
    if scope is not None and not isinstance(scope, Scope):
        raise InvalidInput(f"scope must be a Scope, not {quoted(scope)}")


def _confirmed(search: Search, statement: Statement, instance: Instance) -> Instance:
    """The counterexample with its statement, judged once more as read back from its file."""
    if family := search.family:
        search.growth = family.growth(instance)
        statement = family.statement
        members = (family.member(instance, slots) for slots in count(1))
        instance = next(member for member in members if not judge(statement, member))
    if isinstance(statement, str):
        instance = replace(instance, conjectures=(statement,))
    is_storable = without_functions(instance) == instance
    if judge(statement, loads(dumps(instance)) if is_storable else instance).verdict != "fails":
        error = InternalError if is_storable and isinstance(statement, str) else InvalidInput
        raise error(f"{search.claim.id} gives two answers on one instance")
    return instance
