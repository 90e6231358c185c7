"""Teach your own function to the listed programs, and see which of them the agent settles on."""

from uiai.imitation import ProgramLesson, sample_run


def final_ones_are_odd(prompt):
    return str((len(prompt) - len(prompt.rstrip("1"))) % 2)


lesson = ProgramLesson(final_ones_are_odd, slots=200)
run = sample_run(lesson, slots=200)
print(f"Of {lesson.listed:,} programs, these lead after {len(run.slots)} slots:")
for name, weight in run.slots[-1].leaders:
    print(f"{float(weight):.4f}  {name}")
