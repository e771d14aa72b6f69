"""Small files in the formats that Your data reads."""

import io

import numpy as np
import pandas as pd

from livepapers.text import csv_bytes
from livepapers.w2sg.examples import load_example
from livepapers.w2sg.metric import Floats

ROWS = 1200
FACTORS = 12


def _factors() -> Floats:
    return np.random.default_rng(0).standard_normal((ROWS, FACTORS))


def embeddings() -> bytes:
    """Simulated models of mixed widths that see the same factors through more or less noise."""
    rng = np.random.default_rng(1)

    def model(width: int, noise: float) -> Floats:
        seen = _factors() + noise * rng.standard_normal((ROWS, FACTORS))
        mixed = seen @ rng.standard_normal((FACTORS, width)) + rng.standard_normal((ROWS, width))
        return mixed.astype(np.float32)

    weak = zip("abcdef", (32, 96, 48, 24, 64, 80), (0.8, 1.6, 0.4, 1.2, 2.4, 0.6), strict=True)
    arrays = {f"weak_{letter}": model(width, noise) for letter, width, noise in weak}
    np.savez(stream := io.BytesIO(), allow_pickle=False, strong=model(128, 0.1), **arrays)
    return stream.getvalue()


def labels() -> bytes:
    """For the rows of `embeddings`."""
    return csv_bytes(pd.DataFrame({"label": np.where(_factors().sum(axis=1) > 0, "yes", "no")}))


def texts() -> bytes:
    """Product reviews from the shipped example."""
    study = load_example("products")
    assert study.texts is not None and study.labels is not None
    names = [study.labels.classes[int(value > 0)] for value in study.labels.values[:ROWS]]
    return csv_bytes(pd.DataFrame({"text": study.texts[:ROWS], "label": names}))
