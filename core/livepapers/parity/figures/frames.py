"""A run's snapshots, packed for the player that animates them in the browser."""

import base64
from typing import Any

import numpy as np

from livepapers.charts import BLUE, GREEN, GREY, ORANGE, PURPLE
from livepapers.parity.model import used_cells
from livepapers.parity.strings import Floats
from livepapers.parity.training import Run

MATRIX_POSITIONS = 16  # more would be smaller than a few pixels each, and megabytes to send


def frames(run: Run, pinned: Run | None = None) -> dict[str, Any]:
    """Arrays are base64 of little-endian float32, one snapshot after another."""
    positions = min(MATRIX_POSITIONS, run.settings.longest)
    corner = run.W[:, : 2 * positions, : 2 * positions]
    return {
        **_bars(run),
        "t0": run.settings.t0,
        "loss": _pack(run.loss),
        "overall": _pack(run.accuracy),
        "normU": _pack(run.norm_u),
        "normW": _pack(run.norm_W),
        "baseline": run.training.baseline_by_length.tolist(),
        "positions": positions,
        "cells": np.argwhere(used_cells(positions)).tolist(),
        "matrix": _pack(corner[:, used_cells(positions)]),
        "heldOut": run.held_out
        and {
            "lengths": run.held_out.lengths.tolist(),
            "accuracy": _pack(run.held_out.accuracy_by_length),
        },
        "pinned": pinned and _bars(pinned),
        "colours": {"yes": ORANGE, "no": BLUE, "norm": GREEN, "pinned": PURPLE, "guide": GREY},
    }


def _bars(run: Run) -> dict[str, Any]:
    return {
        "steps": run.steps.tolist(),
        "lengths": run.training.lengths.tolist(),
        "accuracy": _pack(run.training.accuracy_by_length),
        "scores": _pack(run.u),
    }


def _pack(values: Floats) -> str:
    return base64.b64encode(values.astype("<f4").tobytes()).decode()
