"""A study as one .npz file: spectra, overlaps and predictions, but no features."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from livepapers import files
from livepapers.w2sg.labels import Labels
from livepapers.w2sg.metric import Floats, Overlap, Settings, Spectrum
from livepapers.w2sg.study import Study, Supervisor
from livepapers.w2sg.training import Measured, Outcome

FORMAT = 1
OVERLAP_STEP = 2.0**-18  # overlaps lie in [-1, 1]; at this step every metric keeps five decimals


def save_study(study: Study, path: Path) -> None:
    arrays: dict[str, Any] = {"strong": study.strong.eigenvalues, "split_rows": study.split_rows}
    entries = []
    for number, one in enumerate(study.supervisors):
        pair = one.overlap
        arrays[f"{number}/eigenvalues"] = pair.weak.eigenvalues
        arrays[f"{number}/overlap"] = _pack(pair.matrix)
        entry = {"name": one.name, "width": pair.weak.width, "cka": pair.cka}
        for field in ("on_thirds", "blind_rows", "blind_weights"):
            entry[field] = getattr(one, field).tolist()
        if one.outcome:
            arrays[f"{number}/predictions"] = one.outcome.predictions.astype(np.float16)
            entry["measured"] = one.outcome.measured._asdict()
        entries.append(entry)
    if study.labels is not None:
        arrays["labels"] = study.labels.values
    arrays |= {f"swept/{name}": values for name, values in (study.swept or {}).items()}
    header = {
        "format": FORMAT,
        "strong_name": study.strong_name,
        "strong_width": study.strong.width,
        "rows": study.rows,
        "lowest": asdict(study.lowest),
        "classes": None if study.labels is None else study.labels.classes,
        "texts": study.texts,
        "notices": study.notices,
        "supervisors": entries,
    }
    arrays["header"] = np.frombuffer(json.dumps(header).encode(), np.uint8)
    with files.atomic_path(path) as scratch, scratch.open("wb") as stream:
        np.savez_compressed(stream, **arrays)


def load_study(path: Path) -> Study:
    with np.load(path, allow_pickle=False) as arrays:
        header = json.loads(arrays["header"].tobytes())
        files.check_format(path.name, header["format"], FORMAT)
        strong = Spectrum(arrays["strong"], header["strong_width"])

        def supervisor(number: int, entry: dict[str, Any]) -> Supervisor:
            weak = Spectrum(arrays[f"{number}/eigenvalues"], entry["width"])
            outcome = None
            if "measured" in entry:
                predictions = arrays[f"{number}/predictions"].astype(float)
                outcome = Outcome(Measured(**entry["measured"]), predictions)
            return Supervisor(
                entry["name"],
                Overlap(weak, strong, _unpack(arrays[f"{number}/overlap"]), entry["cka"]),
                np.array(entry["on_thirds"]),
                np.array(entry["blind_rows"]),
                np.array(entry["blind_weights"]),
                outcome,
            )

        return Study(
            header["strong_name"],
            header["rows"],
            tuple(supervisor(*numbered) for numbered in enumerate(header["supervisors"])),
            Settings(**header["lowest"]),
            arrays["split_rows"],
            Labels(arrays["labels"], tuple(header["classes"])) if "labels" in arrays else None,
            header["texts"] and tuple(header["texts"]),
            tuple(header["notices"]),
            {key[6:]: arrays[key] for key in arrays if key.startswith("swept/")} or None,
        )


def _pack(matrix: Floats) -> NDArray[np.uint8]:
    """Fixed point, sign in the lowest bit, as three planes of bytes: these compress best."""
    whole = 2 * np.rint(np.abs(matrix) / OVERLAP_STEP).astype(np.int32) + (matrix < 0)
    return np.stack([whole >> shift for shift in (0, 8, 16)]).astype(np.uint8)


def _unpack(planes: NDArray[np.uint8]) -> Floats:
    low, middle, high = planes.astype(np.int32)
    whole = low | middle << 8 | high << 16
    return np.asarray((whole >> 1) * np.where(whole & 1, -OVERLAP_STEP, OVERLAP_STEP))
