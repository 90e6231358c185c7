"""Test any implementation against the exact reference, and say what is wrong with it."""

from uiai_properties.conformance.faults import FAULTS
from uiai_properties.conformance.report import Failure, Report
from uiai_properties.conformance.subjects.objects import Implementation
from uiai_properties.conformance.subjects.programs import Program
from uiai_properties.conformance.suite import conform
from uiai_properties.conformance.testing import assert_answers, assert_matches, conformance_tests
from uiai_properties.conformance.tolerance import FLOAT32, FLOAT64, Tolerance

__all__ = [
    "FAULTS",
    "FLOAT32",
    "FLOAT64",
    "Failure",
    "Implementation",
    "Program",
    "Report",
    "Tolerance",
    "assert_answers",
    "assert_matches",
    "conform",
    "conformance_tests",
]
