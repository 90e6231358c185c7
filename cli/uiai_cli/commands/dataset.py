"""`uiai dataset`."""

from io import BytesIO
from pathlib import Path
from typing import Annotated

from uiai_cli.options import Argument, Option
from uiai_cli.terminal import Seed, progress, say


def dataset(
    file: Annotated[Path, Argument(metavar="FILE", help="An instance, in TOML or JSON.")],
    out: Annotated[Path, Option(metavar="FILE", help="The new .npz file to write.")],
    runs: Annotated[int, Option(help="How many runs to sample.", min=1)] = 1024,
    from_prior: Annotated[bool, Option(help="Draw each run's world from the class.")] = False,
    seed: Seed = 0,
) -> None:
    """Sample runs as arrays, with the mixture's predictions, to train or test a predictor."""
    import numpy as np

    from uiai import fast, load
    from uiai.errors import at
    from uiai.files.saving import require_free, write_file

    require_free(out)
    with progress(f"sampling {file}") as update:
        instance = load(file)
        with at(file):
            data = fast.dataset(instance, runs, seed=seed, from_prior=from_prior, progress=update)
        np.savez(content := BytesIO(), **data._asdict())
        write_file(out, content.getvalue())
    say(f"{out} has {data.attention.sum():,} symbols (seed {seed}), in these arrays:")
    for name, array in data._asdict().items():
        say(f"  {name:<10} {array.dtype!s:<8} {list(array.shape)}")
