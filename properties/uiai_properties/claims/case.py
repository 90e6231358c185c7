"""An instance, with the work that its claims share."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from itertools import islice

from uiai import Automaton, ByAction, Evaluation, Gate, Instance, LimitExceeded, TokenRule
from uiai.model.divergence import missing_mass
from uiai.model.runs import Moment, Run, Visit, runs, visits

HISTORIES = 20
_MOST_HYPOTHESES = 32
_MOST_TOKENS = 32
_LITERAL_MOVES = 1_000
_WORK = 200  # hypotheses × tokens × histories, which keeps the literal checks near 0.1 s


class Case:
    """Claims on totals cover the whole instance. Claims on single laws use the plain definitions,
    which merge nothing, so they cover the earliest histories, and `sampled` says how many.
    """

    def __init__(
        self, instance: Instance, histories: int | None = None, max_moves: int | None = None
    ) -> None:
        self.instance = instance
        self._histories, self._max_moves = histories, max_moves
        self._literal_steps = 0
        self.is_partial = False
        """Whether a reach that was stated leaves out some of the instance."""

    @cached_property
    def evaluation(self) -> Evaluation:
        return Evaluation(self.instance, self._max_moves)

    @property
    def cost(self) -> int:
        """The work done so far, in the units of `limits.MOVES`. It is the same on any machine."""
        evaluation = vars(self).get("evaluation")
        return _LITERAL_MOVES * self._literal_steps + (evaluation.moves if evaluation else 0)

    def runs(self) -> Iterator[Run]:
        for run in runs(self.instance):
            self._literal_steps += len(run.steps) // 3
            if self._max_moves and self.cost > 3 * self._max_moves:
                raise LimitExceeded("slots: there are too many runs for a search; lower it")
            yield run

    def meets(self, premise: str) -> bool:
        instance, gate = self.instance, self.instance.gate
        return {
            "weights": lambda: instance.total_weight <= 1,
            "world-in-class": lambda: instance.world_index is not None,
            "intervention": lambda: instance.agent != "conditioning",
            "whole-token": lambda: instance.agent != "frozen",
            "bounded-odds": lambda: self.evaluation.odds.is_finite,
            "blind-coin": lambda: not isinstance(gate.rho, ByAction),
            "held-gate": lambda: gate.shown is None,
            "primitive": lambda: instance.is_primitive,
            "opening-unscored": lambda: not gate.score_opening,
            "deterministic-target": lambda: self.evaluation.targets_are_certain,
            "world-is-measure": self._world_is_measure,
        }[premise]()

    def _world_is_measure(self) -> bool:
        world = self.instance.mu
        if isinstance(world, Automaton):
            rows = (row for state in world.states.values() for row in (state.emit, state.demanded))
            return not any(map(missing_mass, rows))
        return not self.evaluation.world_can_halt

    def uncut(self) -> "Case":
        """The same case, with all its hypotheses and whole tokens however slow that is."""
        other = Case(self.instance, self._limit, self._max_moves)
        other.sample = self.instance
        if "evaluation" in vars(self):
            other.evaluation = self.evaluation
        return other

    @cached_property
    def cuts(self) -> list[str]:
        """How the sample falls short of the instance."""
        instance, sample, parts = self.instance, self.sample, []
        if len(sample.hypotheses) < len(instance.hypotheses):
            parts.append(f"{len(sample.hypotheses)} of {len(instance.hypotheses):,} hypotheses")
        if (sample.gate.prompt, sample.gate.action) != (instance.gate.prompt, instance.gate.action):
            length = max(sample.gate.prompt.max_length, sample.gate.action.max_length)
            parts.append(f"tokens cut to length {length}")
        return parts

    @cached_property
    def sample(self) -> Instance:
        """The instance, cut down where listing its tokens for each hypothesis would be slow."""
        instance, gate = self.instance, self.instance.gate
        heaviest = sorted(instance.hypotheses, key=lambda p: (p.name != instance.world, -p.weight))
        prompt, action = self._shortened(gate.prompt), self._shortened(gate.action)
        shown = gate.shown if gate.shown and gate.shown < action.max_length else None
        return replace(
            instance,
            hypotheses=heaviest[:_MOST_HYPOTHESES],  # type: ignore[arg-type]
            gate=Gate(gate.rho, prompt, action, shown, gate.score_opening),
        )

    def _shortened(self, rule: TokenRule) -> TokenRule:
        length = min(rule.max_length, 5)
        while length > 1 and len(self.instance.alphabet) ** length > _MOST_TOKENS:
            length -= 1
        return TokenRule(length, rule.end, rule.stop)

    @cached_property
    def _limit(self) -> int:
        sample = self.sample
        length = max(sample.gate.prompt.max_length, sample.gate.action.max_length)
        work = len(sample.hypotheses) * len(sample.alphabet) ** length
        return self._histories or min(HISTORIES, max(6, _WORK // int(work)))

    @cached_property
    def _visits_and_one_more(self) -> list[Visit]:
        found = list(islice(visits(self.sample), self._limit + 1))
        self._literal_steps += len(found)
        return found

    @property
    def visits(self) -> list[Visit]:
        return self._visits_and_one_more[: self._limit]

    @property
    def moments(self) -> list[Moment]:
        return [moment for moment, _, _ in self.visits]

    def sampled(self, most: int | None = None) -> str:
        """The reach of a claim on single laws."""
        count = len(self.visits[:most])
        every = len(self._visits_and_one_more) == count
        self.is_partial |= not every or bool(self.cuts)
        return ", ".join([f"{'all' if every else 'the first'} {count} histories", *self.cuts])

    def whole(self) -> str:
        """The reach of a claim on totals."""
        return "every run"
