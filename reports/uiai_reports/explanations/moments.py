"""The arithmetic of one moment: from the prior to the posterior, the two laws, and their cost."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from fractions import Fraction
from math import prod

from uiai import BOTTOM, Instance, Mixture, complete, kl, token_law, tv
from uiai.cost_calls import cost_arguments
from uiai.inputs import Token
from uiai.model.agents import demanding, frozen_symbol_law
from uiai.model.divergence import Bottom, mismatch
from uiai.model.history import History, gate_sequence, stream
from uiai.model.quantities import Cost, brier, hellinger, large_deviation, squared_tv
from uiai.model.runs import Moment
from uiai.model.semimeasure import steps
from uiai.model.tokens import Law
from uiai.numbers.rational import ZERO, brief
from uiai.words import token_text
from uiai_reports.formats.blocks import Block, Cell, Formula, Table, Text
from uiai_reports.formats.latex import equation, tex

_MOST_FACTORS = 8

# For each cost: its name, its formula, what stands around its sum, its term, and its value.
_Written = tuple[str, str, str, Callable[[Fraction, Fraction], str], Cost]
_TV: _Written = (
    r"\mathrm{TV}",
    r"\frac{1}{2} \sum\limits_a |T(a) - P(a)|",
    r"\frac{1}{2} (%s)",
    lambda t, p: f"|{tex(t)} - {tex(p)}|",
    tv,
)
_WRITTEN: dict[Cost, _Written] = {
    kl: (
        r"\Delta",
        r"\sum\limits_a T(a) \ln \frac{T(a)}{P(a)}",
        "%s",
        lambda t, p: (
            rf"{tex(t)} \ln \frac{{{tex(t, flat=True)}}}{{{tex(p, flat=True)}}}" if t else ""
        ),
        kl,
    ),
    mismatch: (
        r"\text{mismatch}",
        r"1 - \sum\limits_{a \ne \bot} T(a) P(a)",
        "1 - (%s)",
        lambda t, p: _product([t, p]),
        mismatch,
    ),
    brier: (
        r"\text{cost}",
        r"\sum\limits_a (T(a) - P(a))^2",
        "%s",
        lambda t, p: f"({tex(t)} - {tex(p)})^2",
        brier,
    ),
    hellinger: (
        r"\text{cost}",
        r"\sum\limits_a (\sqrt{T(a)} - \sqrt{P(a)})^2",
        "%s",
        lambda t, p: rf"(\sqrt{{{tex(t)}}} - \sqrt{{{tex(p)}}})^2",
        hellinger,
    ),
    **dict.fromkeys([tv, squared_tv, large_deviation], _TV),
}


def place(moment: Moment) -> str:
    """Such as `opening`, `prompt 2` or `slot 2`."""
    return f"{moment.stage.name} {moment.slot}" if moment.slot else moment.stage.name


def bracketed(history: History) -> str:
    """The symbols, with the agent's in brackets."""
    turns = ((turn.by, " ".join(turn.symbols)) for turn in history)
    return " ".join(f"[{said}]" if by == "agent" else said for by, said in turns) or "empty"


def law_text(law: Law) -> str:
    chances = sorted(complete(law).items(), key=lambda item: _order(item[0]))
    return ", ".join(f"{token_text(token)}: {brief(p)}" for token, p in chances if p)


def _order(token: Token | Bottom) -> tuple[bool, Token]:
    return (True, ()) if token is BOTTOM else (False, token)


def posterior_blocks(instance: Instance, history: History) -> Iterator[Block]:
    symbols, gate = stream(history), gate_sequence(history)
    whose = "the symbols that the world wrote"
    if instance.pi.own_tokens_are_evidence:
        gate, whose = (0,) * len(gate), "all the symbols, since this agent counts its own"
    rows: list[list[Cell]] = []
    weights = {p.name: p.weight for p in Moment(instance, history=tuple(history)).belief or ()}
    for p in instance.hypotheses:
        chances = steps(p.generator, symbols, gate)
        factors = [chance for chance, own in zip(chances, gate, strict=True) if not own]
        shown = factors if len(factors) <= _MOST_FACTORS else [prod(factors, start=Fraction(1))]
        cells = tex(p.weight), _product(shown), tex(p.weight * prod(factors))
        after = Formula(tex(weights.get(p.name, 0))) if weights else "none"
        rows.append([p.name, *map(Formula, cells), after])
    if not history:
        yield Text(
            "Nothing has been written yet, so the posterior is the prior, scaled to sum to 1."
        )
        yield Table(["hypothesis", "prior", "posterior"], [[*row[:2], row[-1]] for row in rows])
        return
    yield Text(
        f"The history is {bracketed(history)}, with the agent's symbols in brackets. "
        f"Each prior weight is multiplied by the chances that its hypothesis gave to {whose}. "
        + (
            "Dividing by the sum of these products gives the posterior."
            if weights
            else "Every product is 0, so there is no posterior, and the agent halts."
        )
    )
    yield Table(["hypothesis", "prior", "chances", "product", "posterior"], rows)


def laws_blocks(moment: Moment, by_agent: bool, costs: Iterable[Cost]) -> Iterator[Block]:
    """T and P token by token, and then each of these costs that has a formula."""
    instance = moment.instance
    laws = moment.demanded if by_agent else moment.shown
    target, policy = cost_arguments(laws.target, laws.policy, moment.rule, instance.alphabet)
    now = demanding(moment.belief) if by_agent and moment.belief else moment.belief
    each = [(p, complete(token_law(p.generator, moment.rule))) for p in now or ()]
    every = [target, policy, *(law for _, law in each)]
    tokens = sorted({token for law in every for token, p in law.items() if p}, key=_order)
    rows: list[list[Cell]] = [
        [
            token_text(token),
            *(Formula(tex(law.get(token, 0))) for _, law in each),
            Formula(tex(target.get(token, 0))),
            _mixed(moment, now, token, policy.get(token, ZERO), [law for _, law in each]),
        ]
        for token in tokens
    ]
    said = (
        "The table has the chance of each next token under each hypothesis that is left, under "
        "the world (T), and under the agent (P)."
    )
    if not instance.is_primitive:
        said += (
            f" These are the chances while the {'agent' if by_agent else 'world'} holds the slot."
        )
    if moment.rule.stop:
        said += " Each includes the chance that the token ends there."
    yield Text(said)
    yield Table(["token", *(p.name for p, _ in each), "T", "P"], rows)
    for written in dict.fromkeys(_WRITTEN[cost] for cost in costs if cost in _WRITTEN):
        name, formula, around, term, cost = written
        summed = (a for a in tokens if a in target and not (cost is mismatch and a is BOTTOM))
        terms = filter(None, (term(target[a], policy[a]) for a in summed))
        total = "\n{}+ ".join(terms) or "0"
        yield equation(name, formula, around % total, value=cost(target, policy))


def coin_blocks(slots: Iterable[Moment]) -> Iterator[Block]:
    """What a coin that sees the world's token does, for each law T that these slots have."""
    yield Text(
        "The world draws its token a from T, and the coin then picks the agent with chance ρ(a). "
        "So the agent gets the slot with the mean chance ρ, which is also what r is taken from, "
        "and the world is seen to write a with chance T(a) · (1 − ρ(a))."
    )
    by_law = {law_text(moment.shown.target): moment for moment in slots}
    for law, moment in list(by_law.items())[:_MOST_FACTORS]:
        target = complete(moment.shown.target)
        drawn = [(a, t, moment.coin_given(a)) for a, t in target.items() if t]
        yield Text(f"Where T is {law}:")
        mean = "\n{}+ ".join(_product([t, rho]) for _, t, rho in drawn)
        yield equation(r"\rho", r"\sum\limits_a T(a) \rho(a)", mean, value=moment.rho)
        rows: list[list[Cell]] = [
            [token_text(a), Formula(rf"{tex(t)} \cdot (1 - {tex(rho)}) = {tex(t * (1 - rho))}")]
            for a, t, rho in drawn
        ]
        yield Table(["the world writes", "with chance"], rows)
    if len(by_law) > _MOST_FACTORS:
        yield Text("The other laws T are treated alike.")


def _mixed(
    moment: Moment,
    now: Mixture | None,
    token: Token | Bottom,
    chance: Fraction,
    laws: list[Mapping[Token | Bottom, Fraction]],
) -> Formula:
    """P(a), with its sum or product where the agent mixes."""
    agent = moment.instance.pi
    act = agent.act if moment.stage.is_action else agent.forecast
    if now and act.mixes == "tokens" and not act.likeliest:
        pairs = zip(now.weights, laws, strict=True)
        parts = " + ".join(_product([weight, law.get(token, ZERO)]) for weight, law in pairs)
    elif now and act.mixes == "symbols" and token is not BOTTOM and chance:
        factors = [frozen_symbol_law(now, token[:k])[symbol] for k, symbol in enumerate(token)]
        ending = chance / prod(factors)
        parts = _product(factors if ending == 1 else [*factors, ending])
    else:
        parts = tex(chance)
    return Formula(tex(chance) if parts == tex(chance) else f"{parts}\n{{}}= {tex(chance)}")


def _product(factors: Iterable[Fraction]) -> str:
    return r" \cdot ".join(map(tex, factors)) or "1"
