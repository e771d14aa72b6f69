"""A run's curves as a table, and its weights as a NumPy archive."""

import io
import json
import os
from pathlib import Path

import numpy as np
import pandas as pd

from livepapers import files
from livepapers.errors import InputError
from livepapers.parity.model import Model, token_names
from livepapers.parity.strings import LONGEST
from livepapers.parity.training import Run

WEIGHTS_VERSION = 1


def curves(run: Run) -> pd.DataFrame:
    """One row for each snapshot: loss, accuracy, norms, accuracy by length and token scores."""
    columns = {
        "step": run.steps,
        "loss": run.loss,
        "accuracy": run.accuracy,
        "majority_baseline": np.full(len(run.steps), run.training.baseline),
        "norm_u": run.norm_u,
        "norm_W": run.norm_W,
        "drift_W": run.drift,
    }
    if run.held_out:
        columns |= {"held_out_loss": run.held_out.loss, "held_out_accuracy": run.held_out.accuracy}
    for length, values in zip(run.training.lengths, run.training.accuracy_by_length.T, strict=True):
        columns[f"accuracy_length_{length}"] = values
    for name, values in zip(token_names(run.settings.longest), run.u.T, strict=True):
        columns[f"score_{name}"] = values
    return pd.DataFrame(columns)


def weights_archive(run: Run) -> bytes:
    settings = vars(run.settings) | {"task": run.settings.language.title}
    if isinstance(run.settings.task, str):
        settings["task"] = run.settings.task
    archive = io.BytesIO()
    np.savez_compressed(
        archive,
        format_version=WEIGHTS_VERSION,
        settings=json.dumps(settings, default=lambda number: number.item()),
        lam=float(run.settings.lam),
        steps=run.steps,
        u=run.u,
        W=run.W,
    )
    return archive.getvalue()


def save_weights(run: Run, path: str | os.PathLike[str]) -> None:
    """Write every snapshot's weights to an .npz file, which `numpy.load` also opens."""
    files.write_atomically(Path(path), weights_archive(run))


def load_model(source: files.Source) -> Model:
    """The last snapshot in a weights file."""
    name = files.source_name(source)
    content = files.read_bytes(source)
    files.open_zip(content, name).close()
    problem = f"{name} is not a weights file of the parity lab, or is damaged."
    with (
        files.refusing_damage(problem),
        np.load(io.BytesIO(content), allow_pickle=False) as archive,
    ):
        files.check_format(name, archive["format_version"], WEIGHTS_VERSION)
        u, W = (archive[key][-1].astype(float) for key in ("u", "W"))
        lam = float(archive["lam"])
    shaped = u.ndim == 1 and len(u) in range(2, 2 * LONGEST + 1, 2) and W.shape == 2 * u.shape
    if not (shaped and lam > 0 and np.isfinite(u).all() and np.isfinite(W).all()):
        raise InputError(problem)
    return Model(u, W, lam)
