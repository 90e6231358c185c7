"""Code that streams is fed in pieces, and read after each."""

import runpy
from pathlib import Path
from types import SimpleNamespace

import pytest
from scipy.special import log_softmax

from uiai_properties.conformance import Batched, conform

SUBJECTS = Path(__file__).parents[2] / "examples" / "subjects"
Stream = runpy.run_path(SUBJECTS / "streaming_numpy.py")["Stream"]
SMALL = ["log_weigh/any-small"]

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")


class Recording(Stream):
    """It changes its state in place, and gives out that same array."""

    def __init__(self):
        self.pieces = []

    def start(self, log_prior, rows):
        self.pieces.append([])
        return super().start(log_prior, rows)

    def update(self, state, *piece):
        self.pieces[-1].append(piece[1].shape[1])
        state[:] = log_softmax(super().update(state, *piece), axis=1)
        return state

    def read(self, state):
        return state


def test_a_sound_stream_passes_in_pieces_of_many_sizes():
    target = Recording()
    assert conform(Batched(target), only=SMALL).passes
    assert {sum(sizes) for sizes in target.pieces} == {11}
    assert len(set(map(tuple, target.pieces))) > 10
    assert {0, 1, 11} < {size for sizes in target.pieces for size in sizes}
    assert any(sizes[0] == 0 for sizes in target.pieces)
    assert any(sizes[-1] == 0 for sizes in target.pieces)
    assert conform(Stream(), only=SMALL).passes


@pytest.mark.slow
def test_a_sound_stream_passes_the_whole_suite():
    assert conform(Batched(Recording())).passes


class NeedsAPosition(Stream):
    def update(self, state, logs, gate, attention):
        assert gate[:, -1].size
        return super().update(state, logs, gate, attention)


class ResetByAnEmptyPiece(Stream):
    def update(self, state, logs, gate, attention):
        return super().update(state, logs, gate, attention) * bool(gate.size)


class LosesTheEdge(Stream):
    def start(self, log_prior, rows):
        self.has_begun = False
        return super().start(log_prior, rows)

    def update(self, state, logs, gate, attention):
        attention[:, :1] &= not self.has_begun
        self.has_begun |= bool(gate.size)
        return super().update(state, logs, gate, attention)


class WrongOnlyAtFirst(Stream):
    """Its last read is always right."""

    def start(self, log_prior, rows):
        self.positions = 0
        return super().start(log_prior, rows)

    def update(self, state, logs, gate, attention):
        self.positions += gate.shape[1]
        return super().update(state, logs, gate, attention)

    def read(self, state):
        return super().read(state * bool(self.positions))


class FlushedOnlyByRead(Stream):
    def start(self, log_prior, rows):
        return [super().start(log_prior, rows), 0]

    def update(self, state, *piece):
        return [state[0], super().update(0, *piece)]

    def read(self, state):
        state[:] = state[0] + state[1], 0
        return super().read(state[0])


class SharesItsSums(Stream):
    def start(self, log_prior, rows):
        self.sums = super().start(log_prior, rows)
        return object()

    def update(self, state, *piece):
        self.sums = super().update(self.sums, *piece)
        return state

    def read(self, state):
        return super().read(self.sums)


def test_a_target_that_is_its_own_state_gets_one_stream_at_a_time():
    class OneAtATime(SharesItsSums):
        def start(self, log_prior, rows):
            super().start(log_prior, rows)

    assert conform(Batched(OneAtATime()), only=SMALL).passes


def test_a_long_row_may_come_a_position_at_a_time():
    target = Recording()
    assert conform(Batched(target), only=["log_weigh/any-1x35x257"]).passes
    assert max(map(len, target.pieces)) > 256


@pytest.mark.parametrize(
    "faulty",
    [
        NeedsAPosition,
        ResetByAnEmptyPiece,
        LosesTheEdge,
        WrongOnlyAtFirst,
        FlushedOnlyByRead,
        SharesItsSums,
    ],
)
def test_a_fault_between_pieces_fails_with_no_name_and_can_be_repeated(faulty):
    subject = Batched(faulty())
    [failure] = conform(subject, only=SMALL).failures
    assert failure.fault is None
    assert "; read " in failure.problem or "IndexError" in failure.error_output
    with pytest.raises(AssertionError, match="FAILS log_weigh"):
        exec(failure.code, {"subject": subject})
    exec(failure.code, {"subject": Batched(Stream())})


def test_a_known_fault_in_a_stream_is_named_and_its_mask_is_measured():
    class Conditions(Stream):
        def update(self, state, logs, gate, attention):
            return super().update(state, logs, gate & False, attention)

    [failure] = conform(Batched(Conditions()), only=SMALL).failures
    assert failure.fault == "own-evidence" and failure.mask.wrong


def test_a_target_with_both_forms_is_judged_on_both():
    whole = runpy.run_path(SUBJECTS / "batched_numpy.py")["Sound"]().log_weigh
    for target, log_weigh in [(LosesTheEdge(), whole), (Stream(), lambda *x: whole(*x) * 2)]:
        target.log_weigh = log_weigh
        assert conform(Batched(target), only=SMALL).failures


def test_a_missing_method_is_named():
    target = SimpleNamespace(start=Stream().start, update=Stream().update)
    report = conform(Batched(target), only=SMALL)
    assert report.verdict == "inconclusive" and "it also needs `read`" in str(report)
