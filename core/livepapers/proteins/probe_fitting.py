"""Fitting a probe and its baselines: settings chosen on validation rows, scores from test rows."""

import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
import torch
from numpy.typing import NDArray
from scipy import sparse
from scipy.stats import rankdata
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression, Ridge

from livepapers.errors import InputError
from livepapers.progress import Progress, portion, silent
from livepapers.proteins.alignment import group_similar
from livepapers.proteins.lens import Lens
from livepapers.proteins.probe_data import (
    TEST,
    TRAIN,
    VALIDATION,
    Labelled,
    split_by_group,
    split_sizes,
)
from livepapers.proteins.probes import Probe
from livepapers.proteins.sequences import AMINO_ACIDS

SAE, RAW, COMPOSITION = "SAE latents", "Raw ESM-2", "Amino-acid composition"
PENALTIES = (1e4, 1e3, 1e2, 1e1, 1e0, 1e-1)  # strongest first, so that a tie goes to it
RESAMPLES = 1000
Matrix: TypeAlias = NDArray[np.float32] | sparse.csr_array


@dataclass(frozen=True, eq=False)
class Task:
    title: str
    labels: NDArray[Any]
    split: NDArray[np.int64]
    groups: NDArray[Any]  # relatives are resampled together for the intervals
    method: str
    unit: str = ""
    per_residue: bool = False

    @property
    def numeric(self) -> bool:
        return self.labels.dtype.kind == "f"


def fit_probe(data: Labelled, lens: Lens, *, seed: int = 0, progress: Progress = silent) -> Probe:
    """A probe on the mean latents of each protein, scored beside three baselines."""
    groups = group_similar(data.sequences, portion(progress, 0, 0.1))
    split = split_by_group(groups, data.split, seed)
    leaked = np.isin(groups[split == TEST], groups[split != TEST]).sum()
    sizes = split_sizes(split, "sequences")
    how = (
        f"split so that each of {len(set(groups)):,} groups of similar sequences stays on one side"
        if data.split is None
        else f"split as the file says; {leaked:,} of the test sequences resemble one outside the "
        "test set"
    )
    task = Task("Your probe", data.labels, split, groups, f"{sizes}, {how}.")
    _check_parts(task)
    features = pooled_features(data.sequences, lens, portion(progress, 0.1, 0.8))
    return fit_task(task, features, lens.checkpoint.sae.fingerprint, portion(progress, 0.8, 1))


def _check_parts(task: Task) -> None:
    for part, name in ((TRAIN, "training"), (TEST, "test")):
        if len(set(task.labels[task.split == part])) < 2:
            raise InputError(
                f"All {name} rows have the same label, so nothing can be learnt or scored. Each "
                "label needs several unrelated sequences, on both sides of the split."
            )


def pooled_features(sequences: Sequence[str], lens: Lens, progress: Progress) -> dict[str, Matrix]:
    """For each protein, the mean over residues of its latents, raw states and amino acids."""

    def sums(states: torch.Tensor) -> NDArray[np.float32]:
        return np.concatenate(
            [lens.placed_sae().encode(states).sum(0), states.sum(0).cpu().numpy()]
        )

    totals = np.array(
        [sum(parts) for parts in lens.esm.map_hidden(sequences, lens.layer, sums, progress)]
    )
    counts = np.array(
        [[text.count(letter) for letter in AMINO_ACIDS] for text in sequences], np.float32
    )
    lengths = np.array([[len(text)] for text in sequences], np.float32)
    parts = totals[:, : lens.latents], totals[:, lens.latents :], counts
    return {name: part / lengths for name, part in zip((SAE, RAW, COMPOSITION), parts, strict=True)}


def fit_task(task: Task, features: Mapping[str, Matrix], sae: str, progress: Progress) -> Probe:
    test, trained_on = task.split == TEST, task.labels[task.split == TRAIN]
    fits, predictions = {}, {}
    for n, (name, matrix) in enumerate(features.items()):
        stage = portion(progress, n / len(features), (n + 1) / len(features))
        fits[name], predictions[name] = _fit(task, matrix, stage)
    usual = trained_on.mean() if task.numeric else pd.Series(trained_on).mode()[0]
    predictions["Training mean" if task.numeric else "Majority class"] = np.full(test.sum(), usual)
    scores = pd.DataFrame(
        (name, *_score_with_interval(task.labels[test], predicted, task.groups[test]))
        for name, predicted in predictions.items()
    ).set_axis(["features", "score", "low", "high"], axis=1)
    return Probe(
        title=task.title,
        classes=() if task.numeric else tuple(np.unique(trained_on).tolist()),
        unit=task.unit,
        per_residue=task.per_residue,
        metric="Spearman correlation" if task.numeric else "Accuracy",
        scores=scores,
        method=task.method,
        sae=sae,
        **fits[SAE],
    )


def _fit(
    task: Task, matrix: Matrix, progress: Progress
) -> tuple[dict[str, NDArray[np.float32]], NDArray[Any]]:
    """The best model on the validation rows, in the features' own units, and its test output."""
    train, validation, test = (
        np.flatnonzero(task.split == part) for part in (TRAIN, VALIDATION, TEST)
    )
    mean = matrix[train].mean(0)
    spread = np.sqrt(np.maximum(0, (matrix[train] ** 2).mean(0) - mean**2))
    # Adding the typical spread stops a rare latent from being blown up to the size of a common one.
    scale = (spread + spread.mean() + 1e-12).astype(np.float32)
    centre = np.zeros_like(mean) if sparse.issparse(matrix) else mean
    x = (
        sparse.csr_array(matrix * (1 / scale))
        if sparse.issparse(matrix)
        else (matrix - centre) / scale
    )
    best, best_score = None, -np.inf
    for n, penalty in enumerate(PENALTIES):
        progress(n / len(PENALTIES), "Fitting the probe and its baselines")
        model = (
            Ridge(penalty)
            if task.numeric
            else LogisticRegression(C=1 / penalty, max_iter=200, tol=1e-3)
        )
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            model.fit(x[train], task.labels[train])
        if (score := _score(task.labels[validation], model.predict(x[validation]))) > best_score:
            best, best_score = model, score
    assert best is not None
    weights, bias = np.atleast_2d(best.coef_).T / scale[:, None], np.atleast_1d(best.intercept_)
    bias = bias - centre @ weights
    if not task.numeric and weights.shape[1] == 1:  # two classes share one logit
        weights, bias = weights * [-0.5, 0.5], bias * [-0.5, 0.5]
    arrays = {"weights": weights, "bias": bias, "mean": mean, "spread": spread}
    return {name: array.astype(np.float32) for name, array in arrays.items()}, best.predict(x[test])


def _score(truth: NDArray[Any], predicted: NDArray[Any]) -> float:
    """Accuracy, or Spearman's correlation, taken as 0 where either side is constant."""
    if truth.dtype.kind != "f":
        return float(np.mean(truth == predicted))
    if np.ptp(truth) == 0 or np.ptp(predicted) == 0:
        return 0.0
    return float(np.corrcoef(rankdata(truth), rankdata(predicted))[0, 1])


def _score_with_interval(
    truth: NDArray[Any], predicted: NDArray[Any], groups: NDArray[Any]
) -> tuple[float, float, float]:
    members = list(pd.Series(groups).groupby(groups).indices.values())
    if len(members) < 5:  # too few groups to resample, as with variants of one protein
        members = list(np.arange(len(truth))[:, None])
    rng, resampled = np.random.default_rng(0), []
    for _ in range(RESAMPLES):
        rows = np.concatenate([members[n] for n in rng.integers(len(members), size=len(members))])
        resampled.append(_score(truth[rows], predicted[rows]))
    low, high = np.percentile(resampled, [2.5, 97.5])
    return _score(truth, predicted), float(low), float(high)
