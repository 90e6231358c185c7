"""Teach your own function, with rivals of your choice."""

from uiai.imitation import Lesson, sample_run

lesson = Lesson(
    lambda prompt: prompt[::-1],
    rivals={"copy": lambda prompt: prompt, "sort": lambda prompt: "".join(sorted(prompt))},
    name="reverse",
)
totals = lesson.certify()
print(f"{totals.instance.slots} slots cost {totals.agent_kl.decimal(6)}; bound {totals.bound}")
for slot in sample_run(lesson, slots=24).slots:
    print(slot.number, slot.prompt, slot.by, slot.action, slot.mismatch, sep="\t")
