"""An ESM-2 model with an SAE on one of its layers: sequence in, latents out."""

import os
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray
from scipy import sparse

from livepapers import hub
from livepapers.errors import InputError, quote
from livepapers.files import read_bytes, write_atomically
from livepapers.progress import Progress, silent
from livepapers.proteins import shipped
from livepapers.proteins.checkpoints import Checkpoint, checkpoint_bytes, read_checkpoint
from livepapers.proteins.esm import Esm
from livepapers.proteins.sae import Sae
from livepapers.proteins.sequences import clean_sequence, clean_sequences


class Lens:
    """Safe to share between threads."""

    def __init__(self, checkpoint: Checkpoint, esm: Esm) -> None:
        if esm.width != checkpoint.sae.width:
            raise InputError(
                f"The SAE has width {checkpoint.sae.width}, but {esm.name} has width {esm.width}. "
                "Choose the model that the SAE was trained on."
            )
        esm.check_layer(checkpoint.layer)
        self.model, self.layer = esm.name, checkpoint.layer
        self.latents, self.k = checkpoint.sae.latents, checkpoint.sae.k
        self.checkpoint, self.esm, self._placed = checkpoint, esm, checkpoint.sae

    def activations(self, sequence: str) -> NDArray[np.float32]:
        """residues x latents. For long proteins, `sparse_activations` takes far less memory."""
        dense: NDArray[np.float32] = self.sparse_activations(sequence).toarray()
        return dense

    def sparse_activations(self, sequence: str, progress: Progress = silent) -> sparse.csr_array:
        """residues x latents, as a SciPy sparse array."""
        return self.encode([clean_sequence(sequence)[0]], progress)[0]

    def explained_variance(self, sequences: Sequence[str], progress: Progress = silent) -> float:
        """1 - squared error / variance, on the SAE's scaled input. A wrong layer shows up here."""

        def sums(states: torch.Tensor) -> torch.Tensor:
            sae = self.placed_sae()
            u, _, factor = sae.scale(states)
            error = ((sae.reconstruct(states) - states) / factor).square().sum(0)
            return torch.stack([error, u.square().sum(0), u.sum(0)]).cpu().double()

        sequences = clean_sequences(sequences)
        parts = self.esm.map_hidden(sequences, self.layer, sums, progress)
        error, squares, total = torch.stack([part for one in parts for part in one]).sum(0)
        variance = squares.sum() - total.square().sum() / sum(map(len, sequences))
        return 1 - float(error.sum() / variance)

    def save(self, path: str | os.PathLike[str]) -> None:
        write_atomically(Path(path), checkpoint_bytes(self.checkpoint))

    def encode(
        self, sequences: Sequence[str], progress: Progress = silent
    ) -> list[sparse.csr_array]:
        parts = self.esm.map_hidden(
            sequences, self.layer, lambda x: self.placed_sae().encode(x), progress
        )
        return [one[0] if len(one) == 1 else sparse.vstack(one, format="csr") for one in parts]

    def placed_sae(self) -> Sae:
        """The SAE on the model's device, which can change if the GPU runs out of memory."""
        self._placed = self._placed.to(self.esm.runner.device)
        return self._placed


def load_lens(
    path: str | os.PathLike[str] | None = None,
    *,
    model: str | None = None,
    layer: int | None = None,
    k: int | None = None,
    sparsity: str | None = None,
    device: str | None = None,
    progress: Progress = silent,
) -> Lens:
    """The shipped SAE, or a checkpoint given as a file or as `owner/repository/file` on the hub.

    `model`, `layer` and `k` override what the file says. `sparsity` ("topk" or "batch_topk") is
    needed only for InterPLM files that could be either.
    """
    name = str(path or shipped.SAE)
    file = Path(name)
    if not file.exists() and isinstance(path, str) and path.count("/") >= 2 and path[0].isalnum():
        file = fetch_checkpoint(path, progress)
    checkpoint = read_checkpoint(
        read_bytes(file), name, model=model, layer=layer, k=k, sparsity=sparsity
    )
    return Lens(checkpoint, Esm(checkpoint.model, device, progress))


def fetch_checkpoint(name: str, progress: Progress = silent) -> Path:
    parts = name.strip().split("/")
    if len(parts) < 3 or any(part in ("", ".", "..") or "\\" in part for part in parts):
        raise InputError(
            f"{quote(name)} does not name a file on the hub; write owner/repository/file."
        )
    return hub.fetch_file(hub.check_name("/".join(parts[:2])), "/".join(parts[2:]), progress)
