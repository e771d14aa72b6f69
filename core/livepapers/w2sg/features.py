"""From rows of features to spectra and overlaps, a chunk at a time and in float64.

Columns are centred, and the matrix is scaled so that its eigenvalues sum to 1. Three covariance
sums then give everything, so memory does not grow with the rows.
"""

import mmap
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from livepapers.errors import InputError
from livepapers.progress import Progress, silent
from livepapers.w2sg.labels import as_labels
from livepapers.w2sg.metric import (
    DEFAULTS,
    Floats,
    Overlap,
    Score,
    Settings,
    Spectrum,
    principal_axes,
)

Matrix = NDArray[Any]
MIN_ROWS = 4
MAX_DIRECTIONS = 8192  # the smaller of rows and features, which is the size of the eigenproblem
CHUNK_ROWS = 2048


class Features:
    """One representation: checked, centred, scaled and decomposed. `name` goes in messages."""

    def __init__(self, values: ArrayLike, name: str, progress: Progress = silent) -> None:
        self._values = as_matrix(values, name)
        self.rows, width = self._values.shape
        self._mean, self._scale, self.constant_columns = survey(self._values, name)
        if width > self.rows:
            eigenvalues, self._axes = self._rotate_to_fewer_columns()
        else:
            covariance = np.zeros((width, width))
            for start, chunk in self.chunks():
                progress(start / self.rows, f"Reading {name}")
                covariance += chunk.T @ chunk
            eigenvalues, self._axes = principal_axes(covariance / self.rows)
        total = eigenvalues.sum()
        self._scale *= total**-0.5
        self.spectrum = Spectrum(eigenvalues / total, width)

    def chunks(self) -> Iterator[tuple[int, Floats]]:
        for start in range(0, self.rows, CHUNK_ROWS):
            yield start, self._normalised(slice(start, start + CHUNK_ROWS))

    def take(self, rows: NDArray[np.intp]) -> Floats:
        """These rows, normalised."""
        pieces = np.array_split(rows, -(-len(rows) // CHUNK_ROWS))
        return np.concatenate([self._normalised(piece) for piece in pieces])

    def whitening(self, count: int) -> Floats:
        """Maps normalised rows to the first `count` columns of sqrt(n) U."""
        return self._axes[:, :count] / np.sqrt(self.spectrum.eigenvalues[:count])

    def combine(self, weights: Floats) -> Floats:
        """sqrt(n) U weights: one number a row."""
        direction = self.whitening(len(weights)) @ weights
        return np.concatenate([chunk @ direction for _, chunk in self.chunks()])

    def project(self, y: Floats) -> Floats:
        """U' y / sqrt(n)."""
        total = sum(y[start : start + len(chunk)] @ chunk for start, chunk in self.chunks())
        return np.asarray(total @ self.whitening(self._axes.shape[1]) / self.rows)

    def _normalised(self, rows: slice | NDArray[np.intp]) -> Floats:
        chunk: Floats = np.subtract(self._values[rows], self._mean, dtype=np.float64)
        chunk *= self._scale
        _release_pages(self._values)
        return chunk

    def _rotate_to_fewer_columns(self) -> tuple[Floats, Floats]:
        """Swap wide features for their principal scores. No result changes under a rotation."""
        kernel = np.zeros((self.rows, self.rows))
        for start in range(0, self._values.shape[1], CHUNK_ROWS):
            columns = slice(start, start + CHUNK_ROWS)
            block = (self._values[:, columns] - self._mean[columns]) * self._scale
            kernel += block @ block.T
        eigenvalues, directions = principal_axes(kernel / self.rows)
        self._values = directions * np.sqrt(self.rows * eigenvalues)
        self._mean, self._scale = np.zeros(len(eigenvalues)), 1.0
        return eigenvalues, np.eye(len(eigenvalues))


def overlap(
    weak: Features, strong: Features, lowest: Settings, progress: Progress = silent
) -> Overlap:
    """The pair's overlap, for thresholds down to those of `lowest`."""
    weak_map = weak.whitening(weak.spectrum.kept(lowest.alpha_weak))
    strong_map = strong.whitening(strong.spectrum.kept(lowest.alpha_strong))
    cross = np.zeros((len(strong_map), len(weak_map)))
    for (start, weak_rows), (_, strong_rows) in zip(weak.chunks(), strong.chunks(), strict=True):
        progress(start / weak.rows, "Comparing with the strong model")
        cross += strong_rows.T @ weak_rows
    cross /= weak.rows
    sizes = np.linalg.norm(weak.spectrum.eigenvalues) * np.linalg.norm(strong.spectrum.eigenvalues)
    cka = min(1.0, float(np.vdot(cross, cross) / sizes))
    return Overlap(weak.spectrum, strong.spectrum, strong_map.T @ cross @ weak_map, cka)


def score(
    weak: ArrayLike,
    strong: ArrayLike,
    settings: Settings = DEFAULTS,
    *,
    labels: ArrayLike | None = None,
) -> Score:
    """How much of what `strong` can learn `weak` cannot teach. Both have one row per example.

    Memory-mapped arrays are read in chunks. With `labels`, `.gap` is the predicted PredGap.
    """
    weak, strong = as_matrix(weak, "weak"), as_matrix(strong, "strong")
    check_same_rows(("strong", len(strong)), ("weak", len(weak)))
    weak_features, strong_features = Features(weak, "weak"), Features(strong, "strong")
    pair = overlap(weak_features, strong_features, settings)
    if labels is None:
        return pair.score(settings)
    y = as_labels(labels).values
    check_same_rows(("strong", len(strong)), ("labels", len(y)))
    if np.isnan(y).any():
        raise InputError(f"labels has no value in row {np.isnan(y).argmax() + 1}; all are needed.")
    y = y - y.mean()
    gap = pair.predicted_gap(settings, weak_features.project(y), strong_features.project(y))
    return replace(pair.score(settings), gap=gap)


def as_matrix(values: ArrayLike, name: str) -> Matrix:
    """`values` as rows x features, without copying an array."""
    try:
        matrix = values if isinstance(values, np.memmap) else np.asarray(values)
    except (ValueError, TypeError, RuntimeError) as error:
        raise InputError(f"{name} is not an array with equally long rows of numbers.") from error
    if np.ma.is_masked(values):
        raise InputError(f"{name} has masked values; every cell needs a number.")
    if matrix.dtype.kind not in "fiub" or matrix.dtype.itemsize > 8:
        raise InputError(f"{name} holds {matrix.dtype.name} values; features must be real numbers.")
    if matrix.ndim != 2 or matrix.shape[1] == 0:
        hint = " Pool over tokens, or give each layer its own array." if matrix.ndim > 2 else ""
        raise InputError(f"{name} has shape {matrix.shape}; it must be rows by features.{hint}")
    if len(matrix) < MIN_ROWS:
        raise InputError(f"{name} has too few rows: {len(matrix)}, and {MIN_ROWS} is the least.")
    if min(matrix.shape) > MAX_DIRECTIONS:
        raise InputError(
            f"{name} has {len(matrix):,} rows and {matrix.shape[1]:,} features; one of the two "
            f"must be at most {MAX_DIRECTIONS:,}. Use a sample of the rows."
        )
    return matrix


def check_same_rows(expected: tuple[str, int], found: tuple[str, int]) -> None:
    """Each is a name and its count of rows."""
    if found[1] != expected[1]:
        raise InputError(
            f"{found[0]} has {found[1]:,} rows but {expected[0]} has {expected[1]:,}. Both need "
            "one row per example, in the same order."
        )


def survey(values: Matrix, name: str) -> tuple[Floats, float, int]:
    """Column means, a scale that keeps squares in range, and the count of constant columns."""
    width = values.shape[1]
    low, high, mean = np.full(width, np.inf), np.full(width, -np.inf), np.zeros(width)
    for start in range(0, len(values), CHUNK_ROWS):
        chunk = values[start : start + CHUNK_ROWS]
        low, high = np.minimum(low, chunk.min(axis=0)), np.maximum(high, chunk.max(axis=0))
        if not (np.isfinite(low).all() and np.isfinite(high).all()):
            row, column = np.argwhere(~np.isfinite(chunk))[0]
            found = "NaN (a missing value)" if np.isnan(chunk[row, column]) else "an infinite value"
            raise InputError(
                f"{name} has {found} in row {start + row + 1:,}, column {column + 1:,}; "
                "every feature must be a finite number."
            )
        if max(high.max(), -low.min()) > 1e300:
            raise InputError(f"{name} has values beyond 1e300, too large to add up. Rescale it.")
        mean += chunk.sum(axis=0, dtype=np.float64) / len(values)
        _release_pages(values)
    constant = high - low < 1e-300
    if constant.all():
        raise InputError(f"{name} is constant: every row is the same, so it represents nothing.")
    # A constant column must centre to exactly zero, whatever the rounding of its sum.
    return np.where(constant, low, mean), float(1 / (high - low).max()), int(constant.sum())


def _release_pages(values: Matrix) -> None:
    """Hand a read-only file's pages back, or resident memory would grow to the file's size."""
    if isinstance(values, np.memmap) and values.mode == "r" and hasattr(mmap, "MADV_DONTNEED"):
        owner: object = values
        while isinstance(owner, np.ndarray):
            owner = owner.base
        if isinstance(owner, mmap.mmap):
            owner.madvise(mmap.MADV_DONTNEED)
