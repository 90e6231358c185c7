"""Test any implementation against the exact reference, and say what is wrong with it."""

from uiai_properties.conformance.chat.gate import UnclearGate, chat_gate
from uiai_properties.conformance.checks import Check
from uiai_properties.conformance.domain import Domain
from uiai_properties.conformance.faults import FAULTS
from uiai_properties.conformance.fitting import Fit
from uiai_properties.conformance.report import Failure, Report
from uiai_properties.conformance.subjects.objects import Batched, Implementation
from uiai_properties.conformance.subjects.programs import Program
from uiai_properties.conformance.suite import conform
from uiai_properties.conformance.testing import (
    Inconclusive,
    assert_answers,
    assert_matches,
    conformance_tests,
)
from uiai_properties.conformance.tolerance.presets import (
    BFLOAT16,
    FLOAT16,
    FLOAT32,
    FLOAT64,
    Tolerance,
)

__all__ = [
    "BFLOAT16",
    "FAULTS",
    "FLOAT16",
    "FLOAT32",
    "FLOAT64",
    "Batched",
    "Check",
    "Domain",
    "Failure",
    "Fit",
    "Implementation",
    "Inconclusive",
    "Program",
    "Report",
    "Tolerance",
    "UnclearGate",
    "assert_answers",
    "assert_matches",
    "chat_gate",
    "conform",
    "conformance_tests",
]
