"""An instance in words and pictures, for a reader who does not know its file format."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from fractions import Fraction
from hashlib import sha256
from itertools import product

from uiai.generators.automata import Automaton, NamedStates, State
from uiai.generators.learners import Dirichlet, HiddenStates
from uiai.inputs import Symbol, is_built_in
from uiai.model.coins import ByAction, BySlot, ByToken, Coin
from uiai.model.divergence import BOTTOM, complete
from uiai.model.mixture import Mixture
from uiai.model.semimeasure import Generator
from uiai.model.standard import Instance
from uiai.model.tokens import TokenRule
from uiai.numbers.rational import ONE, brief
from uiai.words import count, listed, token_text
from uiai_reports.formats.blocks import Block, Columns, Figure, Fold, Items, Table, Text
from uiai_reports.formats.diagrams import diagram

_MOST_GENERATORS = 8
_MOST_ROWS = 24
_MOST_DRAWN = 6  # states, and symbols
_LONGEST_LINE = 32


def instance_blocks(instance: Instance, drawn: bool = True) -> Iterator[Block]:
    """Unless they are `drawn`, the states stand in tables."""
    yield Items(list(_rules(instance)))
    ordered = sorted(instance.hypotheses, key=lambda p: p.name != instance.world)
    generators = []
    for p in ordered[:_MOST_GENERATORS]:
        role = ", the world μ," if p.name == instance.world else ""
        generators.append((f"“{p.name}”{role} has weight {brief(p.weight)}.", p.generator))
    if instance.world_index is None:
        generators.insert(0, ("The world μ is not among the hypotheses.", instance.mu))
    yield Columns([list(_generator(*each, instance.alphabet, drawn)) for each in generators])
    yield from _more(len(ordered), _MOST_GENERATORS, "hypotheses")


def _rules(instance: Instance) -> Iterator[str]:
    gate = instance.gate
    yield (
        f"The symbols are {listed(map(_symbol, instance.alphabet))}. A run has an opening token "
        f"and then {count(instance.slots, 'slot')}."
    )
    yield f"A prompt {_rule(gate.prompt)}. An action, like the opening, {_rule(gate.action)}."
    yield f"The coin gives a slot to the agent with {_coin(gate.rho)}."
    yield f"The agent is “{instance.pi.name}”. {instance.pi.words}".strip()
    if gate.shown:
        yield (
            f"In its own slots the world writes at most {count(gate.shown, 'symbol')}. "
            "The agent then finishes the action, and is not scored for that."
        )
    if gate.score_opening:
        yield "The opening counts as one of the agent's slots."


def _rule(rule: TokenRule) -> str:
    early = [f"after the symbol {_symbol(rule.end)}"] if rule.end is not None else []
    if rule.stop:
        early.append(
            f"with chance {brief(rule.stop)} after {'any other' if early else 'any'} symbol"
        )
    if not early:
        return f"has {count(rule.max_length, 'symbol')}"
    return f"has up to {count(rule.max_length, 'symbol')}, and ends {' or '.join(early)}"


def _coin(coin: Coin) -> str:
    if isinstance(coin, BySlot):
        *first, last = map(brief, coin.chances)
        if not first:
            return f"chance ρ = {last}"
        slots = "slot 1" if len(first) == 1 else f"slots 1 to {len(first)}"
        return f"chance ρ = {listed(first)} in {slots}, and then {last}"
    if isinstance(coin, ByToken):
        seen = "the world would write" if isinstance(coin, ByAction) else "the prompt is"
        cases = (f"{brief(p)} if {seen} {token_text(a)}" for a, p in coin.chances.items())
        return f"chance {listed([*cases, f'{brief(coin.default)} otherwise'])}"
    seen = "the agent's belief" if coin.sees_belief else "the history"
    return f"a chance that a Python function takes from {seen}"


def _generator(
    title: str, generator: Generator, alphabet: tuple[Symbol, ...], drawn: bool
) -> Iterator[Block]:
    match generator if is_built_in(generator) else None:
        case Automaton() as generator:
            said = (
                "It has no memory."
                if len(generator.states) == 1
                else "It draws a symbol with the chances of its state. Each symbol moves it, "
                "whoever wrote that symbol."
            )
            yield Text(f"{title} {said}")
            yield from _states(generator, {generator.start: ONE}, alphabet, drawn)
        case HiddenStates() as generator:
            yield Text(
                f"{title} Its state is hidden, so it averages the states' chances under a belief. "
                "The world's symbols reweight that belief and move it. The agent's symbols only "
                "move it."
            )
            yield from _states(generator, generator.start_chances, alphabet, drawn)
        case Dirichlet() as generator:
            context = f" after the same {count(generator.order, 'symbol')} of context"
            yield Text(
                f"{title} It is a Dirichlet learner: a symbol's chance is proportional to its "
                "prior count plus the number of times that the world has written it"
                f"{context if generator.order else ''}. The agent's symbols add to no count."
            )
            total = sum(generator.counts.values())
            rows = [[_symbol(s), brief(n), brief(n / total)] for s, n in generator.counts.items()]
            yield Table(["symbol", "prior count", "first chance"], rows[:_MOST_ROWS])
            yield from _more(len(rows), _MOST_ROWS, "symbols")
        case Mixture() as generator:
            yield Text(
                f"{title} It is itself a mixture, of {count(len(generator), 'member')}. "
                "The world's symbols update their weights by Bayes' rule, and the agent's do not."
            )
            total = sum(generator.weights)
            for p in generator[:_MOST_GENERATORS]:
                member = f"Its member “{p.name}” has the share {brief(p.weight / total)}."
                yield from _generator(member, p.generator, alphabet, drawn)
            yield from _more(len(generator), _MOST_GENERATORS, "members")
        case _:
            program = getattr(generator, "program", None)
            what = f"the program {program}" if program else f"a Python {type(generator).__name__}"
            yield Text(f"{title} It is {what}.")


def _more(total: int, shown: int, kind: str) -> list[Text]:
    return [Text(f"These are {shown} of {total:,} {kind}.")] if total > shown else []


def _states(
    generator: NamedStates, start: Mapping[str, Fraction], alphabet: tuple[Symbol, ...], drawn: bool
) -> Iterator[Block]:
    """A diagram where that is readable, and the same in text."""
    states = generator.states
    names = sorted(states, key=lambda name: not start.get(name))[:_MOST_ROWS]
    first = names[0] if start.get(names[0]) == 1 else None
    boxes = {name: _chances(states[name]) for name in names}
    if not first:
        for name in boxes.keys() & start.keys():
            boxes[name].append(f"at the start: {brief(start[name])}")
    arrows = _arrows(generator, names, alphabet)
    lines = [*names, *(line for label in (*boxes.values(), *arrows.values()) for line in label)]
    fits = max(len(states), len(alphabet)) <= _MOST_DRAWN and max(map(len, lines)) <= _LONGEST_LINE
    if is_drawn := drawn and fits:
        caption = "A box has each symbol's chance, and an arrow the symbols that lead along it."
        svg = diagram(boxes, arrows, first)
        name = f"states-{sha256(svg.encode()).hexdigest()[:12]}.svg"  # equal ones share a file
        yield Figure(name, svg, caption if len(states) > 1 else "")
    if len(states) == 1:
        yield Text(f"Whatever came before, its chances are {'; '.join(boxes[names[0]])}.")
        return
    rows = []
    for name in names:
        goes = (f"{to} on {', '.join(arrows[at, to])}" for at, to in arrows if at == name)
        label = f"{name} (start)" if name == first else name
        rows.append([label, "; ".join(boxes[name]), "; ".join(goes)])
    table = Table(["state", "chances", "moves to"], rows)
    yield Fold("The same as a table", [table]) if is_drawn else table
    yield from _more(len(states), _MOST_ROWS, "states")


def _chances(state: State) -> list[str]:
    def lines(row: Mapping[Symbol, Fraction]) -> list[str]:
        chances = complete(row).items()
        return [f"{'⊥' if s is BOTTOM else _symbol(s)}: {brief(p)}" for s, p in chances if p]

    if state.demanded == state.emit:
        return lines(state.emit)
    return [*lines(state.emit), "in the agent's slot", *lines(state.demanded)]


def _arrows(
    generator: NamedStates, names: list[str], alphabet: tuple[Symbol, ...]
) -> dict[tuple[str, str], list[str]]:
    """For each pair of states, the symbols that lead from one to the other, with their chance."""
    grouped: dict[tuple[str, str, Fraction], list[Symbol]] = defaultdict(list)
    for source, symbol in product(names, alphabet):
        for target, chance in generator.moves(source, symbol).items():
            if chance:
                grouped[source, target, chance].append(symbol)
    arrows = defaultdict(list)
    for (source, target, chance), symbols in grouped.items():
        on = "any" if len(symbols) == len(alphabet) else ", ".join(map(_symbol, symbols))
        arrows[source, target].append(on if chance == 1 else f"{on} ({brief(chance)})")
    return dict(arrows)


def _symbol(symbol: Symbol) -> str:
    return token_text((symbol,))
