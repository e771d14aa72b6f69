"""Small inputs that several test files use."""

import io

import numpy as np

TINY_MODEL = "google/bert_uncased_L-2_H-128_A-2"


def correlated(rng, rows, *widths):
    """Representations with uneven spectra and non-zero means, which share some factors."""
    factors = rng.standard_normal((rows, 6))
    return [
        factors @ rng.standard_normal((6, width)) * rng.uniform(0.2, 1)
        + rng.standard_normal((rows, width)) * np.geomspace(2, 0.05, width)
        + rng.normal(0, 3, width)
        for width in widths
    ]


def noisy_pool(rows=150, noises=(0.2, 0.6, 1.0, 1.6, 2.5, 4.0)):
    """Weak copies of a strong representation, in order of quality, and a numeric label."""
    rng = np.random.default_rng(0)
    strong = rng.standard_normal((rows, 5))
    weak = {f"noise {n}": strong + n * rng.standard_normal(strong.shape) for n in noises}
    return weak, strong, strong.sum(axis=1) + 0.3 * rng.standard_normal(rows)


def npy(array, **options):
    np.save(stream := io.BytesIO(), array, **options)
    return stream.getvalue()


def npz(save=np.savez, **arrays):
    save(stream := io.BytesIO(), **arrays)
    return stream.getvalue()
