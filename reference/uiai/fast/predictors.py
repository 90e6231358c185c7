"""How far a black box is from the intervention mixture, and from the one that conditions."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Literal

import numpy as np

from uiai.errors import InvalidInput, inside
from uiai.fast.arrays import Array, kl, log, log_normalise
from uiai.fast.datasets import Dataset, check_memory, datasets
from uiai.fast.estimates import Estimate, estimate
from uiai.fast.plans import as_runs, check_sampled
from uiai.inputs import as_function, ask, expected
from uiai.inputs.arrays import as_numpy
from uiai.jupyter import repr_html
from uiai.model.agents import Act, Agent
from uiai.model.standard import Instance

_LEAST_GAP = 1e-9
"""Two predictions differ if some chance does by more than this, which rounding cannot explain."""
_STANDARD_ERRORS = 3


@dataclass(frozen=True, repr=False)
class PredictorScore:
    """Estimates of KL(mixture ‖ predictor), in nats a symbol. They certify nothing."""

    runs: int
    to_intervention: Estimate
    to_conditioning: Estimate
    closer_to: Literal["intervention", "conditioning"] | None
    separation: Estimate
    """What the intervention mixture itself would score against the conditioning one."""
    differing: int
    """At how many of the sampled symbols the two mixtures predict differently."""
    by_position: dict[str, list[Estimate]]
    """For each of the two mixtures. Entry t is for the prediction of `ids[t + 1]`."""

    @property
    def finding(self) -> str:
        if not self.differing:
            return (
                "This instance cannot tell the two mixtures apart: wherever both predict in these "
                "runs, they agree. Use hypotheses that differ on what the agent may write."
            )
        if self.closer_to is None:
            return "These runs cannot tell which of the two mixtures the predictor is closer to."
        finding = f"The predictor is closer to the {self.closer_to} mixture."
        if min(self.to_intervention.mean, self.to_conditioning.mean) > self.separation.mean:
            return f"{finding} But it is farther from both than they are from each other."
        return finding

    def __repr__(self) -> str:
        return (
            f"Estimates from {self.runs:,} runs, in nats a symbol; they certify nothing:\n"
            f"to_intervention  {self.to_intervention}\n"
            f"to_conditioning  {self.to_conditioning}\n"
            f"separation       {self.separation}\n{self.finding}"
        )

    _repr_html_ = repr_html


def score_predictor(
    predict: Callable[[Any, Any, Any], Any],
    instance: Instance,
    runs: int = 1024,
    *,
    seed: int = 0,
    agent: str | Agent | Act = "explorer",
    from_prior: bool = False,
    convert: Callable[[Array], Any] = np.asarray,
) -> PredictorScore:
    """Call `predict(ids, gate, attention)` once, on the runs that `dataset` draws with this agent.

    It gives logits [B, T, V], of which entry t is for `ids[t + 1]`. `convert` makes each NumPy
    array into another library's, as `torch.as_tensor` does.
    """
    with inside("predict"):
        as_function(predict, "ids", "gate", "attention")
    with inside("convert"):
        as_function(convert, "array")
    check_sampled(instance)
    runs = as_runs(runs, least=2)
    check_memory(instance, runs, floats_per_chance=8)
    data, deluded = datasets(replace(instance, agent=agent), runs, seed, from_prior, [False, True])
    # A mixture predicts nothing in the padding, once it is refuted, or where it is sure to halt.
    has_right, has_wrong = data.targets.sum(axis=-1) > 0, deluded.targets.sum(axis=-1) > 0
    if not has_right.any():
        raise InvalidInput("no run has a second symbol that the mixture can predict")
    arrays = tuple(convert(array.copy()) for array in (data.ids, data.gate, data.attention))
    read = partial(_log_chances, data=data, scored=has_right | has_wrong)
    guess = ask("predictor", predict, arrays, read)
    right, wrong = log_normalise(log(data.targets), -1), log_normalise(log(deluded.targets), -1)
    to_right, to_wrong, both = kl(right, guess), kl(wrong, guess), has_right & has_wrong
    differ = both & (np.abs(np.exp(right) - np.exp(wrong)) > _LEAST_GAP).any(axis=-1)
    return PredictorScore(
        runs,
        _per_symbol(to_right, has_right),
        _per_symbol(to_wrong, has_wrong),
        _closer(to_right.sum(axis=1, where=differ), to_wrong.sum(axis=1, where=differ)),
        _per_symbol(np.where(differ, kl(wrong, right), 0), both),
        int(differ.sum()),
        {
            "intervention": list(map(estimate, to_right.T, has_right.T)),
            "conditioning": list(map(estimate, to_wrong.T, has_wrong.T)),
        },
    )


def _log_chances(given: Any, data: Dataset, scored: Array) -> Array:
    """The predictor's laws, from its logits. Those that are not scored may be anything."""
    shape = (*data.ids.shape, data.targets.shape[-1])
    if isinstance(given, tuple) or (logits := as_numpy(given)).dtype.kind not in "fiu":
        raise expected("an array of logits", given)
    if logits.shape != shape:
        raise InvalidInput(
            f"its shape is {logits.shape}, but logits have the shape [B, T, V], here {shape}; "
            "entry t is for ids[t + 1], and the last is not used"
        )
    logits = np.where(scored[..., None], logits[:, :-1], 0.0)
    for name, found in ("NaN", np.isnan(logits)), ("+inf", logits == np.inf):
        if found.any():
            run, position, _ = np.argwhere(found)[0]
            raise InvalidInput(f"a logit is {name} in run {run} at position {position}")
    # Equal entries mean the uniform law however they are read. Chances in bfloat16 may sum to 1.01.
    if logits.min() >= 0 and logits.sum(axis=-1).max() <= 1.01 and np.ptp(logits, axis=-1).any():
        raise InvalidInput(
            "these look like chances, not logits, as none is negative and no row sums to over 1; "
            "give their logarithms, or if they are logits, give their log_softmax"
        )
    return log_normalise(logits, axis=-1)


def _per_symbol(divergences: Array, scored: Array) -> Estimate:
    return estimate(divergences.sum(axis=1, where=scored), scored.sum(axis=1))


def _closer(to_right: Array, to_wrong: Array) -> Literal["intervention", "conditioning"] | None:
    """From each run's two sums. Both come from the same run, so most of their noise cancels."""
    far_from_right, far_from_wrong = np.isinf(to_right).any(), np.isinf(to_wrong).any()
    if far_from_right and far_from_wrong:
        return None
    if far_from_right or far_from_wrong:
        return "conditioning" if far_from_right else "intervention"
    # The norm is the standard error of the sum if neither is closer. Under 10 runs never decide.
    leads = to_wrong - to_right
    if abs(leads.sum()) <= _STANDARD_ERRORS * np.linalg.norm(leads):
        return None
    return "intervention" if leads.sum() > 0 else "conditioning"
