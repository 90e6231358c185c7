"""All that decides whether a float is right.

`presets` has the types of float. `margins` says what sound code may lose in each operation, and
`bands` turns that into a verdict on each number. `fairness` keeps requests away from the jumps
that no tolerance covers. Whether a row of floats is a measure is decided by `rounding_of_total`,
which is in `uiai.inputs.arrays` because `uiai.fast` needs it too.
"""
