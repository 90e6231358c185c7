"""Teach the agent a function, or a mix of schemas, by the report's two constructions."""

from uiai.imitation.lesson import Lesson
from uiai.imitation.programs import ProgramLesson
from uiai.imitation.rules import Partition
from uiai.imitation.sampling import SampledRun, Slot, sample_run

__all__ = ["Lesson", "Partition", "ProgramLesson", "SampledRun", "Slot", "sample_run"]
