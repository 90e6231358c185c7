"""An instance, with the work that its claims share."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from itertools import islice
from math import inf

from uiai import PREMISES, Evaluation, Instance, LimitExceeded, TokenRule
from uiai.inputs import expected
from uiai.model.runs import Moment, Visit, branches, visits
from uiai.model.schedule import PROMPT, SLOT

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
        self._breaches: dict[str, str | None] = {}
        self.is_partial = False
        """Whether a reach that was stated leaves out some of the instance."""

    @cached_property
    def evaluation(self) -> Evaluation:
        return Evaluation(self.instance, self._max_moves, self._max_moves and 2 * self._max_moves)

    @cached_property
    def telescopes(self) -> bool:
        return self.evaluation.telescopes()

    @property
    def cost(self) -> int:
        """The work done so far, in the units of `limits.MOVES`. It is the same on any machine."""
        moves = self.evaluation.moves if "evaluation" in vars(self) else 0
        return _LITERAL_MOVES * self._literal_steps + moves

    def charge(self, literal_steps: int) -> None:
        self._literal_steps += literal_steps
        if self._max_moves and self.cost > 3 * self._max_moves:
            raise LimitExceeded("slots: there are too many runs for a search; lower it")

    def breach(self, premise: str) -> str | None:
        """Where the instance breaks this premise, if it does."""
        if premise not in self._breaches:
            self._breaches[premise] = PREMISES[premise].breach_in(self)
        return self._breaches[premise]

    def meets(self, premise: str) -> bool:
        return self.breach(premise) is None

    def uncut(self) -> "Case":
        """The same case, with all its hypotheses and whole tokens however slow that is."""
        other = Case(self.instance, self._limit, self._max_moves)
        other.sample = self.instance
        if "evaluation" in vars(self):
            other.evaluation = self.evaluation
        return other

    @property
    def is_cut(self) -> bool:
        """Whether some check has used a sample that falls short of the instance."""
        return "sample" in vars(self) and bool(self.cuts)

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
        if len(instance.hypotheses) > _MOST_HYPOTHESES:
            ranked = sorted(
                instance.hypotheses, key=lambda p: (p.name != instance.world, -p.weight)
            )
            instance = replace(instance, hypotheses=ranked[:_MOST_HYPOTHESES])  # type: ignore[arg-type]
        prompt, action = self._shortened(gate.prompt), self._shortened(gate.action)
        if (prompt, action) == (gate.prompt, gate.action):
            return instance
        return replace(instance, gate=gate.with_rules(prompt, action))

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

    @cached_property
    def visits(self) -> list[Visit]:
        """The earliest. With many tokens those hold no slot, and then the first slot is added."""
        earliest = self._visits_and_one_more[: self._limit]
        if not any(moment.stage is SLOT for moment, _, _ in earliest):
            for moment, reach, onward in self._visits_and_one_more:
                for step, chance in onward if moment.stage is PROMPT else ():
                    if not step.is_last:
                        return [*earliest, (step.after, reach * chance, list(branches(step.after)))]
        return earliest

    @property
    def moments(self) -> list[Moment]:
        return [moment for moment, _, _ in self.visits]

    @property
    def earliest(self) -> Iterator[Moment]:
        """The same moments one by one, or none if their laws are not those of the instance."""
        if self.sample.gate == self.instance.gate:
            for moment, _, _ in islice(visits(self.sample), self._limit):
                self._literal_steps += 1
                yield moment
            yield from self.moments[self._limit :]

    @property
    def is_complete(self) -> bool:
        """Whether `visits` leaves out no history of the sample."""
        return len(self._visits_and_one_more) <= self._limit

    def sampled(self, most: int | None = None) -> str:
        """The reach of a claim on single laws."""
        count = min(len(self.visits), self._limit, most or self._limit)
        every = len(self._visits_and_one_more) == count
        self.is_partial |= not every or bool(self.cuts)
        reach = f"{'all' if every else 'the first'} {count} histories"
        if count == 1:
            reach = f"the {'only' if every else 'first'} history"
        if len(self.visits[:most]) > count:
            reach += " and the first slot"
        return ", ".join([reach, *self.cuts])

    def in_expectation(self) -> str:
        """The reach of a claim on totals."""
        if self.instance.slots < inf:
            return "in expectation, exactly"
        return "in expectation over all slots"

    def on_every_run(self) -> str:
        return "on every run"


def as_case(instance: Instance | Case) -> Case:
    if not isinstance(instance, Instance | Case):
        raise expected("an Instance, as `uiai.load` gives", instance)
    return instance if isinstance(instance, Case) else Case(instance)
