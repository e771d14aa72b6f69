"""Linear probes on SAE latents: their predictions, what drives them, and their file."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import safetensors.numpy
from numpy.typing import NDArray
from scipy import sparse
from scipy.special import softmax

from livepapers.errors import InputError
from livepapers.files import Source, check_format, read_bytes, refusing_damage, source_name
from livepapers.proteins import shipped
from livepapers.proteins.atlas.store import UNEXPLAINED, Atlas
from livepapers.proteins.metadata import as_metadata, read_metadata

FORMAT = 1
_ARRAYS = ("weights", "bias", "mean", "spread")


@dataclass(frozen=True, eq=False)
class Probe:
    """output = latents @ weights + bias, on one residue or on the mean over a protein's residues.

    `scores` has a row for the SAE and for each baseline: features, score, low, high (95% interval).
    """

    title: str
    classes: tuple[str, ...]  # empty for a number
    unit: str
    per_residue: bool
    weights: NDArray[np.float32]  # latents x outputs
    bias: NDArray[np.float32]
    mean: NDArray[np.float32]  # of each latent, over the training rows
    spread: NDArray[np.float32]  # its standard deviation there
    metric: str
    scores: pd.DataFrame
    method: str
    sae: str  # the fingerprint of the SAE that it reads

    def predict(self, activations: sparse.csr_array | NDArray[np.float32]) -> NDArray[np.float64]:
        """Class probabilities, or the one predicted number; one row a residue if `per_residue`."""
        if activations.shape[1] != len(self.weights):
            raise InputError(
                f"The probe reads {len(self.weights):,} latents, but these activations have "
                f"{activations.shape[1]:,}. Use the SAE that it was fitted on."
            )
        outputs = (activations @ self.weights).astype(np.float64)
        outputs = (outputs if self.per_residue else outputs.mean(0)) + self.bias
        result: NDArray[np.float64] = softmax(outputs, axis=-1) if self.classes else outputs
        return result

    def summary(self, activations: sparse.csr_array) -> NDArray[np.float64]:
        """One value an output for the whole protein: for residue probes, each class's share."""
        predicted = self.predict(activations)
        if not self.per_residue:
            return predicted
        return np.bincount(predicted.argmax(1), minlength=len(self.classes)) / len(predicted)

    def describe(self, value: float) -> str:
        return f"{value:.0%}" if self.classes else f"{value:.3g} {self.unit}".strip()

    def contributions(self, activations: sparse.csr_array, output: int) -> sparse.csr_array:
        """residues x latents terms w_j z_ij / L, which add up to the mean output less the bias."""
        return sparse.csr_array(
            activations.multiply(self.weights[:, output] / activations.shape[0])
        )

    def drivers(
        self, activations: sparse.csr_array, output: int, count: int = 12
    ) -> "pd.Series[float]":
        """The latents that move this protein's output furthest from the average training row's."""
        pooled = activations.sum(0) / activations.shape[0]
        push = pd.Series((pooled - self.mean) * self.weights[:, output])
        return push[push.abs().nlargest(count).index]

    def top_latents(
        self, output: int = 0, atlas: Atlas | None = None, count: int = 20
    ) -> pd.DataFrame:
        """Latents by effect: weight x standard deviation. A `lead` is an unexplained one."""
        effect = pd.Series(self.weights[:, output] * self.spread, name="effect").rename_axis(
            "latent"
        )
        table = effect[(effect if self.classes else effect.abs()).nlargest(count).index].to_frame()
        if atlas is None:
            return table
        known = atlas.latents.loc[table.index]
        return table.assign(
            label=known["label"], pattern=known["pattern"], lead=known["kind"] == UNEXPLAINED
        )


def probes_bytes(probes: Mapping[str, Probe]) -> bytes:
    arrays: dict[str, NDArray[np.float32]] = {}
    about = {}
    for key, probe in probes.items():
        arrays |= {
            f"{key}.{name}": np.ascontiguousarray(getattr(probe, name), np.float32)
            for name in _ARRAYS
        }
        about[key] = {name: value for name, value in vars(probe).items() if name not in _ARRAYS}
        about[key]["scores"] = probe.scores.to_dict("records")
    return safetensors.numpy.save(arrays, as_metadata({"format": FORMAT, "probes": about}))


def load_probes(path: Source | None = None) -> dict[str, Probe]:
    """The shipped probes ("location", "temperature", "secondary"), or those of a saved file."""
    path = shipped.PROBES if path is None else path
    content = read_bytes(path)
    damaged = f"{source_name(path)} is damaged, or is not a saved probe."
    with refusing_damage(damaged, safetensors.SafetensorError):
        arrays, about = safetensors.numpy.load(content), read_metadata(content)
        check_format(source_name(path), about["format"], FORMAT)
        probes = {}
        for key, stored in about["probes"].items():
            fields: dict[str, Any] = stored | {name: arrays[f"{key}.{name}"] for name in _ARRAYS}
            fields |= {
                "classes": tuple(stored["classes"]),
                "scores": pd.DataFrame(stored["scores"]),
            }
            probes[key] = Probe(**fields)
    return probes
