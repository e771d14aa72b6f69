"""Sparse-autoencoder features of ESM-2, after Adams, Bai, Lee, Yu and AlQuraishi (ICML 2025)."""

import importlib
from typing import Any

# Names load on first use, so that reading sequences or browsing the atlas never imports torch.
_HOMES = {
    "TrainingSettings": "training",
    "build_atlas": "atlas.build",
    "compare_variant": "mutations",
    "fit_probe": "probe_fitting",
    "load_atlas": "atlas.store",
    "load_lens": "lens",
    "load_probes": "probes",
    "rank_latents": "ranking",
    "read_labelled": "probe_data",
    "read_sequences": "sequences",
    "read_structure": "structures",
    "steer": "steering",
    "train_lens": "training",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(f"{__name__}.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
