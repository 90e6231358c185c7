import numpy as np
import pytest
from flint import arb, ctx

from uiai.numbers import doubles

RANDOM = np.random.default_rng(0)
LARGEST = np.finfo(float).max


def around(points):
    return np.concatenate([points, np.nextafter(points, np.inf), np.nextafter(points, -np.inf)])


def scales(low, high, n=3000):
    return np.ldexp(RANDOM.uniform(1, 2, n), RANDOM.integers(low, high, n))


def signed(points):
    return np.concatenate([points, -points])


# Each sample has the points where the table's entry changes, at which the series is longest.
SEAMS = np.arange(256.5, 1024) / 512
SAMPLES = {
    "exp": [
        RANDOM.uniform(-760, 709.7, 5000),
        signed(scales(-70, 3)),
        signed(scales(-1074, -70, 50)),
        around(np.arange(-600.5, 600) * np.log(2) / 256),
        [-LARGEST, 709.78],
    ],
    "log": [
        scales(-1074, 1024),
        1 + signed(scales(-53, -1)),
        around(np.concatenate([SEAMS, np.arange(256, 1025) / 512, 1 + np.array([2**-9])])),
        [doubles.UNDERFLOW, LARGEST],
    ],
    "log1p": [
        scales(-1074, 1024),
        signed(scales(-60, -1)),
        scales(-53, -1) - 1,
        around(np.concatenate([SEAMS - 1, signed(2.0 ** np.arange(-56, -50)), [2.0**53]])),
        [doubles.UNDERFLOW, -doubles.UNDERFLOW, LARGEST],
    ],
}


@pytest.mark.parametrize("name", SAMPLES)
def test_the_error_is_within_its_stated_bound(name):
    points = np.concatenate(SAMPLES[name])
    relative = getattr(doubles, f"{name.upper()}_ERROR")
    absolute = doubles.UNDERFLOW * (name == "exp")
    with ctx.workprec(200):
        for x, y in zip(points.tolist(), getattr(doubles, name)(points).tolist(), strict=True):
            truth = getattr(arb(x), name)()
            assert abs(y - truth) <= relative * abs(truth) + absolute, x


@pytest.mark.filterwarnings("error")
def test_the_ends_of_the_range():
    inf, nan = np.inf, np.nan
    same = np.testing.assert_array_equal
    same(doubles.exp([-inf, -746, 0, 709.79, LARGEST, inf, nan]), [0, 0, 1, inf, inf, inf, nan])
    same(doubles.log([-inf, -1, -0.0, 0, 1, inf, nan]), [nan, nan, -inf, -inf, 0, inf, nan])
    same(doubles.log1p([-inf, -2, -1, 0, inf, nan]), [nan, nan, -inf, 0, inf, nan])


@pytest.mark.parametrize("shape", [(), (0,), (3, 0), (5, 4001)])
def test_any_shape_and_layout_is_kept(shape):
    x = RANDOM.uniform(0, 9, shape).T
    np.testing.assert_allclose(doubles.log(x), np.log(x), rtol=1e-12, strict=True)
